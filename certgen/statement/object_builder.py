"""Lays out the objects on entry, from C's types and a claim's extents. Trusted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from certgen import ctype, tree
from certgen.contract import build, layout, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim, Extent, Frame
from certgen.contract.terms import Number, Place, Term, Variable
from certgen.errors import UnsupportedError
from certgen.statement.addresses import cell_at
from certgen.statement.names import Namer
from certgen.statement.objects import (
    Argument,
    Callback,
    Content,
    Entries,
    Object,
    Opaque,
    Pointers,
    Segment,
    Storage,
)

MOST_SEGMENTS = 4096
_ZERO, _ONE = build.integer(0), build.integer(1)


def initialised_globals(claim: Claim) -> list[tree.Global]:
    subject = claim.subject
    return [
        g
        for g in subject.program.globals.values()
        if g.keeps_initial_value or subject.starts_program
    ]


def _claim_names(claim: Claim) -> list[str]:
    """The parameters' scalars, and the constants."""
    scalars = (layout.scalars(layout.decayed(p.type), p.name) for p in claim.subject.parameters)
    return [name for group in scalars for name, _ in group] + [c.name for c in claim.constants]


@dataclass(frozen=True, slots=True)
class _Pointee:
    """An object that is still to be laid out."""

    name: str
    pointer: Place
    type: ctype.CType
    copies: Term | None = None
    ancestors: tuple[ctype.CType, ...] = ()


