"""Symbolic states: the twins of `sketch` and `region` in `coq/Loops`.

An array is a stack of layers. Each gives the cells whose index, `COORDINATES`, meets its guard.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from certgen import tree
from certgen.contract.terms import Term
from certgen.provers.loops import reals
from certgen.provers.loops.conditions import Condition, at_most, below, equal
from certgen.provers.polynomial import ONE, ZERO, Polynomial, product, variable

COORDINATES = tuple(f"@index{axis}" for axis in range(8))
Index = tuple[Polynomial, ...]
DIRECTORY = 0
"""The key of the array that tells which of a region's rows exist."""


@dataclass(frozen=True, slots=True)
class Pointer:
    region: int
    offset: Polynomial
    row: Index = ()
    """Which block, if the region has many."""


@dataclass(frozen=True, slots=True)
class Null:
    pass


@dataclass(frozen=True, slots=True)
class Function:
    name: str


Value = Polynomial | Term | Pointer | Null | Function


@dataclass(frozen=True, slots=True)
class ArrayKey:
    region: int
    array: int


@dataclass(frozen=True, slots=True)
class Cell:
    array: ArrayKey
    index: Index


Location = tree.Register | Cell


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value that the state does not tell, because a summary left it out or it was never set."""

    loop: tree.Loop | None = field(default=None, compare=False)
    location: Location | None = None


class Beneath(Enum):
    """The cell is as the layers beneath have it."""

    BENEATH = "beneath"


Test = tuple[Condition, ...] | Term
"""Conditions that all hold, or one comparison of reals."""


@dataclass(frozen=True, slots=True)
class When:
    test: Test
    yes: Choice
    no: Choice


Choice = Value | Unknown | Beneath | When


@dataclass(frozen=True, slots=True)
class Layer:
    guard: tuple[Condition, ...]
    choice: Choice


@dataclass(frozen=True, slots=True)
class Array:
    element: tree.Scalar
    start: int
    step: int
    shape: Index
    layers: tuple[Layer, ...] = ()
    """The latest first."""
    length: Polynomial = ONE
    """The cells in a block. Its shape may leave a few out."""
    outer: int = 0
    """How many of its axes choose a row of the region, which is a block of its own."""
    open_axes: Mapping[int, ArrayKey] = field(default_factory=dict)
    """Those whose length is yet to be found, each with the array whose extent that is."""

    @property
    def is_open(self) -> bool:
        """Whether the size of a block is yet to be found, from the cells that are touched."""
        return self.outer in self.open_axes

    @property
    def inner(self) -> Index:
        """The shape within one block."""
        return self.shape[self.outer :]

    @property
    def pitch(self) -> Polynomial:
        """The bytes for each step along the first axis within a block."""
        return product(self.inner[1:]) * self.step

    @property
    def coordinates(self) -> Index:
        return tuple(map(variable, COORDINATES[: len(self.shape)]))

    def flat(self, index: Index) -> Polynomial:
        """The position within a block."""
        return flat(self.inner, index[self.outer :])

    def bounds(self, index: Index) -> list[Condition]:
        ends = [below(i, self.shape[a]) for a, i in enumerate(index) if a not in self.open_axes]
        return [*(at_most(0, i) for i in index), *ends]

    def at(self, index: Index) -> tuple[Condition, ...]:
        """The guard of the cells whose index starts so."""
        return tuple(map(equal, self.coordinates, index))

    def covered(self, *layers: Layer) -> Array:
        return replace(self, layers=(*layers, *self.layers))

    def stored(self, index: Index, value: Choice) -> Array:
        guard = self.at(index)
        hidden = 1 if self.layers and self.layers[0].guard == guard else 0
        return replace(self, layers=(Layer(guard, value), *self.layers[hidden:]))


Site = tuple[int, int]
"""A region's place in the order of allocation, and the identity of the statement, or 0."""


@dataclass(frozen=True, slots=True)
class Region:
    """One block, or with a `directory` many that are alike: the rows of a `double **`."""

    name: str
    site: Site
    size: Polynomial
    arrays: Mapping[int, Array]
    is_heap: bool = False
    is_writable: bool = True
    is_bare: bool = True
    """Whether the code alone tells its arrays, as it has no value on entry."""
    directory: Array | None = None
    """Holds a pointer to each row that exists."""

    @property
    def parts(self) -> Mapping[int, Array]:
        return {DIRECTORY: self.directory, **self.arrays} if self.directory else self.arrays


