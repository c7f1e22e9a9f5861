"""Finite ranges for integer variables, from the affine comparisons that guard a quantifier."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import ceil, floor

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import Exact
from certgen.tree import RealFn, Relation

Affine = tuple[list[Fraction], Fraction]
"""Coefficients and a constant, whose sum is at least 0."""
Evaluate = Callable[[t.Term, dict[str, int]], Exact]

_ORDERED = (t.Sort.INT, t.Sort.REAL)


def ranges(
    variables: Sequence[t.Variable], guards: Sequence[t.Term], evaluate: Evaluate
) -> list[range]:
    """A box that holds every point at which the guards hold, and maybe a rim around them."""
    facts = [fact for guard in guards for fact in _facts(guard, variables, evaluate)]
    low: dict[int, int] = {}
    high: dict[int, int] = {}
    for coefficients, constant in facts * (len(variables) + 1):
        terms = [(i, c, high if c > 0 else low) for i, c in enumerate(coefficients) if c]
        for i, own, _ in terms:
            if all(j in bounds for j, _, bounds in terms if j != i):
                edge = -(constant + sum(c * bounds[j] for j, c, bounds in terms if j != i)) / own
                if own > 0:
                    low[i] = max(low.get(i, floor(edge)), floor(edge))
                else:
                    high[i] = min(high.get(i, ceil(edge)), ceil(edge))
    if not len(low) == len(high) == len(variables):
        raise UnsupportedError("a quantifier has no finite range")
    return [range(low[i], high[i] + 1) for i in range(len(variables))]


def _facts(guard: t.Term, variables: Sequence[t.Variable], evaluate: Evaluate) -> Iterator[Affine]:
    if not isinstance(guard, t.Compare) or build.sort_of(guard.left) not in _ORDERED:
        return
    gap = t.Binary(t.Operator.SUB, guard.right, guard.left)
    if not is_affine(gap, variables):
        return

    def at(point: dict[str, int]) -> Fraction:
        return Fraction(*map(int, evaluate(gap, point).as_integer_ratio()))

    origin = {variable.name: 0 for variable in variables}
    constant = at(origin)
    slopes = [at(origin | {name: 1}) - constant for name in origin]
    strict = build.sort_of(gap) is t.Sort.INT and guard.relation in (Relation.LT, Relation.GT)
    if guard.relation in (Relation.LT, Relation.LE, Relation.EQ):
        yield slopes, constant - strict
    if guard.relation in (Relation.GT, Relation.GE, Relation.EQ):
        yield [-slope for slope in slopes], -constant - strict


def is_affine(term: t.Term, variables: Sequence[t.Variable]) -> bool:
    def is_constant(part: t.Term) -> bool:
        return not set(walk.free_variables(part)) & set(variables)

    match term:
        case t.Binary(t.Operator.ADD | t.Operator.SUB, left, right):
            return is_affine(left, variables) and is_affine(right, variables)
        case t.Binary(t.Operator.MUL, left, right) if is_constant(left):
            return is_affine(right, variables)
        case t.Binary(t.Operator.MUL | t.Operator.DIV, left, right) if is_constant(right):
            return is_affine(left, variables)
        case t.Unary(RealFn.NEG, operand) | t.Promote(operand):
            return is_affine(operand, variables)
    return isinstance(term, t.Variable) or is_constant(term)
