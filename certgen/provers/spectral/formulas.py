"""Closed forms: `hints.Formula` to and from sympy, its value, and its text for people."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any, TypeAlias, assert_never

import gmpy2
import sympy

from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE, Exact, Mpfr
from certgen.evaluator.scene import close
from certgen.evaluator.transforms import Mpc
from certgen.provers.spectral import hints as h

Expr: TypeAlias = Any
"""Of sympy's, over the symbols that `parameter` and `mode` make."""


def parameter(index: int) -> Expr:
    return sympy.Symbol(f"p{index}", real=True)


def mode(axis: int) -> Expr:
    return sympy.Symbol(f"k{axis}", real=True)


def to_formula(expr: Expr) -> h.Formula:
    if expr.is_Rational:
        return h.Const(Fraction(int(expr.p), int(expr.q)))
    if expr.is_Symbol:
        return (h.Parameter if expr.name[0] == "p" else h.Mode)(int(expr.name[1:]))
    if expr in (sympy.pi, sympy.I):
        return h.Pi() if expr == sympy.pi else h.ImaginaryUnit()
    numerator, denominator = sympy.fraction(expr)
    if denominator != 1:
        return h.Div(to_formula(numerator), to_formula(denominator))
    if expr.is_Add:
        return reduce(h.Add, map(to_formula, expr.as_ordered_terms()))
    if expr.is_Mul:
        return reduce(h.Mul, map(to_formula, expr.as_ordered_factors()))
    if expr.is_Pow and expr.exp.is_Rational and expr.exp.q <= 2:
        base = to_formula(expr.base)
        return reduce(h.Mul, [base if expr.exp.q == 1 else h.Sqrt(base)] * expr.exp.p)
    if expr.func is sympy.Abs:
        return h.Sqrt(reduce(h.Mul, [to_formula(expr.args[0])] * 2))
    if expr.func in (sympy.cos, sympy.sin):
        return (h.Cos if expr.func is sympy.cos else h.Sin)(to_formula(expr.args[0]))
    raise UnsupportedError(f"the closed form {expr} is beyond the checker")


def to_sympy(formula: h.Formula) -> Expr:
    """Special cases are left out."""
    match formula:
        case h.Const(value):
            return sympy.Rational(value)
        case h.Pi() | h.ImaginaryUnit():
            return sympy.pi if isinstance(formula, h.Pi) else sympy.I
        case h.Parameter(index):
            return parameter(index)
        case h.Mode(axis):
            return mode(axis)
        case h.Add(left, right):
            return to_sympy(left) + to_sympy(right)
        case h.Mul(left, right):
            return sympy.Mul(*map(to_sympy, _factors(formula)))
        case h.Div(left, right):
            return sympy.Mul(to_sympy(left), 1 / to_sympy(right))
        case h.Cos(angle) | h.Sin(angle):
            return (sympy.cos if isinstance(formula, h.Cos) else sympy.sin)(to_sympy(angle))
        case h.Sqrt(radicand):
            return sympy.sqrt(to_sympy(radicand))
        case h.IfZero(otherwise=otherwise):
            return to_sympy(otherwise)
        case _:
            assert_never(formula)


def _factors(formula: h.Formula) -> Iterator[h.Formula]:
    if isinstance(formula, h.Mul):
        yield from (*_factors(formula.left), *_factors(formula.right))
    else:
        yield formula


def value_of(formula: h.Formula, parameters: Sequence[Exact], wave: Sequence[int]) -> Mpc:
    """Not finite after a division by zero. Call inside `PRECISE.arithmetic()`."""

    def value(part: h.Formula) -> Mpc:
        match part:
            case h.Const(number):
                return PRECISE.number(number)
            case h.Pi() | h.ImaginaryUnit():
                return PRECISE.pi if isinstance(part, h.Pi) else gmpy2.mpc(0, 1)
            case h.Parameter(index):
                return PRECISE.number(parameters[index])
            case h.Mode(axis):
                return PRECISE.number(wave[axis])
            case h.Add(left, right):
                a, b = value(left), value(right)
                return PRECISE.zero if close(a, -b) else a + b
            case h.Mul(left, right):
                return value(left) * value(right)
            case h.Div(left, right):
                return value(left) / divisor if (divisor := value(right)) != 0 else gmpy2.nan()
            case h.Cos(angle) | h.Sin(angle):
                found = (gmpy2.cos if isinstance(part, h.Cos) else gmpy2.sin)(value(angle))
                return PRECISE.zero if close(found, 0, 1) else found
            case h.Sqrt(radicand):
                return gmpy2.sqrt(value(radicand))
            case h.IfZero(test, then, otherwise):
                return value(then if value(test) == 0 else otherwise)
            case _:
                assert_never(part)

    return value(formula)


def square_roots(formula: h.Formula) -> list[Mpfr]:
    """The values of those that are constant."""
    roots = sorted(filter(_is_root, to_sympy(formula).atoms(sympy.Pow)), key=str)
    return [value_of(to_formula(root), (), ()) for root in roots]


