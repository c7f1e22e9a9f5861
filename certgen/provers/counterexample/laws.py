"""Finds test functions that obey a contract's equations, and confirms that they do.

The equations, and that each bounded quantity stays bounded, are linear conditions on the
coefficients of some polynomials and waves. Their solutions are the candidates.
"""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import gmpy2

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.terms import Operator, SmoothFunction, Term
from certgen.errors import UnsupportedError
from certgen.evaluator.scene import Bound, Scene, close
from certgen.provers.counterexample.facts import Law, at_most
from certgen.provers.counterexample.functions import Box, Function, Scalar
from certgen.tree import RealFn

Functions = Mapping[str, Function]
Row = dict[int, Scalar]
_LARGEST_BASIS = 130
_MIXTURES = 4
_ONE = -1
"""The column of a linear condition's constant term."""


@dataclass(frozen=True, slots=True)
class Laws:
    """The laws, at given values of the scalars."""

    laws: Sequence[Law]
    declared: Sequence[SmoothFunction]
    scene: Scene
    scalars: Bound

    def hold(self, functions: Functions) -> bool:
        return all(self._holds(law, functions) for law in self.laws)

    def _holds(self, law: Law, functions: Functions) -> bool:
        if law.limit is None:
            return not self._expand(law.measured, law, functions).terms
        highest, limit = self.highest(law, functions), self.value(law.limit)
        return bool(
            highest < math.inf and (not law.is_strict if close(highest, limit) else highest < limit)
        )

    def highest(self, law: Law, functions: Functions) -> Scalar:
        """An upper bound of what a law measures."""
        measured = self._expand(law.measured, law, functions)
        return measured.constant + measured.swing(self._box(law))

    def value(self, term: Term) -> Scalar:
        return self.scene.value(term, self.scalars)

    def _box(self, law: Law) -> Box:
        """It holds the law's range. A guard that is not a plain limit is ignored."""
        low = dict.fromkeys(law.variables, -math.inf)
        high = dict.fromkeys(law.variables, math.inf)
        for guard in filter(None, map(at_most, law.guards)):
            for limits, one, other in (
                (high, guard.left, guard.right),
                (low, guard.right, guard.left),
            ):
                if isinstance(one, t.Variable) and one in limits and self._is_fixed(other, law):
                    limits[one] = self.value(other)
        return [(low[variable], high[variable]) for variable in law.variables]

    def _is_fixed(self, term: Term, law: Law) -> bool:
        moving = (t.Apply, t.Integral)
        return not any(isinstance(n, moving) or n in law.variables for n in walk.descendants(term))

    def _expand(self, term: Term, law: Law, functions: Functions) -> Function:
        """`term` as a function of the law's variables."""

        def expand(part: Term) -> Function:
            return self._expand(part, law, functions)

        if self._is_fixed(term, law):
            return Function.monomial([0] * len(law.variables), self.value(term))
        match term:
            case t.Variable():
                return Function.monomial([int(term == variable) for variable in law.variables])
            case t.Binary(Operator.ADD, left, right):
                return expand(left) + expand(right)
            case t.Binary(Operator.SUB, left, right):
                return expand(left) + expand(right).scaled(-1)
            case t.Binary(Operator.MUL, left, right):
                return expand(left) * expand(right)
            case t.Binary(Operator.DIV, left, right) if self._is_fixed(right, law) and self.value(
                right
            ):
                return expand(left).scaled(1 / self.value(right))
            case t.Unary(RealFn.NEG, operand):
                return expand(operand).scaled(-1)
            case t.Power(base, t.Number(exponent)) if 0 < exponent <= 8:
                return Function.monomial([int(exponent)]).composed([expand(base)])
            case t.Apply(function, orders, arguments):
                derivative = functions[function.name].differentiated(orders)
                if not derivative.terms:
                    return Function(len(law.variables), {})
                return derivative.composed([*map(expand, arguments)])
        raise UnsupportedError("no counterexample can be confirmed against the hypotheses")

    def _combined(self, basis: Sequence[Functions], weights: Row) -> Functions:
        total = {f.name: Function(len(f.arguments), {}) for f in self.declared}
        for column, weight in weights.items():
            for name, function in basis[column].items() if column != _ONE else ():
                total[name] += function.scaled(weight)
        return total

    def solutions(self, basis: Sequence[Functions], bounded: bool = True) -> Iterator[Functions]:
        """Each simple solution, the lowest first, and then some mixtures of them all."""
        laws = [law for law in self.laws if bounded or law.limit is None]
        pivots = _reduced(row for law in laws for row in self._conditions(law, basis))
        if _ONE in pivots:
            return
        free = [column for column in range(len(basis)) if column not in pivots]
        generator = random.Random(0)
        choices: list[Row] = [{column: 1} for column in free]
        choices += [dict.fromkeys(free, 1)] if len(free) != 1 else []
        for _ in range(_MIXTURES if len(free) > 1 else 0):
            choices.append({column: generator.choice((1, -1)) for column in free})
        for choice in choices:
            chosen = {**choice, _ONE: 1}
            forced = {p: -_dot(row, chosen) for p, row in pivots.items()}
            yield self._combined(basis, {**choice, **forced})

    def _conditions(self, law: Law, basis: Sequence[Functions]) -> Iterator[Row]:
        box = self._box(law)
        offset = self._expand(law.measured, law, self._combined(basis, {}))
        columns = {_ONE: offset}
        for column in range(len(basis)):
            image = self._expand(law.measured, law, self._combined(basis, {column: 1}))
            columns[column] = image + offset.scaled(-1)
        rows: dict[object, Row] = {}
        for column, image in columns.items():
            for shape, c in image.terms.items():
                if law.limit is None or shape.largest(box) == math.inf:
                    for name, part in (("real", c.real), ("imaginary", c.imag)):
                        if not close(part, 0, abs(c)):
                            rows.setdefault((shape, name), {})[column] = gmpy2.mpfr(part)
        yield from rows.values()

    def polynomials(self, degree: int) -> list[Functions]:
        """Each is scaled so that its highest derivative is 1."""

        def exponents(function: SmoothFunction, total: int) -> Iterator[tuple[int, ...]]:
            axes = range(len(function.arguments))
            for chosen in itertools.combinations_with_replacement(axes, total):
                yield tuple(map(chosen.count, axes))

        every = (
            {f.name: Function.monomial(e, gmpy2.mpfr(1) / math.prod(map(math.factorial, e)))}
            for total in range(degree + 1)
            for f in self.declared
            for e in exponents(f, total)
        )
        return list(itertools.islice(every, _LARGEST_BASIS))

    def waves(self, mode: int) -> list[Functions]:
        """Those that fit the periods and the walls, and move in time as the equation says."""
        basis: list[Functions] = []
        for function in self.declared:
            wavenumbers = [
                self._wavenumber(function, axis) for axis in range(len(function.arguments))
            ]
            signs = itertools.product((1, -1), repeat=len(wavenumbers))
            trials = (
                [gmpy2.mpc(0, s * mode * k) for s, k in zip(one, wavenumbers, strict=True)]
                for one in signs
            )
            for rates in dict.fromkeys(
                r for trial in trials for r in self._dispersed(function, trial)
            ):
                for phase in (gmpy2.mpc(0.5), gmpy2.mpc(0, -0.5)):
                    mirror = Function.wave([rate.conjugate() for rate in rates], phase.conjugate())
                    wave = Function.wave(rates, phase) + mirror
                    if wave.terms and not any(
                        known.get(function.name) in (wave, wave.scaled(-1)) for known in basis
                    ):
                        basis.append({function.name: wave})
        return basis[:_LARGEST_BASIS]

    def _wavenumber(self, function: SmoothFunction, axis: int) -> Scalar:
        for law in (law for law in self.laws if law.limit is None):
            for call in (c for c in walk.find(t.Apply, law.measured) if c.function == function):
                argument = self._expand(call.arguments[axis], law, self._combined([], {}))
                if length := argument.constant:
                    is_period = len(argument.terms) > 1
                    return (2 if is_period else 1) * gmpy2.const_pi() / length
        return gmpy2.mpfr(1)

    def _dispersed(self, function: SmoothFunction, rates: list[Scalar]) -> list[tuple[Scalar, ...]]:
        """With the rate in time that the function's own equation gives, up to the second order."""
        axis = function.arguments.index("t") if "t" in function.arguments else 0
        for law in (law for law in self.laws if law.limit is None):
            calls = walk.find(t.Apply, law.measured)
            if all(c.function == function for c in calls) and any(c.orders[axis] for c in calls):

                def at(rate: Scalar) -> tuple[Scalar, ...]:
                    return (*rates[:axis], rate, *rates[axis + 1 :])

                images = (
                    self._expand(law.measured, law, {function.name: Function.wave(at(r))})
                    for r in (-1, 0, 1)
                )
                return [
                    at(root) for root in _roots(*(sum(image.terms.values()) for image in images))
                ]
        return [tuple(rates)]

    def with_scalars(self, changes: Bound) -> "Laws":
        return replace(self, scalars={**self.scalars, **changes})


