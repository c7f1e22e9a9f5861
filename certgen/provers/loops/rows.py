"""Blocks that a loop allocates and keeps: the twin of `Loops/Rows.v`.

What one statement allocates in all the trips becomes one region, with a row for each trip. Nested
loops give it more axes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from certgen import tree
from certgen.provers.loops.conditions import equal
from certgen.provers.loops.counting import Counting
from certgen.provers.loops.outcomes import Endings, Trip
from certgen.provers.loops.path import Path
from certgen.provers.loops.script import Adopt, Expect, Witness
from certgen.provers.loops.state import (
    COORDINATES,
    DIRECTORY,
    Array,
    ArrayKey,
    Choice,
    Layer,
    Pointer,
    Region,
    State,
    at_index,
    block_name,
    map_choice,
    parts_of,
    substitute_layer,
)
from certgen.provers.polynomial import ZERO, Polynomial, variable

_POINTER = tree.PointerType.POINTER
_SHIFTED = at_index(tuple(map(variable, COORDINATES[1:])))


class Unexpected(Exception):
    """A trip keeps these regions, and no rows are expected of it."""

    def __init__(self, regions: Sequence[Region]) -> None:
        self.regions = regions


def expect(models: Sequence[Region], counting: Counting, path: Path) -> tuple[Witness, ...]:
    """Adds a region with no rows for each model. Gives the names of their blocks."""
    witnesses = []
    for model in models:
        if not model.size.names.isdisjoint([counting.variable]):
            raise path.stuck("the rows that the loop allocates differ in length")
        key, count = path.state.next_region, _row(counting, counting.last)
        arrays = {
            number: replace(array, shape=(count, *array.shape), layers=(), outer=array.outer + 1)
            for number, array in model.arrays.items()
        }
        directory = _directory(key, model)
        directory = replace(directory, shape=(count, *directory.shape), layers=())
        region = replace(model, arrays=arrays, directory=directory)
        path.state = replace(path.state.with_region(key, region), next_region=key + 1)
        path.steps.append(Expect(key, region))
        witnesses.append(Witness(block_name(key), ArrayKey(key, DIRECTORY), len(directory.shape)))
    return tuple(witnesses)


def _row(counting: Counting, trip: Polynomial) -> Polynomial:
    return trip if (counting.first.value or 0) > 0 else trip - counting.first


def _directory(key: int, region: Region) -> Array:
    start = Layer((), Pointer(key, ZERO))
    return region.directory or Array(_POINTER, 0, 0, (), (start,))


def adopting(trip: Trip, expected: Sequence[Witness], counting: Counting) -> Trip:
    """The trip, after which what it has kept is made a row of each expected region."""
    keys = [w.place.region for w in expected if isinstance(w.place, ArrayKey)]

    def whole_trip(loop: tree.Loop, path: Path) -> tuple[list[Path], Endings]:
        first_new = path.state.next_region
        again, left = trip(loop, path)
        for ending in again:
            kept = _kept(ending.state, first_new)
            if kept and not keys:
                raise Unexpected([ending.state.regions[key] for key in kept])
            sites = [[ending.state.regions[key].site for key in part] for part in (kept, keys)]
            if sites[0] != sites[1]:
                raise ending.stuck("the trips of the loop do not all allocate the same rows")
            row = _row(counting, variable(counting.variable))
            _adopt(dict(zip(kept, keys, strict=True)), row, ending)
        return again, left

    return whole_trip


def _kept(state: State, first_new: int) -> list[int]:
    """The new regions that older memory leads to, in the order of their allocation."""
    old = [key for key in state.regions if key < first_new]
    if len(old) == len(state.regions):
        return []
    return sorted({key for start in old for key in led_to(start, state) if key >= first_new})


def led_to(start: int, state: State) -> list[int]:
    """A region, and those that its pointers lead to, the nearest first."""
    reached = [start] if start in state.regions else []
    for key in reached:
        tables = (a for a in state.regions[key].arrays.values() if a.element is _POINTER)
        parts = (part for a in tables for layer in a.layers for part in parts_of(layer.choice))
        targets = dict.fromkeys(part.region for part in parts if isinstance(part, Pointer))
        reached += [
            target for target in targets if target in state.regions and target not in reached
        ]
    return reached


def _adopt(keys: Mapping[int, int], row: Polynomial, path: Path) -> None:
    """`keys` leads from each new region to the one that it joins."""
    state, here = path.state, equal(variable(COORDINATES[0]), row)
    for new, key in keys.items():
        region = state.regions[new]
        for number, array in {DIRECTORY: _directory(new, region), **region.arrays}.items():
            shifted = (substitute_layer(layer, _SHIFTED) for layer in array.layers)
            layers = (Layer((here, *layer.guard), layer.choice) for layer in shifted)
            whole = ArrayKey(key, number)
            state = state.with_array(whole, state.array(whole).covered(*layers))
        state = state.without_region(new)
        path.steps.append(Adopt(key, new, row))
    path.state = _redirected(state, keys, row) if keys else state


def _redirected(state: State, keys: Mapping[int, int], row: Polynomial) -> State:
    def moved(value: Choice) -> Choice:
        if isinstance(value, Pointer) and value.region in keys:
            return Pointer(keys[value.region], value.offset, (row, *value.row))
        return value

    def moved_layer(layer: Layer) -> Layer:
        """What does not change stays the same object, which tells that no trip has written it."""
        choice = map_choice(layer.choice, lambda test: test, moved)
        return layer if choice == layer.choice else Layer(layer.guard, choice)

    for key, array in state.arrays():
        if array.element is _POINTER:
            layers = tuple(map(moved_layer, array.layers))
            state = (
                state
                if layers == array.layers
                else state.with_array(key, replace(array, layers=layers))
            )
    for register, value in state.registers.items():
        if isinstance(pointer := moved(value), Pointer):
            state = state.with_value(register, pointer)
    return state
