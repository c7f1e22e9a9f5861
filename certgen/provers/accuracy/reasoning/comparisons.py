"""Proves comparisons and their connectives, with each sample taken as just a number."""

from collections.abc import Callable

from certgen.contract import build, printing
from certgen.contract import terms as t
from certgen.contract.terms import Connective, Sort, Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.reasoning import (
    assumptions,
    branches,
    clauses,
    identities,
    integers,
    signs,
)
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.tree import Relation

Method = Callable[[Scope, t.Compare], Fact]


def prove(scope: Scope, goal: Term, method: Method | None = None) -> Fact:
    """`method` proves each comparison of reals, and is `scalar` if not given."""
    match goal:
        case _ if integers.is_linear(goal):
            return integers.prove(scope, goal)
        case t.Logic(Connective.AND, left, right):
            return Fact(goal, Step.BOTH, (prove(scope, left, method), prove(scope, right, method)))
        case t.Logic(Connective.OR, left, right):
            side = facts.first_success((left, right), lambda part: prove(scope, part, method), "")
            return Fact(goal, Step.EITHER, (side,))
        case t.Logic(Connective.IMPLIES, premise, body):
            inside = assumptions.assuming(scope, facts.assumed(premise))
            return facts.given(premise, prove(inside, body, method))
    return _of_comparison(scope, goal, method or scalar)


def directly(scope: Scope, goal: Term) -> Fact:
    """With no case split."""
    if integers.is_linear(goal):
        return integers.prove(scope, goal)
    return _of_comparison(scope, goal, plain)


def scalar(scope: Scope, goal: t.Compare) -> Fact:
    """By cases on its absolute values and conditionals."""
    if not scope.gap(goal) or any(fact.statement == goal for fact in scope.comparisons):
        return plain(scope, goal)
    sides = (goal.left, goal.right)
    return branches.without_branches(scope, sides, lambda case: plain(case, goal))


def _of_comparison(scope: Scope, goal: Term, method: Method) -> Fact:
    turned = clauses.oriented(goal)
    if not isinstance(turned, t.Compare) or build.sort_of(turned.left) is Sort.COMPLEX:
        raise StuckError(f"`{printing.show(goal)}` is not a comparison of real numbers")
    return clauses.restated(method(scope, turned), goal)


def plain(scope: Scope, goal: t.Compare) -> Fact:
    for fact in scope.comparisons:
        if fact.statement == goal:
            return fact
    if goal.relation is Relation.EQ:
        return identities.identity(scope, goal)
    if build.sort_of(goal.left) is Sort.INT:
        raise StuckError(f"`{printing.show(goal)}` is not linear")
    if goal.relation is Relation.NE:
        return signs.difference(scope, goal)
    return signs.inequality(scope, goal)
