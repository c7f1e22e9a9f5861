"""Grids and panels whose points are the cells of an array, in increasing order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term, Variable
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import Ratio
from certgen.provers.accuracy.reasoning import (
    assumptions,
    branches,
    clauses,
    comparisons,
    instances,
    integers,
)
from certgen.provers.accuracy.reasoning.clauses import Clause
from certgen.provers.accuracy.reasoning.scope import Scope

_HIGHEST_POWER = 12
_PAIRS_TRIED = 2


@dataclass(frozen=True, slots=True)
class Mesh:
    scope: Scope
    """Within the panel that comes after `k`."""
    k: Variable
    end: Term
    """Of the panels up to `k`."""

    def end_at(self, index: Term) -> Term:
        return walk.substitute(self.end, {self.k: index})

    @property
    def width(self) -> Ratio:
        following = self.end_at(facts.add(self.k, build.integer(1)))
        return self.scope.value(following) - self.scope.value(self.end)

    def widest(self) -> Ratio:
        for fact in self.scope.comparisons:
            limit = self.scope.gap(fact.comparison) + self.width
            if limit and not self._varies(limit):
                return limit
        raise StuckError("no hypothesis limits the width of a panel")

    def rate(self, cost: Ratio) -> Ratio | None:
        """What a panel's cost is at most, for each unit of its width."""
        rest, power = cost / self.width, 0
        while self._varies(rest) and power < _HIGHEST_POWER:
            rest, power = rest / self.width, power + 1
        return None if self._varies(rest) else rest * self.widest() ** power

    def lengths(self) -> Iterator[Term]:
        """Terms in `k` that each panel raises by at least its width."""
        yield self.end
        yield facts.multiply(self.scope.term(self.widest()), build.promote(self.k, Sort.REAL))

    def _varies(self, ratio: Ratio) -> bool:
        return self.scope.symbol_of(self.k) in self.scope.symbols.within(ratio)


def in_order(
    scope: Scope, end_at: Callable[[Term], Term], first: Term, count: Term
) -> list[Clause]:
    """That the points from `first` to `count` rise, and lie between those two."""
    j = scope.symbols.fresh("j", Sort.INT)
    within = facts.both(facts.at_most(first, j), facts.less(j, count))
    start, end = end_at(j), end_at(facts.add(j, build.integer(1)))
    inside = assumptions.assuming(scope, facts.assumed(within))
    inside = assumptions.with_instances(inside, inside.value(end) - inside.value(start), t.Element)
    rise = facts.attempt(comparisons.scalar, inside, facts.at_most(start, end))
    if rise is None:
        raise StuckError("the hypotheses do not put the ends of the panels in increasing order")
    rises = facts.for_all(j, within, rise)
    ordered = facts.both(facts.at_most(end_at(first), start), facts.at_most(start, end_at(count)))
    reached = facts.both(facts.at_most(first, j), facts.at_most(j, count))
    always = Fact(t.Forall((j,), build.implies(reached, ordered)), Step.IN_ORDER, (rises,))
    return [*clauses.clauses_of(rises), *clauses.clauses_of(always)]


def at_points(scope: Scope, order: Sequence[Clause], *indices: Term) -> Scope:
    """With what `in_order` says of those points, as far as they are in its range."""
    found = (
        facts.attempt(instances.instance, scope, clause, {clause.variables[0]: index})
        for index in indices
        for clause in order
    )
    return assumptions.with_signs_of_bounds(assumptions.assuming(scope, *filter(None, found)))


def within_ends(scope: Scope, error: Ratio) -> Scope:
    """With the error's cells placed between the outermost ones that the hypotheses or it name."""
    if not any(map(_is_indexed, scope.clauses)):
        return scope
    guards = (g for c in scope.clauses if not _is_indexed(c) for g in c.guards)
    named = (scope.symbols.atoms[symbol] for symbol in scope.definitions)
    atoms = (scope.symbols.atoms[symbol] for symbol in sorted(scope.symbols.within(error)))
    cells = [atom for atom in atoms if isinstance(atom, t.Element)]
    ends = walk.find(t.Element, *guards, *named, *cells)
    for cell in {cell.name: cell for cell in cells}.values():
        indices = [end.indices[0] for end in ends if end.name == cell.name]
        first = _extreme(scope, indices, facts.at_most)
        last = _extreme(scope, indices, lambda own, other: facts.at_most(other, own))
        if first and last and first != last:
            order = facts.attempt(in_order, scope, partial(_cell_at, cell), first, last)
            scope = at_points(scope, order or (), *indices)
    return scope


def _extreme(scope: Scope, indices: Sequence[Term], beyond: facts.Comparer) -> Term | None:
    found = (i for i in indices if all(integers.follows(scope, beyond(i, j)) for j in indices))
    return next(found, None)


def _is_indexed(clause: Clause) -> bool:
    return any(variable.sort is Sort.INT for variable in clause.variables)


def _cell_at(cell: t.Element, index: Term) -> Term:
    return replace(cell, indices=(index, *cell.indices[1:]))


def compare(scope: Scope, goal: t.Compare) -> Fact:
    """If need be, by cases on which is the wider of two gaps that have one limit."""
    if fact := facts.attempt(comparisons.scalar, scope, goal):
        return fact
    present = scope.symbols.within(scope.gap(goal))
    gaps: dict[Term, dict[Ratio, Term]] = defaultdict(dict)
    for sides in (fact.comparison for fact in scope.comparisons):
        gap = scope.value(sides.left)
        if len(gap.terms) > 1 and set(gap.symbols) <= present:
            gaps[sides.right][gap] = sides.left

    def by_order(pair: tuple[Term, Term]) -> Fact:
        cases = Fact(facts.either(facts.at_most(*pair), facts.at_most(*pair[::-1])), Step.LINEAR)
        return branches.by_cases(scope, cases, lambda case: comparisons.scalar(case, goal))

    pairs = (pair for alike in gaps.values() for pair in combinations(alike.values(), 2))
    return facts.first_success(islice(pairs, _PAIRS_TRIED), by_order, "")
