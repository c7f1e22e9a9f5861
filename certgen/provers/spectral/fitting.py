"""Fits a closed form to a measured diagonal. Call inside `PRECISE.arithmetic()`.

The form is a ratio of two sums, of the symbols of derivatives or differences, axis by axis. The
first linear relation among the candidate terms, simplest first, gives the coefficients.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import gmpy2
import sympy

from certgen.contract.terms import Boundary
from certgen.evaluator.domains import Mpfr
from certgen.evaluator.scene import close
from certgen.evaluator.start import noise
from certgen.evaluator.transforms import Mpc
from certgen.provers.spectral import formulas
from certgen.provers.spectral.formulas import Expr
from certgen.provers.spectral.modes import Grid, Mode
from certgen.provers.spectral.reader import Reader

_MOST_MODES = 48
_DEPENDENT = 2.0**-220


@dataclass(frozen=True)
class Fit:
    multiplier: Expr
    exceptions: list[int]
    """The positions of the modes at which it is not what was measured."""


def fit(grid: Grid, measured: Sequence[Mpc], reader: Reader) -> Fit | None:
    usual = [
        (mode, value)
        for mode, value in zip(grid.modes, measured, strict=True)
        if any(mode) and value != 0 and not grid.has_highest(mode)
    ]
    rows = sorted(usual, key=lambda row: noise(row[0]))[:_MOST_MODES]
    for terms in _families(grid):
        if (multiplier := _ratio_of_sums(terms, rows, reader)) is not None:
            exceptions = mismatches(grid, multiplier, measured, reader)
            if 2 * len(exceptions) <= 2 * len(measured) - len(usual):
                return Fit(multiplier, exceptions)
    return None


def mismatches(grid: Grid, multiplier: Expr, measured: Sequence[Mpc], reader: Reader) -> list[int]:
    formula, scale = formulas.to_formula(multiplier), max(map(abs, measured))

    def expected(mode: Mode) -> Mpc:
        waves = grid.waves(mode)
        return sum(formulas.value_of(formula, reader.values, wave) for wave in waves) / len(waves)

    pairs = enumerate(zip(grid.modes, measured, strict=True))
    return [
        position for position, (mode, value) in pairs if not close(expected(mode), value, scale)
    ]


def _families(grid: Grid) -> Iterator[list[Expr]]:
    modes = [formulas.mode(axis) for axis in range(len(grid.shape))]
    halves = [sympy.pi * k / period for k, period in zip(modes, grid.periods, strict=True)]
    derivatives = [(sympy.I * k, k**2) for k in modes]
    differences = [(sympy.I * sympy.sin(2 * a), sympy.sin(a) ** 2) for a in halves]
    choices = itertools.product(*zip(derivatives, differences, strict=True))
    for choice in dict.fromkeys([tuple(derivatives), tuple(differences), *choices]):
        yield _products(grid, *zip(*choice, strict=True))
    if len(modes) == 1:
        yield [sympy.Integer(1), abs(modes[0]), abs(modes[0]) ** 3, sympy.I * modes[0]]
        yield [sympy.Integer(1), abs(sympy.sin(halves[0]))]


def _products(grid: Grid, odd: Sequence[Expr], even: Sequence[Expr]) -> list[Expr]:
    """One for each derivative up to some order, from stand-ins for the first and the second."""
    highest = 8 if len(grid.shape) == 1 else 4
    steps = [1 if boundary is Boundary.PERIODIC else 2 for boundary in grid.boundaries]
    orders = itertools.product(*(range(0, highest + 1, step) for step in steps))
    return [
        sympy.Mul(*(o ** (p % 2) * e ** (p // 2) for o, e, p in zip(odd, even, order, strict=True)))
        for order in sorted(orders, key=sum)
        if sum(order) <= highest
    ]


def _ratio_of_sums(terms: list[Expr], rows: list[tuple[Mode, Mpc]], reader: Reader) -> Expr | None:
    def columns() -> Iterator[list[Mpfr]]:
        for term in map(formulas.to_formula, terms):
            values = [formulas.value_of(term, (), mode) for mode, _ in rows]
            weighted = [value * measured for value, (_, measured) in zip(values, rows, strict=True)]
            for column in (values, weighted):
                yield [part for value in column for part in (value.real, value.imag)]

    distinct = len({tuple(map(abs, mode)) for mode, _ in rows})
    for relation in _relations(columns()):
        below = [column for column in relation if column % 2]
        if not below or len(below) == len(relation):
            continue
        unit = relation[below[-1]]
        read = {column: reader.number(weight / unit) for column, weight in relation.items()}
        if len(relation) > distinct or any(weight is None for weight in read.values()):
            return None
        top, bottom = (
            sympy.Add(*(w * terms[column // 2] for column, w in read.items() if column % 2 == side))
            for side in (0, 1)
        )
        return formulas.tidy(-top / bottom)
    return None


def _relations(columns: Iterator[list[Mpfr]]) -> Iterator[dict[int, Mpfr]]:
    """For each column that depends on earlier ones, the weights with which they sum to zero."""
    pivots: list[tuple[int, list[Mpfr], dict[int, Mpfr]]] = []
    sizes: list[Mpfr] = []
    for number, column in enumerate(columns):
        sizes.append(max(map(abs, column), default=0))
        weights = {number: gmpy2.mpfr(1)}
        for row, pivot, made_of in pivots:
            factor = column[row] / pivot[row]
            column = [a - factor * b for a, b in zip(column, pivot, strict=True)]
            for other, weight in made_of.items():
                weights[other] = weights.get(other, 0) - factor * weight
        negligible = _DEPENDENT * sizes[number]
        if max(map(abs, column), default=0) > negligible:
            pivots.append((column.index(max(column, key=abs)), column, weights))
        else:
            yield {i: w for i, w in sorted(weights.items()) if abs(w) * sizes[i] > negligible}