@dataclass(frozen=True, slots=True)
class State:
    registers: Mapping[tree.Register, Value | Unknown]
    regions: Mapping[int, Region]
    next_region: int
    passed: bool = False
    allocations: int = 0

    def array(self, key: ArrayKey) -> Array:
        return self.regions[key.region].parts[key.array]

    def arrays(self) -> Iterator[tuple[ArrayKey, Array]]:
        for number, region in self.regions.items():
            for key, array in region.parts.items():
                yield ArrayKey(number, key), array

    def with_region(self, key: int, region: Region) -> State:
        return replace(self, regions={**self.regions, key: region})

    def without_region(self, key: int) -> State:
        return replace(self, regions={k: r for k, r in self.regions.items() if k != key})

    def with_array(self, key: ArrayKey, array: Array) -> State:
        region = self.regions[key.region]
        if key.array == DIRECTORY:
            return self.with_region(key.region, replace(region, directory=array))
        changed = replace(region, arrays={**region.arrays, key.array: array})
        return self.with_region(key.region, changed)

    def with_value(self, location: Location, value: Value | Unknown) -> State:
        if isinstance(location, tree.Register):
            return replace(self, registers={**self.registers, location: value})
        array = self.array(location.array)
        return self.with_array(location.array, array.stored(location.index, value))


def block_name(region: int) -> str:
    """Of the number of its block, or of the function that gives that for each row."""
    return f"@block{region}"


def flat(shape: Index, index: Index) -> Polynomial:
    return sum((i * product(shape[axis + 1 :]) for axis, i in enumerate(index)), ZERO)


def at_index(index: Index) -> dict[str, Polynomial]:
    return dict(zip(COORDINATES, index, strict=False))


def when(test: Test, yes: Choice, no: Choice) -> Choice:
    if isinstance(test, tuple):
        if any(condition.truth is False for condition in test):
            return no
        test = tuple(dict.fromkeys(condition for condition in test if not condition.truth))
    return yes if yes == no or test == () else When(test, yes, no)


def map_choice(
    choice: Choice, on_test: Callable[[Test], Test], on_leaf: Callable[[Choice], Choice]
) -> Choice:
    if not isinstance(choice, When):
        return on_leaf(choice)
    yes, no = (map_choice(branch, on_test, on_leaf) for branch in (choice.yes, choice.no))
    return when(on_test(choice.test), yes, no)


def parts_of(choice: Choice) -> Iterator[Choice | Condition]:
    """The leaves, and what the tests are made of."""
    if isinstance(choice, When):
        yield from choice.test if isinstance(choice.test, tuple) else (choice.test,)
        yield from parts_of(choice.yes)
        yield from parts_of(choice.no)
    else:
        yield choice


def names_in(choice: Choice | Condition) -> frozenset[str]:
    match choice:
        case When():
            return frozenset().union(*map(names_in, parts_of(choice)))
        case Polynomial():
            return choice.names
        case Pointer(_, offset, row):
            return offset.names.union(*(i.names for i in row))
        case Condition(_, value):
            return value.names
        case Null() | Function() | Unknown() | Beneath():
            return frozenset()
    return reals.names_in(choice)


def substitute_test(test: Test, values: Mapping[str, Polynomial]) -> Test:
    if isinstance(test, tuple):
        return tuple(condition.substitute(values) for condition in test)
    return reals.substitute(test, values)


def substitute_value(value: Value | Unknown, values: Mapping[str, Polynomial]) -> Value | Unknown:
    match value:
        case Polynomial():
            return value.substitute(values)
        case Pointer(region, offset, row):
            moved = tuple(i.substitute(values) for i in row)
            return Pointer(region, offset.substitute(values), moved)
        case Null() | Function() | Unknown():
            return value
    return reals.substitute(value, values)


def substitute(choice: Choice, values: Mapping[str, Polynomial]) -> Choice:
    return map_choice(
        choice,
        lambda test: substitute_test(test, values),
        lambda leaf: leaf if isinstance(leaf, Beneath | When) else substitute_value(leaf, values),
    )


def substitute_layer(layer: Layer, values: Mapping[str, Polynomial]) -> Layer:
    guard = tuple(condition.substitute(values) for condition in layer.guard)
    return Layer(guard, substitute(layer.choice, values))


def stacked(layers: Sequence[Layer], bottom: Choice) -> Choice:
    """The layers as one choice."""
    if not layers:
        return bottom
    rest = stacked(layers[1:], bottom)
    filled = map_choice(
        layers[0].choice, lambda test: test, lambda leaf: rest if leaf is Beneath.BENEATH else leaf
    )
    return when(layers[0].guard, filled, rest)
