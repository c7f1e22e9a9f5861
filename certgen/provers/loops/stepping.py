"""Time loops: the twin of `Loops/Stepping.v`.

The array that a step reads is left open, but for an invariant of each cell. What else a step
writes is scratch space. Pointers that trade places make a cycle of phases.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term
from certgen.frontend import traverse
from certgen.provers.loops import clauses, goals, halves, memory, reals, rows, truncation, writes
from certgen.provers.loops.agreement import any_index, require_state
from certgen.provers.loops.conditions import (
    Condition,
    Formula,
    Junction,
    conditions_in,
    equal,
    every,
)
from certgen.provers.loops.counting import Counting, value_at
from certgen.provers.loops.invariants import CELL, Invariant, invariant_of
from certgen.provers.loops.outcomes import Endings, Trip
from certgen.provers.loops.path import Lacks, NoClosedForm, Path, Recurrence, Stuck, explore
from certgen.provers.loops.rounded.drift import Computed, Drift, drift_of
from certgen.provers.loops.rounded.formulas import as_number
from certgen.provers.loops.script import (
    ArriveInPhase,
    CellIs,
    Clause,
    Close,
    CloseCells,
    Halfway,
    InPhase,
    Instance,
    OpenCells,
    Phase,
    StepThrough,
    Turn,
)
from certgen.provers.loops.state import (
    ArrayKey,
    Beneath,
    Cell,
    Choice,
    Layer,
    Location,
    Pointer,
    State,
    Unknown,
    Value,
    at_index,
    when,
)
from certgen.provers.loops.summary import (
    Summary,
    Trial,
    counters,
    enter_trip,
    is_wanted,
    real_in,
    try_trip,
    with_reals,
)
from certgen.provers.polynomial import ONE, ZERO, Polynomial, variable
from certgen.statement.names import coq_name

_MOST_PHASES = 2
_HALOS = (1, 2)
Guards = dict[ArrayKey, dict[tuple[Condition, ...], None]]


def step_through(
    loop: tree.Loop, counting: Counting, path: Path, trip: Trip, failure: Stuck
) -> tuple[list[Path], Endings]:
    """The path after the last step in each phase, and the paths that leave before.

    `failure` is why there is no closed form.
    """
    scalars = (
        p for p in counting.reals if not isinstance(p, Cell) or _is_lone(p.array, path.state)
    )
    counting = replace(counting, reals=tuple(scalars))
    cycle = _cycle(loop, counting, path, trip)
    summaries, written = cycle.summaries, cycle.written
    for keys in cycle.open_arrays(path.state):
        invariant = _invariant(loop, cycle, keys[0], path)
        try:
            time_loop = _TimeLoop(loop, trip, path, summaries, keys, written, invariant)
            time_loop = time_loop.explicit() if walk.find(t.BigO, invariant.term) else time_loop
            return (time_loop.with_drift() if path.run.is_rounded else time_loop).prove()
        except Lacks:
            raise
        except Stuck as stuck:
            failure = stuck if isinstance(failure, NoClosedForm | Recurrence) else failure
    raise failure


def _with_every_step(loop: tree.Loop, counting: Counting) -> Counting:
    """The last step of a `do ... while` does not come back to the head."""
    is_tested_last = any(isinstance(node, tree.Break) for node in traverse.walk(loop.step))
    return replace(counting, last=counting.last + 1) if is_tested_last else counting


@dataclass(frozen=True, slots=True)
class _Cycle:
    summaries: list[Summary]
    """The state in each phase, but for the open array."""
    trials: list[Trial]
    written: Guards
    is_by_parity: bool
    """Whether the step's number chooses the buffers, and no pointer tells which is which."""

    def open_arrays(self, state: State) -> Iterator[list[ArrayKey]]:
        """The choices, each with one array for each phase."""
        if self.is_by_parity:
            even, odd = (self._carried(t.read - _written_by(t).keys(), state) for t in self.trials)
            yield from map(list, zip(even, odd, strict=False))
            return
        start = self.summaries[0].values
        for key in self._carried(self.trials[0].read, state):
            yield [_moved(key, start, summary.values, state) for summary in self.summaries]

    def _carried(self, read: set[ArrayKey], state: State) -> list[ArrayKey]:
        grids = (key for key in read & self.written.keys() if not _is_lone(key, state))
        keys = (key for key in grids if isinstance(state.array(key).element, tree.Precision))
        return sorted(keys, key=lambda key: (key.region, key.array))


