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
from certgen.provers.loops.conditions import Condition, equal
from certgen.provers.loops.polynomial import ZERO, Polynomial, product, variable

COORDINATES = tuple(f"@index{axis}" for axis in range(8))
Index = tuple[Polynomial, ...]


@dataclass(frozen=True, slots=True)
class Pointer:
    region: int
    offset: Polynomial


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
    is_open: bool = False
    """Whether its first dimension is yet to be found, from the cells that are touched."""

    @property
    def coordinates(self) -> Index:
        return tuple(map(variable, COORDINATES[: len(self.shape)]))

    def flat(self, index: Index) -> Polynomial:
        return sum((i * product(self.shape[axis + 1 :]) for axis, i in enumerate(index)), ZERO)

    def covered(self, *layers: Layer) -> Array:
        return replace(self, layers=(*layers, *self.layers))

    def stored(self, index: Index, value: Choice) -> Array:
        guard = tuple(equal(c, i) for c, i in zip(self.coordinates, index, strict=True))
        hidden = 1 if self.layers and self.layers[0].guard == guard else 0
        return replace(self, layers=(Layer(guard, value), *self.layers[hidden:]))


Site = tuple[int, int]
"""A region's key, and the identity of the statement that allocates it, or 0."""


@dataclass(frozen=True, slots=True)
class Region:
    name: str
    site: Site
    size: Polynomial
    arrays: Mapping[int, Array]
    is_heap: bool = False
    is_writable: bool = True
    is_bare: bool = True
    """Whether the code alone tells its arrays, as it has no value on entry."""


@dataclass(frozen=True, slots=True)
class State:
    registers: Mapping[tree.Register, Value | Unknown]
    regions: Mapping[int, Region]
    next_region: int
    passed: bool = False

    def array(self, key: ArrayKey) -> Array:
        return self.regions[key.region].arrays[key.array]

    def arrays(self) -> Iterator[tuple[ArrayKey, Array]]:
        for number, region in self.regions.items():
            for key, array in region.arrays.items():
                yield ArrayKey(number, key), array

    def with_region(self, key: int, region: Region) -> State:
        return replace(self, regions={**self.regions, key: region})

    def without_region(self, key: int) -> State:
        return replace(self, regions={k: r for k, r in self.regions.items() if k != key})

    def with_array(self, key: ArrayKey, array: Array) -> State:
        region = self.regions[key.region]
        changed = replace(region, arrays={**region.arrays, key.array: array})
        return self.with_region(key.region, changed)

    def with_value(self, location: Location, value: Value | Unknown) -> State:
        if isinstance(location, tree.Register):
            return replace(self, registers={**self.registers, location: value})
        array = self.array(location.array)
        return self.with_array(location.array, array.stored(location.index, value))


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
        case Pointer(_, value) | Condition(_, value):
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
        case Pointer(region, offset):
            return Pointer(region, offset.substitute(values))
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
