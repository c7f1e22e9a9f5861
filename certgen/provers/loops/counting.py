"""A first look at a loop: what moves in equal steps, and how many trips there are."""

from dataclasses import dataclass, replace

from certgen import tree
from certgen.contract.terms import Sort
from certgen.frontend.traverse import walk
from certgen.provers.loops import memory
from certgen.provers.loops.conditions import Condition, at_most
from certgen.provers.loops.outcomes import Trip
from certgen.provers.loops.path import Log, Mode, Path, serial_of
from certgen.provers.loops.state import (
    Cell,
    Location,
    Pointer,
    State,
    Unknown,
    Value,
    names_in,
    substitute_value,
)
from certgen.provers.polynomial import ONE, ZERO, Polynomial, polynomial, quotient, variable
from certgen.tree import Relation


@dataclass(frozen=True, slots=True)
class Counting:
    """The trips that come back to the head of the loop are `first <= variable < last`."""

    loop: int
    """Its identity, or 0 for the part of a loop that runs along one row."""
    variable: str
    first: Polynomial
    last: Polynomial
    inductions: dict[Location, Value | Unknown]
    """The integers and pointers that move in equal steps, at the head of a trip."""
    others: dict[Location, Value | Unknown]
    """The other integers and pointers that a trip sets, as the trip before has left them."""
    reals: tuple[Location, ...]
    """The registers that a trip may set, and the cells that every trip sets."""
    compares_reals: bool

    @property
    def count(self) -> int | None:
        return (self.last - self.first).value

    def renamed(self, name: str, count: Polynomial, trip: Polynomial) -> "Counting":
        """For `0 <= name < count`, where this loop's own variable is `trip`."""
        inductions, others = (
            {place: substitute_value(value, {self.variable: trip}) for place, value in part.items()}
            for part in (self.inductions, self.others)
        )
        return replace(
            self, variable=name, first=ZERO, last=count, inductions=inductions, others=others
        )


def value_at(location: Location, path: Path) -> Value | Unknown:
    if isinstance(location, Cell):
        return memory.look_up(path.state.array(location.array), location.index, path)
    return path.state.registers.get(location, Unknown())


def type_of(location: Location, state: State) -> tree.Scalar:
    return state.array(location.array).element if isinstance(location, Cell) else location.type


def trial_of(path: Path, mode: Mode, *variables: str) -> Path:
    """A copy of the path on which to run a trip, and then throw it away."""
    return replace(
        path,
        steps=[],
        mode=mode,
        local=frozenset(variables),
        local_since=path.serial,
        decisions=(),
        stored=(),
        log=Log(),
    )


def count_trips(loop: tree.Loop, path: Path, trip: Trip) -> Counting | None:
    locations: list[Location] = list(_assigned(loop))
    while True:
        glance = trial_of(path, Mode.GLANCE)
        symbols = {place: _leave_open(place, path, glance) for place in locations}
        endings = trip(loop, glance)[0]
        if not endings:
            return None
        cells = [c for c in dict.fromkeys(endings[0].stored) if _is_always_set(c, path, endings)]
        new = [cell for cell in cells if cell not in locations]
        numbers = [c for c in new if not isinstance(type_of(c, path.state), tree.Precision)]
        if not numbers:
            return _Glance(loop, path, symbols, endings).counting(locations + new)
        locations.append(numbers[0])


def _assigned(loop: tree.Loop) -> dict[tree.Register, None]:
    assigned: dict[tree.Register, None] = {}
    for node in walk(loop):
        match node:
            case (
                tree.Set(one)
                | tree.Unset(one)
                | tree.Local(one)
                | tree.Malloc(one)
                | tree.Choose(one)
            ):
                assigned[one] = None
            case tree.Call(targets):
                assigned.update(dict.fromkeys(targets))
    return assigned


def _is_always_set(cell: Cell, before: Path, endings: list[Path]) -> bool:
    return cell.array.region in before.state.regions and all(cell in e.stored for e in endings)


def _leave_open(location: Location, path: Path, glance: Path) -> str | None:
    """Gives the location a symbol for its value. Returns its name, if that is an integer."""
    value = value_at(location, path)
    if isinstance(value, Unknown):
        return None
    if isinstance(type_of(location, path.state), tree.Precision):
        glance.state = glance.state.with_value(location, glance.fresh(Sort.REAL))
        return None
    if not isinstance(value, Polynomial | Pointer):
        return None
    symbol = glance.fresh(Sort.INT)
    glance.state = glance.state.with_value(location, _with_number(value, polynomial(symbol)))
    return symbol.name


def _number(value: Value | Unknown) -> Polynomial | None:
    if isinstance(value, Pointer):
        return value.offset
    return value if isinstance(value, Polynomial) else None


def _with_number(value: Value | Unknown, number: Polynomial) -> Value:
    return replace(value, offset=number) if isinstance(value, Pointer) else number


