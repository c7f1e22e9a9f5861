"""The prover for `\\round_error`."""

from fractions import Fraction

from certgen.arithmetic import RELATIONS
from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim, Frame
from certgen.contract.printing import show
from certgen.errors import UnsupportedError
from certgen.provers.interface import BoundNotMet, Found, Proof, Refuted, Unknown
from certgen.provers.rounding import proof
from certgen.provers.rounding.analysis import Hints, analyse
from certgen.provers.rounding.problem import Problem
from certgen.provers.rounding.refutation import Goal, refute
from certgen.statement import machine
from certgen.statement.model import statement_of


class Rounding:
    name = "rounding"
    hints_type = Hints

    def accepts(self, claim: Claim) -> bool:
        kinds = {measure.kind for measure in walk.find(t.Measure, claim.goal)}
        return t.MeasureKind.ROUND_ERROR in kinds and not kinds & t.SOLUTION_ERRORS

    def search(self, claim: Claim) -> Found[Hints] | Refuted | Unknown:
        statement_of(claim, Frame())  # Raises for a claim that cannot be stated.
        problem, goals = Problem(claim), _goals(claim)
        try:
            measured = [goal[0] for goal in goals]
            found = analyse(problem, measured, lambda hints: not _unmet(problem, goals, hints))
            for bound in _unmet(problem, goals, found.hints):
                raise BoundNotMet(bound)
        except UnsupportedError as obstacle:
            span = obstacle.span or claim.span
            return refute(problem, goals) or Unknown(obstacle.message, span, obstacle.help)
        return found

    def render(self, claim: Claim, found: Found[Hints], statement: str) -> Proof:
        pairs = zip(_goals(claim), found.hints.bounds, strict=False)
        theorems = [
            proof.Bounded(f"bounded_{i}", goal[0], bound, found.hints.weights)
            for i, (goal, bound) in enumerate(pairs, 1)
        ]
        return Proof(
            (*statement_of(claim, found.frame).modules, *proof.IMPORTS),
            proof.proof_text(claim, found.frame, theorems, statement),
            exports=tuple(theorem.name for theorem in theorems),
            notes=tuple(
                f"{show(t.Measure(t.MeasureKind.ROUND_ERROR, b.measured), claim.subject)}"
                f" <= {float(b.bound):.3g}, and nothing overflows"
                for b in theorems
            ),
            bound=float(max(found.hints.bounds, default=0)),
        )


def _goals(claim: Claim) -> list[Goal]:
    return [
        (error.operand, relation, bound)
        for error, relation, bound in machine.error_bounds(claim.goal)
        if isinstance(error.operand, t.View | t.Read | t.Local)
    ]


def _unmet(problem: Problem, goals: list[Goal], hints: Hints) -> list[Fraction]:
    """The bounds that are more than their claims allow."""
    return [
        bound
        for (_, relation, claimed), bound in zip(goals, hints.bounds, strict=True)
        if (allowed := problem.ranges.ends(claimed)[0]) is None
        or not RELATIONS[relation](bound, allowed)
    ]
