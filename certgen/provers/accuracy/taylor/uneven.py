"""Grids and panels whose points are the cells of an array, in increasing order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term, Variable
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import Ratio
from certgen.provers.accuracy.reasoning import (
    assumptions,
    clauses,
    comparisons,
    instances,
    integers,
)
from certgen.provers.accuracy.reasoning.clauses import Clause
from certgen.provers.accuracy.reasoning.scope import Scope

_HIGHEST_POWER = 12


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
    """That each panel from `first` up to `count` lies between the first and the last end."""
    j = scope.symbols.fresh("j", Sort.INT)
    within = facts.both(facts.at_most(first, j), facts.less(j, count))
    start, end = end_at(j), end_at(facts.add(j, build.integer(1)))
    inside = assumptions.assuming(scope, facts.assumed(within))
    inside = assumptions.with_instances(inside, inside.value(end) - inside.value(start), t.Element)
    rise = facts.attempt(comparisons.scalar, inside, facts.at_most(start, end))
    if rise is None:
        raise StuckError("the hypotheses do not put the ends of the panels in increasing order")
    rises = facts.for_all(j, within, rise)
    ordered = facts.both(facts.at_most(end_at(first), start), facts.at_most(end, end_at(count)))
    always = Fact(t.Forall((j,), build.implies(within, ordered)), Step.IN_ORDER, (rises,))
    return [*clauses.clauses_of(rises), *clauses.clauses_of(always)]


def at_panel(scope: Scope, order: Sequence[Clause], index: Term) -> Scope:
    """With what `in_order` says of that panel, if there is one."""
    found = (facts.attempt(instances.instance, scope, c, {c.variables[0]: index}) for c in order)
    return assumptions.with_signs_of_bounds(assumptions.assuming(scope, *filter(None, found)))


def within_ends(scope: Scope, error: Ratio) -> Scope:
    """With the error's cells placed between the ends of the range on which a bound holds."""
    guards = (g for c in scope.clauses if not _is_indexed(c) for g in c.guards)
    named = (scope.symbols.atoms[symbol] for symbol in scope.definitions)
    ends = walk.find(t.Element, *guards, *named)
    atoms = (scope.symbols.atoms[symbol] for symbol in sorted(scope.symbols.within(error)))
    cells = [atom for atom in atoms if isinstance(atom, t.Element)]
    for low, high in permutations(ends, 2):
        own = [cell.indices[0] for cell in cells if cell.name == low.name == high.name]
        first, last = low.indices[0], high.indices[0]
        if own and integers.follows(scope, facts.less(first, last)):
            order = facts.attempt(in_order, scope, partial(_cell_at, low), first, last)
            for index in own:
                scope = at_panel(scope, order or (), index)
    return scope


def _is_indexed(clause: Clause) -> bool:
    return any(variable.sort is Sort.INT for variable in clause.variables)


def _cell_at(cell: t.Element, index: Term) -> Term:
    return replace(cell, indices=(index, *cell.indices[1:]))
