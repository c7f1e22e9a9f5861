"""The twin of `coq/C/Memory.v`, which also says why an access has no result.

Compiled code reads and overwrites a scalar that is already there straight from `Block.cells`.
Every other access comes here.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias

from certgen.errors import Span, UnsupportedError
from certgen.evaluator.faults import LimitReached, Limits, UndefinedBehaviour, UninitialisedRead
from certgen.tree import IntType, PointerType, Precision, Scalar

Value: TypeAlias = Any
"""An `int`, a real of the run's domain, or a `Pointer`."""

SCALARS: tuple[Scalar, ...] = (Precision.DOUBLE, Precision.SINGLE, Precision.EXTENDED)
SCALARS += (*IntType, PointerType.POINTER)
_SIZES = tuple(scalar.size for scalar in SCALARS)

# What each byte of a block is. A scalar's first byte is `_HEAD` plus its position in `SCALARS`.
_UNSET, _ZERO, _FIRST_ZERO, _TAIL, _LOST, _OPAQUE, _HEAD = range(7)
_HEADS = re.compile(b"[%c-\xff]" % _HEAD)
_SHAPES = tuple(bytes([_HEAD + code] + [_TAIL] * (size - 1)) for code, size in enumerate(_SIZES))
_BLANKS = tuple(
    {
        bytes([first] + [rest] * (size - 1))
        for first, rest in ((_UNSET, _UNSET), (_ZERO, _ZERO), (_FIRST_ZERO, _ZERO))
    }
    for size in _SIZES
)
"""For each type, the bytes that hold no part of any scalar."""


def key(code: int, offset: int) -> int | tuple[int, int]:
    """Where `Block.cells` keeps a scalar of type `SCALARS[code]`. Doubles are quickest."""
    return (code, offset) if code else offset


class Storage(Enum):
    HEAP = "heap"
    DECLARED = "declared"
    READ_ONLY = "read-only"
    NULL = "a null pointer"
    FUNCTION = "a pointer to a function"


@dataclass(frozen=True, slots=True)
class Supply:
    """An object's contents on entry. They are asked for when first needed, in whole `unit`s."""

    unit: int
    cells: Callable[[int, int], Iterable[tuple[Scalar, int, Value]]]
    """The type, offset and value of each scalar between two offsets."""


class Block:
    """One object. With no `size`, it reaches as far as it is touched."""

    __slots__ = (
        *("cells", "ended", "is_object", "kind", "name", "origin"),
        *("size", "spoiled", "state", "supply", "writable"),
    )

    def __init__(
        self,
        name: str,
        kind: Storage,
        size: int | None = 0,
        origin: Span | None = None,
        supply: Supply | None = None,
    ) -> None:
        self.name = name
        self.kind = kind
        self.is_object = kind not in (Storage.NULL, Storage.FUNCTION)
        self.size = size
        self.origin = origin
        self.supply = supply
        self.ended: Span | None = None
        self.spoiled: tuple[Span, Span | None] | None = None
        """The copy that first moved uninitialised bytes here, and where they were created."""
        self.state = bytearray()
        self.cells: dict[int | tuple[int, int], Value] = {}
        self.writable = {} if kind is Storage.READ_ONLY else self.cells

    @property
    def touched(self) -> int:
        """How many bytes the accesses so far need."""
        return len(self.state)

    def history(self) -> tuple[tuple[Span, str], ...]:
        verb = "freed" if self.kind is Storage.HEAP else "out of scope since its block"
        events = ((self.ended, f"{self.name} is {verb}"), (self.origin, f"{self.name} is created"))
        return tuple((span, what) for span, what in events if span and span.line)

    def why_unset(self) -> tuple[tuple[Span, str], ...]:
        if self.spoiled is None:
            return self.history()
        copy, origin = self.spoiled
        created = ((origin, "it is created"),) if origin and origin != copy else ()
        return ((copy, "cells are overwritten with uninitialised memory"), *created)


Pointer: TypeAlias = tuple[Block, int]
NULL: Pointer = (Block("null", Storage.NULL), 0)


