"""C's operations before they round: the twin of `coq/Rounding/Operations.v`.

An operation that may be undefined gives `UNKNOWN`. A value that is known exactly is an `mpq`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import gmpy2

from certgen.provers.rounding import estimates as e
from certgen.provers.rounding.estimates import Estimate
from certgen.tree import RealFn, RealOp

Known: TypeAlias = Any
"""An `mpq`, or None."""

ZERO = gmpy2.mpq(0)
_LARGEST_EXPONENT = 64


def _round_away(x: Known) -> int:
    return int(x + gmpy2.mpq(1 if x >= 0 else -1, 2))


STEPS: dict[RealFn, Callable[[Known], int]] = {
    RealFn.FLOOR: math.floor,
    RealFn.CEIL: math.ceil,
    RealFn.ROUND: _round_away,
    RealFn.TRUNC: math.trunc,
}


def _sinh(a: Estimate) -> Estimate:
    return e.times(e.difference(e.exponential(a), e.exponential(e.minus(a))), e.HALF)


def _cosh(a: Estimate) -> Estimate:
    return e.times(e.plus(e.exponential(a), e.exponential(e.minus(a))), e.HALF)


def _logarithm_to(base: float) -> Callable[[Estimate], Estimate]:
    return lambda a: e.quotient(e.logarithm(a), e.logarithm(e.errorless(base, base)))


def _arc_sine(a: Estimate, known: Known) -> Estimate:
    if known in (1, -1):
        return e.HALF_PI if known == 1 else e.minus(e.HALF_PI)
    return e.arc_tangent(e.quotient(a, e.square_root(e.difference(e.ONE, e.times(a, a)))))


_UNARY: dict[RealFn, Callable[[Estimate], Estimate]] = {
    RealFn.NEG: e.minus,
    RealFn.CONVERT: lambda a: a,
    RealFn.ABS: e.absolute,
    RealFn.SQRT: e.square_root,
    RealFn.SIN: e.sine,
    RealFn.COS: e.cosine,
    RealFn.TAN: lambda a: e.quotient(e.sine(a), e.cosine(a)),
    RealFn.ATAN: e.arc_tangent,
    RealFn.SINH: _sinh,
    RealFn.COSH: _cosh,
    RealFn.TANH: lambda a: e.quotient(_sinh(a), _cosh(a)),
    RealFn.EXP: e.exponential,
    RealFn.LOG: e.logarithm,
    RealFn.LOG2: _logarithm_to(2),
    RealFn.LOG10: _logarithm_to(10),
}

BINARY: dict[RealOp, Callable[[Estimate, Estimate], Estimate]] = {
    RealOp.ADD: e.plus,
    RealOp.SUB: e.difference,
    RealOp.MUL: e.times,
    RealOp.DIV: e.quotient,
    RealOp.POW: lambda a, b: e.exponential(e.times(b, e.logarithm(a))),
    RealOp.ATAN2: lambda y, x: e.arc_tangent(e.quotient(y, x)) if x.is_positive else e.UNKNOWN,
    RealOp.MIN: e.either,
    RealOp.MAX: e.either,
    RealOp.HYPOT: lambda a, b: e.square_root(e.plus(e.times(a, a), e.times(b, b))),
    RealOp.MOD: lambda a, b: e.UNKNOWN,
}


def estimate_unary(function: RealFn, a: Estimate, known: Known) -> Estimate:
    if function is RealFn.ASIN:
        return _arc_sine(a, known)
    if function is RealFn.ACOS:
        return e.difference(e.HALF_PI, _arc_sine(a, known))
    return e.UNKNOWN if function in STEPS else _UNARY[function](a)


def estimate_binary(op: RealOp, a: Estimate, b: Estimate, known_b: Known) -> Estimate:
    if op is RealOp.POW and _is_small_exponent(known_b):
        return e.power(a, int(known_b))
    return BINARY[op](a, b)


def _is_small_exponent(known: Known) -> bool:
    return known is not None and known.denominator == 1 and abs(known) <= _LARGEST_EXPONENT


def scales(known: Known) -> bool:
    """Whether it is plus or minus a power of two."""
    return bool(gmpy2.popcount(abs(known.numerator) * known.denominator) == 1)


def known_unary(function: RealFn, a: Known) -> Known:
    match function:
        case RealFn.NEG | RealFn.CONVERT | RealFn.ABS:
            return -a if function is RealFn.NEG else abs(a) if function is RealFn.ABS else a
        case RealFn.SIN | RealFn.COS | RealFn.EXP if a == 0:
            return a + (function is not RealFn.SIN)
        case RealFn.LOG if a == 1:
            return ZERO
        case RealFn.LOG2 if a > 0 and scales(a):
            return gmpy2.mpq(a.numerator.bit_length() - a.denominator.bit_length())
        case RealFn.SQRT if gmpy2.is_square(a.numerator) and gmpy2.is_square(a.denominator):
            return gmpy2.mpq(gmpy2.isqrt(a.numerator), gmpy2.isqrt(a.denominator))
    return None


_EXACT: dict[RealOp, Callable[[Known, Known], Known]] = {
    RealOp.ADD: operator.add,
    RealOp.SUB: operator.sub,
    RealOp.MUL: operator.mul,
    RealOp.DIV: lambda a, b: a / b if b else None,
    RealOp.POW: lambda a, b: a ** int(b) if _is_small_exponent(b) and (a or b >= 0) else None,
    RealOp.MIN: min,
    RealOp.MAX: max,
}


def known_binary(op: RealOp, a: Known, b: Known, second: Estimate) -> Known:
    if a is not None and b is not None:
        return _EXACT[op](a, b) if op in _EXACT else None
    if op is RealOp.MUL and 0 in (a, b):
        return ZERO
    return ZERO if op is RealOp.DIV and a == 0 and second.is_invertible else None


def passes(op: RealOp, other: Known, other_is_first: bool) -> bool:
    """Whether, with `other` as one operand, `op` only copies or scales the remaining one."""
    if op in (RealOp.ADD, RealOp.SUB):
        return bool(other == 0)
    return (op is RealOp.MUL or (op is RealOp.DIV and not other_is_first)) and scales(other)
