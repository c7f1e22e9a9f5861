"""The evaluator's domain for rounding errors: the twin of `coq/Rounding/ErrorDomain.v`."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NoReturn

import gmpy2

from certgen import tree
from certgen.arithmetic import RELATIONS
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE, Ieee
from certgen.provers.rounding import estimates, operations
from certgen.provers.rounding.estimates import (
    BINADE_SLACK,
    SLACK,
    UNKNOWN,
    Estimate,
    Tolerance,
    perturbed,
)
from certgen.provers.rounding.operations import STEPS, Known
from certgen.statement.rounding import LIBM_ULPS
from certgen.tree import Precision, RealFn, RealOp, Relation

_BASIC = (RealFn.NEG, RealFn.CONVERT, RealFn.ABS, RealFn.SQRT, *STEPS)
_ARITHMETIC = (RealOp.ADD, RealOp.SUB, RealOp.MUL, RealOp.DIV, RealOp.MIN, RealOp.MAX, RealOp.MOD)
_EXACT_IN_ALL_TYPES = 1 << 24
_CONSTANT_ACCURACY = 1e-20
"""Relative. Coq knows the constant that a literal stands for better than this."""


class Quantity:
    """What is known of one value. Most are `Data`."""

    __slots__ = ("error", "estimate", "is_centred", "known", "settled", "size", "unbounded")

    def __init__(
        self,
        estimate: Estimate,
        known: Known = None,
        settled: Precision | None = None,
        unbounded: str = "",
    ) -> None:
        self.estimate = estimate
        self.known = known
        """The value of both executions, if it is known exactly."""
        self.settled = settled
        """A precision to which rounding it again is free."""
        self.unbounded = unbounded
        """The name of an input that has no range."""
        low, high, self.error, _ = estimate
        self.size = high if high > -low else -low
        self.is_centred = low == -high


class Data(Quantity):
    """A rounded result whose range is centred on zero. It is the quick case."""

    __slots__ = ()
    known, unbounded, is_centred = None, "", True

    def __init__(self, size: float, error: float, settled: Precision) -> None:
        self.size = size
        self.error = error
        self.settled = settled

    @property
    def estimate(self) -> Estimate:  # type: ignore[override]
        return Estimate(-self.size, self.size, self.error, math.inf)


def anything(name: str) -> Quantity:
    return Quantity(UNKNOWN, unbounded=name)


class Format:
    def __init__(self, precision: Precision, digits: int, exponent_limit: int) -> None:
        self.precision = precision
        self.digits = digits
        self.least_exponent = 3 - exponent_limit - digits
        self.safe_size = 2.0 ** (min(exponent_limit, 1024) - 1) * (1 - 1e-6)
        tiniest = max(math.ldexp(1, self.least_exponent), 64 * math.ulp(0))
        self.half_unit, self.libm_units = (
            Tolerance(units * 2.0 ** (53 - digits), units * 2.0 ** (1 - digits), units * tiniest)
            for units in (0.5, LIBM_ULPS)
        )
        self.underflow = Tolerance(0.0, 0.0, tiniest)

    def exact(self, value: Known) -> Quantity | None:
        """If the format holds it."""
        if value is None or gmpy2.popcount(value.denominator) != 1 or abs(value) >= self.safe_size:
            return None
        size = abs(value.numerator)
        twos = gmpy2.bit_scan1(size) or 0
        exponent = twos + 1 - value.denominator.bit_length()
        if size.bit_length() - twos > self.digits or exponent < self.least_exponent:
            return None
        return Quantity(estimates.errorless(float(value), float(value)), value)

    def settle(self, estimate: Estimate, tolerance: Tolerance) -> Quantity | None:
        """None if it may overflow, or if the operation may have had no result."""
        low, high, error, _ = result = perturbed(estimate, tolerance)
        if high + error < self.safe_size and error - low < self.safe_size:
            return Quantity(result, None, self.precision)
        return None

    def settling_data(self, tolerance: Tolerance) -> Callable[[float, float], Data | None]:
        """`settle`, for a range that is centred on zero, from its size and the error."""
        per_gap, _, at_least = tolerance
        ulp, safe_size, precision = math.ulp, self.safe_size, self.precision

        def settle(size: float, error: float) -> Data | None:
            error += ulp((size + error) * BINADE_SLACK) * per_gap + at_least
            size += size * SLACK
            return Data(size, error, precision) if size + error < safe_size else None

        return settle

    def stored(self, low: Fraction, high: Fraction) -> Quantity:
        """A number in memory."""
        exact = self.exact(gmpy2.mpq(low)) if low == high else None
        return exact or Quantity(estimates.errorless(_nearest(low), _nearest(high)))

    def converted(self, low: Fraction, high: Fraction) -> Quantity:
        """An integer or an argument, which may need rounding."""
        plain = self.stored(low, high)
        if plain.known is not None:
            return plain
        return Quantity(perturbed(plain.estimate, self.half_unit), None, self.precision)


def _nearest(value: Fraction) -> float:
    return float(PRECISE.number(value))


FORMATS = {
    Precision.SINGLE: Format(Precision.SINGLE, 24, 128),
    Precision.DOUBLE: Format(Precision.DOUBLE, 53, 1024),
    Precision.EXTENDED: Format(Precision.EXTENDED, 64, 16384),
}


def require_ranges(*operands: Quantity) -> None:
    for name in filter(None, (operand.unbounded for operand in operands)):
        help = (
            "add `requires \\max_abs(g) <= ...` for an input, and a range for each real parameter"
        )
        raise UnsupportedError(f"the hypotheses do not bound `{name}`", help=help)


def _give_up(name: RealFn | RealOp, estimate: Estimate, *operands: Quantity) -> NoReturn:
    require_ranges(*operands)
    ranges = " and ".join(map(_described, operands))
    if estimate.error < math.inf:
        raise UnsupportedError(f"cannot rule out an overflow, for operands {ranges}")
    what = "this division" if name is RealOp.DIV else f"`{name.name.lower()}`"
    raise UnsupportedError(f"cannot bound the rounding error of {what}, for operands {ranges}")


def _described(operand: Quantity) -> str:
    low, high, error, _ = operand.estimate
    return f"in [{low:.6g}, {high:.6g}]" + (f" with errors up to {error:.2g}" if error else "")


def _undecided(what: str, *operands: Quantity) -> NoReturn:
    require_ranges(*operands)
    ranges = " and ".join(map(_described, operands))
    raise UnsupportedError(
        f"{what} may depend on the data or on rounding, for operands {ranges}",
        help="a rounding bound needs one path through the code, whatever the input",
    )


def _steady(function: RealFn, a: Quantity) -> int:
    """The one value of a function that jumps, in both executions."""
    if a.known is not None:
        return int(STEPS[function](a.known))
    low, high, error, _ = a.estimate
    if a.estimate.size + error < math.inf:
        ends = {int(STEPS[function](gmpy2.mpq(end))) for end in (low - error, high + error)}
        if len(ends) == 1:
            return ends.pop()
    _undecided("this rounding to an integer", a)


@lru_cache(maxsize=1 << 12)
def _integer(value: int, precision: Precision) -> Quantity:
    if abs(value) < _EXACT_IN_ALL_TYPES:
        return Quantity(estimates.errorless(float(value), float(value)), gmpy2.mpq(value))
    return FORMATS[precision].converted(Fraction(value), Fraction(value))


@cache
def _literal(node: tree.Real) -> Quantity:
    format, nearest = FORMATS[node.precision], Ieee().literal(node)
    if not abs(nearest) < format.safe_size:
        raise UnsupportedError("a literal that is nearly too large for its type", node.span)
    rounded, written = gmpy2.mpq(nearest), gmpy2.mpq(node.written)
    if rounded != written and format.exact(2 * written - rounded):
        raise UnsupportedError(
            "a literal that is halfway between two numbers of its type", node.span
        )
    if node.meant == tree.Rational(Fraction(rounded)) and (exact := format.exact(rounded)):
        return exact
    meant = gmpy2.mpq(PRECISE.literal(node))
    low, high, *_ = estimates.errorless(float(meant), float(meant))
    scale = 1 if isinstance(node.meant, tree.Cosine) else abs(high)
    error = float(abs(rounded - meant)) + _CONSTANT_ACCURACY * scale + format.underflow.at_least
    return Quantity(estimates.tightened(low, high, error, math.inf), None, node.precision)


Binary = Callable[[Quantity, Quantity], Quantity]


def _with_quick_cases(op: RealOp, format: Format, in_general: Binary) -> Binary:
    """`estimates.plus` and `estimates.times` come to this on data. The results are the same."""
    rounded, passed = map(format.settling_data, (format.half_unit, format.underflow))
    precision, zero = format.precision, _integer(0, format.precision)

    def total(a: Quantity, b: Quantity) -> Quantity:
        if not (a.is_centred and b.is_centred):
            return in_general(a, b)
        settle = rounded
        if a.known is not None or b.known is not None:
            other = b if a.known is not None else a
            if other.known is not None:
                return zero
            settle = passed if other.settled is precision else rounded
        return settle(a.size + b.size, a.error + b.error) or in_general(a, b)

    def product(a: Quantity, b: Quantity) -> Quantity:
        settle = rounded
        if a.known is not None or b.known is not None:
            if a.known == 0 or b.known == 0:
                return zero
            other, factor = (b, a) if a.known is not None else (a, b)
            if other.settled is precision and operations.scales(factor.known):
                settle = passed
        if not (a.is_centred or b.is_centred):
            return in_general(a, b)
        error = a.size * b.error + a.error * (b.size + b.error)
        return settle(a.size * b.size, error) or in_general(a, b)

    return {RealOp.ADD: total, RealOp.SUB: total, RealOp.MUL: product}.get(op, in_general)


class Errors:
    """Where Coq's domain would fail, this raises `UnsupportedError`."""

    def number(self, value: Any, precision: Precision) -> Quantity:
        return value if isinstance(value, Quantity) else _integer(int(value), precision)

    def literal(self, node: tree.Real) -> Quantity:
        return _literal(node)

    def truncate(self, value: Quantity) -> int:
        return _steady(RealFn.TRUNC, value)

    def unary(self, function: RealFn, precision: Precision) -> Callable[[Quantity], Quantity]:
        format = FORMATS[precision]
        tolerance = format.half_unit if function in _BASIC else format.libm_units

        def apply(a: Quantity) -> Quantity:
            if function in STEPS:
                known = gmpy2.mpq(_steady(function, a))
            else:
                known = None if a.known is None else operations.known_unary(function, a.known)
            if exact := format.exact(known):
                return exact
            estimate = operations.estimate_unary(function, a.estimate, a.known)
            is_free = function in (RealFn.NEG, RealFn.CONVERT) and a.settled is precision
            result = format.settle(estimate, format.underflow if is_free else tolerance)
            return result or _give_up(function, estimate, a)

        return apply

    def binary(self, op: RealOp, precision: Precision) -> Callable[[Quantity, Quantity], Quantity]:
        format, plain = FORMATS[precision], operations.BINARY[op]
        tolerance = format.half_unit if op in _ARITHMETIC else format.libm_units

        def with_known(a: Quantity, b: Quantity) -> Quantity:
            if exact := format.exact(operations.known_binary(op, a.known, b.known, b.estimate)):
                return exact
            estimate = operations.estimate_binary(op, a.estimate, b.estimate, b.known)
            passed, other = (a, b) if a.known is None else (b, a)
            is_free = passed.settled is precision and operations.passes(op, other.known, other is a)
            result = format.settle(estimate, format.underflow if is_free else tolerance)
            return result or _give_up(op, estimate, a, b)

        def apply(a: Quantity, b: Quantity) -> Quantity:
            if a.known is not None or b.known is not None:
                return with_known(a, b)
            estimate = plain(a.estimate, b.estimate)
            return format.settle(estimate, tolerance) or _give_up(op, estimate, a, b)

        return _with_quick_cases(op, format, apply)

    def compare(self, relation: Relation) -> Callable[[Quantity, Quantity], bool]:
        holds = RELATIONS[relation]

        def decide(a: Quantity, b: Quantity) -> bool:
            if a.known is not None and b.known is not None:
                return holds(a.known, b.known)
            low, high, error, _ = estimates.difference(a.estimate, b.estimate)
            if low - error > 0 or high + error < 0:
                return holds(low, 0)
            _undecided("this comparison", a, b)

        return decide
