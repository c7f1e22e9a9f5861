"""Rational numbers, as proofs and queries spell them."""

from fractions import Fraction


def coq_rational(value: Fraction) -> str:
    """As a `Q`."""
    return f"({value.numerator} # {value.denominator})"


def smt_real(value: Fraction | int) -> str:
    if value < 0:
        return f"(- {smt_real(-value)})"
    if value.denominator == 1:
        return f"{value}.0"
    return f"(/ {value.numerator}.0 {value.denominator}.0)"