def _is_lone(key: ArrayKey, state: State) -> bool:
    """Such as a member of a struct."""
    return state.array(key).shape == (ONE,) and not state.array(key).open_axes


def _cycle(
    loop: tree.Loop, counting: Counting, path: Path, trip: Trip, is_by_parity: bool = False
) -> _Cycle:
    values = counters(loop, counting, path)
    turning = [p for p, v in values.items() if isinstance(v, Unknown) and is_wanted(loop, p, path)]
    pointers = first = {place: value_at(place, path) for place in turning}
    summaries: list[Summary] = []
    trials: list[Trial] = []
    written: Guards = {}
    while len(trials) < _MOST_PHASES and all(isinstance(v, Pointer) for v in pointers.values()):
        guess, start = Summary(counting, values | pointers, {}, {}), _with_all_cells_set(path)
        if is_by_parity:
            start.assume(_in_phase(counting, variable(counting.variable), len(trials), 2))
        trials.append(trial := try_trip(loop, guess, start, trip))
        if not is_by_parity and _takes_turns(trial):
            return _cycle(loop, counting, path, trip, is_by_parity=True)
        summaries.append(with_reals(loop, guess, trial, path)[0])
        for key, layers in _written_by(trial).items():
            for layer in layers:
                guard = tuple(c for c in layer.guard if counting.variable not in c.value.names)
                written.setdefault(key, {})[guard] = None
        pointers = {place: value_at(place, trial.endings[0]) for place in turning}
        if pointers == first and len(trials) > is_by_parity:
            lost = {k: tuple(Layer(g, Unknown(loop)) for g in gs) for k, gs in written.items()}
            summaries = [replace(summary, layers=lost) for summary in summaries]
            return _Cycle(summaries, trials, written, is_by_parity)
    raise path.stuck("the steps of this loop do not go round one or two buffers")


def _in_phase(counting: Counting, trip: Polynomial, phase: int, period: int) -> Condition:
    return equal(trip, counting.first + variable(f"{counting.variable}cycles") * period + phase)


def _written_by(trial: Trial) -> dict[ArrayKey, list[Layer]]:
    new = {
        key: [w for e in trial.endings for w in writes.new_layers(array, e.state.array(key))]
        for key, array in trial.start.arrays()
    }
    return {key: layers for key, layers in new.items() if layers}


def _takes_turns(trial: Trial) -> bool:
    """Whether two cases of a step write different arrays."""
    arrays = [_written_by(replace(trial, endings=[ending])).keys() for ending in trial.endings]
    return any(one - other and other - one for one, other in combinations(arrays, 2))


def _invariant(loop: tree.Loop, cycle: _Cycle, key: ArrayKey, path: Path) -> Invariant:
    """The claim may be about a copy of the array without its ghost cells."""
    summary, array = cycle.summaries[0], path.state.array(key)
    counting = _with_every_step(loop, summary.counting)
    registers = summary.state_at(variable(counting.variable), path.state).registers
    oracle, sweeps = path.run.oracle, [every(guard) for guard in cycle.written[key]]

    def is_swept(cells: Formula) -> bool:
        pairs = (((cells, sweep), (sweep, cells)) for sweep in sweeps)
        return any(all(oracle.implies((*path.facts, a), b) for a, b in pair) for pair in pairs)

    for halo in _HALOS:
        with suppress(Stuck):
            if is_swept((found := invariant_of(counting, array, halo, registers, path)).range):
                return found
    return invariant_of(counting, array, 0, registers, path)


def _with_all_cells_set(path: Path) -> Path:
    """So that a later phase can be tried without the earlier ones."""
    state = path.state
    for key, array in state.arrays():
        if isinstance(array.element, tree.Precision) and not _is_lone(key, state):
            state = state.with_array(key, replace(array, layers=(Layer((), CELL),)))
    return replace(path, state=state)


