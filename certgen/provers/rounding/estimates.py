"""How errors pass through operations: the twin of `coq/Rounding/Estimates.v`.

Coq must be able to prove what is predicted here, so each range is a little wider than Coq's.
"""

import math
from collections.abc import Callable
from math import inf
from typing import NamedTuple


class Estimate(NamedTuple):
    """The exact value is from `low` to `high`, and the machine's is within both errors of it."""

    low: float
    high: float
    error: float = 0.0
    relative: float = 0.0

    @property
    def size(self) -> float:
        return max(-self.low, self.high)

    @property
    def is_invertible(self) -> bool:
        return (self.low > 0 or self.high < 0) and self.relative < 1

    @property
    def is_positive(self) -> bool:
        return self.low > 0 and self.relative < 1


class Tolerance(NamedTuple):
    """What a rounding may add: multiples of the gap between doubles, or of the value, and more."""

    per_gap: float
    per_size: float
    at_least: float


UNKNOWN = Estimate(-inf, inf, inf, inf)
SLACK = 2.0**-49
"""More than Coq's outward rounding adds to a range in one operation."""
BINADE_SLACK = 1 + 1e-9
_TRIGONOMETRIC_SLACK = 1e-12
_LOGARITHMIC_SLACK = 3e-7


def errorless(low: float, high: float) -> Estimate:
    return Estimate(low - abs(low) * SLACK, high + abs(high) * SLACK)


ONE, HALF, HALF_PI = (errorless(x, x) for x in (1.0, 0.5, math.pi / 2))


def tightened(low: float, high: float, error: float, relative: float) -> Estimate:
    """Each kind of error improves the other, away from zero."""
    if low > 0:
        least, most = low, high
    elif high < 0:
        least, most = -high, -low
    else:
        return Estimate(low, high, error, inf)
    return Estimate(low, high, min(error, relative * most), min(relative, error / least))


def perturbed(a: Estimate, tolerance: Tolerance) -> Estimate:
    low, high, error, relative = a
    per_gap, per_size, at_least = tolerance
    size = high if high > -low else -low
    error += math.ulp((size + error) * BINADE_SLACK) * per_gap + at_least
    if low > 0 or high < 0:
        relative += (1 + relative) * per_size + at_least / min(abs(low), abs(high))
    return tightened(low - abs(low) * SLACK, high + abs(high) * SLACK, error, relative)


def minus(a: Estimate) -> Estimate:
    return Estimate(-a.high, -a.low, a.error, a.relative)


def plus(a: Estimate, b: Estimate) -> Estimate:
    alike = (a.low > 0 and b.low > 0) or (a.high < 0 and b.high < 0)
    relative = max(a.relative, b.relative) if alike else inf
    return tightened(a.low + b.low, a.high + b.high, a.error + b.error, relative)


def difference(a: Estimate, b: Estimate) -> Estimate:
    return plus(a, minus(b))


def times(a: Estimate, b: Estimate) -> Estimate:
    (a_low, a_high, a_error, a_relative), (b_low, b_high, b_error, b_relative) = a, b
    a_size = a_high if a_high > -a_low else -a_low
    b_size = b_high if b_high > -b_low else -b_low
    error = a_size * b_error + a_error * (b_size + b_error)
    if not error < inf:
        return UNKNOWN
    if a_low == -a_high or b_low == -b_high:
        return Estimate(-a_size * b_size, a_size * b_size, error, inf)
    corners = a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high
    relative = (
        inf if inf in (a_relative, b_relative) else a_relative + b_relative * (1 + a_relative)
    )
    return tightened(min(corners), max(corners), error, relative)


def reciprocal(a: Estimate) -> Estimate:
    if not a.is_invertible:
        return UNKNOWN
    return tightened(1 / a.high, 1 / a.low, inf, a.relative / (1 - a.relative))


def quotient(a: Estimate, b: Estimate) -> Estimate:
    return times(a, reciprocal(b))


def power(a: Estimate, exponent: int) -> Estimate:
    result = ONE
    for _ in range(abs(exponent)):
        result = times(a, result)
    return reciprocal(result) if exponent < 0 else result


def square_root(a: Estimate) -> Estimate:
    if not a.is_positive:
        return UNKNOWN
    return tightened(math.sqrt(a.low), math.sqrt(a.high), inf, a.relative)


def absolute(a: Estimate) -> Estimate:
    return tightened(max(a.low, -a.high, 0.0), a.size, a.error, inf)


def either(a: Estimate, b: Estimate) -> Estimate:
    """For `fmin` and `fmax`."""
    return tightened(min(a.low, b.low), max(a.high, b.high), max(a.error, b.error), inf)


def _wave(function: Callable[[float], float], a: Estimate) -> Estimate:
    if not a.size < 1e15:
        return Estimate(-1.0, 1.0, a.error, inf)
    middle = function((a.low + a.high) / 2)
    radius = (a.high - a.low) / 2 + _TRIGONOMETRIC_SLACK + 4 * SLACK * a.size
    return tightened(max(middle - radius, -1.0), min(middle + radius, 1.0), a.error, inf)


def sine(a: Estimate) -> Estimate:
    return _wave(math.sin, a)


def cosine(a: Estimate) -> Estimate:
    return _wave(math.cos, a)


def arc_tangent(a: Estimate) -> Estimate:
    if not a.size < 1e150:
        return UNKNOWN
    return tightened(math.atan(a.low) - 1e-10, math.atan(a.high) + 1e-10, a.error, inf)


def _outward(x: float, side: int) -> float:
    return x + side * _LOGARITHMIC_SLACK * (1 + x * x)


def exponential(a: Estimate) -> Estimate:
    if not (a.low > -1e6 and a.high < 709 and a.error < 709):
        return UNKNOWN
    low, high = math.exp(_outward(a.low, -1)), math.exp(_outward(a.high, 1))
    return tightened(low, high, inf, math.exp(a.error) * a.error) if low else UNKNOWN


def logarithm(a: Estimate) -> Estimate:
    if not a.is_positive:
        return UNKNOWN
    low, high = _outward(math.log(a.low), -1), _outward(math.log(a.high), 1)
    return tightened(low, high, a.relative / (1 - a.relative), inf)
