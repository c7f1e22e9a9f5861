"""The state on entry: `statement.entry.Entry`, filled with concrete values."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.evaluator.domains import Domain, Exact, Mpfr
from certgen.evaluator.memory import Block, Pointer, Storage, Supply, Value
from certgen.statement import objects
from certgen.statement.entry import Entry


class Home(NamedTuple):
    """One copy of `Entry.objects[object]`. `path` is the index in each table that leads to it."""

    object: int
    path: tuple[int, ...] = ()


class Cell(NamedTuple):
    """A scalar that may hold anything on entry: the one at `position` in `Entries` `name`."""

    home: Home
    offset: int
    type: tree.IntType | tree.Precision
    name: str
    position: int


class TestFunction(Protocol):
    """Stands for a contract's function. It is called inside `PRECISE.arithmetic()`."""

    def derivative(self, orders: tuple[int, ...], arguments: tuple[Mpfr, ...]) -> Exact: ...

    def integral(self, low: Mpfr, high: Mpfr) -> Exact: ...


def noise(*key: object) -> float:
    """A number in (-1, 1), not 0, that depends only on `key`. It fits a `float`."""
    digest = hashlib.blake2b(repr(key).encode(), digest_size=3).digest()
    return (int.from_bytes(digest) - (1 << 23) | 1) / (1 << 23)


@dataclass(frozen=True, slots=True)
class Inputs:
    """One choice of all that a statement quantifies over. The callables must be pure."""

    variables: Mapping[str, Exact]
    """Each of `Entry.variables` that is not `fixed`."""
    cell: Callable[[Cell], Exact]
    stream: Callable[[int, int], Exact]
    """Entry `index` of a `tree.Input` stream."""
    functions: Mapping[str, TestFunction] = field(default_factory=dict)
    choice: Callable[[int], int] = lambda _: 0
    placed: Mapping[tuple[Home, int], Exact] = field(default_factory=dict)
    """Values for the cells at these offsets, in place of what `variables` or `cell` gives."""

    @staticmethod
    def random(variables: Mapping[str, Exact], seed: int) -> "Inputs":
        """Real cells get `noise`, and integer cells 0 or 1."""

        def cell(at: Cell) -> Exact:
            value = noise(seed, *at.home, at.offset)
            return value if isinstance(at.type, tree.Precision) else int(value > 0)

        return Inputs(variables, cell, lambda stream, index: noise(seed, stream, index))


