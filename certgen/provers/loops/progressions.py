"""Arrays whose cells each lie one equal step beyond the last, as after `x[i] = x[i-1] + h`."""

from dataclasses import replace

from certgen import tree
from certgen.contract import terms as t
from certgen.contract.terms import Operator
from certgen.provers.loops import reals, writes
from certgen.provers.loops.conditions import at_most
from certgen.provers.loops.counting import Counting, trial_of, value_at
from certgen.provers.loops.outcomes import Trip
from certgen.provers.loops.path import Fork, Mode, Path, Stuck
from certgen.provers.loops.polynomial import Polynomial, variable
from certgen.provers.loops.state import Cell, Pointer, Unknown, Value
from certgen.provers.loops.summary import real_in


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
        value = _continued(first, second, done)
        if value and one.array == other.array and one.array.region in state.regions:
            index = tuple(i + (j - i) * done for i, j in zip(one.index, other.index, strict=True))
            state = state.with_value(Cell(one.array, index), value)
    ending = replace(trial_of(path, Mode.TRY), state=state, variables=(counting.variable,))
    return writes.layers_of(loop, counting, path.state, [ending], [], lambda choice: choice)


def _continued(first: Value | Unknown, second: Value | Unknown, done: Polynomial) -> Value | None:
    match first, second:
        case Polynomial(), Polynomial():
            return first + (second - first) * done
        case Pointer(), Pointer() if replace(first, offset=second.offset) == second:
            return replace(first, offset=first.offset + (second.offset - first.offset) * done)
    match real_in(first), real_in(second):
        case t.Binary() as start, t.Binary() as end if step := reals.increment(end, start):
            return t.Binary(
                Operator.ADD, start, t.Binary(Operator.MUL, reals.of_integer(done), step)
            )
    return None
