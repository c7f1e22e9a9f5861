"""The steps of a proof, as data. Each has a tactic in `coq/Loops/Tactics.v`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction

from certgen import tree
from certgen.contract.terms import Term, Variable
from certgen.provers.loops.conditions import Condition, Formula
from certgen.provers.loops.oracle import Facts, Product
from certgen.provers.loops.rounded.formulas import Formula as RoundedFormula
from certgen.provers.loops.state import Array, ArrayKey, Index, Layer, Region, Unknown, Value
from certgen.provers.obligation import Obligation
from certgen.provers.polynomial import Polynomial


@dataclass(frozen=True, slots=True)
class Hint:
    """A constructor of `hint` in `Loops/Operations.v`, with its arguments in this order."""

    name: str
    numbers: tuple[int | Polynomial, ...] = ()
    index: Index | None = None
    value: Value | None = None


@dataclass(frozen=True, slots=True)
class Changes:
    registers: Mapping[tree.Register, Value | Unknown] = field(default_factory=dict)
    layers: Mapping[ArrayKey, tuple[Layer, ...]] = field(default_factory=dict)
    ranks: Mapping[ArrayKey, int] = field(default_factory=dict)


class Turn(Enum):
    """How a proof gets from a hypothesis to a part of it."""

    LEFT = "left"
    RIGHT = "right"
    INSTANCE = "instance"
    GUARD = "guard"


@dataclass(frozen=True, slots=True)
class Clause:
    """A part of a hypothesis that speaks of cells: `forall variables, guards -> body`."""

    source: str
    route: tuple[Turn, ...]
    variables: tuple[Variable, ...]
    guards: tuple[Formula, ...]
    body: Term


@dataclass(frozen=True, slots=True)
class Instance:
    clause: Clause
    arguments: Index


@dataclass(frozen=True, slots=True)
class Kept:
    """What a machine's run knows of the size of the open cells `name`."""

    name: str
    precision: tree.Precision
    size: Fraction
    settled: Clause
    """That each is finite and at most `size`."""
    growth: Clause
    """A tighter bound, for this step."""


Evidence = str | Instance | None
"""The name of a hypothesis, an instance of one, or None for what is evident in the context."""


@dataclass(frozen=True, slots=True)
class Act:
    """One statement. With no hints at all, the moves up to the first statement."""

    hints: tuple[Hint, ...] | None
    is_call: bool = False


@dataclass(frozen=True, slots=True)
class Multiply:
    factors: Product


@dataclass(frozen=True, slots=True)
class Note:
    fact: Condition


@dataclass(frozen=True, slots=True)
class Cases:
    test: Term
    yes: list[Step]
    no: list[Step]


@dataclass(frozen=True, slots=True)
class Introduce:
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class InPhase:
    """Introduces the number of cycles, and the open cells."""

    cycles: str
    name: str


@dataclass(frozen=True, slots=True)
class LayOut:
    region: int
    arrays: Mapping[int, Array]


@dataclass(frozen=True, slots=True)
class Reshape:
    array: ArrayKey
    shape: Index


@dataclass(frozen=True, slots=True)
class Sample:
    """An array's cells become what a hypothesis says they are."""

    array: ArrayKey
    rank: int
    layer: Layer
    instance: Instance
    is_reversed: bool


@dataclass(frozen=True, slots=True)
class Restate:
    changes: Changes


@dataclass(frozen=True, slots=True)
class Expect:
    """A region that has no rows yet."""

    key: int
    region: Region


@dataclass(frozen=True, slots=True)
class Adopt:
    """The region `new` becomes part `row` of the region `key`."""

    key: int
    new: int
    row: Polynomial


@dataclass(frozen=True, slots=True)
class Witness:
    """A name in a summary for whatever is in `place`: a real, an array, or the blocks of rows."""

    name: str
    place: tree.Register | ArrayKey
    rank: int = 0


@dataclass(frozen=True, slots=True)
class Summarise:
    variable: str
    first: Polynomial
    last: Polynomial
    changes: Changes
    trip: list[Step]
    witnesses: tuple[Witness, ...]


@dataclass(frozen=True, slots=True)
class Arrive:
    """The end of a trip of the loop with this variable."""

    variable: str
    witnesses: tuple[Witness, ...]


@dataclass(frozen=True, slots=True)
class Phase:
    """The open cells of a time loop, and the rest of the state, at the head of a step."""

    array: ArrayKey
    guard: Formula
    changes: Changes


