"""Domains of reals: what `arithmetic` is in `coq/C/Semantics.v`."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, Protocol, TypeAlias, TypeVar, assert_never

import gmpy2

from certgen import tree
from certgen.arithmetic import RELATIONS
from certgen.errors import UnsupportedError
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.tree import Precision, RealFn, RealOp, Relation

V = TypeVar("V")
Mpfr: TypeAlias = Any
Exact: TypeAlias = int | float | Fraction | Mpfr


class Domain(Protocol[V]):
    """An operation is looked up once for each place in the program, and then called."""

    def number(self, value: Any, precision: Precision) -> V:
        """From an integer, or from a value of `Inputs`."""

    def literal(self, node: tree.Real) -> V: ...

    def truncate(self, value: V) -> int: ...

    def unary(self, function: RealFn, precision: Precision) -> Callable[[V], V]: ...

    def binary(self, op: RealOp, precision: Precision) -> Callable[[V, V], V]: ...

    def compare(self, relation: Relation) -> Callable[[V, V], bool]: ...


_ONE = gmpy2.mpfr(1)
_MPFR_NAMES = {
    RealFn.NEG: "minus",
    RealFn.CONVERT: "plus",
    RealFn.FLOOR: "rint_floor",
    RealFn.CEIL: "rint_ceil",
    RealFn.ROUND: "rint_round",
    RealFn.TRUNC: "rint_trunc",
    RealOp.MIN: "minnum",
    RealOp.MAX: "maxnum",
    RealOp.MOD: "fmod",
}


def _operation(context: Any, name: RealFn | RealOp) -> Callable[..., Mpfr]:
    operation: Callable[..., Mpfr] = getattr(context, _MPFR_NAMES.get(name, name.name.lower()))
    return operation


def _rounded(value: Exact, context: Any) -> Mpfr:
    """A product is many times quicker than gmpy2's constructor, and rounds once too."""
    return context.mul(_ONE, value)


class Ieee:
    """What the hardware computes, with a correctly rounded libm and no fused operations."""

    @staticmethod
    @cache
    def _context(precision: Precision) -> Any:
        if precision is Precision.EXTENDED:
            return gmpy2.context(precision=64, emax=16384, emin=-16444, subnormalize=True)
        return gmpy2.ieee(8 * precision.size)

    def number(self, value: Exact, precision: Precision) -> Mpfr:
        return _rounded(value, self._context(precision))

    def literal(self, node: tree.Real) -> Mpfr:
        return self.number(node.written, node.precision)

    def truncate(self, value: Mpfr) -> int:
        if not gmpy2.is_finite(value):
            raise UndefinedBehaviour(f"conversion of {value} to an integer")
        return int(self._context(Precision.EXTENDED).rint_trunc(value))

    def unary(self, function: RealFn, precision: Precision) -> Callable[[Mpfr], Mpfr]:
        return _operation(self._context(precision), function)

    def binary(self, op: RealOp, precision: Precision) -> Callable[[Mpfr, Mpfr], Mpfr]:
        return _operation(self._context(precision), op)

    def compare(self, relation: Relation) -> Callable[[Mpfr, Mpfr], bool]:
        return RELATIONS[relation]


_NATIVE = {RealOp.ADD: operator.add, RealOp.SUB: operator.sub, RealOp.MUL: operator.mul}


class Hardware(Ieee):
    """The same numbers, sooner: each `double` is a Python `float`."""

    def number(self, value: Exact, precision: Precision) -> Mpfr:
        if precision is not Precision.DOUBLE:
            return super().number(value, precision)
        is_plain = isinstance(value, float) or (isinstance(value, int) and abs(value) < 1 << 64)
        return float(value if is_plain else super().number(value, precision))

    def unary(self, function: RealFn, precision: Precision) -> Callable[[Mpfr], Mpfr]:
        apply = super().unary(function, precision)
        return (lambda a: float(apply(a))) if precision is Precision.DOUBLE else apply

    def binary(self, op: RealOp, precision: Precision) -> Callable[[Mpfr, Mpfr], Mpfr]:
        apply = super().binary(op, precision)
        if precision is not Precision.DOUBLE:
            return apply
        return _NATIVE.get(op) or (lambda a, b: float(apply(a, b)))


_PERIODIC = (RealFn.SIN, RealFn.COS, RealFn.TAN)
_LOGARITHMS = (RealFn.LOG, RealFn.LOG2, RealFn.LOG10)
_STEPS = (RealFn.FLOOR, RealFn.CEIL, RealFn.ROUND, RealFn.TRUNC)
_LARGEST_EXPONENT = 1 << 16


