"""What is known at one place in a derivation, and the normal form that it gives to terms."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from certgen.contract import build, printing
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.errors import UnsupportedError
from certgen.provers.accuracy.algebra import facts, roots, symbols
from certgen.provers.accuracy.algebra.facts import Fact, Step
from certgen.provers.accuracy.algebra.ratios import Ratio, Symbol
from certgen.provers.accuracy.algebra.symbols import Sample, Symbols

if TYPE_CHECKING:
    from certgen.provers.accuracy.reasoning.clauses import Clause
    from certgen.provers.accuracy.reasoning.signs import Signs
    from certgen.provers.accuracy.taylor.plans import Plan

EFFORT = 40_000


@dataclass
class Search:
    """What all the scopes of one obligation share."""

    parameters: frozenset[t.Variable] = frozenset()
    """The variables that a `requires` can name."""
    symbols: Symbols = field(default_factory=Symbols)
    wishes: list[Ratio] | None = None
    """If not None, a case that fails is dropped, and the sign that rules it out is put here."""
    thorough: bool = True
    """Whether to go on after the likeliest error bound has failed."""
    plans: list[Plan] = field(default_factory=list)
    """Those behind the error bounds that were proved."""
    leftover: str | None = None
    """The first Taylor terms that did not cancel."""
    effort: int = EFFORT

    def spend(self, effort: int = 1) -> None:
        """Effort is counted and not timed, so that every machine finds the same proof."""
        self.effort -= effort
        if self.effort < 0:
            raise UnsupportedError("the search for an error bound took too many steps")

    def is_parameter(self, symbol: Symbol) -> bool:
        return self.symbols.atoms[symbol] in self.parameters


@dataclass(frozen=True)
class Scope:
    search: Search
    comparisons: tuple[Fact, ...] = ()
    """Of reals, each with `<=`, `<`, `==` or `!=`."""
    integers: tuple[Fact, ...] = ()
    clauses: tuple[Clause, ...] = ()
    definitions: dict[Symbol, Fact] = field(default_factory=dict)
    """Equations from an atom to what replaces it."""
    signs: Signs | None = field(default=None, init=False, compare=False)
    _values: dict[Term, Ratio] = field(default_factory=dict)

    @property
    def symbols(self) -> Symbols:
        return self.search.symbols

    def defining(self, symbol: Symbol, equation: Fact) -> Scope:
        return replace(self, definitions={**self.definitions, symbol: equation}, _values={})

    def value(self, term: Term) -> Ratio:
        return symbols.evaluate(term, self._value_of_atom)

    def gap(self, comparison: t.Compare) -> Ratio:
        """The right side less the left."""
        return self.value(comparison.right) - self.value(comparison.left)

    def sample(self, sample: Sample) -> Ratio:
        return self.value(self.symbols.sample_term(sample))

    def term(self, ratio: Ratio) -> Term:
        return self.symbols.term(ratio)

    def show(self, ratio: Ratio) -> str:
        return printing.show(self.symbols.factored(ratio))

    def symbol_of(self, atom: Term) -> Symbol:
        """Of the atom with its arguments in normal form, before any definition of it."""
        arguments = symbols.arguments_of(atom)
        values = tuple(map(self.value, arguments))
        normal = [
            self.symbols.term(value, build.sort_of(argument))
            for value, argument in zip(values, arguments, strict=True)
        ]
        return self.symbols.number(symbols.with_arguments(atom, normal), values)

    def definition(self, symbol: Symbol) -> Fact | None:
        return self.definitions.get(symbol) or _standing_definition(self.symbols.atoms[symbol])

    def _value_of_atom(self, atom: Term) -> Ratio:
        if (value := self._values.get(atom)) is None:
            symbol = self.symbol_of(atom)
            equation = self.definition(symbol)
            value = self.value(equation.comparison.right) if equation else Ratio.symbol(symbol)
            self._values[atom] = value
        return value


def _standing_definition(atom: Term) -> Fact | None:
    """Integrals become values of the primitive, and its derivatives those of the integrand.

    The root of a number gets its simplest form.
    """
    match atom:
        case t.Integral(function, low, high):
            ends = (t.Apply(symbols.primitive_of(function), (0,), (x,)) for x in (high, low))
            return Fact(facts.equal(atom, facts.subtract(*ends)), Step.PRIMITIVE)
        case t.Apply(function, (order,), point) if order:
            if integrand := symbols.integrand_of(function):
                return Fact(facts.equal(atom, t.Apply(integrand, (order - 1,), point)), Step.UNFOLD)
    return roots.simplified(atom)
