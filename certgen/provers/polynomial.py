"""Integer values: polynomials in a normal form, over variables and a few opaque terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from math import gcd

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.tree import RealFn


class Atom(str):
    """A variable, a quotient by a constant, or another integer term that is not arithmetic.

    It is its own key, so that monomials sort and hash at the speed of strings.
    """

    term: Term

    def __new__(cls, key: str, term: Term) -> Atom:
        atom = super().__new__(cls, key)
        atom.term = term
        return atom

    @property
    def is_variable(self) -> bool:
        return isinstance(self.term, t.Variable)

    @cached_property
    def division(self) -> tuple[Polynomial, int] | None:
        match self.term:
            case t.Binary(Operator.QUOT, dividend, t.Number(divisor)) if divisor > 0:
                return polynomial(dividend), int(divisor)
        return None


Monomial = tuple[Atom, ...]


@dataclass(frozen=True, eq=False)
class Polynomial:
    """Make one with `collect`. Equal polynomials are one object, so results can be looked up."""

    terms: tuple[tuple[Monomial, int], ...]
    """By falling degree. No coefficient is 0."""

    def __add__(self, other: Polynomial | int) -> Polynomial:
        return _add(self, lift(other))

    def __neg__(self) -> Polynomial:
        return self * -1

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + -lift(other)

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        return _multiply(self, lift(other))

    @cached_property
    def constant(self) -> int:
        return self.terms[-1][1] if self.terms and not self.terms[-1][0] else 0

    @cached_property
    def value(self) -> int | None:
        return self.constant if self.degree == 0 else None

    @cached_property
    def degree(self) -> int:
        return len(self.terms[0][0]) if self.terms else 0

    @property
    def content(self) -> int:
        """The greatest common divisor of the coefficients, but for the constant."""
        return gcd(*(factor for monomial, factor in self.terms if monomial))

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(sorted({atom for monomial, _ in self.terms for atom in monomial}))

    @cached_property
    def names(self) -> frozenset[str]:
        """Of the variables, also those inside opaque atoms."""
        return frozenset(v.name for atom in self.atoms for v in walk.free_variables(atom.term))

    def linear_in(self, name: str) -> tuple[Polynomial, Polynomial] | None:
        """`a` and `b` without that variable such that this is `a * name + b`."""
        rest = self.substitute({name: ZERO})
        slope = self.substitute({name: ONE}) - rest
        return (slope, rest) if slope * variable(name) + rest == self else None

    def substitute(self, values: Mapping[str, Polynomial]) -> Polynomial:
        if self.names.isdisjoint(values):
            return self
        return _substitute(self, tuple((n, values[n]) for n in self.names if n in values))

    def replace(self, values: Mapping[Atom, Polynomial]) -> Polynomial:
        products = (
            product(values.get(atom) or of_atom(atom) for atom in monomial) * factor
            for monomial, factor in self.terms
        )
        return collect(term for part in products for term in part.terms)

    def divide(self, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
        """A quotient and a remainder. The remainder's coefficients are as near 0 as may be."""
        return _divide(self, divisor)

    def exact_quotient(self, divisor: Polynomial | int) -> Polynomial | None:
        divisor = lift(divisor)
        if divisor == ZERO:
            return None
        if divisor.terms[0][1] < 0:
            return (-self).exact_quotient(-divisor)
        quotient, remainder = self.divide(divisor)
        return quotient if remainder == ZERO else None

    @cached_property
    def term(self) -> Term:
        """`x - c * (x / c)` is spelt `x % c`."""
        for atom in self.atoms:
            division, factor = atom.division, dict(self.terms).get((atom,), 0)
            if division and factor and factor % division[1] == 0:
                dividend, divisor = division
                remainder = t.Binary(Operator.REM, dividend.term, build.integer(divisor))
                folded = self + (opaque(remainder) - dividend) * (-factor // divisor)
                folded -= of_atom(atom) * factor
                if len(folded.terms) < len(self.terms):
                    return _spell(folded)
        return _spell(self)


_interned = cache(Polynomial)


def collect(terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
    total: dict[Monomial, int] = {}
    for monomial, factor in terms:
        total[monomial] = total.get(monomial, 0) + factor
    kept = (term for term in total.items() if term[1])
    return _interned(tuple(sorted(kept, key=lambda term: (-len(term[0]), term[0]))))


@cache
def _add(a: Polynomial, b: Polynomial) -> Polynomial:
    return collect((*a.terms, *b.terms))


@cache
def _multiply(a: Polynomial, b: Polynomial) -> Polynomial:
    return collect((tuple(sorted(m + n)), x * y) for m, x in a.terms for n, y in b.terms)


@cache
def _substitute(value: Polynomial, pairs: tuple[tuple[str, Polynomial], ...]) -> Polynomial:
    return value.replace({atom: _substitute_atom(atom, dict(pairs)) for atom in value.atoms})


@cache
def _divide(rest: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
    leading, scale = divisor.terms[0]
    quotient = remainder = ZERO
    while rest.terms:
        monomial, factor = rest.terms[0]
        if not Counter(leading) - Counter(monomial):
            others = tuple(sorted((Counter(monomial) - Counter(leading)).elements()))
            part = collect([(others, (2 * factor + scale - 1) // (2 * scale))])
            quotient, rest = quotient + part, rest - part * divisor
        left = collect(term for term in rest.terms if term[0] == monomial)
        remainder, rest = remainder + left, rest - left
    return quotient, remainder


@cache
def lift(value: Polynomial | int) -> Polynomial:
    if isinstance(value, Polynomial):
        return value
    return collect([((), value)])


ZERO, ONE = lift(0), lift(1)


def product(factors: Iterable[Polynomial]) -> Polynomial:
    return reduce(Polynomial.__mul__, factors, ONE)


def of_atom(atom: Atom) -> Polynomial:
    return _interned((((atom,), 1),))


@cache
def variable(name: str) -> Polynomial:
    return of_atom(Atom(name, t.Variable(name, Sort.INT)))


def opaque(term: Term) -> Polynomial:
    return of_atom(Atom(f"~{term!r}", term))


@cache
def quotient(dividend: Polynomial, divisor: int) -> Polynomial:
    """As C divides, by a positive constant."""
    if dividend.value is not None:
        return lift(abs(dividend.value) // divisor * (-1 if dividend.value < 0 else 1))
    exact = dividend.exact_quotient(divisor)
    return exact or opaque(t.Binary(Operator.QUOT, dividend.term, build.integer(divisor)))


def polynomial(term: Term) -> Polynomial:
    match term:
        case t.Number(value):
            return lift(int(value))
        case t.Variable(name):
            return variable(name)
        case t.Unary(RealFn.NEG, operand):
            return -polynomial(operand)
        case t.Power(base, t.Number(exponent)) if 0 <= exponent <= 64:
            return product([polynomial(base)] * int(exponent))
        case t.Binary(operator, left, right):
            return _operate(operator, polynomial(left), polynomial(right))
        case t.Element(name, indices, sort):
            return opaque(t.Element(name, tuple(polynomial(i).term for i in indices), sort))
    return opaque(term)


def _operate(operator: Operator, a: Polynomial, b: Polynomial) -> Polynomial:
    match operator:
        case Operator.ADD:
            return a + b
        case Operator.SUB:
            return a - b
        case Operator.MUL:
            return a * b
        case Operator.QUOT if b.value and b.value > 0:
            return quotient(a, b.value)
        case Operator.REM if b.value and b.value > 0:
            return a - quotient(a, b.value) * b
        case Operator.MIN | Operator.MAX if (difference := (a - b).value) is not None:
            return a if (difference < 0) == (operator is Operator.MIN) else b
    return opaque(t.Binary(operator, a.term, b.term))


def _substitute_atom(atom: Atom, values: Mapping[str, Polynomial]) -> Polynomial:
    if atom.is_variable:
        return values.get(atom) or of_atom(atom)
    terms = {t.Variable(name, Sort.INT): value.term for name, value in values.items()}
    return polynomial(walk.substitute(atom.term, terms))


def _spell(value: Polynomial) -> Term:
    total: Term | None = None
    for monomial, factor in sorted(value.terms, key=lambda term: (not term[0], term[1] < 0)):
        scale = build.integer(factor if total is None else abs(factor))
        part: Term = reduce(build.times, [scale, *(atom.term for atom in monomial)])
        operator = Operator.ADD if factor > 0 else Operator.SUB
        total = part if total is None else t.Binary(operator, total, part)
    return total or build.integer(0)
