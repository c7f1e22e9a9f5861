"""A summary that tells no more of a loop's arrays than which cells hold a real.

That is enough for a claim about one step, or about another part of the body.
"""

from dataclasses import replace

from certgen import tree
from certgen.contract import terms as t
from certgen.contract.terms import Sort
from certgen.provers.loops import memory
from certgen.provers.loops.agreement import any_index
from certgen.provers.loops.counting import Counting, value_at
from certgen.provers.loops.outcomes import Endings, Trip
from certgen.provers.loops.path import ARBITRARY, Path, explore
from certgen.provers.loops.script import Witness
from certgen.provers.loops.state import (
    Array,
    ArrayKey,
    Cell,
    Choice,
    Layer,
    Pointer,
    Unknown,
    map_choice,
    stacked,
)
from certgen.provers.loops.summary import (
    Peel,
    Summary,
    Trial,
    counters,
    is_wanted,
    real_in,
    try_trip,
    with_reals,
)
from certgen.provers.polynomial import quotient, variable

_LONGEST_CYCLE = 3


def arbitrary_summary(
    loop: tree.Loop, counting: Counting, path: Path, trip: Trip, may_peel: bool
) -> tuple[Summary, Trip, int]:
    """Where pointers trade places, one trip of the summary is a cycle of the loop's own trips.

    Also gives that trip, and the length of the cycle.
    """
    registers = tuple(place for place in counting.reals if isinstance(place, tree.Register))
    counting = replace(counting, reals=registers)
    guess, trial = _tried(loop, counting, path, trip)
    period = 1
    while any(_has_moved(guess, ending) for ending in trial.endings):
        if (period := period + 1) > _LONGEST_CYCLE:
            raise path.stuck("the pointers of this loop do not go round a few buffers")
        name, cycles = f"{counting.variable}cycle", quotient(counting.last - counting.first, period)
        in_cycles = counting.renamed(name, cycles, counting.first + variable(name) * period)
        guess, trial = _tried(loop, in_cycles, path, _repeated(trip, period))
    summary = with_reals(loop, guess, trial, path)[0]
    followed = {place.array for place in summary.values if isinstance(place, Cell)}
    layers, witnesses = {}, []
    for key, array in trial.start.arrays():
        if key in followed or all(e.state.array(key) is array for e in trial.endings):
            continue
        cells: Choice = Unknown(loop)
        if isinstance(array.element, tree.Precision):
            witnesses.append(Witness(path.arbitrary(_shown(key, path)), key, len(array.shape)))
            cells = _where_set(loop, key, _element(witnesses[-1].name, array), path, may_peel)
        layers[key] = (Layer((), cells),)
    whole = replace(summary, layers=layers, witnesses=tuple(witnesses))
    return whole, _repeated(trip, period), period


def _tried(loop: tree.Loop, counting: Counting, path: Path, trip: Trip) -> tuple[Summary, Trial]:
    """With the pointers where they are now, and with cells that no summary can speak of."""
    values, state = counters(loop, counting, path), path.state
    for place, value in values.items():
        if isinstance(value, Unknown) and is_wanted(loop, place, path):
            values[place] = now if isinstance(now := value_at(place, path), Pointer) else value
    for key, array in state.arrays():
        if isinstance(array.element, tree.Precision):
            cell = _element(f"{key.region}.{key.array}{ARBITRARY}{path.serial + 1}", array)
            state = state.with_array(key, replace(array, layers=(Layer((), cell),)))
    guess = Summary(counting, values, {}, {})
    return guess, try_trip(loop, guess, replace(path, state=state), trip)


def _has_moved(guess: Summary, ending: Path) -> bool:
    others = ((place, guess.values[place]) for place in guess.counting.others)
    return any(
        isinstance(start, Pointer)
        and isinstance(guess.counting.others[place], Unknown)
        and value_at(place, ending) != start
        for place, start in others
    )


def _repeated(trip: Trip, times: int) -> Trip:
    def cycle(loop: tree.Loop, path: Path) -> tuple[list[Path], Endings]:
        going: list[Path] = [path]
        left: Endings = []
        for _ in range(times):
            trips = [trip(loop, one) for one in going]
            going = [one for again, _ in trips for one in again]
            left += [end for _, ends in trips for end in ends]
        return going, left

    return cycle


def _element(name: str, array: Array) -> t.Element:
    return t.Element(name, tuple(coordinate.term for coordinate in array.coordinates), Sort.REAL)


def _shown(key: ArrayKey, path: Path) -> str:
    name = path.state.regions[key.region].name
    return name.strip("`[]") if name.startswith("`") else "buffer"


def _where_set(loop: tree.Loop, key: ArrayKey, cell: Choice, path: Path, may_peel: bool) -> Choice:
    """`cell` wherever the array has a real now. The first trip may set more of them."""
    array, inside = path.state.array(key), replace(path, steps=[], local=None)
    index = any_index(array, inside)
    if all(real_in(held) for held, _ in explore(inside, lambda p: memory.look_up(array, index, p))):
        return cell
    unset = Unknown(loop, Cell(key, ()))
    if may_peel and is_wanted(loop, Cell(key, ()), path):
        raise Peel
    whole = stacked(array.layers, unset)
    return map_choice(whole, lambda test: test, lambda leaf: cell if real_in(leaf) else unset)
