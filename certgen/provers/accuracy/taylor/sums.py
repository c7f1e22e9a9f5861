"""Composite rules: the error of a sum, by induction on the number of panels.

The sums and the integral are cut off after `k` panels, with the step as it is. The difference
between one such error and the next is the error of one panel, which has no sum in it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term, Variable
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import Ratio, total
from certgen.provers.accuracy.reasoning import (
    assumptions,
    clauses,
    comparisons,
    instances,
    integers,
    signs,
)
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import panels, rules, stencils, uneven
from certgen.provers.accuracy.taylor.panels import Panels
from certgen.provers.accuracy.taylor.plans import Demand
from certgen.provers.accuracy.taylor.stencils import Estimate
from certgen.provers.accuracy.taylor.unrolling import sums_in, unrolled, with_plain_sums

_FIRST_PANELS_TRIED = 2
_Allowance = Callable[[Fact, Fact], Term]
"""From the bounds on the opening and on one panel, to a bound on the error up to `k`."""
_Found = tuple[Sequence[Ratio], _Allowance, Estimate, Estimate]


@dataclass(frozen=True, slots=True)
class _Induction:
    inside: Scope
    beginning: Scope
    going: Scope
    """Within the step."""
    error: Term
    k: Variable
    first: int
    count: Variable

    @staticmethod
    def of(scope: Scope, error: Term, k: Variable, count: Variable) -> _Induction:
        """It starts where there is no error yet, if that is not after the last panel."""
        least = panels.least_count(scope, error, k)
        own = _Induction(scope, scope, scope, error, k, least, count)
        later = replace(own, first=least + 1)
        if integers.follows(scope, facts.at_most(build.integer(later.first), count)):
            own = own if unrolled(scope, later.start, []).value(later.start) else later
        going = assumptions.assuming(scope, facts.assumed(own.counted(facts.less)))
        going = _opened(going, own.step, walk.find(t.Sum, error))
        return replace(own, beginning=_opened(scope, own.start, []), going=going)

    @property
    def start(self) -> Term:
        return walk.substitute(self.error, {self.k: build.integer(self.first)})

    @property
    def following(self) -> dict[Variable, Term]:
        return {self.k: facts.add(self.k, build.integer(1))}

    @property
    def step(self) -> Term:
        return facts.subtract(walk.substitute(self.error, self.following), self.error)

    def counted(self, below: facts.Comparer) -> Term:
        low = facts.at_most(build.integer(self.first), self.k)
        return facts.both(low, below(self.k, self.count))

    def prove(self, opening: Fact, panel: Fact, most: Term) -> Fact:
        """The bound after all panels."""
        claim = facts.at_most(facts.absolute(self.error), most)
        at_first = walk.substitute(claim, {self.k: build.integer(self.first)})
        start = _weakened(self.beginning, opening, at_first)
        parts = [(build.real(1), facts.assumed(claim)), (build.real(1), panel)]
        longer = stencils.triangle(self.going, walk.substitute(self.error, self.following), parts)
        after = _weakened(self.going, longer, walk.substitute(claim, self.following))
        step = facts.for_all(self.k, self.counted(facts.less), facts.given(claim, after))
        always = t.Forall((self.k,), build.implies(self.counted(facts.at_most), claim))
        (clause,) = clauses.clauses_of(Fact(always, Step.INDUCTION, (start, step)))
        return instances.instance(self.inside, clause, {self.k: self.count})


def estimates(scope: Scope, error: Term, demand: Demand) -> Iterator[Estimate]:
    short = _opened(scope, error, [])
    if not sums_in(short, short.value(error)):
        yield from rules.estimates(short, error, demand)
        return
    counted = panels.panels_of(scope, error)
    inside = with_plain_sums(counted.scope, error)
    k = scope.symbols.fresh("k", Sort.INT)
    partial_error, end = panels.cut_off(inside, inside.value(error), counted.count, k)
    induction = _Induction.of(inside, partial_error, k, counted.count)

    def by_size(cost: Ratio) -> Ratio:
        return scope.value(counted.by_size(inside.term(cost)))

    whole = replace(demand, affords=lambda cost: demand.affords(by_size(cost)))
    if end:
        mesh, first = uneven.Mesh(induction.going, k, end), build.integer(induction.first)
        order = uneven.in_order(inside, mesh.end_at, first, counted.count)
        opening = first, build.integer(induction.first + 1)
        scope = uneven.at_points(scope, order, *opening)
        induction = replace(
            induction,
            inside=uneven.at_points(inside, order, *opening),
            going=uneven.at_points(induction.going, order, k, induction.following[k]),
        )
        found = _on_uneven_panels(induction, mesh, whole)
    else:
        found = _on_even_panels(induction, whole)
    for one in found:
        costs, _, _, panel = one
        plans = tuple(replace(plan, is_panel=True) for plan in panel.plans)
        prove = partial(_conclude, counted, error, induction, one)
        yield Estimate(tuple(map(by_size, costs)), prove, plans, scope)


def _opened(scope: Scope, error: Term, kept: Sequence[t.Sum]) -> Scope:
    """With what the hypotheses say of the cells in the terms that come off the sums."""
    scope = unrolled(scope, error, kept)
    return assumptions.with_instances(scope, scope.value(error), t.Element)


def _on_even_panels(induction: _Induction, demand: Demand) -> Iterator[_Found]:
    count = induction.inside.value(induction.count)
    later = count - Ratio.number(induction.first)

    def allowance(opening: Fact, panel: Fact) -> Term:
        if induction.k in walk.free_variables(panel.comparison.right):
            raise StuckError("the panels of a sum differ in width")
        done = facts.subtract(build.promote(induction.k, Sort.REAL), build.real(induction.first))
        return facts.add(opening.comparison.right, facts.multiply(done, panel.comparison.right))

    each = replace(demand, affords=lambda cost: demand.affords(cost * count))
    starts = rules.estimates(induction.beginning, induction.start, each)
    openings = list(islice(starts, _FIRST_PANELS_TRIED))
    for panel in rules.estimates(induction.going, induction.step, each):
        for opening in openings:
            costs = _joined(opening.costs, [cost * later for cost in panel.costs], panel.costs)
            yield costs, allowance, opening, panel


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


def _on_uneven_panels(induction: _Induction, mesh: uneven.Mesh, demand: Demand) -> Iterator[_Found]:
    """The opening has no error, or is one more panel like the others."""
    scope, k = induction.inside, induction.k
    is_empty = not induction.beginning.value(induction.start)
    origin = build.integer(induction.first - (not is_empty))
    for length in mesh.lengths():
        covered = facts.subtract(length, walk.substitute(length, {k: origin}))
        whole = scope.value(walk.substitute(covered, {k: induction.count}))

        def affords(cost: Ratio, whole: Ratio = whole) -> bool:
            rate = mesh.rate(cost)
            return rate is not None and demand.affords(rate * whole)

        each = replace(demand, affords=affords)
        for panel in rules.estimates(induction.going, induction.step, each):
            rates = [signs.magnitude(scope, rate) for rate in map(mesh.rate, panel.costs) if rate]
            most = facts.multiply(scope.term(total(rates)), covered)
            anything = replace(demand, affords=lambda _: True)
            starts = rules.estimates(induction.beginning, induction.start, anything)
            for opening in islice(starts, _FIRST_PANELS_TRIED):
                yield [rate * whole for rate in rates], partial(_fixed, most), opening, panel


def _fixed(most: Term, *_: Fact) -> Term:
    return most


def _conclude(counted: Panels, error: Term, induction: _Induction, found: _Found) -> Fact:
    _, allowance, opening, panel = found
    bounds = opening.prove(), panel.prove()
    whole = induction.prove(*bounds, allowance(*bounds))
    bound = stencils.triangle(induction.inside, error, [(build.real(1), whole)])
    most = facts.at_most(facts.absolute(error), counted.by_size(whole.comparison.right))
    return counted.without_count(_weakened(induction.inside, bound, most))


def _weakened(scope: Scope, bound: Fact, goal: t.Compare) -> Fact:
    enough = comparisons.scalar(scope, facts.at_most(bound.comparison.right, goal.right))
    return Fact(goal, Step.CHAIN, (bound, enough))
