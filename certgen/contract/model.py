"""Claims: what a contract asks to have proved."""

from collections.abc import Mapping
from dataclasses import dataclass

from certgen.contract.terms import (
    MeasureKind,
    Place,
    SmoothFunction,
    Solves,
    Stream,
    Term,
    Variable,
    View,
)
from certgen.contract.walk import conjuncts
from certgen.errors import Span, UnsupportedError
from certgen.frontend.model import Subject


@dataclass(frozen=True, slots=True)
class Hypothesis:
    term: Term
    span: Span


@dataclass(frozen=True, slots=True)
class Extent:
    """The object that `pointer` points to has `count` units of `unit` bytes.

    For the rows of a `double **`, `pointer` is `Follow` of the table's own place.
    """

    pointer: Place
    unit: int
    count: Term
    writable: bool = True
    is_guess: bool = False
    """Whether only an `assigns` clause suggests it."""


@dataclass(frozen=True, slots=True)
class Claim:
    """One `ensures` or `solves`, at one `instance`."""

    subject: Subject
    """With the in-body `input`s that precede the claim written into its tree."""
    name: str
    span: Span
    text: str
    instance: Mapping[str, int]
    """These variables are still variables in the terms."""
    constants: tuple[Variable, ...]
    functions: tuple[SmoothFunction, ...]
    vectors: tuple[View | Stream, ...]
    hypotheses: tuple[Hypothesis, ...]
    """As written, with `L > 0` for each axis. `\\valid` is in `extents` instead."""
    extents: tuple[Extent, ...]
    """Those that `\\valid` or a declared array size states."""
    label: int | None
    """The `Observe` at which it stands, or None on exit."""
    goal: Term
    equations: tuple[Solves, ...] = ()
    """The contract's `solves` clauses so far, to which `\\error` refers."""
    inputs: tuple[tuple[int, View, Stream], ...] = ()
    """Each `input` in the body that precedes the claim: its label, its cells and its values."""
    assigned: tuple[Place, ...] | None = None
    """For an `assigns` clause, the starts of the objects it names. Others are read-only."""
    obstacle: UnsupportedError | None = None
    """Why the claim cannot be stated. It is then `unknown`, and its goal is a placeholder."""
    warnings: tuple[tuple[Span, str], ...] = ()
    errors_claimed: frozenset[MeasureKind] = frozenset()
    """The kinds of error that any claim of the function bounds."""
    all_goals: tuple[Term, ...] = ()
    """Of every claim of the function. Together they tell how long its arrays are."""
    literal_limits: frozenset[int] = frozenset()
    """The constants that the contract keeps an index below, and that are no sums."""
    threaded: "Claim | None" = None
    """The same claim of the OpenMP build, where that may differ or have a race."""

    @property
    def facts(self) -> list[Term]:
        """The hypotheses, conjunct by conjunct."""
        return [fact for hypothesis in self.hypotheses for fact in conjuncts(hypothesis.term)]


@dataclass(frozen=True, slots=True)
class Frame:
    """What a proof assumes beyond the contract. All of it is printed, and is in the statement."""

    extents: tuple[Extent, ...] = ()
    conventions: tuple[Term, ...] = ()
    """Calling conventions: non-zero divisors, least sizes, no overflow of indices."""
    further_requires: tuple[Term, ...] = ()
    """What the contract lacks. Any of these makes the verdict `conditional`."""
    further_extents: tuple[Extent, ...] = ()
    """The `\\valid` clauses that the contract lacks. These too make the verdict `conditional`."""
    is_repeatable: bool = False
    """Whether `\\round_error` is of the runs of `Spec/Repeatable.v`, as `\\machine` always is."""
