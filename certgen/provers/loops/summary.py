"""The state at the head of a loop, as a function of the trip, guessed from one trip's effect.

A real becomes a sum, or what the trip before left in it. For an array, each write is turned
round: from the index of a cell comes the trip that writes it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.provers.loops import reals, writes
from certgen.provers.loops.conditions import at_most, below, equal, every
from certgen.provers.loops.counting import Counting, trial_of, value_at
from certgen.provers.loops.outcomes import Trip
from certgen.provers.loops.path import Mode, Path, Recurrence, explore
from certgen.provers.loops.script import Changes, Witness
from certgen.provers.loops.state import (
    ArrayKey,
    Beneath,
    Cell,
    Choice,
    Function,
    Layer,
    Location,
    Null,
    Pointer,
    State,
    Unknown,
    Value,
    When,
    map_choice,
    names_in,
    substitute_layer,
    substitute_value,
)
from certgen.provers.polynomial import Polynomial, quotient, variable

_MOST_GUESSES = 4
_SOME_REAL = t.Variable("@some", Sort.REAL)
"""Agrees with any real."""


class Peel(Exception):
    """The first trip differs from the others, so it is run on its own."""


@dataclass(frozen=True, slots=True)
class Summary:
    counting: Counting
    values: Mapping[Location, Value | Unknown]
    layers: Mapping[ArrayKey, tuple[Layer, ...]]
    increments: Mapping[Location, Term]
    """What a trip adds to each accumulator."""
    witnesses: tuple[Witness, ...] = ()

    def changes(self, trip: Polynomial, state: State) -> Changes:
        at = {self.counting.variable: trip}
        layers = {
            key: tuple(substitute_layer(layer, at) for layer in new)
            for key, new in self.layers.items()
        }
        registers = {}
        for place, value in self.values.items():
            if isinstance(place, Cell):
                stored = state.array(place.array).stored(place.index, substitute_value(value, at))
                layers[place.array] = (stored.layers[0], *layers.get(place.array, ()))
            else:
                registers[place] = substitute_value(value, at)
        return Changes(registers, layers, {key: len(state.array(key).shape) for key in layers})

    def state_at(self, trip: Polynomial, state: State) -> State:
        return changed(state, self.changes(trip, state))

    def required(self, trip: Polynomial, state: State) -> State:
        """As `state_at`, but each witness is yet to be chosen."""
        names = {witness.name for witness in self.witnesses}

        def loose(leaf: Choice) -> Choice:
            is_witness = isinstance(leaf, t.Variable | t.Element) and leaf.name in names
            return _SOME_REAL if is_witness else leaf

        values = {p: _SOME_REAL if loose(v) is _SOME_REAL else v for p, v in self.values.items()}
        layers = {
            key: tuple(Layer(w.guard, map_choice(w.choice, lambda x: x, loose)) for w in layers)
            for key, layers in self.layers.items()
        }
        return replace(self, values=values, layers=layers).state_at(trip, state)


def changed(state: State, changes: Changes) -> State:
    for key, layers in changes.layers.items():
        state = state.with_array(key, state.array(key).covered(*layers))
    return replace(state, registers={**state.registers, **changes.registers})


def enter_trip(counting: Counting, path: Path) -> None:
    trip = variable(counting.variable)
    path.variables += (counting.variable,)
    path.run.counts[counting.variable] = counting.loop, counting.last - counting.first
    path.serial += 1
    path.assume(at_most(counting.first, trip), below(trip, counting.last))


def is_wanted(loop: tree.Loop, place: Location, path: Path) -> bool:
    key = place.array if isinstance(place, Cell) else place
    return (id(loop), key) in path.run.knowledge.wanted


def counters(loop: tree.Loop, counting: Counting, path: Path) -> dict[Location, Value | Unknown]:
    """The integers and pointers. What nothing has been seen to read is left out."""
    values = dict(counting.inductions)
    for place, value in counting.others.items():
        is_kept = is_wanted(loop, place, path) and not isinstance(value, Unknown)
        values[place] = value if is_kept else Unknown(loop, place)
        if is_kept and path.mode is not Mode.GLANCE:
            _require_same_start(place, value, counting, path)
    return values


def _require_same_start(place: Location, value: Value | Unknown, c: Counting, path: Path) -> None:
    if not agrees(value_at(place, path), substitute_value(value, {c.variable: c.first}), path):
        raise Peel


def agrees(given: Value | Unknown, wanted: Value | Unknown, path: Path) -> bool:
    match given, wanted:
        case _, Unknown():
            return True
        case Polynomial(), Polynomial():
            return path.equates(equal(given, wanted))
        case Pointer(), Pointer():
            pairs = zip((given.offset, *given.row), (wanted.offset, *wanted.row), strict=True)
            return given.region == wanted.region and all(agrees(x, y, path) for x, y in pairs)
    a, b = real_in(given), real_in(wanted)
    if a is None or b is None:
        return given == wanted
    if b == build.real(0) and reals.cancels(a):
        return True
    return b in (a, _SOME_REAL) or reals.same(settled(a, path), settled(b, path), path.equates)


def real_in(choice: Choice) -> Term | None:
    if isinstance(choice, When):
        yes, no, test = real_in(choice.yes), real_in(choice.no), choice.test
        return yes and no and t.Cond(every(test).term if isinstance(test, tuple) else test, yes, no)
    if isinstance(choice, Polynomial | Pointer | Null | Function | Unknown | Beneath):
        return None
    return choice


def settled(term: Term, path: Path) -> Term:
    """With each conditional outside a sum decided."""
    if isinstance(term, t.Cond):
        return settled(term.yes if path.holds(term.test) else term.no, path)
    return term if isinstance(term, t.Sum) else reals.map_parts(term, lambda p: settled(p, path))


@dataclass(frozen=True, slots=True)
class Trial:
    """One trip, from a state in which each real that it sets is a symbol."""

    start: State
    symbols: Mapping[Location, Term]
    endings: Sequence[Path]
    read: set[ArrayKey]


def try_trip(loop: tree.Loop, guess: Summary, path: Path, trip: Trip) -> Trial:
    counting = guess.counting
    trial = trial_of(path, Mode.TRY, counting.variable)
    enter_trip(counting, trial)
    symbols: dict[Location, Term] = {
        place: trial.fresh(Sort.REAL)
        for place in counting.reals
        if not isinstance(value_at(place, path), Unknown)
    }
    unset = {place: Unknown(loop, place) for place in counting.reals}
    if any(is_wanted(loop, place, path) for place in unset if place not in symbols):
        raise Peel
    values = {**guess.values, **unset, **symbols}
    start = replace(guess, values=values).state_at(variable(counting.variable), path.state)
    trial.state = start
    endings = trip(loop, trial)[0]
    if not endings:
        raise path.stuck("no trip of the loop comes back to its head")
    path.log.read |= trial.log.read
    return Trial(start, symbols, endings, trial.log.read)


def summarise(
    loop: tree.Loop, counting: Counting, path: Path, trip: Trip, given: writes.Layers
) -> Summary:
    """If a trip reads an array that it writes, the guess is fed back until it stays the same.

    The layers of some arrays may be `given`.
    """
    guess = Summary(counting, counters(loop, counting, path), given, {})
    for _ in range(_MOST_GUESSES):
        trial = try_trip(loop, guess, path, trip)
        summary, close = with_reals(loop, guess, trial, path)
        cells = [place for place in summary.values if isinstance(place, Cell)]
        found = writes.layers_of(loop, counting, trial.start, trial.endings, cells, close)
        layers = {**found, **given}
        if layers == guess.layers or trial.read.isdisjoint(layers.keys() - given.keys()):
            return replace(summary, layers=layers)
        guess = replace(guess, layers=layers)
    help = "a recurrence through an array, as in an implicit or iterative solver, is not covered"
    raise path.stuck(
        "a trip of the loop reads cells that earlier trips have written", help, Recurrence
    )


def with_arbitrary_reals(loop: tree.Loop, summary: Summary, path: Path) -> Summary:
    """For those that are read and have no closed form, such as the greatest change in a sweep."""
    values, witnesses = dict(summary.values), list(summary.witnesses)
    for place, value in summary.values.items():
        if not isinstance(value, Unknown) or not isinstance(place, tree.Register):
            continue
        if (id(loop), place) in path.run.knowledge.arbitrary:
            name = path.arbitrary(place.name)
            values[place] = t.Variable(name, Sort.REAL)
            witnesses.append(Witness(name, place))
            path.run.formless[name] = path.no_closed_form(loop, f"`{place.name}`")
    return replace(summary, values=values, witnesses=tuple(witnesses))


def with_reals(
    loop: tree.Loop, guess: Summary, trial: Trial, path: Path
) -> tuple[Summary, Callable[[Choice], Choice]]:
    """Adds the reals. Also gives the function that puts their values in for their symbols."""
    counting = guess.counting
    solved: dict[Term, Term] = {}
    increments: dict[Location, Term] = {}
    own = frozenset().union(*map(names_in, trial.symbols.values()))

    def close(choice: Choice) -> Choice:
        closed = map_choice(
            choice,
            lambda test: test if isinstance(test, tuple) else reals.replace_terms(test, solved),
            lambda leaf: reals.replace_terms(term, solved) if (term := real_in(leaf)) else leaf,
        )
        names = names_in(closed)
        return closed if own.isdisjoint(names) and path.has_bound(names) else Unknown(loop)

    ends = {place: _ends(place, trial) for place in trial.symbols}
    wanted = _wanted(loop, trial, ends, path)
    for place, symbol in [*trial.symbols.items()] * len(trial.symbols):
        start = real_in(value_at(place, path))
        if symbol in solved or start is None:
            continue
        added = [((e and reals.increment(e, symbol)) or Unknown(), p) for e, p in ends[place]]
        end = writes.merged([(e or Unknown(), p) for e, p in ends[place]])
        if step := real_in(close(writes.merged(added))):
            increments[place], solved[symbol] = step, accumulated(start, step, counting)
        elif start == build.real(0) and all(e and reals.cancels(e) for e, _ in ends[place]):
            solved[symbol] = start
        elif place not in wanted or isinstance(end, When):
            continue
        elif left := real_in(close(end)):
            before = {counting.variable: variable(counting.variable) - 1}
            solved[symbol] = reals.substitute(left, before)
            _require_same_start(place, solved[symbol], counting, path)
        elif toggled := _toggled(start, symbol, real_in(end), counting):
            solved[symbol] = toggled
    values = dict(guess.values)
    for place in counting.reals:
        values[place] = solved.get(trial.symbols.get(place, t.Pi()), Unknown(loop, place))
    return Summary(counting, values, {}, increments), close


Ends = list[tuple[Term | None, Path]]


def _ends(place: Location, trial: Trial) -> Ends:
    cases = (explore(e.branch(), lambda p: value_at(place, p)) for e in trial.endings)
    return [(real_in(value), p) for case in cases for value, p in case]


def _wanted(
    loop: tree.Loop, trial: Trial, ends: Mapping[Location, Ends], path: Path
) -> list[Location]:
    """The reals that are read, and those that they are made from."""
    wanted = [place for place in trial.symbols if is_wanted(loop, place, path)]
    for place in wanted:
        used = frozenset().union(*(reals.names_in(end) for end, _ in ends[place] if end))
        wanted += [p for p, s in trial.symbols.items() if p not in wanted and names_in(s) <= used]
    return wanted


def _toggled(start: Term, symbol: Term, end: Term | None, counting: Counting) -> Term | None:
    """For `sign = -sign` or `weight = 6 - weight`."""
    form = reals.linear_form(end or symbol)
    if end is None or form.pop(symbol, None) != -1 or set(form) - {None}:
        return None
    done = variable(counting.variable) - counting.first
    is_even = equal(done, quotient(done, 2) * 2)
    return t.Cond(is_even.term, start, reals.replace_terms(end, {symbol: start}))


def accumulated(start: Term, step: Term, counting: Counting) -> Term:
    trip = variable(counting.variable)
    if step == build.real(0):
        return start
    if counting.variable not in reals.names_in(step):
        total: Term = t.Binary(Operator.MUL, reals.of_integer(trip - counting.first), step)
    else:
        index = t.Variable(f"{counting.variable}sum", Sort.INT)
        body = reals.substitute(step, {counting.variable: variable(index.name)})
        total = t.Sum(index, counting.first.term, trip.term, body)
    return t.Binary(Operator.ADD, start, total)
