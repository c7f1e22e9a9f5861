"""Spells the real cells that a C name reaches, as a contract would."""

from collections.abc import Iterator
from math import isqrt
from typing import NamedTuple

from certgen import ctype, tree
from certgen.contract import layout
from certgen.errors import CertgenError
from certgen.evaluator.memory import SCALARS, Block, Memory, Pointer, Value

_DEEPEST = 3
_MOST_BYTES = 1 << 19


class Name(NamedTuple):
    """`template.format(*subscripts)` is the cell's spelling."""

    template: str
    subscripts: tuple[int, ...] = ()

    def member(self, name: str) -> "Name":
        return Name(f"{self.template}.{name}", self.subscripts)

    def at(self, index: int) -> "Name":
        return Name(self.template + "[{}]", (*self.subscripts, index))


class Named(NamedTuple):
    name: Name
    type: tree.Precision
    block: Block
    offset: int


def held(memory: Memory, type: tree.Scalar, block: Block, offset: int) -> Value | None:
    if offset >= block.touched:
        return None
    try:
        return memory.load(SCALARS.index(type), block, offset)
    except CertgenError:
        return None


class Namer:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def through(
        self, name: Name, target: ctype.CType, pointer: Pointer, depth: int = 0
    ) -> Iterator[Named]:
        """For a pointer: as far as its block has been touched."""
        block, start = pointer
        element = _with_lengths(target, block)
        unit = layout.fixed_size(element)
        if not unit or depth > _DEEPEST or block.touched > _MOST_BYTES:
            return
        count = -((start - block.touched) // unit)
        if isinstance(element, ctype.Pointer):
            yield from self._rows(name, element.target, block, start, count, depth)
            return
        for index in range(max(0, -(start // unit)), count):
            yield from self.inside(name.at(index), element, (block, start + index * unit), depth)

    def inside(
        self, name: Name, type: ctype.CType, pointer: Pointer, depth: int = 0
    ) -> Iterator[Named]:
        """For an object at `pointer`."""
        block, offset = pointer
        match type:
            case tree.Precision():
                yield Named(name, type, block, offset)
            case ctype.Complex(precision):
                for part, at in (("creal", offset), ("cimag", offset + precision.size)):
                    yield Named(
                        Name(f"{part}({name.template})", name.subscripts), precision, block, at
                    )
            case ctype.Struct():
                for member, inner, at in layout.parts(type):
                    yield from self.inside(name.member(member), inner, (block, offset + at), depth)
            case ctype.Array(element, int(length)) if (
                unit := layout.fixed_size(element)
            ) and unit * length <= _MOST_BYTES:
                for index in range(length):
                    yield from self.inside(
                        name.at(index), element, (block, offset + index * unit), depth
                    )
            case ctype.Array(element):
                yield from self.through(name, element, pointer, depth)
            case ctype.Pointer(target):
                if value := held(self._memory, tree.PointerType.POINTER, block, offset):
                    yield from self.through(name, target, value, depth + 1)

    def _rows(
        self, name: Name, target: ctype.CType, block: Block, start: int, count: int, depth: int
    ) -> Iterator[Named]:
        """Rows that lie in one block share its cells evenly."""
        pointers = (
            (i, held(self._memory, tree.PointerType.POINTER, block, start + 8 * i))
            for i in range(count)
        )
        rows = [(index, pointer) for index, pointer in pointers if pointer]
        is_shared = len(rows) > 1 and len({pointer[0] for _, pointer in rows}) == 1
        places: list[int] = []
        for number, (index, pointer) in enumerate(rows):
            cells = list(self.through(name.at(index), target, pointer, depth + 1))
            if is_shared:
                places = places or [
                    c.offset for c in cells if held(self._memory, *c[1:]) is not None
                ]
                share = len(places) // len(rows)
                own = set(places[number * share : (number + 1) * share])
                cells = [cell for cell in cells if cell.offset in own]
            yield from cells


def _with_lengths(type: ctype.CType, block: Block) -> ctype.CType:
    """A row of variable length is taken to be as long as the matrix is high."""
    if isinstance(type, ctype.Array) and not isinstance(type.length, int):
        unit = layout.fixed_size(type.element)
        return ctype.Array(type.element, isqrt(block.touched // unit)) if unit else type
    return type
