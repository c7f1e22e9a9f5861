"""Checks that a trip ends in the state that its summary gives, as the tactic `arrive` will."""

from collections.abc import Mapping
from dataclasses import replace

from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.loops import memory, reals
from certgen.provers.loops.counting import value_at
from certgen.provers.loops.path import Path, explore
from certgen.provers.loops.state import (
    Array,
    Index,
    Layer,
    Location,
    Null,
    State,
    Unknown,
    Value,
    substitute_value,
)
from certgen.provers.loops.summary import agrees, real_in, settled
from certgen.provers.polynomial import polynomial, variable


def require_state(
    ending: Path, wanted: State, increments: Mapping[Location, Term], head: Path
) -> None:
    """`head` is where the trip started."""

    def check_values(path: Path) -> None:
        for place, step in increments.items():
            start, end = real_in(value_at(place, head)), real_in(value_at(place, path))
            if not (start and end and agrees(reals.increment(end, start) or Unknown(), step, path)):
                raise path.stuck("a sum takes terms that earlier trips of the loop have changed")
        for register, value in wanted.registers.items():
            given = path.state.registers.get(register, Unknown())
            if register not in increments and not agrees(given, value, path):
                raise path.stuck(f"`{register.name}` follows no pattern in the loop")

    ending.state_pins(always=True)
    explore(ending.branch(), check_values)
    checked = wanted
    for place in increments:
        checked = checked.with_value(place, Unknown())
    for key, array in checked.arrays():
        if array is not ending.state.array(key):
            _require_cells(ending.state.array(key), array, ending.branch())


def _require_cells(given: Array, wanted: Array, path: Path) -> None:
    index = any_index(wanted, path)
    shared = set(map(id, given.layers)) & set(map(id, wanted.layers))
    beneath = (Layer((), Null()),)

    def top(array: Array) -> Array:
        return replace(array, layers=(*(w for w in array.layers if id(w) not in shared), *beneath))

    def check(p: Path) -> None:
        tops = [memory.look_up(top(array), index, p) for array in (given, wanted)]
        if tops != [Null()] * 2:
            cell = memory.look_up(wanted, index, p)
            if not isinstance(cell, Unknown) and not _same_cell(
                memory.look_up(given, index, p), cell, p
            ):
                raise p.stuck("a trip of the loop reads or rewrites cells of earlier trips")

    explore(path, check)


def _same_cell(given: Value | Unknown, wanted: Value, path: Path) -> bool:
    if agrees(given, wanted, path):
        return True
    pins = path.pins()
    a, b = (real_in(substitute_value(value, pins)) for value in (given, wanted))
    if a is None or b is None:
        return False
    return agrees(a, b, path) or reals.linear_form(a) == reals.linear_form(
        settled(_with_last_term(b), path)
    )


def _with_last_term(total: Term) -> Term:
    """For a running sum: the twin of the tactic `extended`."""
    match total:
        case t.Binary(t.Operator.ADD, start, t.Sum(index, low, high, body) as whole):
            last = polynomial(high) - 1
            if last != polynomial(low):
                start = t.Binary(t.Operator.ADD, start, replace(whole, high=last.term))
            return t.Binary(t.Operator.ADD, start, reals.substitute(body, {index.name: last}))
    return total


def any_index(array: Array, path: Path) -> Index:
    """Binds the index of a cell."""
    names = tuple(f"{chr(ord('i') + axis)}#at" for axis in range(len(array.shape)))
    index = tuple(map(variable, names))
    path.variables += names
    path.assume(*array.bounds(index))
    return index
