"""Judges stray accesses by a function's whole contract.

A prover sees one claim, and so takes `y[n]` for a stray even where the next claim speaks of it. It
also knows no size that is a literal or a multiple, such as `N` or `2*n`. This revises which of a
frame's extents make the verdict `conditional`. The theorem is the same either way.
"""

from collections.abc import Iterator
from dataclasses import replace

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.cells import in_range
from certgen.contract.model import Claim, Extent, Frame
from certgen.provers.polynomial import ZERO, Polynomial, lift, polynomial, variable
from certgen.statement.addresses import without_lone_reads
from certgen.statement.entry import Entry, entry_of
from certgen.statement.objects import Object
from certgen.tree import Relation

_Guards = tuple[t.Term, ...]
_LEAST_LITERAL_SIZE = 3


def revised(claim: Claim, frame: Frame) -> Frame:
    extents = (*frame.extents, *frame.further_extents)
    if not extents:
        return frame
    contract = _Contract(claim, entry_of(claim, frame))
    strays = [extent for extent in frame.further_extents if not contract.covers(extent)]
    is_overrun = any(map(contract.is_overrun_by_one_trip, extents))
    if is_overrun and not any(map(contract.ends_at_a_last_node, extents)):
        strays += filter(contract.is_exceeded, frame.extents)
    if strays == list(frame.further_extents):
        return frame
    kept = tuple(extent for extent in extents if extent not in strays)
    return replace(frame, extents=kept, further_extents=tuple(strays))


class _Contract:
    """How many cells of each object the contract indexes. A literal size counts as a variable."""

    def __init__(self, claim: Claim, entry: Entry) -> None:
        self._entry = entry
        roots = [*claim.all_goals, *claim.vectors, *(h.term for h in claim.hypotheses)]
        uses = [use for root in roots for use in _uses(walk.rewrite(root, _on_entry), ())]
        sizes = (size for _, guards in uses for size in _literal_sizes(guards))
        self._literals = claim.literal_limits.intersection(sizes)
        self._values = {name: lift(value) for name, value in entry.fixed.items()}
        self._values |= {f"#{size}": lift(size) for size in self._literals}
        self._reaches: dict[t.Place, set[Polynomial]] = {}
        self._is_fully_known = True
        for place, guards in uses:
            self._note(place, guards)

    def covers(self, extent: Extent) -> bool:
        """Whether the contract indexes this array as far, or another exactly as far."""
        own = [self._valued(reach) for reach in self._reaches.get(extent.pointer, ())]
        return all(
            count in self._alike(extent) or any(_is_at_most(count, reach) for reach in own)
            for count in self._counts(extent)
        )

    def is_overrun_by_one_trip(self, extent: Extent) -> bool:
        """Whether the contract keeps below a size, which a loop passes as `i <= n` does."""
        reaches = self._reaches.get(extent.pointer, set())
        return self._is_fully_known and any(
            all(_is_nonnegative(count - self._valued(reach) - 1) for reach in reaches)
            and _is_nonnegative(self._valued(_with_one_more_trip(size)) - count)
            for size in filter(_is_size, reaches)
            for count in self._counts(extent)
        )

    def ends_at_a_last_node(self, extent: Extent) -> bool:
        """Whether the code stops where the contract does, at such a cell as `x[n]`."""
        reaches = self._reaches.get(extent.pointer, ())
        return any(r.constant > 0 < r.degree for r in reaches) and self.covers(extent)

    def is_exceeded(self, extent: Extent) -> bool:
        """Whether the code goes further in this array than the contract does in any."""
        return extent.pointer in self._reaches and any(
            all(_is_nonnegative(count - reach - 1) for reach in self._alike(extent))
            for count in self._counts(extent)
        )

    def _object(self, pointer: t.Place) -> Object:
        return next(o for o in self._entry.objects if o.pointer == pointer)

    def _alike(self, extent: Extent) -> set[Polynomial]:
        axis = self._object(extent.pointer).axis
        pointers = (pointer for pointer in self._reaches if self._object(pointer).axis == axis)
        return {self._valued(reach) for pointer in pointers for reach in self._reaches[pointer]}

    def _counts(self, extent: Extent) -> list[Polynomial]:
        return [polynomial(term) for term in _maximised(self._object(extent.pointer).count)]

    def _valued(self, reach: Polynomial) -> Polynomial:
        return reach.substitute(self._values)

    def _note(self, place: t.Place, guards: _Guards) -> None:
        offset, base = ZERO, place
        while isinstance(base, t.Plus):
            offset, base = offset + self._polynomial(base.count, base.unit) * base.unit, base.base
        if (position := self._entry.object_at(base)) is None:
            self._is_fully_known &= not any(isinstance(n, t.Follow) for n in walk.descendants(base))
            return
        o = self._entry.objects[position]
        cell = (offset - offset.constant % o.unit).exact_quotient(o.unit)
        last = cell and self._greatest(cell, guards)
        if last and not walk.find(t.Local, last.term):
            self._reaches.setdefault(o.pointer, set()).add(last + 1)
        else:
            self._is_fully_known = False

    def _polynomial(self, term: t.Term, unit: int = 0) -> Polynomial:
        """With a variable for each literal size, unless `term` is the offset of a member."""

        def named(node: walk.Node) -> walk.Node:
            if isinstance(node, t.Number) and node.value in self._literals and unit != 1:
                return t.Variable(f"#{node.value}", t.Sort.INT)
            return node

        return polynomial(walk.rewrite(without_lone_reads(self._entry.objects, term), named))

    def _greatest(self, index: Polynomial, guards: _Guards) -> Polynomial | None:
        """Where the guards hold. Sizes are taken to be positive."""
        known = {*self._entry.types, *self._values}
        gaps = [
            self._polynomial(larger) - self._polynomial(smaller) - is_strict
            for smaller, larger, is_strict in _inequalities(guards)
        ]
        for _ in range(len(gaps) + 1):
            if not (bound := index.names - known):
                return index
            if (line := index.linear_in(name := max(bound))) is None:
                return None
            sign = 1 if _is_nonnegative(line[0]) else -1
            lines = filter(None, (gap.linear_in(name) for gap in gaps))
            ends = [rest * sign for slope, rest in lines if slope.value == -sign]
            if not ends:
                return None
            index = index.substitute({name: ends[0]})
        return None


