"""Rules in one variable whose points lie on no even grid, as `Accuracy/Newton.v` checks them.

The rule is expanded about its own points, each as often as the rule takes values and derivatives
there. The one or two outermost conditions are left over, and give the remainder.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import permutations
from math import factorial

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.accuracy.algebra import facts, roots
from certgen.provers.accuracy.algebra.facts import Fact, Newton, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import ONE, ZERO, Ratio, total
from certgen.provers.accuracy.algebra.symbols import Sample
from certgen.provers.accuracy.reasoning import assumptions, comparisons, identities, signs
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import expansions, plans, stencils
from certgen.provers.accuracy.taylor.plans import Demand, Piece, Plan, Planner
from certgen.provers.accuracy.taylor.stencils import Estimate

Weights = Mapping[tuple[int, int], Ratio]
"""By the index of a point, and the order of derivative there."""


@dataclass(frozen=True, slots=True)
class _Rule:
    scope: Scope
    sample: Sample
    """Any of them. They differ along `axis` alone."""
    axis: int
    points: Sequence[Ratio]
    weights: Weights

    def at(self, order: int, coordinate: Ratio) -> Sample:
        orders, point = list(self.sample.orders), list(self.sample.point)
        orders[self.axis], point[self.axis] = order, coordinate
        return Sample(self.sample.function, tuple(orders), tuple(point))

    def conditions(self) -> list[int]:
        """Each point, once for each order up to the highest."""
        highest = dict(sorted(self.weights))
        return [site for site, order in highest.items() for _ in range(order + 1)]

    def descent(self, centres: Sequence[int]) -> Iterator[Weights]:
        """The rule, times a factor for one centre after another, while it is 0 on constants."""
        weights = self.weights
        yield weights
        for centre in centres:
            if self._plain(total(w for (_, order), w in weights.items() if not order)):
                return
            yield (weights := self._times(weights, self.points[centre]))

    def _times(self, weights: Weights, centre: Ratio) -> Weights:
        found: dict[tuple[int, int], Ratio] = defaultdict(lambda: ZERO)
        for (site, order), weight in weights.items():
            found[site, order] += weight * (self.points[site] - centre)
            found[site, order - 1] += weight * order
        return {place: self._plain(weight) for place, weight in found.items() if weight}

    def _plain(self, ratio: Ratio) -> Ratio:
        return roots.squares_removed(self.scope.symbols, ratio)


def estimates(scope: Scope, error: Term, demand: Demand) -> Iterator[Estimate]:
    planner = Planner(scope, demand)
    whole, noises = planner.with_noise(scope.value(error))
    exact = whole.substitute(dict.fromkeys(noises, ZERO))
    slopes = {noise: whole.slope(symbol) or ZERO for symbol, noise in noises.items()}
    if any(scope.symbols.has_samples(s) or set(s.symbols) & set(noises) for s in slopes.values()):
        return
    if (rule := _rule_of(scope, exact)) is None:
        return
    inherited = [Piece(slope, (), (noise,)) for noise, slope in slopes.items() if slope]
    for centres in _choices(rule):
        *_, last = rule.descent(centres)
        remainder = {site: weight for (site, _), weight in last.items() if weight}
        top = plans.stencil_at(rule.at(len(centres), rule.points[0]))
        scale = Fraction(1, factorial(len(centres)))
        pieces = [Piece(weight * scale, (top,)) for weight in remainder.values()]
        if all(map(planner.accepts, (*pieces, *inherited))):
            centre = dict(zip(rule.sample.function.arguments, top.origin, strict=True))
            costs = planner.exact_costs(pieces), planner.exact_costs(inherited)
            plan = Plan(scope, exact, centre, ZERO, tuple(pieces), (), *costs)
            prove = partial(_prove, rule, centres, remainder, inherited, error)
            yield Estimate((*plan.truncation, *plan.inherited), prove, (plan,))


def _rule_of(scope: Scope, error: Ratio) -> _Rule | None:
    known = scope.symbols.samples
    samples = plans.lifted({symbol: known[symbol] for symbol in error.symbols if symbol in known})
    weights = error.collect(samples)
    if not weights or any([power for _, power in monomial] != [1] for monomial in weights):
        return None
    first = next(iter(samples.values()))
    if any(sample.function != first.function for sample in samples.values()):
        return None
    places = zip(*(zip(s.point, s.orders, strict=True) for s in samples.values()), strict=True)
    axes = [axis for axis, along in enumerate(places) if len(set(along)) > 1]
    if len(axes) != 1:
        return None
    (axis,) = axes
    points = list(facts.distinct(sample.point[axis] for sample in samples.values()))
    if len({expansions.direction(point - points[0]) for point in points[1:]}) < 2:
        return None
    placed = {
        (points.index(samples[symbol].point[axis]), samples[symbol].orders[axis]): weight
        for ((symbol, _),), weight in weights.items()
    }
    return _Rule(scope, first, axis, points, placed)


def _choices(rule: _Rule) -> Iterator[list[int]]:
    """The centres, for each degree from the highest down."""
    conditions, sites = rule.conditions(), range(len(rule.points))
    exactness = len(list(rule.descent(conditions))) - 1
    for degree in reversed(range(len(conditions) - len(sites), exactness + 1)):
        spare, centres = len(conditions) - degree, list(conditions)
        for site in (_outermost_first(rule) if spare > 1 else sites)[:spare]:
            centres.remove(site)
        yield centres


def _outermost_first(rule: _Rule) -> list[int]:
    def balance(site: int) -> int:
        gaps = (point - rule.points[site] for point in rule.points)
        return sum(signs.holds(rule.scope, gap) - signs.holds(rule.scope, -gap) for gap in gaps)

    return sorted(range(len(rule.points)), key=lambda site: -abs(balance(site)))


def _prove(
    rule: _Rule,
    centres: Sequence[int],
    remainder: Mapping[int, Ratio],
    inherited: Sequence[Piece],
    error: Term,
) -> Fact:
    scope = rule.scope
    parts = [(ONE, _of_rule(rule, centres, remainder))]
    parts += [(piece.coefficient, stencils.of_piece(scope, piece)) for piece in inherited]
    return stencils.triangle(scope, error, [(scope.term(c), fact) for c, fact in parts])


def _of_rule(rule: _Rule, centres: Sequence[int], remainder: Mapping[int, Ratio]) -> Fact:
    scope, factored = rule.scope, rule.scope.symbols.factored
    ends = (None, *permutations(rule.points, 2))
    found = (facts.attempt(_bounded, rule, len(centres), pair) for pair in ends)
    if (bounded := next(filter(None, found), None)) is None:
        raise StuckError("no hypothesis bounds the derivative between the rule's points")
    uses, limit, interval = bounded
    newton = Newton(
        scope.symbols.sample_term(rule.sample),
        rule.axis,
        interval,
        tuple(map(scope.term, rule.points)),
        tuple(centres),
        tuple((factored(weight), order, site) for (site, order), weight in rule.weights.items()),
        tuple((factored(weight), site) for site, weight in remainder.items()),
    )
    value = facts.nested_sum(
        facts.multiply(weight, scope.term(scope.sample(rule.at(order, rule.points[site]))))
        for weight, order, site in newton.rule
    )
    mass = facts.nested_sum(facts.absolute(weight) for weight, _ in newton.remainder)
    most = facts.divide(facts.multiply(mass, limit), build.real(factorial(len(centres))))
    weights = [entry[0] for entry in newton.rule] + [entry[0] for entry in newton.remainder]
    needed = identities.algebra(scope, *newton.points, *weights)
    statement = facts.at_most(facts.absolute(value), most)
    return Fact(statement, Step.NEWTON, uses, (newton.sample, limit), needed, newton=newton)


def _bounded(
    rule: _Rule, degree: int, ends: Sequence[Ratio] | None
) -> tuple[tuple[Fact, ...], Term, tuple[Term, Term] | None]:
    """That a limit holds between `ends` or everywhere, and that the points lie there."""
    scope, position = rule.scope, rule.scope.symbols.fresh("s")
    interval = (scope.term(ends[0]), scope.term(ends[1])) if ends else None

    def limits(x: Term) -> list[t.Compare]:
        return [facts.at_most(interval[0], x), facts.at_most(x, interval[1])] if interval else []

    in_order = [comparisons.plain(scope, c) for x in rule.points for c in limits(scope.term(x))]
    within = facts.both(*limits(position)) if interval else t.Truth(True)
    inside = assumptions.assuming(scope, facts.assumed(within)) if interval else scope
    derivative = inside.term(inside.sample(rule.at(degree, inside.value(position))))
    assert isinstance(derivative, t.Apply)
    bound = stencils.of_sample(inside, derivative)
    if position in walk.free_variables(bound.comparison.right):
        raise StuckError("the bound on a derivative varies from point to point")
    return (facts.for_all(position, within, bound), *in_order), bound.comparison.right, interval
