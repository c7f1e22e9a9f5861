"""The clauses that speak of memory: `\\valid`, `\\separated`, `assigns`, array sizes. Trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from certgen import ctype, tree
from certgen.contract import access, build, layout
from certgen.contract import terms as t
from certgen.contract.context import Context
from certgen.contract.expressions import Elaborator
from certgen.contract.model import Extent
from certgen.contract.syntax import Syntax, descendants, ungrouped
from certgen.contract.terms import Place, Term
from certgen.errors import UnsupportedError
from certgen.tree import Relation

_ZERO, _ONE = build.integer(0), build.integer(1)
_VALID = ("\\valid", "\\valid_read")


@dataclass(frozen=True, slots=True)
class Cells:
    """The elements from `low` to `high`, both included."""

    start: access.Address
    low: Term = _ZERO
    high: Term = _ZERO


def _range(elaborator: Elaborator, base: Syntax, limits: Syntax, context: Context) -> Cells:
    start = access.pointer(elaborator.value(base, context), base)
    return Cells(start, *(elaborator.integer(limit, context) for limit in limits.parts))


def _objects(elaborator: Elaborator, node: Syntax, context: Context) -> Cells:
    """`p[0..n-1]`, `*(p + (0..n-1))` or one object."""
    node = ungrouped(node)
    if node.kind == "index" and node.parts[-1].kind == "range":
        return _range(elaborator, node.parts[0], node.parts[-1], context)
    if node.kind == "dereference":
        return _pointers(elaborator, node.parts[0], context)
    if any(inner.kind == "range" for inner in descendants(node)):
        raise UnsupportedError("a range that is not the last subscript", node.span)
    value = elaborator.value(node, context)
    if not isinstance(value, access.Stored):
        raise node.error(f"`{node.text}` is not in memory")
    return Cells(access.Address(value.type, value.place))


def _pointers(elaborator: Elaborator, node: Syntax, context: Context) -> Cells:
    """`p + (0..n-1)`, `&p[0..n-1]` or one pointer."""
    node = ungrouped(node)
    if node.kind == "address":
        return _objects(elaborator, node.parts[0], context)
    is_sum = node.kind == "arithmetic" and node.parts[1].text == "+"
    if is_sum and (limits := ungrouped(node.parts[2])).kind == "range":
        return _range(elaborator, node.parts[0], limits, context)
    if any(inner.kind == "range" for inner in descendants(node)):
        raise UnsupportedError("this range", node.span, "write it as `p + (0..n-1)`")
    return Cells(access.pointer(elaborator.value(node, context), node))


def declared(names: access.Access) -> Iterator[Extent]:
    """Those of parameters such as `double a[n][m]`."""
    for parameter in names.subject.parameters:
        type = parameter.type
        unit = layout.fixed_size(layout.innermost(type))
        if isinstance(type, ctype.Array) and type.length is not None and unit:
            count = layout.element_count(type, names.lengths)
            yield Extent(t.Start(parameter.name, is_global=False), unit, count)


def merged(extents: Sequence[Extent]) -> tuple[Extent, ...]:
    """One for each pointer: the longest, and writable if any is."""
    found: dict[Place, Extent] = {}
    for extent in extents:
        old = found.setdefault(extent.pointer, extent)
        count = old.count
        if extent.count != count and extent.unit == old.unit:
            count = t.Binary(t.Operator.MAX, count, extent.count)
        found[extent.pointer] = replace(old, count=count, writable=old.writable or extent.writable)
    return tuple(found.values())


class Assumption:
    """Elaborates a hypothesis, and sets its `\\valid` parts aside as `extents`."""

    def __init__(self, elaborator: Elaborator) -> None:
        self.elaborator = elaborator
        self.extents: list[Extent] = []

    def term(self, node: Syntax, context: Context, guarded: bool = False) -> Term:
        node = ungrouped(node)
        if not any(
            inner.text in (*_VALID, "\\separated") for inner in descendants(node) if not inner.parts
        ):
            return self.elaborator.truth(node, context)
        match node.kind:
            case "both":
                return build.all_of([self.term(part, context, guarded) for part in node.parts])
            case "implies":
                guard = self.elaborator.truth(node.parts[0], context)
                body = self.term(node.parts[1], context, guarded=True)
                return body if body == t.Truth(True) else build.implies(guard, body)
            case "forall":
                whole = self.elaborator.quantified(
                    node, context, lambda n, c: self.term(n, c, True)
                )
                match whole.body:
                    case t.Truth(True) | t.Logic(t.Connective.IMPLIES, _, t.Truth(True)):
                        return t.Truth(True)
                return whole
            case "call" if node.parts[0].text in (*_VALID, "\\separated"):
                self._memory(node, context.without_vectors(), guarded)
                return t.Truth(True)
        return self.elaborator.truth(node, context)

    def _memory(self, node: Syntax, context: Context, guarded: bool) -> None:
        head, *arguments = node.parts
        ranges = [_pointers(self.elaborator, argument, context) for argument in arguments]
        roots = [access.root(cells.start.place) for cells in ranges]
        if context.in_body:
            raise UnsupportedError(f"`{head.text}` inside a body", node.span)
        if head.text == "\\separated":
            if len(set(roots)) != len(roots):
                raise UnsupportedError("`\\separated` of two parts of one array", node.span)
            return
        for cells, root in zip(ranges, roots, strict=True):
            if isinstance(root, t.Start) and root.is_global:
                continue
            if cells.low != _ZERO or root != cells.start.place:
                raise UnsupportedError(
                    f"a `{head.text}` that does not start at element 0", node.span
                )
            if guarded and not isinstance(root, t.Follow):
                raise UnsupportedError(f"a `{head.text}` under a condition", node.span)
            size = context.access.span_of(cells.start.target, build.plus(cells.high, _ONE), node)
            self.extents.append(Extent(root, *size, writable=head.text == "\\valid"))


@dataclass(frozen=True, slots=True)
class Assigns:
    objects: tuple[Place, ...]
    extents: tuple[Extent, ...]
    goal: Term
    """That the cells of `objects` outside the named ranges keep their values."""


def assigns(
    elaborator: Elaborator, targets: Sequence[Syntax], stated: Sequence[Extent], context: Context
) -> Assigns:
    """An array of no stated extent is taken to reach as far past its range as that starts in."""
    extents = {extent.pointer: extent for extent in stated}
    objects: list[Place] = []
    goals: list[Term] = []
    for node in targets:
        cells = _objects(elaborator, node, context.without_vectors().on_entry())
        start = cells.start
        match start.place:
            case t.Plus(base, unit, at) if cells == Cells(start) and unit == layout.fixed_size(
                start.target
            ):
                cells = Cells(start := replace(start, place=base), at, at)
        if isinstance(start.place, t.Plus) or start.place in objects:
            raise UnsupportedError("`assigns` of a member, or of two parts of one array", node.span)
        objects.append(start.place)
        length = _length(cells, extents, node, context)
        for low, end in ((_ZERO, cells.low), (build.plus(cells.high, _ONE), length)):
            if low != end:
                goals.append(_unchanged(elaborator, start, low, end, node, context))
    return Assigns(tuple(objects), tuple(extents.values()), build.all_of(goals))


def _length(cells: Cells, extents: dict[Place, Extent], node: Syntax, context: Context) -> Term:
    """The number of elements in the object. If nothing states it, `extents` gets it."""
    place, element = cells.start.place, cells.start.target
    unit = layout.fixed_size(element)
    if unit is None or not _is_element(element, place, context):
        raise UnsupportedError("`assigns` of a member, or of rows of variable length", node.span)
    if isinstance(place, t.Start) and place.is_global:
        return build.integer(context.access.subject.program.globals[place.name].size // unit)
    guess = Extent(place, unit, build.plus(cells.high, build.plus(cells.low, _ONE)), is_guess=True)
    if (extent := extents.setdefault(place, guess)).unit != unit:
        raise UnsupportedError("`assigns` of a member, or of rows of variable length", node.span)
    return extent.count


def _is_element(element: ctype.CType, place: Place, context: Context) -> bool:
    """A struct's first member starts where the struct does, and must not pass for it."""
    if not isinstance(place, t.Start):
        return not isinstance(element, ctype.Struct)
    subject = context.access.subject
    if place.is_global:
        return layout.innermost(subject.global_types[place.name]) == layout.innermost(element)
    types = (layout.decayed(p.type) for p in subject.parameters if p.name == place.name)
    return any(isinstance(type, ctype.Pointer) and type.target == element for type in types)


def _unchanged(
    elaborator: Elaborator,
    start: access.Address,
    low: Term,
    end: Term,
    node: Syntax,
    context: Context,
) -> Term:
    if not isinstance(start.target, tree.IntType | tree.Precision):
        raise UnsupportedError("`assigns` of a part of an array of structs", node.span)
    index, _ = elaborator.bind("k", t.Sort.INT, context)
    place = t.Plus(start.place, start.target.size, index)
    inside = build.all_of([t.Compare(Relation.LE, low, index), t.Compare(Relation.LT, index, end)])
    now, before = (
        t.Read(start.target, place, moment) for moment in (t.Moment.CLAIM, t.Moment.ENTRY)
    )
    return t.Forall((index,), build.implies(inside, t.Compare(Relation.EQ, now, before)))
