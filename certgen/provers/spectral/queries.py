"""SMT-LIB queries about a solver's chain, for Z3's second opinion.

Call inside `PRECISE.arithmetic()`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from math import prod
from typing import NamedTuple, assert_never

import gmpy2
import sympy

from certgen import tree
from certgen.contract.terms import Boundary
from certgen.evaluator.domains import PRECISE, Mpfr
from certgen.evaluator.scene import indices
from certgen.provers.interface import Query
from certgen.provers.numerals import smt_real
from certgen.provers.spectral import formulas
from certgen.provers.spectral import hints as h
from certgen.provers.spectral.modes import Grid, Mode
from certgen.templating import render

_RELATIONS = {h.Sign.POSITIVE: ">", h.Sign.NEGATIVE: "<", h.Sign.ZERO: "="}
_LISTED_MODES = 12
_ZERO = "0.0"


class _Pair(NamedTuple):
    real: str
    imaginary: str = _ZERO


@dataclass(frozen=True)
class Solver:
    """A solver's chain and its equation, with the words for the queries' comments."""

    hints: h.Hints
    symbols: h.Symbols
    grid: Grid
    order: int | None
    text: str
    names: Sequence[str]

    @property
    def sign(self) -> int:
        first = self.hints.chain[0]
        return first.sign if isinstance(first, h.Dft) else -1

    @property
    def multiplier(self) -> h.Formula:
        """Of the mode at an index of the first transform: the diagonal, and all that scales."""
        scalings = (link.formula for link in self.hints.chain if isinstance(link, h.Diag | h.Scale))
        diagonal, scale = scalings
        return h.Mul(h.Mul(h.Const(Fraction(prod(self.grid.periods))), scale), diagonal)

    def index_of(self, wave: Mode) -> Mode:
        """The wavenumbers at which the diagonal acts on this wave."""
        return tuple(-self.sign * k for k in wave)

    @property
    def is_odd(self) -> bool:
        sides = self.symbols.on_output, self.symbols.on_input
        return any(_pair(side, self.axes).imaginary != _ZERO for side in sides)

    @property
    def axes(self) -> list[str]:
        return [f"k{axis}" for axis in range(len(self.grid.shape))]


def queries(solver: Solver) -> tuple[Query, ...]:
    if solver.order is not None and solver.hints.order_constant:
        is_free = not any(parameter.equals for parameter in solver.hints.parameters)
        return (_order(solver, solver.order),) if is_free else ()
    has_mean = Boundary.DIRICHLET not in solver.grid.boundaries
    text = render("spectral/symbol.smt2.j2", **preamble(solver, exact=True), has_mean=has_mean)
    symbol = Query("symbol", text)
    return (symbol, _composition(solver)) if solver.grid.is_periodic else (symbol,)


def preamble(solver: Solver, exact: bool) -> dict[str, object]:
    index = [k if solver.sign < 0 else f"(- {k})" for k in solver.axes]
    functions = [
        ("left", "The symbol of the equation's left side.", solver.symbols.on_output, solver.axes),
        ("right", "The symbol of its right side.", solver.symbols.on_input, solver.axes),
        (
            "code",
            "What the chain multiplies a wave by: round trip, scale, diagonal.",
            solver.multiplier,
            index,
        ),
    ]
    return {
        "chain": solver.text,
        "axes": solver.axes,
        "pi": None if exact else _rounded(PRECISE.pi),
        "parameters": [
            {
                "name": name,
                "relations": [_RELATIONS[sign] for sign in parameter.signs],
                "value": parameter.value and not exact and _constant(parameter.value),
            }
            for name, parameter in zip(solver.names, solver.hints.parameters, strict=True)
        ],
        "divisors": [_pair(divisor, solver.axes).real for divisor in _divisors(solver.symbols)],
        "functions": [
            {"name": name, "meaning": meaning, **_pair(formula, modes)._asdict()}
            for name, meaning, formula, modes in functions[: None if exact else -1]
        ],
    }


def _divisors(symbols: h.Symbols) -> list[h.Formula]:
    """The equation's own, such as a length, which the signs alone may not keep from zero."""
    sides = map(formulas.to_sympy, (symbols.on_output, symbols.on_input))
    powers = (power for side in sides for power in side.atoms(sympy.Pow) if power.exp < 0)
    return [formulas.to_formula(base) for base in sorted({power.base for power in powers}, key=str)]


