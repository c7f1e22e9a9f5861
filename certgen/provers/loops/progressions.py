"""Arrays in which each cell is the one before plus a step, as after `x[i] = x[i-1] + h`."""

from dataclasses import replace

from certgen import tree
from certgen.contract import terms as t
from certgen.contract.terms import Sort
from certgen.provers.loops import reals, writes
from certgen.provers.loops.conditions import at_most
from certgen.provers.loops.counting import Counting, trial_of, value_at
from certgen.provers.loops.outcomes import Trip
from certgen.provers.loops.path import ARBITRARY, Fork, Mode, Path, Stuck, serial_of
from certgen.provers.loops.state import Cell, Choice, Layer, Pointer, Unknown, Value
from certgen.provers.loops.summary import Summary, accumulated, counters, real_in, try_trip
from certgen.provers.polynomial import Polynomial, variable


def progressions(loop: tree.Loop, counting: Counting, path: Path, trip: Trip) -> writes.Layers:
    """Guessed from the first two trips."""
    trial = trial_of(path, Mode.TRY)
    trial.assume(at_most(counting.first + 2, counting.last))
    stores: list[list[tuple[Cell, Value | Unknown]]] = []
    try:
        for _ in range(2):
            again = trip(loop, replace(trial, stored=()))[0]
            if len(again) != 1:
                return {}
            trial = again[0]
            stores.append([(cell, value_at(cell, trial)) for cell in trial.stored])
    except (Fork, Stuck):
        return {}
    done, state = variable(counting.variable) - counting.first, path.state
    for (one, first), (other, second) in zip(*stores, strict=False):
        if one.array != other.array or one.array.region not in state.regions or one == other:
            continue
        index = tuple(i + (j - i) * done for i, j in zip(one.index, other.index, strict=True))
        cell = Cell(one.array, index)
        if real_in(first):
            value = _running_sum(loop, counting, cell, path, trip)
        else:
            value = _continued(first, second, done)
        state = state.with_value(cell, value) if value else state
    ending = replace(trial_of(path, Mode.TRY), state=state, variables=(counting.variable,))
    return writes.layers_of(loop, counting, path.state, [ending], [], lambda choice: choice)


def _continued(first: Value | Unknown, second: Value | Unknown, done: Polynomial) -> Value | None:
    match first, second:
        case Polynomial(), Polynomial():
            return first + (second - first) * done
        case Pointer(), Pointer() if replace(first, offset=second.offset) == second:
            return replace(first, offset=first.offset + (second.offset - first.offset) * done)
    return None


def _running_sum(
    loop: tree.Loop, counting: Counting, cell: Cell, path: Path, trip: Trip
) -> Value | None:
    """What a trip leaves in its `cell`, if it adds something to the cell of the trip before."""
    name, now = f"cell{ARBITRARY}{path.serial + 1}", variable(counting.variable)

    def index_at(when: Polynomial) -> tuple[Polynomial, ...]:
        return tuple(i.substitute({counting.variable: when}) for i in cell.index)

    def unknown(index: tuple[Polynomial, ...]) -> t.Element:
        return t.Element(name, tuple(i.term for i in index), Sort.REAL)

    layers = {cell.array: (Layer((), unknown(path.state.array(cell.array).coordinates)),)}
    guess = Summary(counting, counters(loop, counting, path), layers, {})
    steps: list[tuple[Choice, Path]] = []
    for ending in try_trip(loop, guess, path, trip).endings:
        end = real_in(value_at(cell, ending))
        added = end and reals.increment(end, unknown(index_at(now - 1)))
        steps.append((added or Unknown(), ending))
    step = real_in(writes.merged(steps))
    start = real_in(value_at(Cell(cell.array, index_at(counting.first - 1)), path))
    if not step or not start or any(serial_of(n) > path.serial for n in reals.names_in(step)):
        return None
    return reals.substitute(accumulated(start, step, counting), {counting.variable: now + 1})