def _on_entry(node: walk.Node) -> walk.Node:
    return replace(node, moment=t.Moment.ENTRY) if isinstance(node, t.Read) else node


def _uses(node: walk.Node, guards: _Guards) -> Iterator[tuple[t.Place, _Guards]]:
    """Each place that is read, with what holds there."""
    match node:
        case t.Logic(t.Connective.IMPLIES, guard, _):
            guards += tuple(walk.conjuncts(guard))
        case t.View(indices=indices, shape=shape):
            ranges = map(in_range, indices, shape)
            guards += tuple(guard for whole in ranges for guard in walk.conjuncts(whole))
            yield from ((place, guards) for place in (node.real, node.imaginary) if place)
        case t.Read(place=place) | t.Follow(place):
            yield place, guards
    for child in walk.children(node):
        yield from _uses(child, guards)


def _inequalities(guards: _Guards) -> Iterator[tuple[t.Term, t.Term, bool]]:
    """Of integers: the smaller side, the larger, and whether they differ."""
    for guard in map(build.ascending, guards):
        match guard:
            case t.Compare(Relation.LT | Relation.LE as relation, smaller, larger):
                if build.sort_of(smaller) is t.Sort.INT:
                    yield smaller, larger, relation is Relation.LT


def _literal_sizes(guards: _Guards) -> Iterator[int]:
    """The 8 of `0 <= i < 8`."""
    inequalities = list(_inequalities(guards))
    for index, end, is_strict in inequalities:
        is_from_zero = (build.integer(0), index, False) in inequalities
        if isinstance(end, t.Number) and is_strict and is_from_zero:
            yield from [int(end.value)] if end.value >= _LEAST_LITERAL_SIZE else []


def _maximised(term: t.Term) -> list[t.Term]:
    if isinstance(term, t.Binary) and term.operator is t.Operator.MAX:
        return _maximised(term.left) + _maximised(term.right)
    return [term]


def _is_at_most(small: Polynomial, large: Polynomial) -> bool:
    """For all sizes from 1 on."""
    gap = large - small
    return _is_nonnegative(gap) and sum(factor for _, factor in gap.terms) >= 0


def _is_nonnegative(value: Polynomial) -> bool:
    """For all large sizes."""
    factors = [factor for monomial, factor in value.terms if monomial] or [value.constant]
    return min(factors) >= 0


def _is_size(reach: Polynomial) -> bool:
    """Such as `n`, `2*n` or `nx*ny`."""
    is_product = len(reach.terms) == 1 and reach.degree > 0
    return is_product and all(atom.is_variable for atom in reach.atoms)


def _with_one_more_trip(size: Polynomial) -> Polynomial:
    return size.substitute({name: variable(name) + 1 for name in size.names})
