"""Composite rules: the error of a sum, by induction on the number of panels.

The sums and the integral are cut off after `k` panels, with the step as it is. The difference
between one such error and the next is the error of one panel, which has no sum in it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice
from math import ceil, lcm

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term, Variable
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Move, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import Ratio, Symbol
from certgen.provers.accuracy.reasoning import (
    assumptions,
    branches,
    clauses,
    comparisons,
    instances,
    integers,
)
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import stencils
from certgen.provers.accuracy.taylor.plans import Demand
from certgen.provers.accuracy.taylor.stencils import Estimate

_LONGEST_PANEL = 24
_FIRST_PANELS_TRIED = 2


@dataclass(frozen=True, slots=True)
class _Panels:
    """`size == width * count + rest`, which `scope` assumes."""

    scope: Scope
    size: Variable
    count: Variable
    width: int
    rest: int

    @property
    def relation(self) -> Term:
        whole = build.times(build.integer(self.width), self.count)
        return facts.equal(self.size, build.plus(whole, build.integer(self.rest)))

    def by_size(self, term: Term) -> Term:
        """A real term, without the count."""
        above = facts.subtract(build.promote(self.size, Sort.REAL), build.real(self.rest))
        count = facts.divide(above, build.real(self.width))
        promoted = build.promote(self.count, Sort.REAL)
        return walk.rewrite(term, lambda node: count if node == promoted else node)


def sums_in(scope: Scope, ratio: Ratio) -> dict[Symbol, t.Sum]:
    atoms = {symbol: scope.symbols.atoms[symbol] for symbol in ratio.symbols}
    return {symbol: atom for symbol, atom in atoms.items() if isinstance(atom, t.Sum)}


def estimates(scope: Scope, error: Term, demand: Demand) -> Iterator[Estimate]:
    short = _unrolled(scope, error, [])
    if not sums_in(short, short.value(error)):
        yield from stencils.estimates(short, error, demand)
        return
    panels = _panels(scope, error)
    inside = _with_plain_sums(panels.scope, error)
    k, count = scope.symbols.fresh("k", Sort.INT), inside.value(panels.count)
    partial_error = _cut_off(inside, inside.value(error), panels.count, k)
    first = _least_count(inside, partial_error, k)
    start = walk.substitute(partial_error, {k: build.integer(first)})
    step = facts.subtract(
        walk.substitute(partial_error, {k: facts.add(k, build.integer(1))}), partial_error
    )
    going = assumptions.assuming(
        inside, facts.assumed(_between(first, k, panels.count, facts.less))
    )
    going = _unrolled(going, step, walk.find(t.Sum, partial_error))
    later = count - Ratio.number(first)

    def by_size(cost: Ratio) -> Ratio:
        return scope.value(panels.by_size(inside.term(cost)))

    each = replace(demand, affords=lambda cost: demand.affords(by_size(cost * count)))
    beginning = _unrolled(inside, start, [])
    starts = list(islice(stencils.estimates(beginning, start, each), _FIRST_PANELS_TRIED))
    for panel in stencils.estimates(going, step, each):
        for opening in starts:
            costs = _joined(opening.costs, [cost * later for cost in panel.costs], panel.costs)
            induction = _Induction(inside, going, partial_error, k, first, panels.count)
            prove = partial(_conclude, scope, panels, error, induction, opening, panel)
            yield Estimate(tuple(map(by_size, costs)), prove, panel.plans)


def _joined(opening: Sequence[Ratio], later: Sequence[Ratio], each: Sequence[Ratio]) -> list[Ratio]:
    """The first panel's cost goes with the others' where it is alike."""
    costs = list(later)
    for cost in opening:
        alike = [i for i, other in enumerate(each) if other and (cost / other).constant]
        if alike:
            costs[alike[0]] += each[alike[0]] * abs((cost / each[alike[0]]).leading)
        else:
            costs.append(cost)
    return costs


@dataclass(frozen=True, slots=True)
class _Induction:
    inside: Scope
    going: Scope
    """Within the step."""
    error: Term
    k: Variable
    first: int
    count: Variable

    def prove(self, opening: Fact, panel: Fact) -> Fact:
        """The bound after all panels."""
        if self.k in walk.free_variables(panel.comparison.right):
            raise StuckError("the panels of a sum differ in width")
        done = facts.subtract(build.promote(self.k, Sort.REAL), build.real(self.first))
        most = facts.add(opening.comparison.right, facts.multiply(done, panel.comparison.right))
        claim = facts.at_most(facts.absolute(self.error), most)
        start = _weakened(self.inside, opening, self._at(claim, build.integer(self.first)))
        following, one = self._at(claim, facts.add(self.k, build.integer(1))), build.real(1)
        assert isinstance(following.left, t.Unary)
        parts = [(one, facts.assumed(claim)), (one, panel)]
        after = _weakened(
            self.going, stencils.triangle(self.going, following.left.operand, parts), following
        )
        step = facts.for_all(
            self.k, _between(self.first, self.k, self.count, facts.less), facts.given(claim, after)
        )
        always = t.Forall(
            (self.k,), build.implies(_between(self.first, self.k, self.count, facts.at_most), claim)
        )
        induction = Fact(always, Step.INDUCTION, (start, step))
        return instances.instance(
            self.inside, next(clauses.clauses_of(induction)), {self.k: self.count}
        )

    def _at(self, claim: t.Compare, value: Term) -> t.Compare:
        return walk.substitute(claim, {self.k: value})


def _conclude(
    scope: Scope,
    panels: _Panels,
    error: Term,
    induction: _Induction,
    opening: Estimate,
    panel: Estimate,
) -> Fact:
    whole = induction.prove(opening.prove(), panel.prove())
    bound = stencils.triangle(induction.inside, error, [(build.real(1), whole)])
    most = panels.by_size(whole.comparison.right)
    bound = _weakened(induction.inside, bound, facts.at_most(facts.absolute(error), most))
    always = facts.for_all(panels.count, panels.relation, bound)
    above = build.plus(panels.size, build.integer(-panels.rest))
    count = t.Binary(Operator.QUOT, above, build.integer(panels.width))
    related = integers.prove(scope, walk.substitute(panels.relation, {panels.count: count}))
    moves = (Move.ARGUMENT, Move.PREMISE)
    return Fact(bound.statement, Step.INSTANCE, (always, related), (count,), moves=moves)


def _weakened(scope: Scope, bound: Fact, goal: t.Compare) -> Fact:
    enough = comparisons.scalar(scope, facts.at_most(bound.comparison.right, goal.right))
    return Fact(goal, Step.CHAIN, (bound, enough))


def _between(first: int, k: Variable, count: Variable, below: facts.Comparer) -> Term:
    return facts.both(facts.at_most(build.integer(first), k), below(k, count))


def _panels(scope: Scope, error: Term) -> _Panels:
    """A panel is as long as the period of the tests on the index."""
    sums = sums_in(scope, scope.value(error)).values()
    limits = [scope.value(whole.high) for whole in sums]
    atoms = (
        scope.symbols.atoms[s] for limit in limits for s in sorted(scope.symbols.within(limit))
    )
    size = next((atom for atom in atoms if isinstance(atom, Variable)), None)
    divisions = [
        b
        for whole in sums
        for b in walk.find(t.Binary, whole)
        if b.operator in (Operator.QUOT, Operator.REM)
    ]
    width = lcm(*(build.integer_value(division.right, {}) or 1 for division in divisions))
    if size is None or width > _LONGEST_PANEL:
        raise StuckError("a sum is not made of panels that repeat")
    count = scope.symbols.fresh("panels", Sort.INT)
    for rest in range(width):
        panels = _Panels(scope, size, count, width, rest)
        above = build.plus(size, build.integer(-rest))
        divides = facts.equal(t.Binary(Operator.REM, above, build.integer(width)), build.integer(0))
        if integers.follows(scope, divides):
            related = facts.assumed(panels.relation)
            inside = replace(scope, integers=(*scope.integers, related))
            return replace(panels, scope=inside.defining(scope.symbol_of(size), related))
    raise StuckError(
        f"the hypotheses do not fix `{size.name} % {width}`, on which a sum's weights depend"
    )


def _with_plain_sums(scope: Scope, error: Term) -> Scope:
    """Each sum gets limits in normal form, inside any end terms that its tests single out."""
    for symbol, whole in sums_in(scope, scope.value(error)).items():
        scope = branches.settled(scope, [whole.low, whole.high])
        scope = _with_limits(scope, symbol, whole)
        if _tests_for_ends(whole):
            for end in (_without_first, _without_last):
                ((inner, part),) = sums_in(scope, scope.value(whole)).items()
                scope = scope.defining(inner, end(scope, part))
    return branches.settled(scope, [error])


def _tests_for_ends(whole: t.Sum) -> bool:
    """Such as `i == 0 || i == n`."""
    return any(
        not any(b.operator in (Operator.QUOT, Operator.REM) for b in walk.find(t.Binary, test))
        for conditional in walk.find(t.Cond, whole.body)
        for test in walk.find(t.Compare, conditional.test)
    )


def _limit(scope: Scope, term: Term, shift: int = 0) -> Term:
    return scope.symbols.term(scope.value(term) + Ratio.number(shift), Sort.INT)


def _with_limits(scope: Scope, symbol: Symbol, whole: t.Sum) -> Scope:
    plain = replace(whole, low=_limit(scope, whole.low), high=_limit(scope, whole.high))
    if plain == whole:
        return scope
    same = facts.both(facts.equal(whole.low, plain.low), facts.equal(whole.high, plain.high))
    return scope.defining(
        symbol, Fact(facts.equal(whole, plain), Step.SUM_LIMITS, (integers.prove(scope, same),))
    )


def _term_at(whole: t.Sum, index: Term) -> Term:
    return walk.substitute(whole.body, {whole.index: index})


def _without_first(scope: Scope, whole: t.Sum) -> Fact:
    second = _limit(scope, whole.low, 1)
    moved = facts.equal(second, facts.add(whole.low, build.integer(1)))
    reason = integers.prove(scope, facts.both(facts.less(whole.low, whole.high), moved))
    split = facts.add(_term_at(whole, whole.low), replace(whole, low=second))
    return Fact(facts.equal(whole, split), Step.SUM_FIRST, (reason,), (second,))


def _without_last(scope: Scope, whole: t.Sum) -> Fact:
    last = _limit(scope, whole.high, -1)
    moved = facts.equal(whole.high, facts.add(last, build.integer(1)))
    reason = integers.prove(scope, facts.both(facts.at_most(whole.low, last), moved))
    split = facts.add(replace(whole, high=last), _term_at(whole, last))
    return Fact(facts.equal(whole, split), Step.SUM_LAST, (reason,), (last,))


def _unrolled(scope: Scope, error: Term, kept: Sequence[t.Sum]) -> Scope:
    """Takes terms off each sum, until it is one of `kept` or is empty, where that takes few."""
    while True:
        for symbol, whole in sums_in(scope, scope.value(error)).items():
            if whole in kept:
                continue
            ends = [other.high for other in kept if replace(other, high=whole.high) == whole]
            lengths = (
                (scope.value(whole.high) - scope.value(end)).constant for end in (*ends, whole.low)
            )
            length = next((n for n in lengths if n is not None and n <= 4 * _LONGEST_PANEL), None)
            if length is not None:
                scope = scope.defining(symbol, _shortened(scope, whole, length))
                break
        else:
            return branches.settled(scope, [error])


def _shortened(scope: Scope, whole: t.Sum, length: Fraction) -> Fact:
    if length > 0:
        return _without_last(scope, whole)
    reason = integers.prove(scope, facts.at_most(whole.high, whole.low))
    return Fact(facts.equal(whole, build.real(0)), Step.SUM_EMPTY, (reason,))


def _cut_off(scope: Scope, error: Ratio, count: Variable, k: Variable) -> Term:
    """The error with each sum's upper limit, and each point that follows it, moved back to `k`."""
    sums = sums_in(scope, error)
    origin, step = _grid(scope, next(iter(sums.values())))
    size, back = scope.symbol_of(count), scope.value(k) - scope.value(count)
    moved = {}
    for symbol in error.symbols:
        if whole := sums.get(symbol):
            if size in scope.value(whole.low).symbols:
                raise StuckError("a sum's first index depends on the size")
            high = scope.value(whole.high).substitute({size: scope.value(k)})
            moved[symbol] = scope.value(replace(whole, high=scope.symbols.term(high, Sort.INT)))
        elif (sample := scope.symbols.samples.get(symbol)) and len(sample.point) == 1:
            pace = ((sample.point[0] - origin) / step).slope(size)
            if pace and pace.constant:
                moved[symbol] = scope.sample(
                    replace(sample, point=(sample.point[0] + back * pace * step,))
                )
    return scope.term(error.substitute(moved))


def _grid(scope: Scope, whole: t.Sum) -> tuple[Ratio, Ratio]:
    """Where the sum samples at index 0, and how far one index takes it."""
    index = scope.symbol_of(whole.index)
    for sample in walk.find(t.Apply, whole.body):
        point = scope.value(sample.arguments[0])
        if len(sample.arguments) == 1 and (step := point.slope(index)):
            return point - Ratio.symbol(index) * step, step
    raise StuckError("a sum does not sample a function of one variable at equal steps")


def _least_count(scope: Scope, error: Term, k: Variable) -> int:
    """From which count on no sum runs backwards."""
    least = 0
    for whole in walk.find(t.Sum, error):
        length = scope.value(whole.high) - scope.value(whole.low)
        empty_at = length.root(scope.symbol_of(k))
        if empty_at is None or empty_at.constant is None:
            raise StuckError("the length of a sum is not a multiple of one size")
        least = max(least, ceil(empty_at.constant))
    return least
