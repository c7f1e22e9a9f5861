"""Reads a transform claim as: the output's first entries are a real multiple of a transform."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from math import ceil, floor, prod
from typing import TypeGuard

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.errors import UnsupportedError

_HELP = "state it as `b == c * dft(a)`, or as `b[k] == c * dft(a)[k]` for `0 <= k < m`"


@dataclass(frozen=True)
class Multiple:
    output: t.View
    kept: tuple[int, ...]
    """How many of the output's entries the claim covers, along each axis."""
    factor: t.Term
    """Of the unnormalised transform."""
    input: t.View | t.Stream


@dataclass(frozen=True)
class _Side:
    factor: t.Term
    vector: t.Vector
    index: tuple[t.Term, ...] = ()

    def by(self, operator: t.Operator, scalar: t.Term) -> "_Side":
        if isinstance(scalar, t.Promote) and scalar.sort is t.Sort.COMPLEX:
            scalar = scalar.operand
        if build.sort_of(scalar) is t.Sort.COMPLEX:
            raise UnsupportedError("a transform with a complex factor", help=_HELP)
        return _Side(build.binary(operator, self.factor, scalar), self.vector, self.index)


def sizes(shape: Sequence[t.Term]) -> tuple[int, ...]:
    values = [build.integer_value(length, {}) for length in shape]
    if None in values:
        raise UnsupportedError("a vector whose length no `instance` fixes")
    return tuple(value for value in values if value is not None)


def multiple_of(goal: t.Term) -> Multiple:
    """Integer variables must have been replaced by their values."""
    variables, guards, body = walk.unquantify(goal)
    match body:
        case t.VectorsEqual(left, right) | t.Compare(tree.Relation.EQ, left, right):
            sides = sorted(
                map(_side, (left, right)), key=lambda s: isinstance(s.vector, t.Transform)
            )
        case _:
            raise UnsupportedError("this form of claim about a transform", help=_HELP)
    match sides:
        case [
            _Side(divisor, t.View(moment=t.Moment.CLAIM) as output, index),
            _Side(_, t.Transform(kind, t.View() | t.Stream() as given), other) as side,
        ] if index == other and sorted(index, key=str) == sorted(variables, key=str):
            if divisor != build.real(1):
                side = side.by(t.Operator.DIV, divisor)
            if kind is t.TransformKind.IDFT:
                side = side.by(t.Operator.DIV, build.integer(prod(sizes(given.shape))))
            kept = _box(index, guards, sizes(given.shape)) if index else sizes(output.shape)
            return Multiple(output, kept, side.factor, given)
    raise UnsupportedError("this form of claim about a transform", help=_HELP)


def round_trip(goal: t.Term) -> t.Solves | None:
    """`u == c*g`, as an equation with no derivative."""
    sides = (goal.left, goal.right) if isinstance(goal, t.VectorsEqual) else ()
    for output, other in permutations(sides, 2):
        scaled = other if isinstance(other, t.Scaled) else t.Scaled(build.real(1), other)
        factor, given = scaled.factor, scaled.operand
        if (
            _is_output(output)
            and isinstance(given, t.View | t.Stream)
            and not _is_output(given)
            and build.sort_of(factor) is t.Sort.REAL
        ):
            orders = (0,) * len(output.shape)
            axes = (t.Axis(i.name, t.Boundary.PERIODIC, build.real(1)) for i in output.indices)
            on_output, on_input = (t.Derivative(c, orders) for c in (build.real(1), factor))
            return t.Solves(output, given, (on_output,), (on_input,), tuple(axes), None)
    return None


def _is_output(vector: t.Vector) -> TypeGuard[t.View]:
    return isinstance(vector, t.View) and vector.moment is t.Moment.CLAIM


def _side(node: t.Term | t.Vector) -> _Side:
    match node:
        case t.Scaled(factor, operand):
            return _side(operand).by(t.Operator.MUL, factor)
        case t.View() | t.Stream() | t.Transform():
            return _Side(build.real(1), node)
        case t.Entry(vector, index):
            whole = _side(vector)
            return _Side(whole.factor, whole.vector, index)
        case t.Binary(t.Operator.MUL, left, right) if not walk.find(t.Entry, left):
            return _side(right).by(t.Operator.MUL, left)
        case t.Binary(t.Operator.MUL | t.Operator.DIV as operator, left, right):
            return _side(left).by(operator, right)
        case t.Unary(tree.RealFn.NEG, operand):
            return _side(operand).by(t.Operator.MUL, build.real(-1))
    raise UnsupportedError("this form of claim about a transform", help=_HELP)


def _box(
    index: Sequence[t.Term], guards: Sequence[t.Term], shape: Sequence[int]
) -> tuple[int, ...]:
    """The least box from 0 that holds the range. Coq confirms that it does."""
    return tuple(_limit(variable, guards, n) for variable, n in zip(index, shape, strict=True))


def _limit(variable: t.Term, guards: Sequence[t.Term], most: int) -> int:
    """The least integer that the guards put above `variable`."""
    spellings = variable, build.promote(variable, t.Sort.REAL)
    limits = [most]
    for guard in guards:
        match guard:
            case t.Compare(tree.Relation.LT | tree.Relation.LE as relation, lower, upper):
                is_strict = relation is tree.Relation.LT
            case t.Compare(tree.Relation.GT | tree.Relation.GE as relation, upper, lower):
                is_strict = relation is tree.Relation.GT
            case _:
                continue
        if lower in spellings and (bound := build.rational_value(upper, {})) is not None:
            limits.append(ceil(bound) if is_strict else floor(bound) + 1)
    return min(limits)
