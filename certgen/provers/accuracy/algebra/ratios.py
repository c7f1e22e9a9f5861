"""Exact rational functions in numbered symbols, in a normal form.

Stencils need thousands of operations on a few terms each, which sympy's expressions are too slow
for. sympy is loaded only to factor a polynomial that has no linear symbol and no plain factor.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations
from math import gcd, lcm, prod
from operator import add, lt, mul, sub

from certgen.errors import UnsupportedError

Symbol = int
Monomial = tuple[tuple[Symbol, int], ...]
"""Sorted by symbol. Exponents are not 0, and may be negative."""

MOST_PRODUCTS = 50_000
MOST_FACTORED_TERMS = 80


class Ratio:
    """A sum of monomials over powers of irreducible polynomials, none of which divides it."""

    def __init__(
        self, terms: Mapping[Monomial, Fraction], divisors: Mapping[Ratio, int] | None = None
    ) -> None:
        self.terms = {monomial: value for monomial, value in sorted(terms.items()) if value}
        self.divisors = dict(sorted(divisors.items())) if divisors and self.terms else {}

    @staticmethod
    def number(value: Fraction | int) -> Ratio:
        return Ratio({(): Fraction(value)})

    @staticmethod
    def symbol(symbol: Symbol) -> Ratio:
        return Ratio.monomial(((symbol, 1),))

    @staticmethod
    def monomial(monomial: Monomial) -> Ratio:
        return Ratio({monomial: Fraction(1)})

    @cached_property
    def _key(self) -> tuple[object, ...]:
        terms = tuple((m, c.numerator, c.denominator) for m, c in self.terms.items())
        return len(terms), terms, tuple((d._key, k) for d, k in self.divisors.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self._key == other._key

    def __lt__(self, other: Ratio) -> bool:
        """An arbitrary order, with fewer terms first."""
        return self._key < other._key

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return f"Ratio({self.terms}, {self.divisors})"

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        own = {symbol for monomial in self.terms for symbol, _ in monomial}
        return tuple(sorted(own.union(*(divisor.symbols for divisor in self.divisors))))

    @property
    def constant(self) -> Fraction | None:
        return None if self.symbols else self.constant_term

    @property
    def leading(self) -> Fraction:
        """The coefficient of the first monomial."""
        return next(iter(self.terms.values()))

    @property
    def constant_term(self) -> Fraction:
        return self.terms.get((), Fraction(0))

    @property
    def numerator(self) -> Ratio:
        return Ratio(self.terms)

    def __neg__(self) -> Ratio:
        return Ratio({monomial: -value for monomial, value in self.terms.items()}, self.divisors)

    def __add__(self, other: Ratio) -> Ratio:
        if not self or not other:
            return self or other
        common = {
            divisor: max(self.divisors.get(divisor, 0), other.divisors.get(divisor, 0))
            for divisor in (*self.divisors, *other.divisors)
        }
        terms = dict(self._over(common).terms)
        for monomial, value in other._over(common).terms.items():
            terms[monomial] = terms[monomial] + value if monomial in terms else value
        return _reduced(Ratio(terms), common)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio | Fraction | int) -> Ratio:
        if not isinstance(other, Ratio):
            return Ratio({m: value * other for m, value in self.terms.items()}, self.divisors)
        if self is ONE:
            return other
        if len(self.terms) * len(other.terms) > MOST_PRODUCTS:
            raise UnsupportedError("an expression that is too large to expand")
        terms: dict[Monomial, Fraction] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = _times(left, right)
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        divisors = dict(self.divisors)
        for divisor, power in other.divisors.items():
            divisors[divisor] = divisors.get(divisor, 0) + power
        return _reduced(Ratio(terms), divisors)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other.inverse

    def __pow__(self, exponent: int) -> Ratio:
        return prod([self if exponent >= 0 else self.inverse] * abs(exponent), start=ONE)

    @cached_property
    def inverse(self) -> Ratio:
        coefficient, factors = self.factors
        result = Ratio.number(1 / coefficient)
        for factor, power in factors.items():
            if len(factor.terms) == 1:
                result *= Ratio.monomial(((factor.symbols[0], -power),))
            else:
                result *= Ratio(ONE.terms, {factor: power}) if power > 0 else factor**-power
        return result

    @cached_property
    def factors(self) -> tuple[Fraction, dict[Ratio, int]]:
        """A number, and the powers of symbols and of irreducible polynomials that lead with 1."""
        if not self:
            return Fraction(0), {}
        content = _content(self)
        primitive = self.numerator * Ratio.monomial(_inverted(content))
        found = {Ratio.symbol(symbol): power for symbol, power in content}
        found |= _irreducible_factors(primitive * (1 / primitive.leading))
        expanded = prod(
            (factor**k for factor, k in found.items() if len(factor.terms) > 1), start=ONE
        )
        found |= {divisor: -power for divisor, power in self.divisors.items()}
        return primitive.leading / expanded.leading, dict(sorted(found.items()))

    @property
    def whole_factors(self) -> tuple[Fraction, dict[Ratio, int]]:
        """As people write them: `(2 - t)/2`, and not `1 - t/2`."""
        coefficient, factors = self.factors
        sizes = {factor: content_of(factor.terms.values()) for factor in factors}
        coefficient = prod((sizes[f] ** k for f, k in factors.items()), start=coefficient)
        return coefficient, {f * (1 / sizes[f]): k for f, k in factors.items()}

    def collect(self, symbols: Collection[Symbol]) -> dict[Monomial, Ratio] | None:
        """The coefficients of a polynomial in `symbols`, or None if it is not one."""
        if any(symbol in symbols for divisor in self.divisors for symbol in divisor.symbols):
            return None
        groups: dict[Monomial, dict[Monomial, Fraction]] = {}
        for monomial, value in self.terms.items():
            key = tuple(power for power in monomial if power[0] in symbols)
            if any(exponent < 0 for _, exponent in key):
                return None
            groups.setdefault(key, {})[tuple(p for p in monomial if p[0] not in symbols)] = value
        return {key: _reduced(Ratio(groups[key]), self.divisors) for key in sorted(groups)}

    def powers_of(self, symbol: Symbol) -> dict[int, Ratio] | None:
        groups = self.collect((symbol,))
        return {key[0][1] if key else 0: part for key, part in groups.items()} if groups else None

    def slope(self, symbol: Symbol) -> Ratio | None:
        """The coefficient of `symbol`, if this is of degree 1 in it."""
        powers = self.powers_of(symbol) if symbol in self.symbols else None
        return powers[1] if powers and max(powers) == 1 else None

    def root(self, symbol: Symbol) -> Ratio | None:
        """The value of `symbol` that makes this zero, if this is of degree 1 in it."""
        slope = self.slope(symbol)
        return None if slope is None else Ratio.symbol(symbol) - self / slope

    def substitute(self, values: Mapping[Symbol, Ratio]) -> Ratio:
        if not any(symbol in values for symbol in self.symbols):
            return self
        result = total(
            prod((values.get(s, Ratio.symbol(s)) ** k for s, k in monomial), start=ONE) * value
            for monomial, value in self.terms.items()
        )
        return prod((d.substitute(values) ** -k for d, k in self.divisors.items()), start=result)

    def summands(self) -> list[Ratio]:
        return [Ratio({monomial: value}, self.divisors) for monomial, value in self.terms.items()]

    def _over(self, common: Mapping[Ratio, int]) -> Ratio:
        """The numerator over a multiple of the denominator."""
        if not common:
            return self
        missing = (divisor ** (k - self.divisors.get(divisor, 0)) for divisor, k in common.items())
        return prod(missing, start=self.numerator)


ZERO = Ratio.number(0)
ONE = Ratio.number(1)


def total(parts: Iterable[Ratio]) -> Ratio:
    return sum(parts, ZERO)


def content_of(values: Collection[Fraction]) -> Fraction:
    """The largest number of which they are all whole multiples."""
    return Fraction(gcd(*(v.numerator for v in values)), lcm(*(v.denominator for v in values)))


def common_denominator(parts: Collection[Ratio]) -> Ratio:
    """Of the divisors with several terms."""
    divisors = {divisor for part in parts for divisor in part.divisors}
    return prod((d ** max(part.divisors.get(d, 0) for part in parts) for d in divisors), start=ONE)


def _times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for symbol, exponent in right:
        powers[symbol] = powers.get(symbol, 0) + exponent
    return tuple(sorted(power for power in powers.items() if power[1]))


def _inverted(monomial: Monomial) -> Monomial:
    return tuple((symbol, -exponent) for symbol, exponent in monomial)


def _content(polynomial: Ratio) -> Monomial:
    """The least power of each symbol."""
    powers = [dict(monomial) for monomial in polynomial.terms]
    least = ((s, min(power.get(s, 0) for power in powers)) for s in polynomial.symbols)
    return tuple(power for power in least if power[1])


def _exponents(monomial: Monomial, symbols: Iterable[Symbol]) -> tuple[int, ...]:
    powers = dict(monomial)
    return tuple(powers.get(symbol, 0) for symbol in symbols)


def _quotient(dividend: Ratio, divisor: Ratio) -> Ratio | None:
    """None if there is a remainder."""
    symbols = dividend.symbols
    if not set(divisor.symbols) <= set(symbols):
        return None
    least = _exponents(_content(dividend), symbols)
    rest = {_exponents(m, symbols): value for m, value in dividend.terms.items()}
    below = {_exponents(m, symbols): value for m, value in divisor.terms.items()}
    top, quotient = max(below), {}
    modulus = _at_integers(below, (0,) * len(symbols))
    if modulus and _at_integers(rest, least) % modulus:
        return None
    while rest:
        highest = max(rest)
        shift, scale = tuple(map(sub, highest, top)), rest[highest] / below[top]
        if any(map(lt, shift, least)):
            return None
        quotient[tuple(p for p in zip(symbols, shift, strict=True) if p[1])] = scale
        for exponents, value in below.items():
            place = tuple(map(add, exponents, shift))
            if left := rest.pop(place, 0) - scale * value:
                rest[place] = left
    return Ratio(quotient)


def _at_integers(terms: Mapping[tuple[int, ...], Fraction], least: Sequence[int]) -> int:
    """Its primitive part, at a fixed point. A factor's value would divide that (Gauss's lemma)."""
    scale = lcm(*(value.denominator for value in terms.values()))
    whole = [value.numerator * (scale // value.denominator) for value in terms.values()]
    point = [(place + 3) ** 7 + 1009 for place in range(len(least))]
    powers = (prod(map(pow, point, map(sub, exponents, least))) for exponents in terms)
    return int(sum(map(mul, whole, powers))) // gcd(*whole)


def _reduced(numerator: Ratio, divisors: Mapping[Ratio, int]) -> Ratio:
    if not divisors or not numerator:
        return numerator
    kept = {}
    for divisor, power in divisors.items():
        while power and (quotient := _quotient(numerator, divisor)) is not None:
            numerator, power = quotient, power - 1
        if power:
            kept[divisor] = power
    return Ratio(numerator.terms, kept)


@cache
def _irreducible_factors(polynomial: Ratio) -> dict[Ratio, int]:
    """Of a polynomial that leads with 1, and that no symbol divides."""
    if polynomial == ONE:
        return {}
    tables = (polynomial.powers_of(symbol) or {} for symbol in polynomial.symbols)
    linear = [part for powers in tables if max(powers) == 1 for part in powers.values()]
    for factor in _likely_factors(polynomial, linear):
        if (rest := _quotient(polynomial, factor)) is not None:
            others = _irreducible_factors(rest * (1 / rest.leading))
            return others | {factor: others.get(factor, 0) + 1}
    return {polynomial: 1} if linear else _factored_by_sympy(polynomial)


def _likely_factors(polynomial: Ratio, linear: Sequence[Ratio]) -> Iterable[Ratio]:
    """Where it is of degree 1 in a symbol, a proper factor would divide both coefficients.
    Otherwise the usual factors are the gaps between points."""
    if linear:
        return (factor for factor in min(linear).factors[1] if len(factor.terms) > 1)
    return (Ratio.symbol(a) - Ratio.symbol(b) for a, b in combinations(polynomial.symbols, 2))


def _factored_by_sympy(polynomial: Ratio) -> dict[Ratio, int]:
    if len(polynomial.terms) > MOST_FACTORED_TERMS:
        raise UnsupportedError("an expression that is too large to factor")
    from sympy import QQ, ring

    symbols = polynomial.symbols
    over = ring([f"x{place}" for place in range(len(symbols))], QQ)[0]
    dense = {
        _exponents(m, symbols): QQ(c.numerator, c.denominator) for m, c in polynomial.terms.items()
    }
    found = {}
    for factor, power in over.from_dict(dense).factor_list()[1]:
        terms = {
            tuple(p for p in zip(symbols, exponents, strict=True) if p[1]): Fraction(str(value))
            for exponents, value in factor.terms()
        }
        found[Ratio(terms) * (1 / Ratio(terms).leading)] = power
    return found
