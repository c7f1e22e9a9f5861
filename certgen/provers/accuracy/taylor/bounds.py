"""The bounds on derivatives that the hypotheses give."""

from collections.abc import Iterator
from dataclasses import dataclass

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.terms import Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.reasoning import assumptions, clauses, comparisons, instances, signs
from certgen.provers.accuracy.reasoning.clauses import Clause
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.tree import Relation


@dataclass(frozen=True, slots=True)
class Bound:
    """`fabs(sample) <= limit`, from one clause or from a lower and an upper one."""

    sources: tuple[tuple[Clause, t.Apply], ...]
    limit: Term

    def covers(self, function: t.SmoothFunction, orders: tuple[int, ...]) -> bool:
        return (self.sources[0][1].function, self.sources[0][1].orders) == (function, orders)


def bounds_of(scope: Scope) -> list[Bound]:
    found = []
    for clause in scope.clauses:
        parts = clauses.magnitude_bound(clause.body)
        if parts and isinstance(parts[0], t.Apply) and _is_uniform(clause, parts[1]):
            found.append(Bound(((clause, parts[0]),), parts[1]))
    return [*found, *_two_sided(scope)]


def at(scope: Scope, bound: Bound, sample: t.Apply) -> Fact:
    """`fabs(sample) <= limit`, with the sample spelt as it is here."""
    found = []
    for clause, pattern in bound.sources:
        values = instances.match(scope, clause.variables, pattern.arguments, sample.arguments)
        if values is None:
            raise StuckError(f"`{sample.function.name}` is not bounded at every point")
        found.append(instances.instance(scope, clause, values))
    goal = facts.at_most(facts.absolute(sample), bound.limit)
    if found[0].statement == goal:
        return found[0]
    if found[0].statement == facts.less(goal.left, goal.right):
        return Fact(goal, Step.LINEAR, (found[0],))
    if len(found) == 1:
        return comparisons.directly(assumptions.assuming(scope, *found), goal)
    return comparisons.scalar(assumptions.assuming(scope, *found), goal)


def _is_uniform(clause: Clause, limit: Term) -> bool:
    return not set(walk.free_variables(limit)) & set(clause.variables)


def _two_sided(scope: Scope) -> Iterator[Bound]:
    sides = [
        (clause, body)
        for clause in scope.clauses
        if isinstance(body := clause.body, t.Compare)
        and body.relation in (Relation.LE, Relation.LT)
    ]
    for above, upper in sides:
        if not isinstance(upper.left, t.Apply) or not _is_uniform(above, upper.right):
            continue
        for below, lower in sides:
            if not isinstance(lower.right, t.Apply) or not _is_uniform(below, lower.left):
                continue
            low, high = scope.value(lower.left), scope.value(upper.right)
            bound = Bound(((below, lower.right), (above, upper.left)), upper.right)
            is_wider_above = signs.holds(scope, low) or signs.holds(scope, low + high)
            if bound.covers(upper.left.function, upper.left.orders) and is_wider_above:
                yield bound