def _roots(before: Scalar, c: Scalar, after: Scalar) -> list[Scalar]:
    """Of the quadratic that has these values at -1, 0 and 1."""
    a, b = (after + before) / 2 - c, (after - before) / 2
    scale = max(abs(before), abs(c), abs(after))
    if close(a, 0, scale):
        roots = [] if close(b, 0, scale) else [-c / gmpy2.mpc(b)]
    else:
        roots = [
            (sign * gmpy2.sqrt(gmpy2.mpc(b * b - 4 * a * c)) - b) / (2 * a) for sign in (1, -1)
        ]
    return [gmpy2.mpc(*(0 if close(x, 0, abs(r)) else x for x in (r.real, r.imag))) for r in roots]


def _dot(row: Row, weights: Row) -> Scalar:
    total: Scalar = 0
    for addend in (c * weights.get(column, 0) for column, c in row.items()):
        total = 0 if close(total, -addend) else total + addend
    return total


def _reduced(rows: Iterator[Row]) -> dict[int, Row]:
    """Gauss-Jordan: each pivot column, with the other entries of a row in which it has a 1."""
    pivots: dict[int, Row] = {}
    for row in rows:
        for column in [column for column in row if column in pivots]:
            row = _eliminated(row, column, pivots[column])
        if row:
            pivot = min(row, key=lambda column: (column == _ONE, column))
            rest = {column: c / row[pivot] for column, c in row.items() if column != pivot}
            pivots = {p: _eliminated(other, pivot, rest) for p, other in pivots.items()}
            pivots[pivot] = rest
    return pivots


def _eliminated(row: Row, pivot: int, rest: Row) -> Row:
    if pivot not in row:
        return row
    result = {column: c for column, c in row.items() if column != pivot}
    for column, c in rest.items():
        old, change = result.pop(column, 0), row[pivot] * c
        if not close(old, change):
            result[column] = old - change
    return result