class Precise:
    """Stands in for `coq/C/Exact.v`, with `bits` of precision whatever the C type.

    A result that cancels in three quarters of its bits is taken to be exactly zero, so that
    `sin(M_PI) == 0` and `(int)(log(8) / log(2)) == 3`. Python's own operators on these values round
    as gmpy2's current context does: use them inside `with domain.arithmetic():`.
    """

    def __init__(self, bits: int = 384) -> None:
        self.context = gmpy2.context(precision=bits)
        self.zero = _rounded(0, self.context)
        self.pi = self.context.const_pi()
        self.slack = 3 * bits // 4
        self.add = self._cancelling(self.context.add)
        self.subtract = self._cancelling(self.context.sub)
        self.multiply = self.context.mul

    def arithmetic(self) -> Any:
        return gmpy2.context(self.context)

    def computes_for(self, domain: Domain[Any]) -> bool:
        """Whether `domain` leaves its sums and products to this one."""
        own = {RealOp.ADD: self.add, RealOp.SUB: self.subtract, RealOp.MUL: self.multiply}
        return all(domain.binary(op, p) is apply for op, apply in own.items() for p in Precision)

    def number(self, value: Exact, precision: Precision = Precision.DOUBLE) -> Mpfr:
        return self.multiply(_ONE, value)

    def literal(self, node: tree.Real) -> Mpfr:
        return self.constant(node.meant)

    def constant(self, constant: tree.Constant) -> Mpfr:
        with self.arithmetic():
            match constant:
                case tree.Rational(value):
                    return self.number(value)
                case tree.PiPower(factor, power):
                    return self.number(factor) * self.pi**power
                case tree.Root(factor, radicand):
                    return self.number(factor) * gmpy2.sqrt(self.number(radicand))
                case tree.Cosine(half_turns):
                    return self.unary(RealFn.COS)(self.number(half_turns) * self.pi)
                case _:
                    assert_never(constant)

    def truncate(self, value: Mpfr) -> int:
        return int(self.context.rint_trunc(self._snapped(value)))

    def compare(self, relation: Relation) -> Callable[[Mpfr, Mpfr], bool]:
        holds, subtract = RELATIONS[relation], self.subtract
        return lambda left, right: holds(subtract(left, right), 0)

    def unary(
        self, function: RealFn, precision: Precision = Precision.DOUBLE
    ) -> Callable[[Mpfr], Mpfr]:
        plain = _operation(self.context, function)
        if function in (RealFn.NEG, RealFn.CONVERT, RealFn.ABS):
            return plain
        if function in _PERIODIC:
            return self._periodic(function, plain)
        if function in _STEPS:
            return lambda value: plain(self._snapped(value))
        return lambda value: self._checked(function, plain, self._snapped(value))

    def binary(
        self, op: RealOp, precision: Precision = Precision.DOUBLE
    ) -> Callable[[Mpfr, Mpfr], Mpfr]:
        special = {
            RealOp.ADD: self.add,
            RealOp.SUB: self.subtract,
            RealOp.MUL: self.multiply,
            RealOp.DIV: self._divide,
            RealOp.POW: self._power,
            RealOp.MOD: self._modulo,
            RealOp.ATAN2: lambda y, x: self.context.atan2(y or self.zero, x or self.zero),
        }
        return special.get(op) or _operation(self.context, op)

    def _cancelling(self, plain: Callable[[Mpfr, Mpfr], Mpfr]) -> Callable[[Mpfr, Mpfr], Mpfr]:
        exponent, slack, zero = gmpy2.get_exp, self.slack, self.zero

        def combine(left: Mpfr, right: Mpfr) -> Mpfr:
            result = plain(left, right)
            return zero if exponent(left) - exponent(result) > slack and left else result

        return combine

    def _snapped(self, value: Mpfr) -> Mpfr:
        """The multiple of one half that `value` is, up to noise. Otherwise `value`."""
        if not gmpy2.is_finite(value) or gmpy2.get_exp(value) > _LARGEST_EXPONENT:
            raise UnsupportedError("a number grows too large to follow")
        nearest = self.context.div(self.context.rint(self.context.mul(value, 2)), 2)
        return value if self.subtract(value, nearest) else nearest

    def _periodic(self, function: RealFn, plain: Callable[[Mpfr], Mpfr]) -> Callable[[Mpfr], Mpfr]:
        def apply(angle: Mpfr) -> Mpfr:
            size = gmpy2.get_exp(angle)
            if size > self.slack // 2:
                raise UnsupportedError("an angle grows too large to follow")
            result = plain(angle)
            if function is RealFn.TAN and size + gmpy2.get_exp(result) > self.slack:
                raise UnsupportedError(
                    f"tan({float(angle):g}) is finite only thanks to rounding",
                    help="write a cotangent as `cos(x) / sin(x)`",
                )
            return self.zero if size - gmpy2.get_exp(result) > self.slack else result

        return apply

    def _checked(self, function: RealFn, plain: Callable[[Mpfr], Mpfr], value: Mpfr) -> Mpfr:
        result = plain(value)
        if gmpy2.is_nan(result) or (function in _LOGARITHMS and not value):
            raise UndefinedBehaviour(f"{function.name.lower()}({float(value):g}) has no value")
        return self._snapped(result)

    def _divide(self, left: Mpfr, right: Mpfr) -> Mpfr:
        if not right:
            raise UndefinedBehaviour("division by zero")
        return self.context.div(left, right)

    def _power(self, base: Mpfr, exponent: Mpfr) -> Mpfr:
        result = self.context.pow(base, self._snapped(exponent))
        if gmpy2.is_nan(result) or (not base and exponent < 0):
            raise UndefinedBehaviour(f"pow({float(base):g}, {float(exponent):g}) has no value")
        return self._snapped(result)

    def _modulo(self, left: Mpfr, right: Mpfr) -> Mpfr:
        whole = self.truncate(self._divide(left, right))
        return self.subtract(left, self.context.mul(right, whole))


PRECISE = Precise()
