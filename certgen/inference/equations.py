"""From a measured diagonal to the equation that it solves, or comes nearest to solving.

Call inside `PRECISE.arithmetic()`.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log2, prod

import sympy

from certgen import tree
from certgen.contract.terms import Boundary
from certgen.evaluator.domains import Mpfr
from certgen.provers.spectral import fitting, formulas
from certgen.provers.spectral.formulas import Expr
from certgen.provers.spectral.modes import Grid
from certgen.provers.spectral.study import Study
from certgen.provers.spectral.trace import Node
from certgen.tree import RealFn

Operator = Mapping[tuple[int, ...], Expr]
"""The coefficient of each derivative."""

_MOST_CONSTANTS = 8
_MOST_CHOICES = 400
_HIGHEST_ORDER = 8


@dataclass(frozen=True)
class Equation:
    on_output: Operator
    on_input: Operator
    lengths: tuple[Expr, ...]
    order: int | None = None


def equation_of(study: Study) -> Equation | None:
    """None if the diagonal is like no derivative and no inverse of one."""
    response = study.trial.response
    grid, measured = response.grid, response.multipliers
    fit = fitting.fit(grid, measured, study.reader)
    if fit and not fit.multiplier.has(sympy.Abs):
        if not fit.multiplier.has(sympy.sin):
            return _simplest(study, fit.multiplier)
        limits = ((limit, _order(study, limit)) for limit in _limits(grid, fit.multiplier))
        limit, order = max(limits, key=lambda pair: pair[1])
        equation = _simplest(study, limit) if order > 0 else None
        return equation and Equation(equation.on_output, equation.on_input, equation.lengths, order)
    return _nearest(study)


def _modes(grid: Grid) -> list[Expr]:
    return [formulas.mode(axis) for axis in range(len(grid.shape))]


def _limits(grid: Grid, multiplier: Expr) -> Iterator[Expr]:
    """What a finite difference's symbol may stand for: it loses terms of higher order."""
    modes = _modes(grid)
    sides = sympy.fraction(sympy.together(multiplier.replace(sympy.sin, lambda angle: angle)))
    top, bottom = (sympy.Poly(side, *modes).as_dict() for side in sides)

    def up_to(terms: Operator, degree: int) -> Expr:
        degree = max(degree, min(map(sum, terms)))
        kept = {orders: factor for orders, factor in terms.items() if sum(orders) <= degree}
        return sympy.Poly.from_dict(kept, *modes).as_expr()

    yield from (up_to(top, 0) / up_to(bottom, degree) for degree in (0, 2))


def _first_modes(grid: Grid) -> list[int]:
    """The positions of the two lowest modes but the mean, along the last axis."""
    first = int(grid.boundaries[-1] is not Boundary.DIRICHLET)
    return [first, first + 1]


def _order(study: Study, limit: Expr) -> int:
    response, formula = study.trial.response, formulas.to_formula(limit)
    if limit.free_symbols.isdisjoint(_modes(response.grid)):
        return 0
    errors = [
        abs(
            response.multipliers[i]
            / formulas.value_of(formula, study.reader.values, response.grid.modes[i])
            - 1
        )
        for i in _first_modes(response.grid)
    ]
    order = round(log2(errors[1] / errors[0])) if all(0 < e < 1 for e in errors) else 0
    return min(
        order if len(response.grid.shape) == 1 else max(order, 2) * bool(errors[0] < 1),
        _HIGHEST_ORDER,
    )


def _nearest(study: Study) -> Equation | None:
    """Poisson's equation, or a derivative, as the lowest modes suggest."""
    response = study.trial.response
    grid, modes = response.grid, _modes(response.grid)
    first, second = (complex(response.multipliers[i]) for i in _first_modes(grid))
    if not first or not second or 0.6 < abs(second / first) < 1.6:
        return None
    is_odd, is_inverse = abs(first.imag) > abs(first.real), abs(second) < abs(first)
    candidates = []
    for lengths in _length_choices(study):
        waves = [sympy.I * k / unit for k, unit in zip(modes, _units(grid, lengths), strict=True)]
        symbol = waves[-1] if is_odd else sum(wave**2 for wave in waves)
        for multiplier in (sign * symbol ** (-1 if is_inverse else 1) for sign in (1, -1)):
            mode = grid.modes[_first_modes(grid)[0]]
            value = formulas.value_of(formulas.to_formula(multiplier), study.reader.values, mode)
            # Wavenumbers that are not wrapped halve the real part's lowest modes.
            distance = min(abs(complex(value) / (twice * first) - 1) for twice in (1, 2))
            candidates.append((distance, multiplier, lengths))
    with_parameters = [c for c in candidates if all(length.free_symbols for length in c[2])]
    _, multiplier, lengths = min(with_parameters or candidates, key=lambda c: c[0])
    return _at_lengths(grid, _sides(grid, multiplier), lengths)