def first_angles(formula: h.Formula, axes: int) -> list[Mpfr]:
    """The angles of its sines and cosines, at mode 1 of each axis."""
    angles = [to_formula(f.args[0]) for f in to_sympy(formula).atoms(sympy.sin, sympy.cos)]
    waves = [[int(axis == other) for other in range(axes)] for axis in range(axes)]
    return [value_of(angle, (), wave) for angle in angles for wave in waves]


def tidy(expr: Expr) -> Expr:
    """Over one denominator, with common factors drawn out."""
    return sympy.factor_terms(sympy.together(expr))


@dataclass(frozen=True)
class Notation:
    """Writes closed forms with the user's names, and with sizes where they explain a number."""

    parameters: Sequence[str]
    modes: Sequence[str]
    sizes: Sequence[tuple[str, int]]
    """Each axis's size as the contract spells it, and its value."""
    periods: Sequence[int] = ()

    def show(self, expr: Expr) -> str:
        text = re.sub(r"Abs\((\w+)\)", r"|\1|", self._text(expr).replace("*", " "))
        return self._named(text, {"I": "i"})

    def in_contract(self, expr: Expr) -> str:
        return self._named(self._text(expr), {"pi": "\\pi"})

    def _text(self, expr: Expr) -> str:
        text = str(self._with_sizes(sympy.factor_terms(expr))).replace("**", "^")
        return re.sub(r"^(\w+)\^\(-(\d+)\)$", r"1/\1^\2", text)

    def _named(self, text: str, names: dict[str, str]) -> str:
        names |= {f"p{i}": name for i, name in enumerate(self.parameters)}
        names |= {f"k{i}": name for i, name in enumerate(self.modes)}
        names |= {f"n{i}": name for i, (name, _) in enumerate(self.sizes)}
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)

    def special_cases(self, formula: h.Formula) -> list[str]:
        cases = []
        while isinstance(formula, h.IfZero):
            rest, test = to_sympy(formula.test).as_independent(
                *map(mode, range(len(self.modes))), as_Add=True
            )
            condition = f"{self.show(test)} = {self.show(-rest)}"
            cases.append(f"{self.show(to_sympy(formula.then))} where {condition}")
            formula = formula.otherwise
        return cases

    def _with_sizes(self, expr: Expr) -> Expr:
        if expr.is_Rational or expr.is_Mul or _is_root(expr):
            factors = sympy.Mul.make_args(expr)
            number = sympy.Mul(*(f for f in factors if f.is_Rational or _is_root(f)))
            rest = (self._with_sizes(f) for f in factors if not (f.is_Rational or _is_root(f)))
            return sympy.Mul(
                *self._explained(number, number == expr or not number.is_Rational), *rest
            )
        if expr.is_Pow:
            return self._with_sizes(expr.base) ** expr.exp
        return expr.func(*map(self._with_sizes, expr.args)) if expr.args else expr

    def _explained(self, number: Expr, is_alone: bool) -> list[Expr]:
        """Factors whose product is `number`: a power of a size, and the simplest rest."""
        square = Fraction(*map(int, (number**2).as_numer_denom()))
        height = _height(square)
        options = [(height, 0, 0)]
        sizes = self._sizes() if number else []
        for twice in sorted(range(-8, 9), key=abs)[1:]:
            for position, (_, size) in enumerate(sizes):
                rest = square / Fraction(size) ** twice
                if not _is_square(rest) or (twice % 2 and not (is_alone and abs(twice) == 1)):
                    continue
                if is_alone or _height(rest) * size ** (abs(twice) / 2) <= 1.001 * height:
                    cost = _height(rest) * 2 * 3 ** max(1, abs(twice) / 2)
                    options.append((cost, twice, position))
        _, twice, position = min(options, key=lambda option: option[0])
        if not twice:
            return [number]
        (symbol, size), power = sizes[position], sympy.Rational(twice, 2)
        return [number / sympy.Integer(size) ** power, symbol**power]

    def _sizes(self) -> list[tuple[Expr, int]]:
        names = [name for name, _ in self.sizes]
        axes = []
        for axis, (name, size) in enumerate(self.sizes):
            extra = self.periods[axis] // 2 - size if axis < len(self.periods) else 0
            extra = extra if abs(extra) == 1 and size > 2 else 0
            axes.append((sympy.Symbol(f"n{names.index(name)}") + extra, size + extra))
        whole = prod(symbol for symbol, _ in axes), prod(size for _, size in axes)
        return [(symbol, size) for symbol, size in (whole, *axes) if size > 1]


def _is_root(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.base.is_Rational and expr.exp.is_Rational)


def _is_square(number: Fraction) -> bool:
    return bool(gmpy2.is_square(number.numerator * number.denominator))


def _height(square: Fraction) -> float:
    """How complicated a rational's square root is to read."""
    return float(gmpy2.sqrt(square.numerator * square.denominator)) * (
        1 if _is_square(square) else 4
    )
