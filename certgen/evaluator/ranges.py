"""Finite ranges for integer variables, from the affine comparisons that guard a quantifier."""

from collections.abc import Callable, Iterator, Sequence
from math import inf

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.errors import UnsupportedError
from certgen.tree import RealFn, Relation

Affine = tuple[list[int], int]
"""Coefficients and a constant, whose sum is at least 0."""
Evaluate = Callable[[t.Term, dict[str, int]], int]


def ranges(
    variables: Sequence[t.Variable], guards: Sequence[t.Term], evaluate: Evaluate
) -> list[range]:
    """A box that holds every point at which the guards hold."""
    facts = [fact for guard in guards for fact in _facts(guard, variables, evaluate)]
    low: list[float] = [-inf] * len(variables)
    high: list[float] = [inf] * len(variables)
    for coefficients, constant in facts * (len(variables) + 1):
        for i, own in enumerate(coefficients):
            others = (
                c * (high if c > 0 else low)[j] for j, c in enumerate(coefficients) if c and j != i
            )
            rest = constant + sum(others)
            if own > 0 and rest < inf:
                low[i] = max(low[i], -(rest // own))
            elif own < 0 and rest < inf:
                high[i] = min(high[i], rest // -own)
    if -inf in low or inf in high:
        raise UnsupportedError("a quantifier has no finite range")
    return [range(int(a), int(b) + 1) for a, b in zip(low, high, strict=True)]


def _facts(guard: t.Term, variables: Sequence[t.Variable], evaluate: Evaluate) -> Iterator[Affine]:
    if not isinstance(guard, t.Compare) or build.sort_of(guard.left) is not t.Sort.INT:
        return
    gap = t.Binary(t.Operator.SUB, guard.right, guard.left)
    if not _is_affine(gap, variables):
        return
    origin = {variable.name: 0 for variable in variables}
    constant = evaluate(gap, origin)
    slopes = [evaluate(gap, origin | {name: 1}) - constant for name in origin]
    if guard.relation in (Relation.LT, Relation.LE, Relation.EQ):
        yield slopes, constant - (guard.relation is Relation.LT)
    if guard.relation in (Relation.GT, Relation.GE, Relation.EQ):
        yield [-slope for slope in slopes], -constant - (guard.relation is Relation.GT)


def _is_affine(term: t.Term, variables: Sequence[t.Variable]) -> bool:
    def is_constant(part: t.Term) -> bool:
        return not set(walk.free_variables(part)) & set(variables)

    match term:
        case t.Binary(t.Operator.ADD | t.Operator.SUB, left, right):
            return _is_affine(left, variables) and _is_affine(right, variables)
        case t.Binary(t.Operator.MUL, left, right) if is_constant(left) or is_constant(right):
            return _is_affine(left, variables) and _is_affine(right, variables)
        case t.Unary(RealFn.NEG, operand):
            return _is_affine(operand, variables)
    return isinstance(term, t.Variable) or is_constant(term)