def _moved(
    key: ArrayKey,
    before: Mapping[Location, Value | Unknown],
    after: Mapping[Location, Value | Unknown],
    state: State,
) -> ArrayKey:
    """The array that the pointers to this one point to in another phase."""
    for place, value in before.items():
        later = after[place]
        if isinstance(value, Pointer) and isinstance(later, Pointer):
            chains = (rows.led_to(pointer.region, state) for pointer in (value, later))
            if moved := dict(zip(*chains, strict=False)).get(key.region):
                return ArrayKey(moved, key.array)
    return key


def _where(guard: Formula, yes: Choice, no: Choice) -> Choice:
    if isinstance(guard, Condition):
        return when((guard,), yes, no)
    choice = yes if guard.is_conjunction else no
    for part in reversed(guard.parts):
        choice = _where(part, choice, no) if guard.is_conjunction else _where(part, yes, choice)
    return choice


@dataclass(frozen=True, slots=True)
class _TimeLoop:
    loop: tree.Loop
    trip: Trip
    before: Path
    summaries: list[Summary]
    keys: list[ArrayKey]
    """The open array of each phase."""
    written: Guards
    invariant: Invariant
    drift: Drift | None = None
    """For a machine's run."""
    survey: list[Computed] | None = None
    """If set, it collects the value of each open cell, and nothing is proved of them."""

    @property
    def counting(self) -> Counting:
        return self.summaries[0].counting

    @property
    def _sort(self) -> Sort:
        return Sort.MACHINE if self.before.run.is_rounded else Sort.REAL

    @property
    def _moves(self) -> bool:
        """Whether the open cells lie in another row at each step."""
        parts = conditions_in(self.invariant.range)
        return any(self.counting.variable in part.value.names for part in parts)

    def _open_at(self, key: ArrayKey, trip: Polynomial) -> Formula:
        return self._kept_open(key).substitute({self.counting.variable: trip})

    def explicit(self) -> "_TimeLoop":
        """For a claim with `O(...)`. A first pass tells the error of one step."""

        def bounded_by(bound: Term) -> Invariant:
            return replace(self.invariant, term=truncation.bounded_by(self.invariant.term, bound))

        trial = replace(self, before=self.before.branch(), invariant=bounded_by(build.real(0)))
        trial.prove()
        errorless = trial.before.steps[-1]
        assert isinstance(errorless, StepThrough)
        bound = truncation.bound_so_far(errorless, self.counting, self.before)
        return replace(self, invariant=bounded_by(bound))

    def with_drift(self) -> "_TimeLoop":
        """A first pass tells how much a step can add to the size and the error of a cell."""
        survey: list[Computed] = []
        replace(self, before=self.before.branch(), survey=survey).prove()
        precision = self.before.state.array(self.keys[0]).element
        assert isinstance(precision, tree.Precision)
        drift = drift_of(survey, precision, self.counting, self.before)
        invariant = replace(self.invariant, term=drift.strengthened(self.invariant.term))
        return replace(self, drift=drift, invariant=invariant)

    def prove(self) -> tuple[list[Path], Endings]:
        counting, now = self.counting, variable(self.counting.variable)
        entry = self.before.branch()
        entry_steps = entry.steps
        self._arrive(entry, 0, counting.first, ZERO, None)
        heads = [self._head(phase, now) for phase in range(len(self.keys))]
        trips = [head.steps for head in heads]
        left = [end for phase, head in enumerate(heads) for end in self._step(phase, head)]
        ends = [self._head(phase, counting.last) for phase in range(len(self.keys))]
        phases = tuple(
            Phase(key, self._kept_open(key), summary.changes(now, self.before.state))
            for key, summary in zip(self.keys, self.summaries, strict=True)
        )
        rank = len(self.before.state.array(self.keys[0]).shape)
        self.before.steps.append(
            StepThrough(
                counting.variable,
                counting.first,
                counting.last,
                rank,
                CELL,
                self.invariant.term,
                phases,
                entry_steps,
                trips,
                [end.steps for end in ends],
                (self.drift.precision, self.drift.size) if self.drift else None,
            )
        )
        for end in ends:
            if end.run.oracle.is_absurd(end.facts):
                end.steps.append(Close.ABSURD)
        return [end for end in ends if Close.ABSURD not in end.steps], left

    def _name(self, role: str) -> str:
        """Of open cells. Messages show it up to the `#`."""
        spelt = self.before.state.regions[self.keys[0].region].name
        return (
            f"{spelt.strip('`') if spelt.startswith('`') else 'buffer'}#{role}{self.before.serial}"
        )

    def _covered(self, key: ArrayKey) -> Formula:
        """The claim's cells, and those with a sample on entry that no step writes."""
        covered = self.invariant.range
        sampled = self.before.run.sampled.get(self.keys[0])
        if sampled is None or self._moves or self._implies(every(sampled), covered):
            return covered
        wider = Junction(False, (covered, every([*sampled, self._written(key).negation])))
        is_same = self._implies(every(sampled), wider) and self._implies(wider, every(sampled))
        return every(sampled) if is_same else wider

    def _written(self, key: ArrayKey) -> Formula:
        return Junction(False, tuple(map(every, self.written.get(key, ()))))

    def _kept_open(self, key: ArrayKey) -> Formula:
        """A buffer that will be scratch space next keeps the cells that no step writes."""
        covered, written = self._covered(key), self._written(key)
        if (len(self.keys) == 1 and not self._moves) or self._implies(covered, written):
            return covered
        return every([covered, written])

    def _implies(self, given: Formula, goal: Formula) -> bool:
        return self.before.run.oracle.implies((*self.before.facts, given), goal)

    def _head(self, phase: int, trip: Polynomial) -> Path:
        """At the head of a step, or after the last one."""
        counting, path = self.counting, self.before.branch()
        cycles, name = f"{counting.variable}cycles", self._name("now")
        if trip == variable(counting.variable):
            enter_trip(counting, path)
            path.variables += (cycles,) if len(self.keys) > 1 else ()
        else:
            path.serial += 1
        if len(self.keys) > 1:
            path.assume(_in_phase(counting, trip, phase, len(self.keys)))
        path.steps.append(InPhase(cycles, name))
        path.state = self.summaries[phase].state_at(trip, path.state)
        self._know(name, self.keys[phase], self._open_at(self.keys[phase], trip), trip, path)
        return path

    def _step(self, phase: int, head: Path) -> Endings:
        key, name = self.keys[phase], self.counting.variable
        now, following = variable(name), (phase + 1) % len(self.keys)
        if self._kept_open(key) != self._covered(key) and not self._moves:
            self._hide(self._name("wider"), key, self._covered(key), now, head)
        start = replace(head)
        second = len(self.keys) == 1 and not head.run.is_rounded and halves.second_step(self.loop)
        if second:
            head.stop = second, partial(self._open_halfway, start.state)
        again, left = self.trip(self.loop, head)
        for ending in again:
            for shown, own, closed, opened in ending.hidden:
                if ending.state.array(own) is opened:
                    ending.steps.append(CloseCells(shown))
                    ending.state = ending.state.with_array(own, closed)
            cycles = variable(f"{name}cycles") + (0 if following else 1)
            self._arrive(ending, following, now + 1, cycles, start)
        return left

    def _open_halfway(self, at_head: State, path: Path) -> None:
        """The other buffer now meets the invariant of half a trip later.

        So do the cells of it that no step writes, if a hypothesis speaks of them.
        """
        now, name = self.counting.variable, f"{self.counting.variable}half"
        own, run = at_head.array(self.keys[0]), path.run
        term = halves.half_a_trip_on(self.invariant.term, now)
        invariant = replace(self.invariant, term=reals.substitute(term, {now: variable(name)}))
        summary = replace(self.summaries[0], counting=replace(self.counting, variable=name))
        half = replace(self, invariant=invariant, summaries=[summary])
        given = {
            run.named_arrays.get(e.name) for e in walk.find(t.Element, *run.about_cells.values())
        }
        for key, array in at_head.arrays():
            is_alike = key != self.keys[0] and array.shape[1:] == own.shape[1:]
            if is_alike and not _is_lone(key, at_head) and path.state.array(key) is not array:
                covered = self._covered(self.keys[0])
                guard = covered if key in given else every([covered, self._written(key)])
                path.steps.append(Halfway(name, len(own.shape), CELL, invariant.term))
                half._hide(self._name("half"), key, guard, variable(now), path)
                return

    def _hide(self, name: str, key: ArrayKey, guard: Formula, trip: Polynomial, path: Path) -> None:
        """Opens cells until the end of the trip."""
        closed = path.state.array(key)
        self._open(name, key, guard, trip, path)
        path.hidden += ((name, key, closed, path.state.array(key)),)

    def _arrive(
        self, path: Path, phase: int, trip: Polynomial, cycles: Polynomial, head: Path | None
    ) -> None:
        key, summary = self.keys[phase], self.summaries[phase]
        name, guard = self._name("next"), self._open_at(key, trip)
        path.span = self.before.span
        clause = self._open(name, key, guard, trip, path)
        wanted = self._opened(name, key, guard, summary.state_at(trip, self.before.state))
        if head is None:
            wanted = replace(wanted, registers={})
        require_state(path, wanted, summary.increments if head else {}, head or path)
        index = tuple(v.name for v in clause.variables)
        whole = Instance(clause, tuple(map(variable, index)))
        path.steps.append(ArriveInPhase(self.counting.variable, phase, cycles, name, whole, index))

    def _open(
        self, name: str, key: ArrayKey, guard: Formula, trip: Polynomial, path: Path
    ) -> Clause:
        """Proves the invariant of each cell, and then forgets all else about them."""
        array, inside = path.state.array(key), path.branch()
        index = any_index(array, inside)
        names, here = inside.variables[-len(index) :], at_index(index)
        path.steps.append(
            OpenCells(name, self.counting.variable, trip, key, guard, names, inside.steps)
        )
        inside.assume(guard.substitute(here))
        if inside.run.oracle.is_absurd(inside.facts):
            inside.steps.append(Close.ABSURD)
            return self._know(name, key, guard, trip, path)
        memory.note_cell(key, index, inside)
        what = f"a cell of {path.state.regions[key.region].name}"
        goal = reals.substitute(self.invariant.term, {**here, self.counting.variable: trip})
        if self.drift:
            self.drift.limit_size(trip, inside)
        for cell, case in explore(inside, lambda p: p.known(memory.look_up(array, index, p), what)):
            value = real_in(cell) or CELL
            value = as_number(value) if path.run.is_rounded else value
            case.steps.append(CellIs(value))
            wanted = reals.replace_terms(goal, {CELL: value})
            if self.survey is not None:
                self.survey.append(Computed(value, case, trip == self.counting.first))
            elif self.drift:
                self.drift.keep(value, wanted, case)
            else:
                goals.Goals({}).prove(wanted, case)
        return self._know(name, key, guard, trip, path)

    def _know(
        self, name: str, key: ArrayKey, guard: Formula, trip: Polynomial, path: Path
    ) -> Clause:
        """Gives the path open cells that meet the invariant."""
        array = path.state.array(key)
        index = tuple(t.Variable(f"@open{axis}", Sort.INT) for axis in range(len(array.shape)))
        here = at_index(tuple(variable(i.name) for i in index))
        term = reals.substitute(self.invariant.term, {**here, self.counting.variable: trip})
        clause = Clause(
            f"{coq_name(name)}meets",
            (*(Turn.INSTANCE, Turn.GUARD) * len(index), Turn.GUARD),
            index,
            (*array.bounds(tuple(here.values())), guard.substitute(here)),
            reals.replace_terms(term, {CELL: t.Element(name, index, self._sort)}),
        )
        if self.drift:
            self.drift.know(name, clause, path)
        else:
            path.clauses += tuple(clauses.parts_of(clause))
        path.state = self._opened(name, key, guard, path.state)
        return clause

    def _opened(self, name: str, key: ArrayKey, guard: Formula, state: State) -> State:
        array = state.array(key)
        cell: Term = t.Element(name, tuple(c.term for c in array.coordinates), self._sort)
        return state.with_array(key, array.covered(Layer((), _where(guard, cell, Beneath.BENEATH))))