def _units(grid: Grid, lengths: Sequence[Expr]) -> list[Expr]:
    """The wavenumber at which the angular wavenumber is 1."""
    axes = zip(lengths, grid.periods, grid.intervals, strict=True)
    return [length * sympy.Rational(period, 2 * n) / sympy.pi for length, period, n in axes]


def _sides(grid: Grid, multiplier: Expr) -> list[Operator]:
    sides = reversed(sympy.fraction(sympy.together(multiplier)))
    return [sympy.Poly(side, *_modes(grid)).as_dict() for side in sides]


def _at_lengths(grid: Grid, sides: Sequence[Operator], lengths: tuple[Expr, ...]) -> Equation:
    steps = [-sympy.I * unit for unit in _units(grid, lengths)]
    left, right = ({o: c * prod(map(pow, steps, o)) for o, c in side.items()} for side in sides)
    leading = left[max(left, key=lambda orders: (sum(orders), orders))]
    left, right = ({orders: c / leading for orders, c in side.items()} for side in (left, right))
    return Equation(left, right, lengths)


def _simplest(study: Study, multiplier: Expr) -> Equation | None:
    """A factor that looks like a slip, being a length or a size, is left out."""
    grid = study.trial.response.grid
    sides, round_trip = _sides(grid, multiplier), prod(grid.periods)
    is_normalised = _is_normalised(study)
    options = []
    for lengths in _length_choices(study):
        equation = _at_lengths(grid, sides, lengths)
        symbols = set().union(*(length.free_symbols for length in lengths))
        factor = next(iter(equation.on_input.values()))
        slips = [
            (0.0, 1),
            (0.75 if is_normalised else -0.25, round_trip),
            (1.0, sympy.Rational(1, round_trip)),
        ]
        slips += (
            [(3.0, factor.as_independent(*symbols, as_Add=False)[1])]
            if symbols and factor.has(*symbols)
            else []
        )
        for penalty, slip in slips:
            right = {orders: c / slip for orders, c in equation.on_input.items()}
            coefficients = [*equation.on_output.values(), *right.values()]
            if not any(c.has(sympy.I) for c in coefficients):
                cost = (
                    penalty
                    + 2 * (bool(study.relevant) and not symbols)
                    + sum(_cost(c, symbols) for c in coefficients)
                )
                options.append((cost, Equation(equation.on_output, right, lengths)))
    return min(options, key=lambda option: option[0])[1] if options else None


def _cost(coefficient: Expr, lengths: set[Expr]) -> float:
    number = coefficient.as_coeff_Mul()[0]
    height = min(log2(abs(number.p) * number.q) / 2, 4)
    others = coefficient.free_symbols - lengths
    return float(
        height
        + 4 * len(coefficient.free_symbols & lengths)
        + 2 * len(others)
        + 2 * coefficient.has(sympy.pi)
    )


def _length_choices(study: Study) -> list[tuple[Expr, ...]]:
    """Each length is a parameter, a parameter that is the spacing, or a constant of the code."""
    grid, reader = study.trial.response.grid, study.reader
    parameters = [formulas.parameter(index) for index in range(len(reader.parameters))]
    literal = sorted({node.value for node in _literal(_scalars(study)) if node.value > 0})
    constants = [*filter(None, map(reader.number, literal[:_MOST_CONSTANTS])), sympy.Integer(1)]
    constants = list(dict.fromkeys([*constants, 2 * sympy.pi, sympy.pi]))
    options = [[*parameters, *(n * p for p in parameters), *constants] for n in grid.intervals]
    equal = zip(*options, strict=True)
    return list(
        dict.fromkeys([*equal, *itertools.islice(itertools.product(*options), _MOST_CHOICES)])
    )


def _scalars(study: Study) -> set[Node]:
    """The constants that scale the data, and what they are made of, but for angles."""
    steps = study.trace.steps if study.trace else ()
    seen = {operand for node in steps for operand in node.operands if not operand.is_data}
    waiting = list(seen)
    while waiting:
        node = waiting.pop()
        if node.operation not in (RealFn.SIN, RealFn.COS):
            waiting += set(node.operands) - seen
            seen.update(node.operands)
    return seen


def _literal(nodes: set[Node]) -> list[Node]:
    """Literals, and products of two."""
    plain = {node for node in nodes if isinstance(node.source, tree.Real)}
    return [*plain, *(node for node in nodes if node.operands and plain.issuperset(node.operands))]


def _is_normalised(study: Study) -> bool:
    """Whether a size appears among the factors."""
    grid = study.trial.response.grid
    sizes = {*grid.periods, *grid.intervals, prod(grid.periods), prod(grid.intervals)}
    values: set[Mpfr] = {node.value for node in _scalars(study) if not node.operands}
    return any(size in values or 1 / size in values for size in sizes)
