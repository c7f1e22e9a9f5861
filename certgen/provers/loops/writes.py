"""Turns the writes of one trip into layers that say what all the trips so far have written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cmp_to_key

from certgen import tree
from certgen.provers.loops.conditions import Condition, at_most, below, equal
from certgen.provers.loops.counting import Counting
from certgen.provers.loops.path import Path
from certgen.provers.loops.state import (
    COORDINATES,
    Array,
    ArrayKey,
    Beneath,
    Cell,
    Choice,
    Layer,
    State,
    Unknown,
    stacked,
    substitute,
    when,
)
from certgen.provers.polynomial import ZERO, Polynomial, quotient, variable
from certgen.tree import Relation

Layers = Mapping[ArrayKey, tuple[Layer, ...]]


def merged(cases: Sequence[tuple[Choice, Path]], depth: int = 0) -> Choice:
    """One choice for the values on all the paths of a trial, by the tests that part them."""
    choice, path = cases[0]
    if len(cases) == 1:
        return choice
    test = path.decisions[depth][0]
    sides = [[c for c in cases if c[1].decisions[depth][1] is holds] for holds in (True, False)]
    if not all(sides):
        return merged(cases, depth + 1)
    yes, no = (merged(side, depth + 1) for side in sides)
    return when((test,) if isinstance(test, Condition) else test, yes, no)


def new_layers(before: Array, after: Array) -> list[Layer]:
    old = set(map(id, before.layers))
    return [layer for layer in after.layers if id(layer) not in old]


def layers_of(
    loop: tree.Loop,
    counting: Counting,
    start: State,
    endings: Sequence[Path],
    cells: Sequence[Cell],
    close: Callable[[Choice], Choice],
) -> dict[ArrayKey, tuple[Layer, ...]]:
    """For all cells but `cells`, which are followed as registers are."""
    summary = {}
    for key, array in start.arrays():
        lone = [array.stored(c.index, Unknown()).layers[0].guard for c in cells if c.array == key]
        if any(key.region not in ending.state.regions for ending in endings):
            raise endings[0].stuck("a trip of the loop frees memory from before the loop")
        written = [
            ([w for w in new_layers(array, e.state.array(key)) if w.guard not in lone], e)
            for e in endings
        ]
        if any(layers for layers, _ in written):
            found = _layers(counting, array, written, Unknown(loop))
            summary[key] = tuple(_closed(layer, counting, close) for layer in found)
    return summary


def _layers(
    counting: Counting, array: Array, written: list[tuple[list[Layer], Path]], lost: Unknown
) -> Iterator[tuple[Polynomial | None, Layer]]:
    """Each with the trip that writes its cells. Where two meet, the later trip comes first."""
    name = counting.variable
    turned = [([_turned(w, name, array, p) for w in layers], p) for layers, p in written]
    for guard in dict.fromkeys(w.guard for ws, _ in turned for trip, w in ws if trip is None):
        yield None, Layer(tuple(c for c in guard if name not in c.value.names), lost)
    trips = dict.fromkeys(trip for layers, _ in turned for trip, _ in layers if trip)
    for trip in sorted(trips, key=cmp_to_key(_later_first)):
        groups = [([w for own, w in layers if own == trip], p) for layers, p in turned]
        guards = [w.guard for layers, _ in groups for w in layers]
        common = tuple(c for c in guards[0] if all(c in guard for guard in guards))
        cases = [(_choice(layers, common), p) for layers, p in groups]
        yield trip, Layer(common, merged(cases))


def _later_first(a: Polynomial, b: Polynomial) -> int:
    return (b - a).value or 0


def _choice(layers: list[Layer], common: tuple[Condition, ...]) -> Choice:
    rest = [Layer(tuple(c for c in w.guard if c not in common), w.choice) for w in layers]
    return stacked(rest, Beneath.BENEATH)


def _closed(
    found: tuple[Polynomial | None, Layer], counting: Counting, close: Callable[[Choice], Choice]
) -> Layer:
    trip, layer = found
    if trip is None:
        return layer
    done = at_most(counting.first, trip), below(trip, variable(counting.variable))
    choice = substitute(close(layer.choice), {counting.variable: trip})
    return Layer((*done, *layer.guard), choice)


def _turned(layer: Layer, name: str, array: Array, path: Path) -> tuple[Polynomial | None, Layer]:
    """The trip in terms of the index, and the layer with that put into its guard."""
    guard = _with_pinned_trip(layer.guard, name, path)
    equations = [c.value for c in guard if c.relation is Relation.EQ]
    trip = _solve(name, equations)
    if trip is None and len(equations) == len(array.inner) == len(guard) and not array.outer:
        index = [_solve(coordinate, equations) for coordinate in COORDINATES[: len(guard)]]
        flat = array.flat(tuple(i or ZERO for i in index))
        trip = _solve(name, [flat - array.flat(array.coordinates)]) if all(index) else None
    trip = trip or _tile(name, guard, path)
    if trip is None:
        return None, layer
    kept = (condition.substitute({name: trip}) for condition in guard)
    return trip, Layer(tuple(condition for condition in kept if not condition.truth), layer.choice)


def _tile(name: str, guard: tuple[Condition, ...], path: Path) -> Polynomial | None:
    """If each trip writes its own stretch of an axis, of a constant length."""
    for start in (c.value for c in guard if c.relation is Relation.GE):
        slope, rest = start.linear_in(name) or (ZERO, ZERO)
        length = -(slope.value or 0)
        if length > 0 and path.run.oracle.implies((*path.facts, *guard), below(start, length)):
            return quotient(rest, length)
        if length < 0 and path.run.oracle.implies((*path.facts, *guard), below(start, -length)):
            return quotient(-rest - length - 1, -length)
    return None


def _solve(name: str, equations: list[Polynomial]) -> Polynomial | None:
    parts = [part for equation in equations if (part := equation.linear_in(name))]
    slopes = [(slope.value, rest) for slope, rest in parts if slope.value]
    if not slopes:
        return None
    slope, rest = min(slopes, key=lambda part: abs(part[0]))
    return quotient(rest if slope < 0 else -rest, abs(slope))


def _with_pinned_trip(guard: tuple[Condition, ...], name: str, path: Path) -> tuple[Condition, ...]:
    """`y[0]` is `y[i]` on a path where `i == 0`."""
    if any(name in c.value.names for c in guard) or (pin := path.pin(name)) is None:
        return guard
    for position, condition in enumerate(guard):
        if condition.relation is Relation.EQ:
            coordinate = next(c for c in COORDINATES if c in condition.value.names)
            index = _solve(coordinate, [condition.value]) or ZERO
            moved = equal(variable(coordinate) - index, variable(name) - pin)
            return (*guard[:position], moved, *guard[position + 1 :])
    return guard
