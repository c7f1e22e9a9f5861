"""The rounding error of a formula, as a multiple of its size: the twin of `Steps/Estimate.v`."""

from dataclasses import dataclass, replace
from fractions import Fraction

from certgen.errors import UnsupportedError
from certgen.provers.loops.rounded.formulas import Constant, Formula, Leaf, Operation, Stored
from certgen.tree import Precision, RealFn, RealOp

_TWO, _ZERO = Fraction(2), Fraction(0)
_FORMATS = {
    Precision.SINGLE: (24, -149, 127),
    Precision.DOUBLE: (53, -1074, 1023),
    Precision.EXTENDED: (64, -1074, 1023),
}
"""The digits, and the exponents of `underflow` and `largest`."""
_SLACK = 1 + Fraction(1, 10**4)
"""Coq shortens its fractions upwards."""
_NARROWER = "narrow the ranges of the parameters and the inputs"


@dataclass(frozen=True, slots=True)
class Estimate:
    least: Fraction
    most: Fraction
    """These two bound the size."""
    relative: Fraction = _ZERO
    absolute: Fraction = _ZERO
    is_its_size: bool = False

    def error(self, size: Fraction) -> Fraction:
        return (self.relative * size + self.absolute) * _SLACK


def estimate_of(formula: Formula) -> Estimate:
    """Raises `UnsupportedError` if it may overflow, or has an operation that is not covered."""
    match formula:
        case Stored(precision, _, high):
            return _widened(precision, Estimate(_ZERO, high))
        case Leaf(rounding, value, size, low, high):
            estimate = Estimate(low, high, is_its_size=size == value)
            return _rounded(rounding, estimate) if rounding else estimate
        case Constant():
            return _of_constant(formula)
    return _rounded(formula.precision, _of_operation(formula))


def _of_constant(constant: Constant) -> Estimate:
    size = abs(constant.meant)
    written = constant.meant if constant.written is None else constant.written
    share = abs(written - constant.meant) / (size or 1)
    estimate = Estimate(size, size, share, is_its_size=constant.meant >= 0)
    is_short = abs(written.numerator) < 2**24 and 2**100 % written.denominator == 0
    return estimate if is_short else _rounded(constant.precision, estimate)


def _of_operation(formula: Operation) -> Estimate:
    *others, last = map(estimate_of, formula.operands)
    match formula.operation:
        case RealFn.CONVERT:
            return last
        case RealFn.NEG | RealFn.ABS:
            return replace(last, is_its_size=False)
        case RealOp.ADD:
            return _sum(others[0], last)
        case RealOp.SUB | RealOp.MIN | RealOp.MAX:
            return _sum(others[0], replace(last, is_its_size=False))
        case RealOp.MUL:
            return _product(others[0], last)
        case RealOp.DIV:
            return _product(others[0], _reciprocal(last))
    raise UnsupportedError(f"the rounding of `{formula.operation.name.lower()}`, for all sizes")


def _sum(a: Estimate, b: Estimate) -> Estimate:
    return Estimate(
        a.least + b.least,
        a.most + b.most,
        max(a.relative, b.relative),
        a.absolute + b.absolute,
        a.is_its_size and b.is_its_size,
    )


def _product(a: Estimate, b: Estimate) -> Estimate:
    crossed = a.absolute * (1 + b.relative) * b.most + b.absolute * (1 + a.relative) * a.most
    return Estimate(
        a.least * b.least,
        a.most * b.most,
        a.relative + b.relative + a.relative * b.relative,
        crossed + a.absolute * b.absolute,
        a.is_its_size and b.is_its_size,
    )


def _reciprocal(e: Estimate) -> Estimate:
    if not e.is_its_size or e.least <= 0 or e.error(e.least) > e.least / 2:
        help = "give each parameter in it a positive least value, as in `1e-6 <= dx <= 1`"
        raise UnsupportedError("a divisor is not known to stay well above zero", help=help)
    share = e.relative + e.absolute / e.least
    return Estimate(1 / e.most, 1 / e.least, share + 2 * share**2, is_its_size=True)


def _widened(precision: Precision, e: Estimate) -> Estimate:
    digits, underflow, _ = _FORMATS[precision]
    roundoff = Fraction(1025, 1024) * _TWO**-digits
    return replace(
        e,
        relative=_shortened(e.relative + roundoff * (1 + e.relative)),
        absolute=_shortened(e.absolute * (1 + roundoff) + _TWO**underflow),
    )


def _shortened(value: Fraction) -> Fraction:
    unit = _TWO ** (value.numerator.bit_length() - value.denominator.bit_length() - 30)
    return -(-value // unit) * unit


def _rounded(precision: Precision, e: Estimate) -> Estimate:
    if (e.most + e.error(e.most)) * _SLACK > _TWO ** _FORMATS[precision][2]:
        raise UnsupportedError("a value may overflow", help=_NARROWER)
    return _widened(precision, e)
