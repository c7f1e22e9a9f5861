"""Which constant a floating literal stands for: `6.28318530717959` is 2 pi."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import takewhile

import gmpy2

from certgen import tree
from certgen.arithmetic import convergents
from certgen.tree import Precision

_WORKING_BITS = 200
_SIGNIFICAND_BITS = {Precision.SINGLE: 24, Precision.DOUBLE: 53, Precision.EXTENDED: 64}
_LARGEST_DENOMINATOR = 100_000
_ROUGHLY = 3e-6
"""A relative distance past which no literal gives a constant. It saves most exact tests."""


@dataclass(frozen=True)
class _Rules:
    digits: int
    """The fewest significant digits that give a constant."""
    complexity: int
    """The largest product of numerator and denominator that is a small multiple."""
    angle_denominator: int


# A float has few digits, so fewer constants are tried: most matches would be by chance.
_SINGLE = _Rules(digits=7, complexity=400, angle_denominator=128)
_DOUBLE = _Rules(digits=14, complexity=100_000, angle_denominator=8192)


@cache
def reading(written: Fraction, digits: int, precision: Precision) -> tree.Constant:
    """For a decimal literal with that many significant digits."""
    rules = _SINGLE if precision is Precision.SINGLE else _DOUBLE
    is_short = (written * 10**5).denominator == 1 and written < 10
    if digits < rules.digits or is_short or written.denominator == 1 or written > 10**20:
        return tree.Rational(written)
    unit = Fraction(10) ** (_decimal_exponent(written) - digits + 1)
    with gmpy2.context(precision=_WORKING_BITS):
        for constant, value in _irrationals(written, rules):
            if _gives(written, unit, precision, _fraction(value), is_endless=True):
                return constant
    if written.denominator > _LARGEST_DENOMINATOR:
        for p, q in _approximations(written, _LARGEST_DENOMINATOR):
            is_near = abs(float(written) * q - p) < _ROUGHLY * p
            if is_near and _gives(written, unit, precision, Fraction(p, q), 10**20 % q != 0):
                return tree.Rational(Fraction(p, q))
    return tree.Rational(written)


def _gives(
    written: Fraction, unit: Fraction, precision: Precision, value: Fraction, is_endless: bool
) -> bool:
    """Whether the literal is `value`: rounded to its type, or rounded or cut at its last digit."""
    bits = _SIGNIFICAND_BITS[precision]
    if gmpy2.mpfr(gmpy2.mpq(written), bits) == gmpy2.mpfr(gmpy2.mpq(value), bits):
        return True
    is_close = abs(value - written) * 10**14 <= written / 2
    return is_endless and (is_close or -unit / 2 <= value - written < unit)


def _irrationals(written: Fraction, rules: _Rules) -> Iterator[tuple[tree.Constant, gmpy2.mpfr]]:
    """Simple constants near `written`, the simplest first."""
    x, pi = gmpy2.mpfr(gmpy2.mpq(written)), gmpy2.const_pi()
    found: list[tuple[int, tree.Constant, gmpy2.mpfr]] = []
    for power in (1, -1, 2, -2):
        if factor := _small(x / pi**power, rules.complexity):
            cost = _complexity(factor) * abs(power)
            found.append((cost, tree.PiPower(factor, power), gmpy2.mpq(factor) * pi**power))
    if (square := _small(x**2, rules.complexity)) and (root := _root(square)).radicand != 1:
        found.append((_complexity(square), root, gmpy2.sqrt(gmpy2.mpq(square))))
    angles = _approximations(gmpy2.acos(x) / pi, rules.angle_denominator) if x < 1 else []
    if angles and (angle := Fraction(*angles[-1])).denominator > 3:
        found.append((4 * angle.denominator, tree.Cosine(angle), gmpy2.cos(gmpy2.mpq(angle) * pi)))
    for _, constant, value in sorted(found, key=lambda entry: entry[0]):
        yield constant, value


def _small(x: gmpy2.mpfr, limit: int) -> Fraction | None:
    """The fraction of at most that complexity that `x` is close to, if any."""
    for p, q in _approximations(x, limit):
        if p * q <= limit and abs(x * q - p) < _ROUGHLY * p:
            return Fraction(p, q)
    return None


def _complexity(fraction: Fraction) -> int:
    return fraction.numerator * fraction.denominator


def _approximations(x: Fraction | gmpy2.mpfr, largest_denominator: int) -> list[tuple[int, int]]:
    """The numerators and denominators of the non-zero convergents of a positive `x`."""
    small = takewhile(lambda ratio: ratio[1] <= largest_denominator, convergents(x))
    return [(p, q) for p, q in small if p]


def _root(square: Fraction) -> tree.Root:
    """With a square-free integer under the root."""
    product = _complexity(square)
    outside = max(k for k in range(1, math.isqrt(product) + 1) if product % (k * k) == 0)
    return tree.Root(Fraction(outside, square.denominator), Fraction(product // outside**2))


def _fraction(x: gmpy2.mpfr) -> Fraction:
    return Fraction(*map(int, x.as_integer_ratio()))


def _decimal_exponent(x: Fraction) -> int:
    exponent = int(gmpy2.num_digits(x.numerator) - gmpy2.num_digits(x.denominator)) + 2
    while Fraction(10) ** exponent > x:
        exponent -= 1
    return exponent


def describe(constant: tree.Constant) -> str:
    match constant:
        case tree.Rational(value):
            return str(value)
        case tree.PiPower(factor, power):
            pi = "pi" if abs(power) == 1 else f"pi^{abs(power)}"
            if power > 0:
                return _scaled(factor, pi)
            below = pi if factor.denominator == 1 else f"({factor.denominator}*{pi})"
            return f"{factor.numerator}/{below}"
        case tree.Root(factor, radicand):
            return _scaled(factor, f"sqrt({radicand})")
        case tree.Cosine(half_turns):
            return f"cos({_scaled(half_turns, 'pi')})"


def _scaled(factor: Fraction, text: str) -> str:
    above = text if factor.numerator == 1 else f"{factor.numerator}*{text}"
    return above if factor.denominator == 1 else f"{above}/{factor.denominator}"
