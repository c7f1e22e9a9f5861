"""Gets past a loop: by a summary, which is checked here as Coq will check it, or trip by trip."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

from certgen import tree
from certgen.contract.terms import Sort
from certgen.frontend.traverse import walk
from certgen.provers.loops import rows
from certgen.provers.loops.agreement import require_state
from certgen.provers.loops.arbitrary import arbitrary_summary
from certgen.provers.loops.conditions import at_most
from certgen.provers.loops.counting import Counting, count_trips, value_at
from certgen.provers.loops.outcomes import Endings, Outcome, Trip
from certgen.provers.loops.path import Mode, NoClosedForm, Path, Recurrence, Restart, Stuck, explore
from certgen.provers.loops.progressions import progressions
from certgen.provers.loops.script import Arrive, Changes, Restate, Summarise
from certgen.provers.loops.state import Cell, Unknown
from certgen.provers.loops.stepping import step_through
from certgen.provers.loops.summary import (
    Peel,
    Summary,
    counters,
    enter_trip,
    real_in,
    summarise,
    with_arbitrary_reals,
)
from certgen.provers.polynomial import Polynomial, variable

MOST_UNROLLED = 256
_SHORT, _SHORT_SUM = 4, 32
"""Loops of so few trips are unrolled: any loop, and one that adds up, as over a table."""
_MOST_UNROLLED_IF_HEAVY = 8
"""For a loop of sweeps, whose terms grow with each trip, and for one whose cases double."""
_MOST_PEELED = 4
_HINGES = "whether the loop ends hinges on a comparison of floating-point numbers"


class _Next(Enum):
    FIRST_TRIP = "first trip"
    LAST_TRIP = "last trip"
    EVERY_TRIP = "every trip"


@dataclass(frozen=True, slots=True)
class _Skip:
    then: _Next
    left: Sequence[tuple[Outcome, Path]] = ()
    """The paths that leave the loop among the trips that are skipped."""
    phases: Sequence[Path] | None = None
    """After a time loop, the path in each phase."""
    count: int | None = None

    def heads(self, path: Path) -> Sequence[Path]:
        return [path] if self.phases is None else self.phases


def run_loop(loop: tree.Loop, path: Path, trip: Trip, peeled: int = 0) -> Endings:
    path.span = loop.span if loop.span.file else path.span
    if peeled > _MOST_PEELED:
        raise path.stuck("the trips of the loop follow no pattern")
    endings: Endings = []
    cases = explore(path, lambda p: _skip(loop, p, trip, peeled == 0))
    endings += [end for skip, _ in cases for end in skip.left]
    for skip, head in [(case, one) for case, p in cases for one in case.heads(p)]:
        if skip.then is _Next.EVERY_TRIP:
            endings += _unroll(loop, head, trip, skip.count)
        else:
            again, left = _checked_trip(loop, head, trip, skip.then is _Next.LAST_TRIP)
            endings += left + [end for p in again for end in run_loop(loop, p, trip, peeled + 1)]
    return endings


def _checked_trip(
    loop: tree.Loop, path: Path, trip: Trip, is_last: bool = False
) -> tuple[list[Path], Endings]:
    """Only the last trip by the count may both compare reals and leave the loop."""
    real_tests, span = path.real_tests, path.span
    again, left = trip(loop, path)
    for _, ending in left:
        if (again or not is_last) and ending.real_tests > real_tests:
            raise replace(ending, span=span).stuck(_HINGES)
    return again, left


def _unroll(loop: tree.Loop, path: Path, trip: Trip, count: int | None) -> Endings:
    going, endings = [path], []
    at_head = replace(path)
    for done in range(MOST_UNROLLED + 2):
        trips = [_checked_trip(loop, p, trip, done == count) for p in going]
        going = [p for again, _ in trips for p in again]
        endings += [end for _, left in trips for end in left]
        paths = [*going, *(p for _, p in endings)]
        if count is None and any(p.real_tests > at_head.real_tests for p in paths):
            raise at_head.stuck(_HINGES)
        if not going:
            return endings
        if count is None and endings and path.mode is not Mode.GLANCE:
            break
    raise at_head.stuck("the number of trips of the loop is not found")


def _skip(loop: tree.Loop, path: Path, trip: Trip, is_first: bool) -> _Skip:
    """Moves `path` past the trips that a summary covers."""
    counting = count_trips(loop, path, trip)
    if counting is None:
        if path.mode is Mode.GLANCE:
            raise path.stuck("the number of trips of the loop is not found")
        return _Skip(_Next.EVERY_TRIP)
    path.run.note_sizes(counting.first, counting.last)
    if path.evident(at_most(counting.last, counting.first)) or not path.test(
        at_most(counting.first, counting.last)
    ):
        return _Skip(_Next.LAST_TRIP)
    if path.mode is Mode.GLANCE:
        dropped = {place: Unknown(loop, place) for place in counting.reals}
        glanced = Summary(counting, counters(loop, counting, path) | dropped, {}, {})
        _pass_over(_with_open_reals(glanced, path), path)
        return _Skip(_Next.LAST_TRIP)
    if _is_unrolled(loop, counting, path):
        return _Skip(_Next.EVERY_TRIP, count=counting.count)
    if is_first and path.mode is Mode.PROVE and _has_claim(loop, path) and not path.state.passed:
        return _Skip(_Next.FIRST_TRIP)
    is_aside = _is_aside(loop, path)
    is_long = is_aside or counting.count is None or counting.count > _most_unrolled(loop, counting)
    if is_long:
        path.run.knowledge.too_long.add(id(loop))
    try:
        try:
            return _summarised(loop, counting, path, trip, is_aside)
        except Stuck as stuck:
            is_in_body = path.run.claim.label is not None and not path.run.is_rounded
            if not is_long or not is_in_body or _is_blameless(loop, stuck):
                raise
            path.run.knowledge.formless.add(id(loop))
            return _with_arbitrary_cells(loop, counting, path, trip, is_first)
    except Peel:
        return _Skip(_Next.FIRST_TRIP)
    except Stuck as stuck:
        if is_long or _is_blameless(loop, stuck):
            raise
        path.run.knowledge.unrolled.add(id(loop))
        raise Restart from None


def _is_blameless(loop: tree.Loop, stuck: Stuck) -> bool:
    """A sweep that reads what a time loop around it leaves out gains nothing by being unrolled."""
    if not isinstance(stuck, NoClosedForm) or stuck.loop is loop:
        return False
    return not has_sweep(loop) or any(node is loop for node in walk(stuck.loop))


def _has_claim(loop: tree.Loop, path: Path) -> bool:
    label = path.run.claim.label
    return label is not None and tree.Observe(label) in walk(loop)


def _is_aside(loop: tree.Loop, path: Path) -> bool:
    """Whether the claim is about another part of the body, or about one trip."""
    inputs = {label for label, _, _ in path.run.claim.inputs}
    is_before_input = not inputs <= path.observed
    return path.state.passed or is_before_input or _has_claim(loop, path)


def has_sweep(loop: tree.Loop) -> bool:
    return any(isinstance(node, tree.Loop | tree.Call) for node in walk(loop.body, loop.step))


def _may_nest(loop: tree.Loop, path: Path) -> bool:
    """A call, as of an integrand, hides no loop if no other function has one."""
    subject = path.run.claim.subject
    others = (f.body for name, f in subject.program.functions.items() if name != subject.name)
    reached = walk(loop.body, loop.step, *others)
    return has_sweep(loop) and any(isinstance(node, tree.Loop) for node in reached)


def _most_unrolled(loop: tree.Loop, counting: Counting) -> int:
    is_nest = any(isinstance(node, tree.Loop) for node in walk(loop.body))
    return _MOST_UNROLLED_IF_HEAVY if is_nest or counting.compares_reals else MOST_UNROLLED


def _summarised(
    loop: tree.Loop, counting: Counting, path: Path, trip: Trip, is_aside: bool
) -> _Skip:
    """An outermost loop whose arrays have no closed form may be a time loop."""
    try:
        if id(loop) in path.run.knowledge.formless:
            raise path.no_closed_form(loop, "its arrays")
        return _Skip(_Next.LAST_TRIP, _by_summary(loop, counting, path, trip))
    except (NoClosedForm, Recurrence) as failure:
        if path.mode is not Mode.PROVE or path.variables or is_aside or not has_sweep(loop):
            raise
        if isinstance(failure, Recurrence) and id(loop) not in path.run.knowledge.too_long:
            raise
        checked = partial(_checked_trip, trip=trip)
        phases, left = step_through(loop, counting, path, checked, failure)
        return _Skip(_Next.LAST_TRIP, left, phases)


def _with_arbitrary_cells(
    loop: tree.Loop, counting: Counting, path: Path, trip: Trip, is_first: bool
) -> _Skip:
    summary, cycle, period = arbitrary_summary(loop, counting, path, trip, is_first)
    left = _pass_by(loop, summary, path, cycle)
    return _Skip(_Next.LAST_TRIP if period == 1 else _Next.EVERY_TRIP, left, count=period - 1)


def _with_open_reals(summary: Summary, path: Path) -> Summary:
    opened = {place: path.fresh(Sort.REAL) for place in summary.counting.reals}
    return replace(summary, values={**summary.values, **opened})


def _is_unrolled(loop: tree.Loop, counting: Counting, path: Path) -> bool:
    if counting.count is None or counting.count > MOST_UNROLLED:
        return False
    adds_up = any(not isinstance(value_at(place, path), Unknown) for place in counting.reals)
    return id(loop) in path.run.knowledge.unrolled or counting.count <= (
        _SHORT_SUM if adds_up and not counting.compares_reals else _SHORT
    )


def _by_summary(loop: tree.Loop, counting: Counting, path: Path, trip: Trip) -> Endings:
    for length in path.run.knowledge.rows.get(id(loop), ()):
        count = (counting.last - counting.first).exact_quotient(length)
        if count is None or not path.test_all([at_most(0, count), at_most(1, length)]):
            break
        trip = partial(_along_row, counting, length, trip)
        name = f"{counting.variable}row"
        counting = counting.renamed(name, count, counting.first + variable(name) * length)
    return _skip_trips(loop, counting, path, trip)


def _along_row(
    whole: Counting, length: Polynomial, trip: Trip, loop: tree.Loop, path: Path
) -> tuple[list[Path], Endings]:
    """The trips of one row, as if they were one trip of a loop over the rows."""
    name = f"{whole.variable}column"
    position = whole.first + variable(f"{whole.variable}row") * length + variable(name)
    counting = replace(whole.renamed(name, length, position), loop=0)
    cases = explore(path, lambda p: _skip_trips(loop, counting, p, trip))
    return [p for _, p in cases], [end for left, _ in cases for end in left]


def _skip_trips(loop: tree.Loop, counting: Counting, path: Path, trip: Trip) -> Endings:
    try:
        summary = _summary(loop, counting, path, rows.adopting(trip, (), counting))
    except rows.Unexpected as unexpected:
        expected = rows.expect(unexpected.regions, counting, path)
        trip = rows.adopting(trip, expected, counting)
        summary = replace(_summary(loop, counting, path, trip), witnesses=expected)
    return _pass_by(loop, summary, path, trip)


def _summary(loop: tree.Loop, counting: Counting, path: Path, trip: Trip) -> Summary:
    try:
        return summarise(loop, counting, path, trip, {})
    except Stuck as stuck:
        if _may_nest(loop, path) or _is_blameless(loop, stuck):
            raise
        if not (given := progressions(loop, counting, path, trip)):
            raise
        return summarise(loop, counting, path, trip, given)


def _pass_by(loop: tree.Loop, summary: Summary, path: Path, trip: Trip) -> Endings:
    summary = with_arbitrary_reals(loop, summary, path)
    left = _prove_trip(loop, summary, path, trip) if path.mode is Mode.PROVE else []
    _pass_over(summary, path)
    return left


def _pass_over(summary: Summary, path: Path) -> None:
    """Coq's reals are then respelt, so that they are word for word the same as these."""
    last = summary.counting.last
    registers = summary.changes(last, path.state).registers
    if respelt := {register: value for register, value in registers.items() if real_in(value)}:
        path.steps.append(Restate(Changes(respelt)))
    path.state = summary.state_at(last, path.state)
    path.stored += tuple(place for place in summary.values if isinstance(place, Cell))
    path.serial += 1


def _prove_trip(loop: tree.Loop, summary: Summary, path: Path, trip: Trip) -> Endings:
    counting, inside = summary.counting, path.branch()
    name, now = counting.variable, variable(counting.variable)
    enter_trip(counting, inside)
    inside.state = summary.state_at(now, path.state)
    head, steps = replace(inside), inside.steps
    again, left = _checked_trip(loop, inside, trip)
    for ending in again:
        ending.span = path.span
        require_state(ending, summary.required(now + 1, path.state), summary.increments, head)
        ending.steps.append(Arrive(name, summary.witnesses))
    changes = summary.changes(now, path.state)
    path.steps.append(
        Summarise(name, counting.first, counting.last, changes, steps, summary.witnesses)
    )
    return left
