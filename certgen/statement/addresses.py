"""Which cell on entry a place names. Trusted."""

from dataclasses import dataclass, replace

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Number, Place, Term, Variable
from certgen.statement.objects import (
    Entries,
    Object,
    Pointers,
    Segment,
)

_ZERO = build.integer(0)


@dataclass(frozen=True, slots=True)
class Cell:
    """Cell `index` of a segment of `objects[object]`. It may lie outside the segment."""

    object: int
    segment: Segment
    copy: Term | None
    index: Term


@dataclass(frozen=True, slots=True)
class Address:
    object: int
    copy: Term | None
    steps: tuple[t.Plus, ...] = ()


def address_of(objects: tuple[Object, ...], place: Place) -> Address | None:
    match place:
        case t.Start():
            return next(
                (Address(i, None) for i, o in enumerate(objects) if o.pointer == place), None
            )
        case t.Plus(base):
            address = address_of(objects, base)
            return address and replace(address, steps=(*address.steps, place))
        case t.Follow(base):
            cell = cell_at(objects, base, tree.PointerType.POINTER)
            content = cell and cell.segment.content
            if cell and isinstance(content, Pointers) and content.target < len(objects):
                if objects[content.target].copies is None:
                    return Address(content.target, None) if cell.index == _ZERO else None
                before = build.times(cell.copy or _ZERO, cell.segment.count)
                return Address(content.target, build.plus(before, cell.index))
    return None


def cell_at(objects: tuple[Object, ...], place: Place, type: tree.Scalar) -> Cell | None:
    if (address := address_of(objects, place)) is None:
        return None
    offset = sum(s.unit * int(s.count.value) for s in address.steps if isinstance(s.count, Number))
    moving = [step for step in address.steps if not isinstance(step.count, Number)]
    candidates = [
        s
        for s in objects[address.object].segments
        if s.type is type
        and all(bytes % s.stride == 0 for bytes in (offset - s.first, *(m.unit for m in moving)))
    ]
    if len(candidates) > 1:
        candidates = [s for s in candidates if _holds_offset(s, offset)]
    if len(candidates) != 1:
        return None
    segment = candidates[0]
    index: Term = _ZERO
    for step in moving:
        index = build.plus(
            index, build.times(build.integer(step.unit // segment.stride), step.count)
        )
    index = build.plus(index, build.integer((offset - segment.first) // segment.stride))
    if index != _ZERO and not isinstance(segment.content, Entries | Pointers):
        return None
    return Cell(address.object, segment, address.copy, index)


def _holds_offset(segment: Segment, offset: int) -> bool:
    count = build.integer_value(segment.count, {})
    return count is not None and 0 <= offset - segment.first < segment.stride * count


def without_lone_reads(objects: tuple[Object, ...], term: Term) -> Term:
    def lone(node: walk.Node) -> walk.Node:
        if isinstance(node, t.Read) and node.moment is t.Moment.ENTRY:
            cell = cell_at(objects, node.place, node.type)
            if cell and isinstance(cell.segment.content, Variable | Number):
                return cell.segment.content
        return node

    return walk.rewrite(term, lone)
