"""Pure obligations: what is left of a claim once the code has been executed symbolically.

The loops prover makes them, and an `Analyst` proves them. They speak of no state: each cell has
been replaced by what the code computed, and each sampled input by the function that it samples.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Generic, Protocol, TypeVar

from certgen.contract.model import Claim
from certgen.contract.terms import SmoothFunction, Term, Variable
from certgen.errors import Span
from certgen.provers.figures import Figure
from certgen.provers.interface import Query, Unknown

Hints = TypeVar("Hints")


@dataclass(frozen=True, slots=True)
class Obligation:
    """One case of a claim, one step of a time loop, or that a divisor is not zero.

    As a lemma, with one binder or arrow for each item, in this order:
    `forall functions variables, smooth functions -> hypotheses -> goal`.

    No term has a `Read`, a `Local` or a vector. A cell that is not a sample is a real variable,
    with the instances of the contract's hypotheses that speak of it; only under a `Sum` does it
    stay an `Element`, whose function is then in `arrays` and is bound before `variables`.
    Integer terms are polynomials, as in `Promote(i + 1)`. A `Cond` occurs only under a `Sum`, or
    where the contract has one. `Sum` is `sum low high (fun index => body)` of `Loops/Sum.v`.
    """

    name: str
    """Of its lemma."""
    functions: tuple[SmoothFunction, ...]
    arrays: tuple[str, ...]
    variables: tuple[Variable, ...]
    hypotheses: tuple[Term, ...]
    """The contract's, conjunct by conjunct; the frame's; then those that tell this case."""
    goal: Term
    """No quantifier, implication or conjunction. A `BigO` is stated with `Lemmas.factors`."""
    span: Span
    case: str = ""
    """For people, such as `i == 0`."""


@dataclass(frozen=True, slots=True)
class Analysis(Generic[Hints]):
    """That the obligations hold, given `conventions` and `further_requires`.

    These two join the frame. By the time of `Analyst.prove`, every obligation has them among its
    hypotheses, but not at any fixed place.
    """

    hints: Hints
    conventions: tuple[Term, ...] = ()
    further_requires: tuple[Term, ...] = ()


@dataclass(frozen=True, slots=True)
class Lemmas:
    imports: tuple[str, ...]
    text: str
    """A `Lemma` for each obligation."""
    factors: tuple[Term, ...] = ()
    """For each constant that the statement's `O(...)` terms quantify, in order, its value.

    They are the same for all obligations, and have only variables that are bound before them.
    """
    queries: tuple[Query, ...] = ()
    notes: tuple[str, ...] = ()
    constants: Mapping[str, Fraction] = field(default_factory=dict)
    figures: tuple[Figure, ...] = ()


class Analyst(Protocol[Hints]):
    def analyse(self, claim: Claim, obligations: Sequence[Obligation]) -> Analysis[Hints] | Unknown:
        """If the answer adds to the frame, it is asked again, with the new hypotheses."""

    def prove(self, claim: Claim, obligations: Sequence[Obligation], hints: Hints) -> Lemmas:
        """Gets the very obligations that `hints` were found for."""