class Start:
    """The objects on entry, each made when first asked for. `functions` gives their addresses."""

    def __init__(
        self,
        entry: Entry,
        inputs: Inputs,
        domain: Domain[Any],
        functions: Callable[[str], Pointer],
    ) -> None:
        self.entry = entry
        self.inputs = inputs
        self.variables = {**inputs.variables, **entry.fixed}
        self.blocks: dict[Home, Block] = {}
        self.homes: dict[Block, Home] = {}
        self._counts: dict[int, int] = {}
        self._domain = domain
        self._functions = functions

    def block(self, home: Home) -> Block:
        if home not in self.blocks:
            o = self.entry.objects[home.object]
            name = o.name.replace("[]", "") + "".join(f"[{i}]" for i in home.path)
            kind = Storage.READ_ONLY if o.storage is objects.Storage.READ_ONLY else Storage.DECLARED
            size = o.unit * max(0, self._integer(o.count)) if o.stated else None
            supply = Supply(o.unit, self._supplier(home))
            self.blocks[home] = Block(f"`{name}`", kind, size, supply=supply)
            self.homes[self.blocks[home]] = home
        return self.blocks[home]

    def argument(self, content: objects.Argument, type: tree.Scalar) -> Value:
        return self._converted(self.content(content, type, (), 0), type)

    def content(
        self, content: objects.Argument, type: tree.Scalar, path: tuple[int, ...], index: int
    ) -> Exact | Home | objects.Callback:
        match content:
            case objects.Pointers(target):
                has_copies = self.entry.objects[target].copies is not None
                return Home(target, (*path, index) if has_copies else ())
            case objects.Callback():
                return content
            case t.Variable(name):
                return self.variables[name]
        return content.value

    def contents(
        self, home: Home, start: int, end: int
    ) -> Iterator[tuple[tree.Scalar, int, Exact | Home | objects.Callback]]:
        """What each scalar between two offsets holds, in no particular order."""
        o = self.entry.objects[home.object]
        is_lone = not o.stated and self._integer(o.count) == 1
        for element in range(start // o.unit, -(-end // o.unit)) if is_lone else [0]:
            for segment in o.segments:
                first = segment.first + element * o.unit
                count = self._integer(segment.count) if o.stated or is_lone else end
                low, high = (-((first - edge) // segment.stride) for edge in (start, end))
                for index in range(max(0, low), min(count, high)):
                    offset = first + index * segment.stride
                    held = self._held(home, segment, offset, index + element * count, element > 0)
                    if held is not None:
                        yield segment.type, offset, held

    def _held(
        self, home: Home, segment: objects.Segment, offset: int, index: int, is_extra: bool
    ) -> Exact | Home | objects.Callback | None:
        """An extra element is one after the lone struct that an object was taken to be."""
        content, type = segment.content, segment.type
        if (placed := self.inputs.placed.get((home, offset))) is not None:
            return placed
        if isinstance(content, objects.Entries) or (is_extra and isinstance(content, t.Variable)):
            assert not isinstance(type, tree.PointerType)
            return self.inputs.cell(Cell(home, offset, type, content.name, index))
        if is_extra or isinstance(content, objects.Opaque) or self._ends_argv(home, index):
            return None
        return self.content(content, type, home.path, index)

    def _ends_argv(self, home: Home, index: int) -> bool:
        """`argv[argc]` is null, which no object on entry can hold."""
        count = self.entry.argument_count
        is_argv = objects.Pointers(home.object) in self.entry.arguments[1:2]
        return count is not None and is_argv and index >= self.variables[count.name]

    def _supplier(self, home: Home) -> Callable[[int, int], list[tuple[tree.Scalar, int, Value]]]:
        def in_general(start: int, end: int) -> list[tuple[tree.Scalar, int, Value]]:
            held = self.contents(home, start, end)
            return [(type, offset, self._converted(value, type)) for type, offset, value in held]

        o = self.entry.objects[home.object]
        first = o.segments[0] if len(o.segments) == 1 else None
        if not (first and isinstance(first.content, objects.Entries) and first.first == 0):
            return in_general
        type, unit, number = first.type, o.unit, self._domain.number
        if not (isinstance(type, tree.Precision) and first.stride == unit == type.size):
            return in_general
        if o.stated and self._integer(first.count) != self._integer(o.count):
            return in_general
        name, placed, cell = first.content.name, self.inputs.placed, self.inputs.cell

        def of_an_array(start: int, end: int) -> list[tuple[tree.Scalar, int, Value]]:
            cells: list[tuple[tree.Scalar, int, Value]] = []
            for offset in range(start, end, unit):
                if (held := placed.get((home, offset))) is None:
                    held = cell(Cell(home, offset, type, name, offset // unit))
                cells.append((type, offset, number(held, type)))
            return cells

        return of_an_array

    def _converted(self, held: Any, type: tree.Scalar) -> Value:
        if isinstance(type, tree.Precision):
            return self._domain.number(held, type)
        if isinstance(type, tree.IntType):
            return int(held)
        return (self.block(held), 0) if isinstance(held, Home) else self._functions(held.name)

    def _integer(self, term: t.Term) -> int:
        if id(term) not in self._counts:
            integers = {name: v for name, v in self.variables.items() if isinstance(v, int)}
            self._counts[id(term)] = build.integer_value(term, integers) or 0
        return self._counts[id(term)]
