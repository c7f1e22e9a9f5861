"""Reads exact numbers off precise ones. Call inside `PRECISE.arithmetic()`."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import gmpy2

from certgen import tree
from certgen.arithmetic import convergents
from certgen.evaluator.domains import PRECISE, Mpfr

_AGREEMENT = 2.0**-236
_MOST_BITS = 190
"""In a fraction's numerator and denominator together, so that no agreement is by chance."""
_PI_POWERS = sorted(range(-8, 9), key=abs)


def rational(value: Mpfr, most_bits: int = _MOST_BITS) -> Fraction | None:
    for numerator, denominator in convergents(value):
        if numerator.bit_length() + denominator.bit_length() > most_bits:
            return None
        if abs(value * denominator - numerator) <= _AGREEMENT * abs(numerator):
            return Fraction(numerator, denominator)
    return None


def half_turns(angle: Mpfr) -> Fraction | None:
    return rational(angle / PRECISE.pi, 64)


@dataclass(frozen=True, slots=True)
class Monomial:
    """`factor * pi^pi_power` times powers of the parameters."""

    factor: Fraction
    pi_power: int
    powers: tuple[int, ...]


def monomial(value: Mpfr, generic: Sequence[tuple[Fraction, int]] = ()) -> Monomial | None:
    """`generic` holds each parameter's value, and the prime that it alone has in it."""
    for pi_power in _PI_POWERS:
        factor = rational(value / PRECISE.pi**pi_power)
        if factor is None:
            continue
        powers = tuple(_valuation(factor, prime) for _, prime in generic)
        for (parameter, _), power in zip(generic, powers, strict=True):
            factor /= parameter**power
        return Monomial(factor, pi_power, powers)
    return None


def constant(value: Mpfr) -> tree.Constant | None:
    if found := monomial(value):
        factor, power = found.factor, found.pi_power
        return tree.PiPower(factor, power) if power else tree.Rational(factor)
    square = rational(value * value)
    return tree.Root(Fraction(gmpy2.sign(value)), square) if square else None


def _valuation(number: Fraction, prime: int) -> int:
    if not number:
        return 0
    return int(
        gmpy2.remove(number.numerator, prime)[1] - gmpy2.remove(number.denominator, prime)[1]
    )
