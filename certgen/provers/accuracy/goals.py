"""Proves an obligation's goal, by way of an error bound where it compares samples."""

from collections.abc import Callable, Iterator
from itertools import islice

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError, attempt
from certgen.provers.accuracy.algebra.ratios import Ratio
from certgen.provers.accuracy.reasoning import assumptions, branches, clauses, comparisons, integers
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import errors, uneven
from certgen.provers.accuracy.taylor.stencils import Estimate
from certgen.tree import RealFn, Relation

ESTIMATES_TRIED = 10


def prove(scope: Scope, goal: Term) -> Fact:
    """A case that cannot arise proves anything."""
    if integers.follows(scope, t.Truth(False)):
        return Fact(goal, Step.ABSURD, (integers.prove(scope, t.Truth(False)),))
    return comparisons.prove(scope, goal, _comparison)


def error_of(scope: Scope, goal: t.Compare) -> tuple[Term, Ratio] | None:
    """An error and a limit on its absolute value that would give an inequality."""
    if parts := clauses.magnitude_bound(goal):
        return parts[0], scope.value(parts[1])
    gap = scope.gap(goal)
    for symbol in gap.symbols:
        atom, limit = scope.symbols.atoms[symbol], gap.root(symbol)
        is_size = isinstance(atom, t.Unary) and atom.function is RealFn.ABS
        if is_size and limit is not None and errors.is_error(scope, Ratio.symbol(symbol)):
            assert isinstance(atom, t.Unary)
            return atom.operand, limit
    error = errors.error_part(scope, gap)
    return (scope.term(error), gap - error) if error else None


def _comparison(scope: Scope, goal: t.Compare) -> Fact:
    if scope.gap(goal):
        scope = errors.prepared(scope, scope.gap(goal))
    return facts.first_success(_methods(scope, goal), lambda method: method(), "")


def _methods(scope: Scope, goal: t.Compare) -> Iterator[Callable[[], Fact]]:
    """The first gives the reason, should all fail."""
    is_inequality = goal.relation in (Relation.LE, Relation.LT)
    if is_inequality and (found := error_of(scope, goal)):
        error = found[0]
        yield lambda: branches.without_branches(scope, [error], lambda case: _bounded(case, goal))
        if clauses.magnitude_bound(goal) and scope.symbols.has_samples(scope.value(error)):
            yield lambda: _as_assumed(scope, goal, error)
            return
    yield lambda: comparisons.scalar(scope, goal)
    if scope.symbols.has_samples(gap := scope.gap(goal)):
        yield lambda: comparisons.scalar(assumptions.with_instances(scope, gap, t.Apply), goal)
    if goal.relation is Relation.EQ and build.sort_of(goal.left) is Sort.REAL:
        halves = facts.at_most(goal.left, goal.right), facts.at_most(goal.right, goal.left)
        yield lambda: Fact(goal, Step.LINEAR, tuple(_comparison(scope, half) for half in halves))


def _as_assumed(scope: Scope, goal: t.Compare, error: Term) -> Fact:
    """By a hypothesis that bounds the very error everywhere, as that of the initial data."""
    size, known = (
        scope.value(facts.absolute(error)),
        assumptions.with_instances(scope, scope.value(error), t.Apply),
    )
    if not any(scope.value(fact.comparison.left) == size for fact in known.comparisons):
        raise StuckError("no hypothesis bounds the error")
    return comparisons.plain(known, goal)


def _bounded(scope: Scope, goal: t.Compare) -> Fact:
    found = error_of(scope, goal)
    if found is None:
        return comparisons.scalar(scope, goal)
    error, limit = found

    def conclude(estimate: Estimate) -> Fact:
        bound = estimate.prove()
        fact = attempt(_from_bound, estimate.scope or scope, goal, bound, limit)
        if fact is None:
            raise StuckError(errors.too_large(scope, estimate))
        scope.search.plans += estimate.plans
        return fact

    estimates = islice(
        errors.within(scope, error, limit), ESTIMATES_TRIED if scope.search.thorough else 1
    )
    return facts.first_success(estimates, conclude, "no error bound was found")


def _from_bound(scope: Scope, goal: t.Compare, bound: Fact, limit: Ratio) -> Fact:
    size, most = bound.comparison.left, bound.comparison.right
    right = goal.right if goal.left == size else scope.term(limit)
    enough = uneven.compare(scope, t.Compare(goal.relation, most, right))
    fact = Fact(t.Compare(goal.relation, size, right), Step.CHAIN, (bound, enough))
    if fact.statement == goal:
        return fact
    assert isinstance(size, t.Unary)
    below = Fact(facts.at_most(facts.negate(size.operand), size), Step.EVIDENT)
    one_sided = Fact(
        t.Compare(goal.relation, below.comparison.left, right), Step.CHAIN, (below, fact)
    )
    return comparisons.plain(assumptions.assuming(scope, fact, one_sided), goal)
