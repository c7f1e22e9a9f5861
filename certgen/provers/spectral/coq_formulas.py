"""Prints closed forms, constants and a contract's scalars as `formula`s of `Numbers/Formula.v`."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import assert_never

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.printing import show
from certgen.errors import UnsupportedError
from certgen.provers.spectral import hints as h
from certgen.statement.coq_terms import coq_term

_ARITHMETIC = (t.Operator.ADD, t.Operator.SUB, t.Operator.MUL, t.Operator.DIV)
_FUNCTIONS = {tree.RealFn.COS: "CosineOf", tree.RealFn.SIN: "SineOf", tree.RealFn.SQRT: "RootOf"}


def _number(value: Fraction) -> str:
    numerator = f"Integer ({value.numerator})" if value < 0 else f"Integer {value.numerator}"
    if value.denominator == 1:
        return f"({numerator})"
    return f"({numerator} / Integer {value.denominator})"


def closed_form(formula: h.Formula) -> str:
    """In parentheses unless it is one word, as are the other functions' results."""
    match formula:
        case h.Const(value):
            return _number(value)
        case h.Pi():
            return "Pi"
        case h.ImaginaryUnit():
            return "Imaginary"
        case h.Parameter(index):
            return f"(Param {index})"
        case h.Mode(axis):
            return f"(Wavenumber {axis})"
        case h.Add(left, right) | h.Mul(left, right) | h.Div(left, right):
            sign = {h.Add: "+", h.Mul: "*", h.Div: "/"}[type(formula)]
            return f"({closed_form(left)} {sign} {closed_form(right)})"
        case h.Cos(operand) | h.Sin(operand) | h.Sqrt(operand):
            function = _FUNCTIONS[tree.RealFn[type(formula).__name__.upper()]]
            return f"(Apply {function} {closed_form(operand)})"
        case h.IfZero(test, then, otherwise):
            return f"(IfZero {' '.join(map(closed_form, (test, then, otherwise)))})"
    assert_never(formula)


def constant(value: tree.Constant) -> str:
    match value:
        case tree.Rational(number):
            return _number(number)
        case tree.PiPower(factor, power):
            return f"({_number(factor)} {'*' if power >= 0 else '/'} Pi ^ {abs(power)})"
        case tree.Root(factor, radicand):
            return f"({_number(factor)} * Apply RootOf {_number(radicand)})"
        case tree.Cosine(half_turns):
            return f"(Apply CosineOf ({_number(half_turns)} * Pi))"


@dataclass(frozen=True)
class Scalars:
    """Mirrors real terms, so that a formula's `real_value` unfolds to the statement's own text."""

    named: Mapping[t.Term, str]
    """The formulas of the parameters, and of the reals that are read where the claim stands."""

    def formula(self, term: t.Term) -> str:
        """Integer variables must have been replaced by their values."""
        match term:
            case _ if term in self.named:
                return self.named[term]
            case t.Number(value):
                return _number(value)
            case t.Pi():
                return "Pi"
            case t.Promote(operand) if build.integer_value(operand, {}) is not None:
                return f"(Integer {coq_term(operand)})"
            case t.Binary(operator, left, right) if operator in _ARITHMETIC:
                return f"({self.formula(left)} {operator.value} {self.formula(right)})"
            case t.Power(base, t.Number(exponent)) if exponent >= 0:
                return f"({self.formula(base)} ^ {exponent})"
            case t.Unary(tree.RealFn.NEG, operand):
                return f"(- {self.formula(operand)})"
            case t.Unary(function, operand) if function in _FUNCTIONS:
                return f"(Apply {_FUNCTIONS[function]} {self.formula(operand)})"
        raise UnsupportedError(f"`{show(term)}` as a factor in a spectral claim")
