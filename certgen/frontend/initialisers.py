"""Initialisers: braces, designators and strings (C17 6.7.9)."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.arithmetic import wrap
from certgen.ctype import Array, CType, Struct
from certgen.errors import UnsupportedError
from certgen.frontend import assignments, declarators, expressions, literals
from certgen.frontend.code import AtAddress, Place, Value, by_value, scalar
from certgen.frontend.conversions import convert, zero_of
from certgen.frontend.layout import members_of, size_of
from certgen.frontend.model import InRegisters
from certgen.frontend.syntax import Node
from certgen.tree import IntType

if TYPE_CHECKING:
    from certgen.frontend.context import Context, Operand


@dataclass(frozen=True)
class Entry:
    """What one scalar, complex number or whole struct inside the object is initialised with."""

    offset: int
    type: CType
    source: Node | int


def entries_of(context: Context, type: CType, node: Node) -> tuple[CType, list[Entry]]:
    """The type, completed if it is an array of no stated length, and the entries."""
    reader = _Reader(context)
    count = reader.object(type, 0, deque([([], node)]))
    if isinstance(type, Array) and type.length is None:
        type = Array(type.element, count)
    ordered = sorted(reader.entries, key=lambda entry: entry.offset)
    if any(a.offset + size_of(a.type) > b.offset for a, b in pairwise(ordered)):
        raise UnsupportedError("an initialiser that overrides another is not supported")
    return type, reader.entries


def initialise(context: Context, target: Place, entries: list[Entry]) -> None:
    """What no entry covers becomes zero."""
    sources = context.in_any_order([partial(_source, context, entry) for entry in entries])
    if len(entries) == 1 and entries[0].type == target.type:
        assignments.store(context, target, sources[0])
    elif isinstance(target, InRegisters):
        given: dict[int, tree.Expr] = {}
        for entry, source in zip(entries, sources, strict=True):
            value = convert(context, expressions.as_value(context, source), entry.type)
            offsets = [entry.offset + offset for offset, _, _ in by_value(entry.type)]
            given |= dict(zip(offsets, value.parts, strict=True))
        parts = [given.get(offset, zero_of(type)) for offset, type, _ in by_value(target.type)]
        context.write(target, Value(target.type, tuple(parts)))
    else:
        size = size_of(target.type)
        if sum(size_of(entry.type) for entry in entries) < size:
            context.emit(tree.Zero(target.address, tree.Int(size), span=context.span))
        for entry, source in zip(entries, sources, strict=True):
            part = AtAddress(entry.type, _address(context, target, entry))
            assignments.store(context, part, source)


def _address(context: Context, whole: AtAddress, entry: Entry) -> tree.Expr:
    """An element of an array is addressed as an index would address it."""
    if isinstance(whole.type, Array) and whole.type.element == entry.type:
        unit = size_of(entry.type)
        return tree.Shift(whole.address, unit, tree.Int(entry.offset // unit), span=context.span)
    return context.offset(whole.address, entry.offset)


def _source(context: Context, entry: Entry) -> Operand:
    if isinstance(entry.source, int):
        return scalar(IntType.I32, tree.Int(wrap(IntType.I8, entry.source)))
    return assignments.source_of(context, entry.source, entry.type)


_Items = deque[tuple[list[Node], Node]]
"""What is left of a list in braces: each item's designators and its initialiser."""


class _Reader:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.entries: list[Entry] = []

    def object(self, type: CType, offset: int, items: _Items) -> int:
        """Initialises one object from the first items. Gives the number of its elements."""
        designators, node = items[0]
        if not designators and isinstance(node, c_ast.InitList):
            items.popleft()
            return self._braces(type, offset, node)
        if not designators and _is_string_for(type, node):
            items.popleft()
            return self._string(type, offset, node)
        if designators or isinstance(type, Array) or self._is_elided(type, node):
            return self._parts(type, offset, items, has_braces=False)
        items.popleft()
        self.entries.append(Entry(offset, type, node))
        return 1

    def _is_elided(self, type: CType, node: Node) -> bool:
        """Whether the node starts the members of a struct whose braces are left out."""
        if not isinstance(type, Struct):
            return False
        known = self.context.whole_structs
        if (node, type) not in known:
            known[node, type] = expressions.unevaluated_type(self.context, node) is type
        return not known[node, type]

    def _braces(self, type: CType, offset: int, node: Node) -> int:
        items: _Items = deque(
            (list(item.name), item.expr) if isinstance(item, c_ast.NamedInitializer) else ([], item)
            for item in node.exprs
        )
        if isinstance(type, Array | Struct) and not (items and _is_string_for(type, items[0][1])):
            count = self._parts(type, offset, items, has_braces=True)
        else:
            count = self.object(type, offset, items) if items else 0
        if items:
            raise UnsupportedError("an initialiser with too many elements is not supported")
        return count

    def _string(self, type: CType, offset: int, node: Node) -> int:
        assert isinstance(type, Array)
        text = literals.string_literal(node.value)
        kept = text[: type.length] if isinstance(type.length, int) else text
        self.entries += [Entry(offset + at, type.element, byte) for at, byte in enumerate(kept)]
        return len(text)

    def _parts(self, type: CType, offset: int, items: _Items, has_braces: bool) -> int:
        """Without braces of its own, an aggregate ends at the next item that has a designator."""
        index = count = 0
        while items:
            designators, node = items[0]
            if designators:
                if count and not has_braces:
                    break
                index = self._designated(type, designators.pop(0))
            part = _part_at(type, index, offset)
            if part is None:
                break
            if isinstance(node, c_ast.InitList) and not designators:
                self._check_untouched(*part, is_needed=index < count)
            self.object(*part, items)
            index += 1
            count = max(count, index)
        if count == 0 and items:
            raise UnsupportedError("an initialiser for an empty object is not supported")
        return count

    def _check_untouched(self, type: CType, offset: int, is_needed: bool) -> None:
        inside = range(offset, offset + size_of(type))
        if is_needed and any(entry.offset in inside for entry in self.entries):
            raise UnsupportedError("an initialiser that overrides another is not supported")

    def _designated(self, type: CType, designator: Node) -> int:
        if isinstance(designator, c_ast.ArrayDesignator):
            return declarators.integer_constant(self.context, designator.expr)
        names = [member.name for member in members_of(type)]
        if designator.name not in names:
            raise UnsupportedError("a designator inside an anonymous member is not supported")
        return names.index(designator.name)


def _part_at(type: CType, index: int, offset: int) -> tuple[CType, int] | None:
    if isinstance(type, Array):
        is_inside = not isinstance(type.length, int) or index < type.length
        return (type.element, offset + index * size_of(type.element)) if is_inside else None
    members = members_of(type)
    return (members[index].type, offset + members[index].offset) if index < len(members) else None


def _is_string_for(type: CType, node: Node) -> bool:
    is_text = isinstance(type, Array) and type.element in (IntType.I8, IntType.U8)
    return is_text and isinstance(node, c_ast.Constant) and node.type == "string"