@dataclass(frozen=True, slots=True)
class StepThrough:
    """Has one script for the entry, then one for a step from each phase, and for each end."""

    variable: str
    first: Polynomial
    last: Polynomial
    rank: int
    cell: Variable
    invariant: Term
    phases: tuple[Phase, ...]
    entry: list[Step]
    trips: list[list[Step]]
    ends: list[list[Step]]
    kept: tuple[tree.Precision, Fraction] | None = None
    """In a machine's run, the cells' precision and greatest size."""


@dataclass(frozen=True, slots=True)
class Halfway:
    """Names the invariant between the two steps of one trip, after `variable`."""

    variable: str
    rank: int
    cell: Variable
    invariant: Term


@dataclass(frozen=True, slots=True)
class OpenCells:
    """Shows the invariant of step `trip` for some cells, which then become the function `name`."""

    name: str
    variable: str
    trip: Polynomial
    array: ArrayKey
    guard: Formula
    index: tuple[str, ...]
    steps: list[Step]


@dataclass(frozen=True, slots=True)
class CellIs:
    value: Term


@dataclass(frozen=True, slots=True)
class Pose:
    instance: Instance


@dataclass(frozen=True, slots=True)
class InRange:
    """Adds a fact about reals that follows from linear ones, or from one about integers."""

    fact: Term


@dataclass(frozen=True, slots=True)
class Unround:
    """Puts in for a machine's value that with nothing rounded, plus `off`."""

    precision: tree.Precision
    formula: RoundedFormula
    size: Fraction
    error: Fraction
    off: Variable


@dataclass(frozen=True, slots=True)
class KeepCell:
    pass


@dataclass(frozen=True, slots=True)
class CloseCells:
    name: str


@dataclass(frozen=True, slots=True)
class ArriveInPhase:
    variable: str
    phase: int
    cycles: Polynomial
    name: str
    cells: Instance
    index: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NormOfCells:
    """Adds the hypothesis `name`, that a norm on entry bounds each cell."""

    name: str
    norm: Term
    statement: Term
    index: tuple[Variable, ...]
    steps: list[Step]
    hints: tuple[Hint, ...]


@dataclass(frozen=True, slots=True)
class Claimed:
    steps: list[Step]


@dataclass(frozen=True, slots=True)
class Assume:
    """The left side of an implication."""


@dataclass(frozen=True, slots=True)
class Both:
    left: list[Step]
    right: list[Step]


@dataclass(frozen=True, slots=True)
class Replace:
    """In the claim. With none of the reasons, a conditional that is decided."""

    old: Term
    new: Term
    hints: tuple[Hint, ...] | None = None
    """For a read."""
    quotient: Polynomial | None = None
    equation: Instance | None = None
    is_reversed: bool = False


@dataclass(frozen=True, slots=True)
class Equate:
    """Adds to the context what a hypothesis says of one entry."""

    sample: Replace


class Close(Enum):
    ABSURD = "absurd"
    EVIDENT = "evident"
    SAME = "same"


class Unfold(Enum):
    NORM = "norm"
    """A bound on a norm becomes a bound on each cell."""


@dataclass(frozen=True, slots=True)
class Recall:
    """The goal is an instance of a hypothesis."""

    instance: Instance


@dataclass(frozen=True, slots=True)
class Discharge:
    """By an obligation's lemma: the goal, or else `fact`, which joins the context."""

    obligation: Obligation
    arguments: tuple[Term, ...]
    evidence: tuple[Evidence, ...]
    facts: Facts
    fact: Term | None = None


Step = (
    Act
    | Multiply
    | Note
    | Cases
    | Introduce
    | InPhase
    | LayOut
    | Reshape
    | Sample
    | Restate
    | Expect
    | Adopt
    | Equate
    | Summarise
    | Arrive
    | StepThrough
    | Halfway
    | OpenCells
    | CellIs
    | Pose
    | InRange
    | Unround
    | KeepCell
    | CloseCells
    | ArriveInPhase
    | NormOfCells
    | Claimed
    | Assume
    | Both
    | Replace
    | Close
    | Unfold
    | Recall
    | Discharge
)


def all_steps(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        match step:
            case Cases(_, first, second) | Both(first, second):
                yield from all_steps(first + second)
            case Summarise(trip=inner) | Claimed(inner) | OpenCells(steps=inner):
                yield from all_steps(inner)
            case StepThrough(entry=entry, trips=trips, ends=ends):
                yield from all_steps([one for part in (entry, *trips, *ends) for one in part])
