"""Finds the sign of a rational function, by writing it in terms of things of known sign.

A product is taken factor by factor. In an irreducible polynomial, one symbol at a time is traded
for the gap in an inequality that is linear in it, and each coefficient must then have the sign.
The result is a term that the tactic `sign` reads off, and an identity.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations
from math import comb, lcm, prod

from certgen.contract import build, printing
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term
from certgen.provers.accuracy.algebra import facts, roots
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import ONE, ZERO, Ratio, Symbol, total
from certgen.provers.accuracy.reasoning import identities, integers
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.tree import RealFn, Relation

_ZERO = build.real(0)
HUGE = 2**15
"""A constant this large marks a limit against overflow, which says nothing about signs."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """A term that is plainly not negative, given some facts."""

    term: Term
    uses: tuple[Fact, ...] = ()

    @staticmethod
    def of(inequality: Fact) -> Evidence:
        sides = inequality.comparison
        return Evidence(facts.subtract(sides.right, sides.left), (inequality,))

    def __add__(self, other: Evidence) -> Evidence:
        """A positive sum has its positive part on the right."""
        return Evidence(facts.add(self.term, other.term), self.uses + other.uses)

    def __mul__(self, other: Evidence) -> Evidence:
        if self.term == build.real(1):
            return other
        return Evidence(facts.multiply(self.term, other.term), self.uses + other.uses)

    def __truediv__(self, other: Evidence) -> Evidence:
        return Evidence(facts.divide(self.term, other.term), self.uses + other.uses)


@dataclass(frozen=True, slots=True)
class Gap:
    value: Ratio
    strict: bool
    evidence: Evidence


def inequality(scope: Scope, goal: t.Compare) -> Fact:
    """For `<=` and `<`, with each absolute value taken as it is."""
    evidence = _signs(scope).certify(scope.gap(goal), goal.relation is Relation.LT)
    if evidence is None:
        raise StuckError(f"`{printing.show(goal)}` does not follow from the hypotheses")
    return _from_evidence(scope, goal, evidence)


def holds(scope: Scope, ratio: Ratio, strict: bool = False) -> bool:
    """Whether the ratio is known to be at least 0, or more than 0."""
    return _signs(scope).certify(ratio, strict) is not None


def magnitude(scope: Scope, ratio: Ratio) -> Ratio:
    """Its absolute value, with `fabs` only on the factors of unknown sign."""
    coefficient, factors = ratio.factors

    def size(factor: Ratio, power: int) -> Ratio:
        if power % 2 == 0:
            return factor**power
        known = (side for side in (factor, -factor) if holds(scope, side))
        return (next(known, None) or scope.value(facts.absolute(scope.term(factor)))) ** power

    return prod(map(size, factors, factors.values()), start=ONE) * abs(coefficient)


def nonzero(scope: Scope, ratio: Ratio) -> Fact:
    fact = _signs(scope).nonzero(ratio)
    if fact is None:
        raise StuckError(f"`{scope.show(ratio)}` might be zero")
    return fact


def is_nonzero(scope: Scope, ratio: Ratio) -> bool:
    return bool(ratio) and all(map(_signs(scope).nonzero, ratio.factors[1]))


def difference(scope: Scope, goal: t.Compare) -> Fact:
    """For `!=`."""
    gap = -scope.gap(goal)
    if not gap:
        raise StuckError(f"`{printing.show(goal)}` is false")
    return _from_evidence(scope, goal, _nonzero_product(scope, gap))


def _nonzero_product(scope: Scope, ratio: Ratio) -> Evidence:
    coefficient, factors = ratio.factors
    result = Evidence(scope.term(Ratio.number(coefficient)))
    for factor, power in factors.items():
        part = Evidence(scope.term(factor), (nonzero(scope, factor),))
        result = _times_power(result, part, power)
    return result


def _from_evidence(scope: Scope, goal: t.Compare, evidence: Evidence) -> Fact:
    if len(evidence.uses) == 1 and evidence.uses[0].statement == goal:
        return evidence.uses[0]
    needed = identities.algebra(scope, goal.left, goal.right, evidence.term)
    return Fact(goal, Step.SIGN, tuple(facts.distinct(evidence.uses)), (evidence.term,), needed)


def _times_power(result: Evidence, part: Evidence, power: int) -> Evidence:
    for _ in range(abs(power)):
        result = result * part if power > 0 else result / part
    return result


def _signs(scope: Scope) -> Signs:
    if scope.signs is None:
        object.__setattr__(scope, "signs", Signs(scope))
    assert scope.signs
    return scope.signs


class Signs:
    """The search in one scope, with what it has settled."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._certified: dict[tuple[Ratio, bool], Evidence] = {}
        self._failed: set[tuple[Ratio, bool, frozenset[Symbol]]] = set()
        self._nonzero: dict[Ratio, Fact | None] = {}

    def certify(
        self, ratio: Ratio, strict: bool, gone: frozenset[Symbol] = frozenset()
    ) -> Evidence | None:
        """No symbol in `gone` may come back."""
        if (value := ratio.constant) is not None:
            fails = value < 0 or (strict and value == 0)
            return None if fails else Evidence(self.scope.term(ratio))
        if (ratio, strict) in self._certified or (ratio, strict, gone) in self._failed:
            return self._certified.get((ratio, strict))
        self.scope.search.spend()
        self._failed.add((ratio, strict, gone))
        evidence = next(filter(None, self._ways(ratio, strict, gone)), None)
        if evidence:
            self._certified[ratio, strict] = evidence
        return evidence

    def nonzero(self, ratio: Ratio) -> Fact | None:
        if ratio not in self._nonzero:
            self._nonzero[ratio] = None
            self._nonzero[ratio] = facts.attempt(self._find_nonzero, ratio)
        return self._nonzero[ratio]

    @cached_property
    def _gaps(self) -> list[Gap]:
        """The short ones first, and among those the latest."""
        scope, found = self.scope, []
        for fact in reversed([*_promoted_integers(scope), *scope.comparisons]):
            relation = fact.comparison.relation
            value = facts.attempt(scope.gap, fact.comparison)
            if value and value.symbols and relation in (Relation.LE, Relation.LT):
                found.append(Gap(value, relation is Relation.LT, Evidence.of(fact)))
        return sorted(found, key=lambda gap: len(gap.value.terms))

    def _gaps_for(self, ratio: Ratio) -> list[Gap]:
        met = facts.distinct(s for r in (ratio, *(g.value for g in self._gaps)) for s in r.symbols)
        evident = [
            Gap(
                self.scope.gap(bound),
                bound.relation is Relation.LT,
                Evidence.of(Fact(bound, Step.EVIDENT)),
            )
            for symbol in met
            if self.scope.symbols.within(Ratio.symbol(symbol)) & set(ratio.symbols)
            for bound in _evident_bounds(self.scope.symbols.atoms[symbol])
        ]
        return [g for g in (*self._gaps, *evident) if set(g.value.symbols) & set(ratio.symbols)]

    def _ways(
        self, ratio: Ratio, strict: bool, gone: frozenset[Symbol]
    ) -> Iterator[Evidence | None]:
        gaps = self._gaps_for(ratio)
        for gap in gaps:
            if len(gap.value.terms) == len(ratio.terms) and gap.strict >= strict:
                scale = ratio.leading / gap.value.leading
                if scale > 0 and gap.value * scale == ratio:
                    yield Evidence(self.scope.term(Ratio.number(scale))) * gap.evidence
        if self._is_linear_in_integers(ratio):
            yield self._of_integers(ratio, strict)
        if list(ratio.factors[1].values()) != [1]:
            yield self._factor_by_factor(ratio, strict, gone)
            yield from (self._multiple(ratio, strict, gap) for gap in gaps)
            return
        for gap in gaps:
            if not gone & set(gap.value.symbols):
                for symbol in sorted(set(gap.value.symbols) & set(ratio.symbols), reverse=True):
                    yield self._eliminate(ratio, strict, gone, gap, symbol)
        yield from (self._multiple(ratio, strict, gap) for gap in gaps)
        yield from (self._between(ratio, strict, gone, *pair) for pair in combinations(gaps, 2))
        yield from (self._by_squares(ratio, strict, gone, symbol) for symbol in ratio.symbols)

    def _is_linear_in_integers(self, ratio: Ratio) -> bool:
        return (
            not ratio.divisors
            and all(map(self.scope.symbols.is_integer, ratio.symbols))
            and all([power for _, power in monomial] in ([], [1]) for monomial in ratio.terms)
        )

    def _whole(self, ratio: Ratio) -> tuple[Term, Evidence]:
        """An integer term, and the positive number by which it exceeds the ratio."""
        scale = lcm(*(value.denominator for value in ratio.terms.values()))
        return self.scope.symbols.term(ratio * scale, Sort.INT), Evidence(build.real(scale))

    def _of_integers(self, ratio: Ratio, strict: bool) -> Evidence | None:
        whole, scale = self._whole(ratio)
        goal = (facts.less if strict else facts.at_most)(build.integer(0), whole)
        fact = integers.prove_of_reals(self.scope, goal)
        return Evidence.of(fact) / scale if fact else None

    def _factor_by_factor(
        self, ratio: Ratio, strict: bool, gone: frozenset[Symbol]
    ) -> Evidence | None:
        coefficient, factors = ratio.factors
        result = Evidence(self.scope.term(Ratio.number(abs(coefficient))))
        negative = coefficient < 0
        odd = [factor for factor, power in factors.items() if power % 2]
        for factor, power in factors.items():
            sharp = strict or power < 0
            if power % 2 == 0:
                part, power = self._square(factor, sharp), power // 2
            else:
                flips = [negative] if factor == odd[-1] else [False, True]
                options = ((f, self.certify(-factor if f else factor, sharp, gone)) for f in flips)
                flip, part = next((option for option in options if option[1]), (False, None))
                negative ^= flip
            if part is None:
                return None
            result = _times_power(result, part, power)
        return None if negative else result

    def _square(self, ratio: Ratio, strict: bool) -> Evidence | None:
        square = facts.power(self.scope.term(ratio), 2)
        if not strict:
            return Evidence(square)
        fact = self.nonzero(ratio)
        return Evidence(square, (fact,)) if fact else None

    def _multiple(self, ratio: Ratio, strict: bool, gap: Gap) -> Evidence | None:
        """A monomial times a gap."""
        if len(ratio.terms) != len(gap.value.terms) or gap.strict < strict:
            return None
        rest = ratio / gap.value
        if len(rest.terms) > 1 or rest.divisors or len(rest.symbols) > len(ratio.symbols):
            return None
        if len(ratio.terms) == 1 and any(power < 0 for _, power in next(iter(rest.terms))):
            return None
        evidence = self._factor_by_factor(rest, strict, frozenset())
        return evidence and evidence * gap.evidence

    def _eliminate(
        self, ratio: Ratio, strict: bool, gone: frozenset[Symbol], gap: Gap, symbol: Symbol
    ) -> Evidence | None:
        powers, slope, root = (
            ratio.powers_of(symbol),
            gap.value.slope(symbol),
            gap.value.root(symbol),
        )
        if powers is None or slope is None or root is None:
            return None
        coefficients = [
            total(c * root ** (j - k) * comb(j, k) for j, c in powers.items() if j >= k) / slope**k
            for k in range(max(powers) + 1)
        ]
        return self._in_powers(coefficients, gap, strict, gone | {symbol})

    def _between(
        self, ratio: Ratio, strict: bool, gone: frozenset[Symbol], one: Gap, other: Gap
    ) -> Evidence | None:
        """In the Bernstein basis of the range that two gaps with a constant sum give a symbol."""
        if len(one.value.symbols) != 1 or one.value.symbols != other.value.symbols:
            return None
        (symbol,) = one.value.symbols
        powers, ends = ratio.powers_of(symbol), [gap.value.root(symbol) for gap in (one, other)]
        low, high = ends
        width = (one.value + other.value).constant
        if strict or not powers or not width or width < 0 or low is None or high is None:
            return None
        degree, parts = max(powers), []
        for k in range(degree + 1):
            coefficient = total(
                c * low ** (j - i) * high**i * (comb(j, i) * comb(degree - j, k - i))
                for j, c in powers.items()
                for i in range(min(j, k) + 1)
            )
            part = self.certify(coefficient * (1 / width**degree), False, gone | {symbol})
            if part is None:
                return None
            part = _times_power(part, one.evidence, k)
            parts.append(_times_power(part, other.evidence, degree - k))
        return reduce(Evidence.__add__, parts)

    def _by_squares(
        self, ratio: Ratio, strict: bool, gone: frozenset[Symbol], symbol: Symbol
    ) -> Evidence | None:
        powers = ratio.powers_of(symbol) or {}
        base = Ratio.symbol(symbol)
        if max(powers, default=0) == 2 and 1 in powers and powers[2].constant:
            shift = powers[1] / (powers[2] * 2)
            base += shift
            powers = {2: powers[2], 0: ratio - powers[2] * base**2}
        if not powers or any(power % 2 for power in powers):
            return None
        is_strict = strict and self.nonzero(base) is not None
        square = self._square(base, is_strict)
        assert square
        coefficients = [powers.get(k, ZERO) for k in range(0, max(powers) + 1, 2)]
        return self._in_powers(
            coefficients, Gap(base**2, is_strict, square), strict, gone | {symbol}
        )

    def _in_powers(
        self, coefficients: Sequence[Ratio], gap: Gap, strict: bool, gone: frozenset[Symbol]
    ) -> Evidence | None:
        """Of a polynomial in the gap."""
        parts = {}
        for power, coefficient in reversed(list(enumerate(coefficients))):
            if coefficient:
                if (evidence := self.certify(coefficient, False, gone)) is None:
                    return None
                parts[power] = _times_power(evidence, gap.evidence, power)
        if not strict:
            return reduce(Evidence.__add__, parts.values())
        for power in parts:
            if (gap.strict or not power) and (
                lead := self.certify(coefficients[power], True, gone)
            ):
                others = [part for k, part in parts.items() if k != power]
                return reduce(Evidence.__add__, [*others, _times_power(lead, gap.evidence, power)])
        return None

    def _find_nonzero(self, ratio: Ratio) -> Fact | None:
        scope = self.scope
        goal = t.Compare(Relation.NE, scope.term(ratio), _ZERO)
        if list(ratio.factors[1].values()) != [1]:
            return _from_evidence(scope, goal, _nonzero_product(scope, ratio))
        for fact in scope.comparisons:
            if fact.statement == goal:
                return fact
        for side in (ratio, -ratio):
            if evidence := self.certify(side, True):
                sign = (
                    facts.less(_ZERO, goal.left) if side == ratio else facts.less(goal.left, _ZERO)
                )
                return Fact(goal, Step.LINEAR, (_from_evidence(scope, sign, evidence),))
        promoted = None
        if self._is_linear_in_integers(ratio):
            unequal = t.Compare(Relation.NE, self._whole(ratio)[0], build.integer(0))
            promoted = integers.prove_of_reals(scope, unequal)
        for fact in (*scope.comparisons, *filter(None, [promoted])):
            if fact.comparison.relation is Relation.NE:
                whole = -scope.gap(fact.comparison)
                if whole.factors[1].get(ratio * (1 / ratio.leading), 0) > 0:
                    cofactor = scope.term(whole / ratio)
                    sides = (fact.comparison.left, fact.comparison.right, goal.left, cofactor)
                    return Fact(
                        goal, Step.FACTOR, (fact,), (cofactor,), identities.algebra(scope, *sides)
                    )
        return None


def _evident_bounds(atom: Term) -> list[t.Compare]:
    match atom:
        case t.Unary(RealFn.ABS, operand) if build.sort_of(operand) is Sort.REAL:
            return [facts.at_most(low, atom) for low in (_ZERO, operand, facts.negate(operand))]
        case t.Unary(RealFn.SQRT):
            return roots.enclosure(atom) or [facts.at_most(_ZERO, atom)]
        case t.Pi():
            return [facts.less(_ZERO, atom)]
    return []


def _promoted_integers(scope: Scope) -> Iterator[Fact]:
    for fact in scope.integers:
        if isinstance(sides := fact.statement, t.Compare):
            low, high = sides.left, sides.right
            if sides.relation in (Relation.GE, Relation.GT):
                low, high = high, low
            if sides.relation in (Relation.LT, Relation.GT):
                low = facts.add(low, build.integer(1))
            is_limit = abs(scope.gap(sides).constant_term) >= HUGE
            if sides.relation not in (Relation.EQ, Relation.NE) and not is_limit:
                promoted = (build.promote(side, Sort.REAL) for side in (low, high))
                yield Fact(facts.at_most(*promoted), Step.INTEGERS, (fact,))