class Memory:
    """`code` is a position in `SCALARS`, and `span` is where the access stands in the source."""

    def __init__(self, zero: Value, limits: Limits) -> None:
        self._zeros = [zero] * len(Precision) + [0] * len(IntType) + [NULL]
        self._limits = limits
        self._bytes = 0
        self._cells = 0
        self.call_site = Span("")
        """The user's latest call, which answers for what a library's model does."""

    def allocate(self, variable: str | None, size: int, span: Span) -> Pointer:
        """A local `variable`, or else a block on the heap."""
        span = self._shown(span)
        name = f"`{variable}`" if variable else f"the block from line {span.line}"
        kind = Storage.DECLARED if variable else Storage.HEAP
        if size < 0:
            raise UndefinedBehaviour(f"{name} is given a size of {size} bytes")
        return Block(name, kind, size, span), 0

    def release(self, block: Block, span: Span) -> None:
        self._bytes -= len(block.state)
        self._cells -= len(block.cells)
        block.ended = self._shown(span)
        block.cells.clear()
        block.state.clear()

    def free(self, block: Block, offset: int, span: Span) -> None:
        if block.kind is Storage.NULL:
            return
        if block.ended:
            raise UndefinedBehaviour(f"{block.name} is freed after its end", block.history())
        if block.supply and block.kind is not Storage.HEAP:
            raise UnsupportedError(f"{block.name} is freed, and may not come from `malloc`")
        if block.kind is not Storage.HEAP or offset:
            raise UndefinedBehaviour("`free` of a pointer that `malloc` did not return")
        self.release(block, span)

    def freeze(self, block: Block) -> None:
        block.kind = Storage.READ_ONLY
        block.writable = {}

    def load(self, code: int, block: Block, offset: int) -> Value:
        size = _SIZES[code]
        if not 0 <= offset <= len(block.state) - size:
            self._reach("read", block, offset, size)
        if offset % size:
            raise _misaligned(block, offset)
        state = block.state[offset : offset + size]
        if state[0] == _HEAD + code:
            return block.cells[key(code, offset)]
        if state[0] in (_ZERO, _FIRST_ZERO) and state.count(_ZERO, 1) == size - 1:
            return self._zeros[code]
        cell = f"cell {offset // size} of {block.name}"
        if _UNSET in state:
            raise UninitialisedRead(f"read of uninitialised memory: {cell}", block.why_unset())
        if _OPAQUE in state:
            raise UnsupportedError(
                f"the contract does not say what {cell} holds on entry",
                help="call this function from a driver that sets it up, and certify the driver",
            )
        raise UnsupportedError(f"{cell} is read at another type than it was written at")

    def store(self, code: int, block: Block, offset: int, value: Value) -> None:
        size, state = _SIZES[code], block.state
        end = offset + size
        if offset < 0 or end > len(state) or block.writable is not block.cells:
            self._reach("write", block, offset, size)
        if offset % size:
            raise _misaligned(block, offset)
        if state[offset] == _HEAD + code:
            block.cells[key(code, offset)] = value
            return
        if bytes(state[offset:end]) not in _BLANKS[code]:
            self._clear(block, offset, end)
        _mark_seam(block, end)
        self._put(block, code, offset, value)

    def zero(self, block: Block, offset: int, size: int) -> None:
        self._reach("write", block, offset, size)
        self._clear(block, offset, offset + size)
        if size:
            block.state[offset : offset + size] = bytes([_FIRST_ZERO]) + bytes([_ZERO]) * (size - 1)

    def copy(
        self, may_overlap: bool, target: Pointer, source: Pointer, size: int, span: Span
    ) -> None:
        (to, start), (origin, first) = target, source
        self._reach("read", origin, first, size)
        self._reach("write", to, start, size)
        if not may_overlap and to is origin and abs(start - first) < size:
            raise UndefinedBehaviour(f"`memcpy` between overlapping parts of {to.name}")
        state = origin.state[first : first + size]
        cells = [
            (code, offset - first + start, origin.cells[key(code, offset)])
            for code, offset in _scalars(origin, first, first + size)
            if offset + _SIZES[code] <= first + size
        ]
        if any(offset % _SIZES[code] for code, offset, _ in cells):
            raise UnsupportedError("a copy leaves scalars misaligned")
        if _UNSET in state:
            to.spoiled = origin.spoiled or (self._shown(span), origin.origin)
        self._clear(to, start, start + size)
        to.state[start : start + size] = state.translate(_WITHOUT_SCALARS)
        _mark_seam(to, start)
        for code, offset, value in cells:
            self._put(to, code, offset, value)

    def points_inside(self, block: Block, offset: int) -> bool:
        return not block.ended and offset >= 0 and (block.size is None or offset < block.size)

    def _shown(self, span: Span) -> Span:
        return span if span.line else self.call_site

    def _reach(self, verb: str, block: Block, offset: int, size: int) -> None:
        end = offset + size
        if not block.is_object:
            raise UndefinedBehaviour(f"{verb} through {block.kind.value}")
        if block.ended:
            when = "it was freed" if block.kind is Storage.HEAP else "its lifetime ended"
            raise UndefinedBehaviour(f"{verb} of {block.name} after {when}", block.history())
        if offset < 0 or size < 0 or (block.size is not None and end > block.size):
            raise UndefinedBehaviour(_outside(verb, block, offset, size), block.history())
        if verb == "write" and block.kind is Storage.READ_ONLY:
            raise UndefinedBehaviour(f"write to {block.name}, which is read-only", block.history())
        if end > len(block.state):
            self._extend(block, end)

    def _extend(self, block: Block, end: int) -> None:
        start, supply = len(block.state), block.supply
        if supply:
            end += -end % supply.unit
            end = end if block.size is None else min(end, block.size)
        self._bytes += end - start
        if self._bytes > self._limits.bytes:
            raise LimitReached(f"the run needs more than {self._limits.bytes:,} bytes")
        block.state += bytes([_OPAQUE if supply else _UNSET]) * (end - start)
        for type, offset, value in supply.cells(start, end) if supply else ():
            self._put(block, SCALARS.index(type), offset, value)

    def _put(self, block: Block, code: int, offset: int, value: Value) -> None:
        self._cells += 1
        if self._cells > self._limits.cells:
            raise LimitReached(f"the run holds more than {self._limits.cells:,} scalars")
        block.state[offset : offset + _SIZES[code]] = _SHAPES[code]
        block.cells[(code, offset) if code else offset] = value

    def _clear(self, block: Block, start: int, end: int) -> None:
        """Forgets each scalar that reaches into these bytes."""
        state = block.state
        while start < len(state) and state[start] == _TAIL:
            start -= 1
        for code, offset in _scalars(block, start, end):
            del block.cells[key(code, offset)]
            self._cells -= 1
            state[offset : offset + _SIZES[code]] = bytes([_LOST]) * _SIZES[code]
        _mark_seam(block, end)


_WITHOUT_SCALARS = bytes(_LOST if byte == _TAIL or byte >= _HEAD else byte for byte in range(256))


def _scalars(block: Block, start: int, end: int) -> list[tuple[int, int]]:
    """The code and offset of each scalar that starts in these bytes."""
    return [(head[0][0] - _HEAD, head.start()) for head in _HEADS.finditer(block.state, start, end)]


def _mark_seam(block: Block, offset: int) -> None:
    """No scalar can be read across the edge of a write, even one of zeros."""
    if offset < len(block.state) and block.state[offset] == _ZERO:
        block.state[offset] = _FIRST_ZERO


def _misaligned(block: Block, offset: int) -> UndefinedBehaviour:
    return UndefinedBehaviour(f"misaligned access at byte {offset} of {block.name}")


def _outside(verb: str, block: Block, offset: int, size: int) -> str:
    side = "before the start" if offset < 0 else "past the end"
    if size in _SIZES and offset % size == 0:
        extent = "" if block.size is None else f", and it has {block.size // size} cells"
        return f"{verb} {side} of {block.name}: the index is {offset // size}{extent}"
    extent = "" if block.size is None else f", and it has {block.size}"
    return f"{verb} {side} of {block.name}: {size} bytes from byte {offset}{extent}"
