"""Gives closed forms to numbers and terms, in the parameters of one generic sample.

Call inside `PRECISE.arithmetic()`.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

import sympy

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.printing import show
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import Mpfr
from certgen.evaluator.scene import Result, close
from certgen.evaluator.transforms import Mpc
from certgen.provers.spectral import formulas, recognition
from certgen.provers.spectral.experiment import Sample
from certgen.provers.spectral.formulas import Expr
from certgen.provers.spectral.goals import Response
from certgen.statement.entry import Entry
from certgen.tree import RealFn

_OPERATORS: dict[t.Operator, Callable[[Expr, Expr], Expr]] = {
    t.Operator.ADD: operator.add,
    t.Operator.SUB: operator.sub,
    t.Operator.MUL: operator.mul,
    t.Operator.DIV: operator.truediv,
}
_FUNCTIONS = {RealFn.NEG: operator.neg, RealFn.SQRT: sympy.sqrt}
_LARGEST_FACTOR = 1 << 100


class Reader:
    def __init__(self, entry: Entry, parameters: Sequence[t.Term], sample: Sample) -> None:
        self.parameters = list(parameters)
        self.values = [sample.values[term] for term in parameters]
        self._entry = entry
        generic = [term for term in parameters if term in sample.primes]
        self._symbols = [formulas.parameter(self.parameters.index(term)) for term in generic]
        self._generic = [(Fraction(sample.values[term]), sample.primes[term]) for term in generic]

    def number(self, value: Mpc) -> Expr | None:
        """If each of its parts is a monomial, or the square root of one."""
        parts = [0 if close(part, 0, abs(value)) else part for part in (value.real, value.imag)]
        real, imaginary = (self._real(part) if part else sympy.Integer(0) for part in parts)
        return None if real is None or imaginary is None else real + sympy.I * imaginary

    def term(self, term: t.Term, values: Mapping[t.Term, Result]) -> Expr:
        """`values` has those of the parts of `term`."""
        if (resolved := self._entry.resolve(term)) in self.parameters:
            return formulas.parameter(self.parameters.index(resolved))
        match term:
            case t.Number(value):
                return sympy.Rational(value)
            case _ if build.sort_of(term) is t.Sort.INT:
                return sympy.Integer(values[term])
            case t.Promote(operand):
                return self.term(operand, values)
            case t.Binary(name, left, right) if name in _OPERATORS:
                return _OPERATORS[name](self.term(left, values), self.term(right, values))
            case t.Power(base, exponent):
                return self.term(base, values) ** values[exponent]
            case t.Unary(function, operand) if function in _FUNCTIONS:
                return _FUNCTIONS[function](self.term(operand, values))
        if (found := self.number(values[term])) is None:
            raise UnsupportedError(f"found no closed form for `{show(term)}`")
        return found

    def symbols(self, solves: t.Solves, response: Response) -> tuple[Expr, Expr]:
        """What the equation multiplies a mode of the output by, and one of the input."""
        grid, values = response.grid, response.scalars
        factors = [
            2
            * sympy.I
            * sympy.pi
            * formulas.mode(i)
            * sympy.Rational(n, period)
            / self.term(axis.length, values)
            for i, (axis, n, period) in enumerate(
                zip(solves.axes, grid.intervals, grid.periods, strict=True)
            )
        ]

        def symbol(derivatives: Sequence[t.Derivative]) -> Expr:
            return sympy.Add(
                *(
                    self.term(d.coefficient, values) * sympy.Mul(*map(pow, factors, d.orders))
                    for d in derivatives
                )
            )

        return symbol(solves.on_output), symbol(solves.on_input)

    def _real(self, value: Mpfr) -> Expr | None:
        if (plain := self._monomial(value)) is not None:
            return plain
        square = self._monomial(value * value)
        return None if square is None else sympy.sqrt(square) * (1 if value > 0 else -1)

    def _monomial(self, value: Mpfr) -> Expr | None:
        found = recognition.monomial(value, self._generic)
        if (
            found is None
            or abs(found.factor.numerator) * found.factor.denominator > _LARGEST_FACTOR
        ):
            return None
        powers = map(pow, self._symbols, found.powers)
        return sympy.Mul(sympy.Rational(found.factor), sympy.pi**found.pi_power, *powers)
