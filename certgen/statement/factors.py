"""On which variables the factors of `O(...)` terms may depend. Trusted."""

from collections.abc import Iterator, Sequence

from certgen.contract import orders, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term, Variable
from certgen.errors import UnsupportedError
from certgen.statement.entry import Entry
from certgen.tree import Relation


def independent_of_steps(
    variables: Sequence[Variable], goal: Term, hypotheses: Sequence[Term], entry: Entry
) -> list[Variable]:
    """The real variables that can be held fixed while the steps shrink."""
    shrinking: set[Variable] = set()
    for big_o in walk.find(t.BigO, goal):
        for step in map(entry.resolve, orders.steps_of(big_o)):
            if walk.is_constant(step):
                raise UnsupportedError("`O(...)` of a step that the instance fixes")
            inside = walk.free_variables(step)
            shrinking |= {v for v in inside if v.sort is Sort.INT} or set(inside)
    facts = [entry.resolve(fact) for term in hypotheses for fact in walk.conjuncts(term)]
    while tied := {v for fact in facts for v in _tied(fact, shrinking)} - shrinking:
        shrinking |= tied
    return [v for v in variables if v.sort is Sort.REAL and v not in shrinking]


def _tied(fact: Term, shrinking: set[Variable]) -> Iterator[Variable]:
    """A variable such as `r` in `r == 1/h^2` would fix the step, and any order would hold."""
    if not isinstance(fact, t.Compare) or fact.relation is not Relation.EQ:
        return
    variables = walk.free_variables(fact)
    steps = shrinking.intersection(variables)
    if not steps or any(v.sort is Sort.INT for v in variables):
        return
    defined = [
        side for side in (fact.left, fact.right) if isinstance(side, Variable) and side not in steps
    ]
    yield from defined or (variables if len(steps) == 1 else ())
