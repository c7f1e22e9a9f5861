"""Makes the invariant of a claim with `O(...)` explicit, from the truncation error of one step."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import StuckError
from certgen.provers.accuracy.analyst import factor_finder
from certgen.provers.accuracy.reasoning import assumptions
from certgen.provers.accuracy.taylor import errors
from certgen.provers.loops import reals
from certgen.provers.loops.counting import Counting
from certgen.provers.loops.path import Path
from certgen.provers.loops.script import Discharge, Step, StepThrough, all_steps
from certgen.provers.polynomial import variable
from certgen.tree import RealFn

_HELP = "`O(...)` over a time loop needs a final time, as in `requires nt*dt <= T;`"


def bounded_by(invariant: Term, bound: Term) -> Term:
    """With an inequality for its `O(...)`."""

    def explicit(node: walk.Node) -> walk.Node:
        if isinstance(node, t.BigO):
            return facts.at_most(t.Unary(RealFn.ABS, node.error), bound)
        return node

    return walk.rewrite(invariant, explicit)


def bound_so_far(errorless: StepThrough, counting: Counting, path: Path) -> Term:
    """`errorless` is the attempt at a bound of 0, whose obligations show each step's own error."""
    count = reals.of_integer(counting.last - counting.first)
    done = reals.of_integer(variable(counting.variable) - counting.first)
    first = _error(errorless.entry, build.real(1), path)
    each = _error([step for trip in errorless.trips for step in trip], count, path)
    grown = t.Binary(Operator.MUL, done, each)
    return grown if first == build.real(0) else t.Binary(Operator.ADD, first, grown)


def _error(steps: list[Step], times: Term, path: Path) -> Term:
    """A bound on each case, such that `times` times it is of the claim's order.

    The derivative bounds that this needs, and that the contract lacks, become conventions.
    """
    claim = path.run.claim
    bounds: dict[Term, None] = {}
    (order, *_) = walk.find(t.BigO, claim.goal)
    for step in all_steps(steps):
        if not isinstance(step, Discharge) or (error := _error_in(step.obligation.goal)) is None:
            continue
        finder = factor_finder(claim, [step.obligation])
        try:
            finder.include(step.obligation, replace(order, error=facts.multiply(times, error)))
        except StuckError as stuck:
            raise path.stuck(str(stuck), _HELP) from None
        path.run.conventions |= dict.fromkeys(finder.added.values())
        scope = assumptions.opening_scope(finder.search, step.obligation.hypotheses)
        bounds[errors.bound_of(scope, tuple(c / scope.value(times) for c in finder.costs))] = None
    return _sum([bound for bound in bounds if bound != build.real(0)])


def _error_in(goal: Term) -> Term | None:
    match goal:
        case t.Compare(_, t.Unary(RealFn.ABS, error), t.Number(0)):
            return error
    return None


def _sum(terms: Sequence[Term]) -> Term:
    return reduce(facts.add, terms) if terms else build.real(0)
