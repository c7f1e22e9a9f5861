"""Square roots of rational numbers, as in Gauss's nodes."""

from fractions import Fraction
from math import isqrt, prod

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step
from certgen.provers.accuracy.algebra.ratios import ONE, Ratio, Symbol, total
from certgen.provers.accuracy.algebra.symbols import Symbols
from certgen.tree import RealFn

_LARGEST_RADICAND = 10**8
_SCALE = 1000


def radicand_of(atom: Term) -> Fraction | None:
    if not isinstance(atom, t.Unary) or atom.function is not RealFn.SQRT:
        return None
    value = build.rational_value(atom.operand, {})
    return value if value and 0 < value.numerator * value.denominator < _LARGEST_RADICAND else None


def simplified(atom: Term) -> Fact | None:
    """An equation that leaves a square-free integer under the root, if there is none yet."""
    if (radicand := radicand_of(atom)) is None:
        return None
    whole = radicand.numerator * radicand.denominator
    outside = max(k for k in range(1, isqrt(whole) + 1) if whole % (k * k) == 0)
    factor, inside = Fraction(outside, radicand.denominator), whole // outside**2
    if inside == 1:
        return Fact(facts.equal(atom, build.real(factor)), Step.EVIDENT)
    product = facts.multiply(build.real(factor), t.Unary(RealFn.SQRT, build.real(inside)))
    return None if factor == 1 else Fact(facts.equal(atom, product), Step.EVIDENT)


def enclosure(atom: Term) -> list[t.Compare]:
    """Of a root that is not rational."""
    if (radicand := radicand_of(atom)) is None:
        return []
    below = isqrt(int(radicand * _SCALE**2))
    low, high = (build.real(Fraction(digits, _SCALE)) for digits in (below, below + 1))
    return [facts.less(low, atom), facts.less(atom, high)]


def roots_in(symbols: Symbols, ratio: Ratio) -> dict[Symbol, Fraction]:
    found = ((symbol, radicand_of(symbols.atoms[symbol])) for symbol in symbols.within(ratio))
    return {symbol: radicand for symbol, radicand in found if radicand}


def squares_removed(symbols: Symbols, ratio: Ratio) -> Ratio:
    """For one root only, which is what the tactic `algebra` knows of."""
    roots = roots_in(symbols, ratio)
    if len(roots) != 1:
        return ratio
    ((root, radicand),) = roots.items()

    def power(symbol: Symbol, exponent: int) -> Ratio:
        if symbol != root:
            return Ratio.symbol(symbol) ** exponent
        return Ratio.symbol(root) ** (exponent % 2) * radicand ** (exponent // 2)

    terms = (prod((power(*p) for p in m), start=ONE) * c for m, c in ratio.terms.items())
    return total(terms) * Ratio(ONE.terms, ratio.divisors)