@dataclass(slots=True)
class _Glance:
    loop: tree.Loop
    before: Path
    symbols: dict[Location, str | None]
    endings: list[Path]

    def counting(self, locations: list[Location]) -> Counting | None:
        steps = {place: step for place in self.symbols if (step := self._step(place))}
        tests = self._common_tests()
        tested = frozenset().union(*(test.value.names for test in tests))
        counter = next(
            (p for p, s in steps.items() if s == ONE and self.symbols[p] in tested), None
        )
        first = self._start(counter) if counter else ZERO
        name = f"{counter.name if isinstance(counter, tree.Register) else 'trip'}"
        name = f"{name}#loop{self.before.serial + 1}"
        numbers = {p: self._start(p) + s * (variable(name) - first) for p, s in steps.items()}
        known = {self.symbols[place] or "": number for place, number in numbers.items()}
        conditions = [test.substitute(known) for test in tests]
        last = self._last(name, first, conditions) or self._last(
            name, first, self._unsigned_floors(numbers, steps)
        )
        if last is None:
            return None
        state = self.before.state
        reals = tuple(p for p in locations if isinstance(type_of(p, state), tree.Precision))
        rest = [place for place in locations if place not in reals and place not in steps]
        inductions: dict[Location, Value | Unknown] = {
            place: _with_number(value_at(place, self.before), number)
            for place, number in numbers.items()
        }
        others = self._left_by(rest, known, name) | self._toggles(rest, variable(name) - first)
        compares = any(ending.real_tests > self.before.real_tests for ending in self.endings)
        return Counting(id(self.loop), name, first, last, inductions, others, reals, compares)

    def _start(self, place: Location) -> Polynomial:
        return _number(value_at(place, self.before)) or ZERO

    def _end(self, place: Location) -> Value | Unknown:
        """If it is the same on every path."""
        values = {value_at(place, ending) for ending in self.endings}
        return values.pop() if len(values) == 1 else Unknown()

    def _is_closed(self, value: Value | Unknown | Condition) -> bool:
        """Whether it has none of this glance's symbols."""
        return all(serial_of(name) <= self.before.serial for name in names_in(value))

    def _step(self, place: Location) -> Polynomial | None:
        symbol, end = self.symbols[place], self._end(place)
        number = _number(end)
        if symbol is None or number is None:
            return None
        if _with_number(value_at(place, self.before), number) != end:
            return None
        step = number - variable(symbol)
        return step if self._is_closed(step) else None

    def _common_tests(self) -> list[Condition]:
        taken = [
            [t if holds else t.negation for t, holds in e.decisions if isinstance(t, Condition)]
            for e in self.endings
        ]
        return [test for test in taken[0] if all(test in other for other in taken)]

    def _unsigned_floors(
        self, numbers: dict[Location, Polynomial], steps: dict[Location, Polynomial]
    ) -> list[Condition]:
        """A loop that no test ends may end when a counter wraps around."""
        types = {place: type_of(place, self.before.state) for place in numbers}
        unsigned = [p for p, t in types.items() if isinstance(t, tree.IntType) and not t.signed]
        return [at_most(0, numbers[place] + steps[place]) for place in unsigned]

    def _last(self, name: str, first: Polynomial, tests: list[Condition]) -> Polynomial | None:
        """The first trip at which one of the tests fails."""
        path, last = self.before, None
        for test in filter(self._is_closed, tests):
            if path.evident(test.substitute({name: first}).negation):
                return first
            if (limit := _first_failure(test, name, path)) is None:
                continue
            if test.is_disequality and not path.test(at_most(first, limit)):
                if last is None and test is tests[-1]:
                    raise path.stuck("the loop may step past its end")
            elif last is None or path.test(at_most(limit, last)):
                last = limit
        return last

    def _toggles(self, places: list[Location], done: Polynomial) -> dict[Location, Value | Unknown]:
        """As by `weight = 6 - weight`."""
        values: dict[Location, Value | Unknown] = {}
        for place in places:
            symbol, end = self.symbols.get(place), self._end(place)
            total = (
                (end + variable(symbol)).value if symbol and isinstance(end, Polynomial) else None
            )
            if total is not None and (start := self._start(place)).value is not None:
                values[place] = start + (done - quotient(done, 2) * 2) * (start * -2 + total)
        return values

    def _left_by(
        self, places: list[Location], known: dict[str, Polynomial], name: str
    ) -> dict[Location, Value | Unknown]:
        values: dict[Location, Value | Unknown] = dict.fromkeys(places, Unknown())
        for place in places * len(places):
            end = substitute_value(self._end(place), known)
            if isinstance(values[place], Unknown) and self._is_closed(end):
                values[place] = substitute_value(end, {name: variable(name) - 1})
                if (symbol := self.symbols.get(place)) and (number := _number(values[place])):
                    known = {**known, symbol: number}
        return values


def _first_failure(test: Condition, name: str, path: Path) -> Polynomial | None:
    slope, rest = test.value.linear_in(name) or (ZERO, ZERO)
    if slope == ZERO or test.relation is Relation.EQ:
        return None
    if test.is_disequality:
        return (-rest).exact_quotient(slope)
    if slope.value is not None:
        return quotient(rest - slope, -slope.value) if slope.value < 0 else None
    if slope.terms[0][1] > 0 or not path.test(at_most(slope, -1)):
        return None
    trips, spare = rest.divide(-slope)
    return trips if spare.constant < 0 else trips + 1
