"""Test functions: sums of `c * x^a * exp(rate * x)`, in any number of variables.

They can be differentiated, composed with affine maps and bounded exactly, so a hypothesis about
every real number can be confirmed, not just sampled. Use them inside `PRECISE.arithmetic()`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import gmpy2

from certgen.errors import UnsupportedError
from certgen.evaluator.scene import close

Scalar: TypeAlias = Any
"""An `int`, an `mpfr` or an `mpc`."""
Box = Sequence[tuple[Scalar, Scalar]]
"""The limits of each variable, which may be infinite."""


class Shape(NamedTuple):
    exponents: tuple[int, ...]
    rates: tuple[Scalar, ...]

    @property
    def is_constant(self) -> bool:
        return not any(self.exponents) and not any(self.rates)

    def largest(self, box: Box) -> Scalar:
        """The greatest modulus on a box."""
        size: Scalar = 1
        for exponent, rate, (low, high) in zip(self.exponents, self.rates, box, strict=True):
            if exponent:
                size *= max(abs(low), abs(high)) ** exponent
            if rate.real:
                size *= gmpy2.exp(max(rate.real * low, rate.real * high))
        return size if gmpy2.is_finite(gmpy2.mpfr(size)) else math.inf


@dataclass(frozen=True, slots=True)
class Function:
    """Complex terms come in conjugate pairs, so its values are real."""

    arity: int
    terms: Mapping[Shape, Scalar]

    @staticmethod
    def of(arity: int, terms: Iterable[tuple[Shape, Scalar]]) -> Function:
        sums: dict[Shape, Scalar] = {}
        for shape, coefficient in terms:
            before = sums.get(shape, 0)
            sums[shape] = 0 if close(before, -coefficient) else before + coefficient
        return Function(arity, {shape: c for shape, c in sums.items() if c})

    @staticmethod
    def monomial(exponents: Sequence[int], coefficient: Scalar = 1) -> Function:
        shape = Shape(tuple(exponents), (0,) * len(exponents))
        return Function.of(len(exponents), [(shape, coefficient)])

    @staticmethod
    def wave(rates: Sequence[Scalar], coefficient: Scalar = 1) -> Function:
        return Function.of(len(rates), [(Shape((0,) * len(rates), tuple(rates)), coefficient)])

    def __add__(self, other: Function) -> Function:
        return Function.of(self.arity, [*self.terms.items(), *other.terms.items()])

    def __mul__(self, other: Function) -> Function:
        def joined(a: Shape, b: Shape) -> Shape:
            return Shape(
                *(tuple(map(sum, zip(x, y, strict=True))) for x, y in zip(a, b, strict=True))
            )

        pairs = ((a, b) for a in self.terms.items() for b in other.terms.items())
        return Function.of(self.arity, ((joined(a[0], b[0]), a[1] * b[1]) for a, b in pairs))

    def scaled(self, factor: Scalar) -> Function:
        return Function.of(self.arity, ((shape, factor * c) for shape, c in self.terms.items()))

    @property
    def constant(self) -> Scalar:
        return sum(c for shape, c in self.terms.items() if shape.is_constant).real

    @property
    def has_wave(self) -> bool:
        return any(any(shape.rates) for shape in self.terms)

    def swing(self, box: Box) -> Scalar:
        """A bound on the distance from `constant`, on a box."""
        return sum(abs(c) * s.largest(box) for s, c in self.terms.items() if not s.is_constant)

    def differentiated(self, orders: Sequence[int]) -> Function:
        function = self
        for axis in (axis for axis, order in enumerate(orders) for _ in range(order)):
            function = Function.of(self.arity, function._slope(axis))
        return function

    def _slope(self, axis: int) -> Iterator[tuple[Shape, Scalar]]:
        for shape, c in self.terms.items():
            yield shape, c * shape.rates[axis]
            if exponent := shape.exponents[axis]:
                lower = (*shape.exponents[:axis], exponent - 1, *shape.exponents[axis + 1 :])
                yield Shape(lower, shape.rates), c * exponent

    def composed(self, arguments: Sequence[Function]) -> Function:
        arity = arguments[0].arity
        total = Function(arity, {})
        for shape, c in self.terms.items():
            factors = [a for a, n in zip(arguments, shape.exponents, strict=True) for _ in range(n)]
            factors += [
                a.scaled(r)._exp() for a, r in zip(arguments, shape.rates, strict=True) if r
            ]
            total += reduce(Function.__mul__, factors, Function.monomial([0] * arity, c))
        return total

    def _exp(self) -> Function:
        rates, constant = [0] * self.arity, 0
        for shape, c in self.terms.items():
            if any(shape.rates) or sum(shape.exponents) > 1:
                raise UnsupportedError("a function's argument is not affine")
            if shape.is_constant:
                constant = c
            else:
                rates[shape.exponents.index(1)] = c
        return Function.wave(rates, gmpy2.exp(constant))

    def derivative(self, orders: tuple[int, ...], arguments: tuple[Scalar, ...]) -> Scalar:
        parts = [gmpy2.mpfr(0)]
        for shape, c in self.differentiated(orders).terms.items():
            value = c * math.prod(x**n for x, n in zip(arguments, shape.exponents, strict=True))
            if any(shape.rates):
                value *= gmpy2.exp(sum(r * x for r, x in zip(shape.rates, arguments, strict=True)))
            parts.append(value)
        total = sum(parts).real
        return gmpy2.mpfr(0) if close(total, 0, max(map(abs, parts))) else total

    def integral(self, low: Scalar, high: Scalar) -> Scalar:
        """No term is both a power and a wave."""
        primitive = Function.of(
            1,
            (
                (s, c / s.rates[0])
                if s.rates[0]
                else (Shape((s.exponents[0] + 1,), (0,)), gmpy2.mpfr(1) * c / (s.exponents[0] + 1))
                for s, c in self.terms.items()
            ),
        )
        return primitive.derivative((0,), (high,)) - primitive.derivative((0,), (low,))

    def text(self, names: Sequence[str], in_c: bool = False) -> str:
        """For people, or as a C expression."""
        parts = []
        for shape, c in sorted(self.terms.items(), key=lambda item: -sum(item[0].exponents)):
            frequencies = [rate.imag for rate in shape.rates]
            if next((f for f in frequencies if f), 0) < 0:
                continue
            powers = zip(names, shape.exponents, strict=True)
            factors = ["*".join([x] * n) if in_c or n == 1 else f"{x}^{n}" for x, n in powers if n]
            if growth := _linear([rate.real for rate in shape.rates], names, in_c):
                factors.append(f"exp({growth})")
            angle = _linear(frequencies, names, in_c)
            waves = [(2 * c.real, [f"cos({angle})"]), (-2 * c.imag, [f"sin({angle})"])]
            for size, wave in waves if angle else [(c.real, [])]:
                if not close(size, 0, abs(c)):
                    parts.append(_product(size, factors + wave, in_c))
        return " + ".join(parts).replace("+ -", "- ") or "0"


def _linear(coefficients: Sequence[Scalar], names: Sequence[str], in_c: bool) -> str:
    parts = (_product(c, [name], in_c) for c, name in zip(coefficients, names, strict=True) if c)
    return " + ".join(parts).replace("+ -", "- ")


def _product(coefficient: Scalar, factors: Sequence[str], in_c: bool) -> str:
    if factors and float(abs(coefficient)) == 1:
        return "-" * bool(coefficient < 0) + "*".join(factors)
    return "*".join([repr(float(coefficient)) if in_c else number_text(coefficient), *factors])


def number_text(value: Scalar) -> str:
    """A simple fraction as that, and any other number to six digits."""
    if isinstance(value, int):
        return str(value)
    if value.imag:
        return f"{number_text(value.real)} + {number_text(value.imag)}*I"
    number = float(value.real)
    if math.isfinite(number):
        fraction = Fraction(number).limit_denominator(128)
        if abs(fraction.numerator) < 10**6 and math.isclose(fraction, number, rel_tol=1e-14):
            return str(fraction)
    return f"{number:.6g}"