class ObjectBuilder:
    """Lays out one object after another. A pointer in one queues another."""

    def __init__(self, claim: Claim, frame: Frame) -> None:
        self.claim = claim
        self.extents = (*claim.extents, *frame.further_extents, *frame.extents)
        self.variables: list[Variable] = []
        self.types: dict[str, tree.IntType | tree.Precision] = {}
        self.functions = {function.name: function for function in claim.functions}
        defined = claim.subject.program.functions
        self.callbacks = {name: f for name, f in self.functions.items() if name not in defined}
        self.queue: list[_Pointee] = []
        self.objects: list[Object] = []
        self.segment_count = 0
        roots: list[walk.Node] = [claim.goal, *claim.vectors, *(h.term for h in claim.hypotheses)]
        # A frame's variables are not reserved: one that has a lone cell's name is that cell.
        scalars = [variable.name for variable in walk.find(Variable, *roots)]
        roots += [*frame.conventions, *frame.further_requires, *(e.pointer for e in self.extents)]
        self.followed = walk.find(t.Follow, *roots)
        self.steps = walk.find(t.Plus, *roots)
        self.namer = Namer()
        for name in (*_claim_names(claim), *self.functions, *scalars):
            self.namer.reserve(name)

    def build(self) -> tuple[tuple[Object, ...], list[Argument]]:
        subject = self.claim.subject
        for name in subject.program.globals:
            type = subject.global_types.get(name, ctype.Void())
            self.queue.append(_Pointee(name, t.Start(name, is_global=True), type))
        arguments = [
            self._argument(name, type)
            for parameter in subject.parameters
            for name, type in layout.scalars(layout.decayed(parameter.type), parameter.name)
        ]
        self.variables += self.claim.constants
        while len(self.objects) < len(self.queue):
            self.objects.append(self._object(self.queue[len(self.objects)]))
        return self._copies_last(), arguments

    def _copies_last(self) -> tuple[Object, ...]:
        order = sorted(range(len(self.objects)), key=lambda i: self.objects[i].copies is not None)

        def moved(s: Segment) -> Segment:
            if isinstance(s.content, Pointers):
                return replace(s, content=Pointers(order.index(s.content.target)))
            return s

        objects = (self.objects[i] for i in order)
        return tuple(replace(o, segments=tuple(map(moved, o.segments))) for o in objects)

    def _argument(self, name: str, type: ctype.CType) -> Argument:
        match type:
            case tree.IntType() | tree.Precision():
                return self._variable(name, type)
            case ctype.Pointer(ctype.FunctionType()) if callback := self._callback(name):
                return callback
            case ctype.Pointer(ctype.FunctionType()):
                raise UnsupportedError(
                    f"the contract does not say what the function `{name}` computes",
                    self.claim.subject.span,
                    help=f"declare it, as in `C(2) real {name}(real x);`",
                )
            case ctype.Pointer(target):
                return self._queue(_Pointee(name, t.Start(name, is_global=False), target))
        raise UnsupportedError(f"the type of parameter `{name}`", self.claim.subject.span)

    def _variable(self, name: str, type: tree.IntType | tree.Precision) -> Variable:
        self.variables.append(Variable(name, build.scalar_sort(type)))
        self.types[name] = type
        return self.variables[-1]

    def _callback(self, spelling: str) -> Callback | None:
        name = spelling.replace("->", ".").rpartition(".")[2]
        if name not in self.functions:
            return None
        key = name if name in self.callbacks else f"{name}#contract"
        self.callbacks[key] = self.functions[name]
        return Callback(key)

    def _queue(self, pointee: _Pointee) -> Pointers:
        self.queue.append(pointee)
        return Pointers(len(self.queue) - 1)

    def _is_next(self, place: Place) -> bool:
        """Whether `place` is the start of the object that is being laid out."""
        if isinstance(place, t.Follow):
            cell = cell_at(tuple(self.objects), place.base, tree.PointerType.POINTER)
            return cell is not None and cell.segment.content == Pointers(len(self.objects))
        return place == self.queue[len(self.objects)].pointer

    def _is_subscripted(self, unit: int) -> bool:
        """Whether the contract speaks of the next object's elements after the first."""
        return any(
            s.unit == unit > 1 and s.count != _ZERO and self._is_next(s.base) for s in self.steps
        )

    def _require_one_length(self) -> None:
        """The rows of a table are copies of one object."""
        stated = (e for e in self.claim.extents if not e.is_guess and self._is_next(e.pointer))
        if len({(extent.unit, extent.count) for extent in stated}) > 1:
            raise UnsupportedError("a `\\valid` that gives rows different lengths", self.claim.span)

    def _object(self, pointee: _Pointee) -> Object:
        element = layout.innermost(pointee.type)
        unit = layout.fixed_size(element) or 1
        blank = Object(
            pointee.name, pointee.pointer, Storage.DECLARED, element, unit, _ZERO, (), _ZERO
        )
        if isinstance(pointee.pointer, t.Start) and pointee.pointer.is_global:
            definition = self.claim.subject.program.globals[pointee.name]
            new = replace(blank, count=build.integer(definition.size // unit))
            if definition in initialised_globals(self.claim):
                return replace(new, initialised=True)
        elif extent := next((e for e in self.extents if self._is_next(e.pointer)), None):
            self._require_one_length()
            storage = Storage.DECLARED if extent.writable else Storage.READ_ONLY
            new = replace(blank, count=_count(extent, unit), storage=storage)
        else:
            is_lone = isinstance(pointee.type, ctype.Struct) and element not in pointee.ancestors
            is_lone = is_lone and not self._is_subscripted(unit)
            new = replace(blank, count=_ONE if is_lone else _ZERO, stated=False)
        if self.claim.assigned is not None and not any(map(self._is_next, self.claim.assigned)):
            new = replace(new, storage=Storage.READ_ONLY)
        segments = tuple(self._segments(pointee, pointee.name, element, 0, unit, new.count))
        return replace(new, segments=segments, copies=pointee.copies)

    def _segments(
        self, owner: _Pointee, name: str, type: ctype.CType, first: int, stride: int, count: Term
    ) -> Iterator[Segment]:
        """For `count` values of one type, `stride` bytes apart."""
        match type:
            case ctype.Struct() | ctype.Complex():
                is_global = owner.pointer == t.Start(name, is_global=True)
                joint = "->" if name == owner.name and count == _ONE and not is_global else "."
                for member, inner, offset in layout.parts(type):
                    spelling = f"{name}{joint}{member}"
                    yield from self._segments(owner, spelling, inner, first + offset, stride, count)
            case ctype.Array(element, int(length)) if size := layout.fixed_size(element):
                if count == _ONE or stride == size * length:
                    total = build.times(count, build.integer(length))
                    yield from self._segments(owner, name, element, first, size, total)
                    return
                for i in range(length):
                    at = first + i * size
                    yield from self._segments(owner, f"{name}[{i}]", element, at, stride, count)
            case tree.IntType() | tree.Precision():
                yield self._segment(type, first, stride, count, self._any(owner, name, type, count))
            case ctype.Pointer(target):
                content = self._pointers(owner, name, target, first, count)
                yield self._segment(tree.PointerType.POINTER, first, stride, count, content)

    def _segment(
        self, type: tree.Scalar, first: int, stride: int, count: Term, content: Content
    ) -> Segment:
        self.segment_count += 1
        if self.segment_count > MOST_SEGMENTS:
            message = f"parameters and globals with more than {MOST_SEGMENTS} members"
            raise UnsupportedError(message, self.claim.subject.span)
        return Segment(type, first, stride, count, content)

    def _any(
        self, owner: _Pointee, name: str, type: tree.IntType | tree.Precision, count: Term
    ) -> Content:
        is_array_parameter = owner.pointer == t.Start(name, is_global=False)
        unique = name if is_array_parameter else self.namer.fresh(name)
        if owner.copies is None and count == _ONE and not is_array_parameter:
            return self._variable(unique, type)
        return Entries(unique, type, 1 if owner.copies is None else 2)

    def _pointers(
        self, owner: _Pointee, name: str, target: ctype.CType, first: int, count: Term
    ) -> Content:
        if isinstance(target, ctype.FunctionType):
            return (count == _ONE and self._callback(name)) or Opaque()
        place = t.Follow(t.Plus(owner.pointer, 1, build.integer(first)) if first else owner.pointer)
        in_global = isinstance(owner.pointer, t.Start) and owner.pointer.is_global
        if owner.type in owner.ancestors or (in_global and not self._is_followed(owner, first)):
            return Opaque()
        is_table = isinstance(layout.innermost(owner.type), ctype.Pointer) and not in_global
        lone = owner.copies is None and count == _ONE and not is_table
        copies = None if lone else build.times(owner.copies or _ONE, count)
        ancestors = (*owner.ancestors, owner.type)
        return self._queue(
            _Pointee(name if lone else f"{name}[]", place, target, copies, ancestors)
        )

    def _is_followed(self, owner: _Pointee, offset: int) -> bool:
        """Whether the contract or the frame reads through a pointer that a global holds."""
        for follow in self.followed:
            base, bytes = follow.base, 0
            while isinstance(base, t.Plus):
                is_member = base.unit == 1 and isinstance(base.count, Number)
                bytes += (build.integer_value(base.count, {}) or 0) if is_member else 0
                base = base.base
            if base == owner.pointer and bytes == offset:
                return True
        return False


def _count(extent: Extent, unit: int) -> Term:
    if extent.unit % unit == 0:
        return build.times(build.integer(extent.unit // unit), extent.count)
    bytes = build.times(build.integer(extent.unit), extent.count)
    return t.Binary(t.Operator.QUOT, bytes, build.integer(unit))