def _composition(solver: Solver) -> Query:
    """Four points give the quarter turns, which are exact."""
    shape = (4, *[2] * (len(solver.grid.shape) - 1))
    grid = Grid((Boundary.PERIODIC,) * len(shape), shape)
    points = list(indices(shape))
    turns = [
        [sum(4 // n * a * b for n, a, b in zip(shape, j, k, strict=True)) % 4 for j in points]
        for k in points
    ]
    kept = [
        i for i, mode in enumerate(grid.modes) if not (solver.is_odd and grid.has_highest(mode))
    ]
    column = (sum((1, 0, -1, 0)[turns[k][j]] for k in kept) for j in range(len(points)))
    text = render(
        "spectral/composition.smt2.j2",
        **preamble(solver, exact=True),
        shape=shape,
        sign=solver.sign,
        is_odd=solver.is_odd,
        quarter_turns=turns,
        column=[smt_real(Fraction(entry, len(points))) for entry in column],
        waves=[" ".join(map(smt_real, mode)) for mode in grid.modes],
        opposite_waves=[" ".join(smt_real(-k) for k in mode) for mode in grid.modes],
    )
    return Query("composition", text)


def _order(solver: Solver, order: int) -> Query:
    grid, constant = solver.grid, solver.hints.order_constant or 0
    usable = [m for m in grid.modes if min(m) >= 0 and not (solver.is_odd and grid.has_highest(m))]
    usable.sort(key=lambda mode: sum(angle**2 for angle in grid.angles(mode)))
    modes = []
    for mode in dict.fromkeys(usable[: _LISTED_MODES // 2] + usable[-_LISTED_MODES // 2 :]):
        index = solver.index_of(mode)
        coarseness = gmpy2.sqrt(sum(angle**2 for angle in grid.angles(mode)))
        modes.append(
            {
                **_pair(solver.multiplier, [*map(smt_real, index)], index)._asdict(),
                "bound": _rounded(PRECISE.number(constant) * coarseness**order),
                "wave": " ".join(map(smt_real, mode)),
            }
        )
    values = {"order": order, "constant": f"{float(constant):g}", "modes": modes}
    return Query("order", render("spectral/order.smt2.j2", **preamble(solver, False), **values))


def _rounded(value: Mpfr) -> str:
    numerator, denominator = (Decimal(int(part)) for part in value.as_integer_ratio())
    return smt_real(Fraction(Context(prec=40).divide(numerator, denominator)))


def _constant(constant: tree.Constant) -> str:
    if isinstance(constant, tree.Rational):
        return smt_real(constant.value)
    return _rounded(PRECISE.constant(constant))


def _pair(formula: h.Formula, modes: Sequence[str], index: Mode = ()) -> _Pair:
    """Sines and cosines need the `index` that `modes` spells."""

    def pair(part: h.Formula) -> _Pair:
        match part:
            case h.Const(value):
                return _Pair(smt_real(value))
            case h.Pi():
                return _Pair("pi_value")
            case h.ImaginaryUnit():
                return _Pair(_ZERO, "1.0")
            case h.Parameter(position):
                return _Pair(f"p{position}")
            case h.Mode(axis):
                return _Pair(modes[axis])
            case h.Add(left, right):
                return _Pair(*map(_sum, pair(left), pair(right)))
            case h.Mul(left, right):
                return _complex_product(pair(left), pair(right))
            case h.Div(left, right):
                return _quotient(pair(left), pair(right))
            case h.Cos() | h.Sin():
                return _Pair(_rounded(formulas.value_of(part, (), index)))
            case h.Sqrt(radicand):
                return _Pair(f"(^ {pair(radicand).real} 0.5)")
            case h.IfZero(test, then, otherwise):
                is_zero = f"(= {' '.join(pair(test))} 0.0)"
                branches = zip(pair(then), pair(otherwise), strict=True)
                return _Pair(*(a if a == b else f"(ite {is_zero} {a} {b})" for a, b in branches))
            case _:
                assert_never(part)

    return pair(formula)


def _sum(left: str, right: str) -> str:
    return right if left == _ZERO else left if right == _ZERO else f"(+ {left} {right})"


def _product(left: str, right: str) -> str:
    return _ZERO if _ZERO in (left, right) else f"(* {left} {right})"


def _negative(value: str) -> str:
    return value if value == _ZERO else f"(- {value})"


def _complex_product(left: _Pair, right: _Pair) -> _Pair:
    (a, b), (c, d) = left, right
    return _Pair(
        _sum(_product(a, c), _negative(_product(b, d))), _sum(_product(a, d), _product(b, c))
    )


def _quotient(left: _Pair, right: _Pair) -> _Pair:
    if right.imaginary != _ZERO:
        conjugate = _Pair(right.real, _negative(right.imaginary))
        norm = _Pair(_complex_product(right, conjugate).real)
        return _quotient(_complex_product(left, conjugate), norm)
    return _Pair(*(part if part == _ZERO else f"(/ {part} {right.real})" for part in left))
