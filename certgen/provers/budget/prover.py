"""The prover for `\\error` and `\\error_between`, and of the budget that no claim asks for.

It joins a spectral proof of the exact run with a rounding bound.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.provers.interface import Found, Proof, Refuted, Unknown
from certgen.provers.spectral import hints as spectral
from certgen.provers.spectral.goals import goal_of
from certgen.statement import continuum


@dataclass(frozen=True, slots=True)
class Hints:
    exact: spectral.Hints
    rounding: Fraction
    equation: int | None
    """Its position in `Claim.equations`. None if only the rounding is bounded."""
    weights: tuple[int, ...] = ()
    """Those of the rounding prover's hints."""


class Budget:
    name = "budget"
    hints_type = Hints

    def accepts(self, claim: Claim) -> bool:
        return is_asked(claim) or _is_worth_offering(claim)

    def search(self, claim: Claim) -> Found[Hints] | Refuted | Unknown:
        from certgen.provers.budget import search

        return search.asked(claim) if is_asked(claim) else search.offered(claim)

    def render(self, claim: Claim, found: Found[Hints], statement: str) -> Proof:
        from certgen.provers.budget import proof

        return (proof.asked if is_asked(claim) else proof.offered)(claim, found, statement)


def is_asked(claim: Claim) -> bool:
    return any(measure.kind in t.SOLUTION_ERRORS for measure in walk.find(t.Measure, claim.goal))


def exact_claim(claim: Claim, equation: int | None) -> Claim:
    """The same call and hypotheses, with a goal for the spectral prover."""
    return claim if equation is None else replace(claim, goal=claim.equations[equation])


def _is_worth_offering(claim: Claim) -> bool:
    """Whether the input of a spectral claim is bounded, and some error of it is not claimed."""
    goal = goal_of(claim)
    measures = walk.find(t.Measure, *(hypothesis.term for hypothesis in claim.hypotheses))
    if not (goal and goal.input and t.Measure(t.MeasureKind.MAX_ABS, goal.input) in measures):
        return False
    is_smooth = isinstance(claim.goal, t.Solves) and any(
        continuum.smoothness_bounds(claim, claim.goal)
    )
    return not claim.errors_claimed or (is_smooth and not claim.errors_claimed & t.SOLUTION_ERRORS)
