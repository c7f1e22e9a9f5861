"""Finds data races in OpenMP loops and regions, in one serial run."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from certgen import tree
from certgen.errors import Span, UnsupportedError
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.memory import Block, Value
from certgen.evaluator.monitor import Monitor
from certgen.tree import Role

_RANGE_STEP = 4
"""A `memcpy` or `memset` is recorded at every fourth byte, where any `int` or real starts."""


class DataRace(UndefinedBehaviour):
    pass


class _Worker(NamedTuple):
    """Who in a team makes an access."""

    share: object = None
    """The `for`, `single` or `section` that is under way. None for every thread."""
    iteration: int = -1

    def may_race(self, other: "_Worker") -> bool:
        """Two loops may be scheduled alike, and one loop is searched on its own."""
        if self.share is None or other.share is None:
            return True
        return self.share is not other.share and not self.iteration == other.iteration >= 0


@dataclass(slots=True, eq=False)
class _Region:
    """One execution of a parallel loop, and the first iteration to touch each location."""

    loop: tree.Loop
    pragma: tree.Parallel
    depth: int
    private: frozenset[Block]
    is_parallel: bool
    iteration: int = -1
    reads: dict[Hashable, tuple[int, Span]] = field(default_factory=dict)
    writes: dict[Hashable, tuple[int, Span]] = field(default_factory=dict)
    since_barrier: dict[tuple[Hashable, bool], _Worker] = field(default_factory=dict)
    """For a team, the first to read each location, and the first to write it."""
    own: set[Block] = field(default_factory=set)
    """For a team, the blocks that each of its threads has allocated."""

    def access(self, location: Hashable, name: str, span: Span, writes: bool) -> None:
        if self.iteration < 0 or not self.is_parallel:
            return
        for earlier, verb in ((self.writes, "writes"), (self.reads, "reads"))[: 1 + writes]:
            iteration, first = earlier.get(location, (self.iteration, span))
            if iteration != self.iteration:
                race = (
                    f"data race: iteration {iteration} of a parallel loop {verb} {name}, "
                    f"and iteration {self.iteration} {'writes' if writes else 'reads'} it"
                )
                if not self.pragma.is_certain:
                    raise UnsupportedError(f"with several threads, there is a {race}", span)
                related = (self.pragma.span, "the loop is parallel"), (first, "the other access is")
                raise DataRace(race, related)
        (self.writes if writes else self.reads).setdefault(location, (self.iteration, span))

    def access_by(
        self, worker: _Worker, location: Hashable, name: str, span: Span, writes: bool
    ) -> None:
        """In a team. Code may keep its threads apart by other means, so this refutes nothing."""
        self.since_barrier.setdefault((location, writes), worker)
        for has_written in (True, False)[: 1 + writes]:
            other = self.since_barrier.get((location, has_written))
            if other is not None and other.may_race(worker):
                raise UnsupportedError(
                    f"the threads of a parallel region may race for {name}",
                    span,
                    "make it private, or order them by `single`, `critical` or a barrier",
                )


class _Lines:
    """Tells whether the run is at one of some lines, or in a call from one."""

    def __init__(self, lines: Collection[tuple[str, int]]) -> None:
        self._lines = lines
        self._calls = 0

    def count_call(self, call: tree.Call, change: int) -> None:
        self._calls += change * ((call.span.file, call.span.line) in self._lines)

    def hold(self, node: tree.Node) -> bool:
        return self._calls > 0 or (node.span.file, node.span.line) in self._lines


class RaceFinder(Monitor):
    def __init__(self, program: tree.Program) -> None:
        self._exclusive, self._team = _Lines(program.exclusive_lines), _Lines(program.team_lines)
        self._regions: list[_Region] = []
        self._depth = 0
        self._per_thread: set[Block] = set()
        """The blocks that a team allocates, so that each thread has its own."""
        self._team_locals: set[Block] = set()
        """Likewise for its declared objects, which only an orphaned loop cannot name."""

    def _racing(self, node: tree.Node) -> list[_Region]:
        return self._regions if self._regions and not self._exclusive.hold(node) else []

    def _count_call(self, call: tree.Call, change: int) -> None:
        self._depth += change
        self._exclusive.count_call(call, change)
        self._team.count_call(call, change)

    def entered(self, statement: tree.Loop | tree.Call, arguments: tuple[Value, ...]) -> None:
        if isinstance(statement, tree.Call):
            self._count_call(statement, 1)
        elif statement.parallel:
            private = frozenset(block for block, _ in arguments)
            pragma = statement.parallel
            if pragma.is_orphaned:
                self._team_locals = {block for block in self._team_locals if not block.ended}
                private |= self._team_locals
            is_parallel = not pragma.is_orphaned or self._team.hold(statement)
            self._regions.append(_Region(statement, pragma, self._depth, private, is_parallel))

    def iterated(self, loop: tree.Loop) -> None:
        if loop.parallel:
            self._regions[-1].iteration += 1

    def left(self, statement: tree.Loop | tree.Call) -> None:
        if isinstance(statement, tree.Call):
            self._count_call(statement, -1)
        elif statement.parallel:
            self._regions.pop()
            teams = [region for region in self._regions if region.pragma.role is Role.TEAM]
            if teams and statement.parallel.ends_in_barrier:
                teams[-1].since_barrier.clear()

    def _worker(self, team: _Region) -> _Worker:
        worker, inner = _Worker(), self._regions[self._regions.index(team) + 1 :]
        for region in inner:
            match region.pragma.role:
                case Role.TEAM:
                    break
                case Role.MASTER:
                    worker = _Worker(Role.MASTER)
                case Role.SHARE:
                    worker = _Worker(region)
                case Role.ITERATIONS if worker.iteration < 0:
                    worker = worker._replace(iteration=region.iteration)
        return worker

    def _access(
        self, region: _Region, location: Hashable, name: str, span: Span, writes: bool
    ) -> None:
        if region.pragma.role is Role.TEAM:
            region.access_by(self._worker(region), location, name, span, writes)
        elif region.pragma.role is Role.ITERATIONS:
            region.access(location, name, span, writes)

    def allocated(self, statement: tree.Local | tree.Malloc, block: Block) -> None:
        is_for_all = False
        for team in (region for region in self._regions if region.pragma.role is Role.TEAM):
            worker = self._worker(team)
            is_for_all = worker.share is not None and worker.iteration < 0
            if isinstance(statement, tree.Local) or not is_for_all:
                team.own.add(block)
        if not self._team.hold(statement):
            return
        if isinstance(statement, tree.Malloc):
            self._per_thread |= set() if is_for_all else {block}
        elif not any(region.pragma.role is Role.ITERATIONS for region in self._regions):
            self._team_locals.add(block)

    def shared(self, node: tree.Node, register: tree.Register, writes: bool) -> None:
        for region in self._racing(node):
            if region.depth == self._depth and register in region.pragma.shared:
                try:
                    self._access(region, register.number, f"`{register.name}`", node.span, writes)
                except DataRace as race:
                    race.help = f"add `private({register.name})` or a `reduction` to the pragma"
                    raise

    def read(self, node: tree.Load | tree.Copy, block: Block, offset: int, size: int) -> None:
        self._touch(node, block, offset, 1 if isinstance(node, tree.Load) else size, writes=False)

    def stored(self, statement: tree.Store, block: Block, offset: int, value: Value) -> None:
        self._touch(statement, block, offset, 1, writes=True)

    def filled(
        self, statement: tree.Zero | tree.Copy, block: Block, offset: int, size: int
    ) -> None:
        self._touch(statement, block, offset, size, writes=True)

    def _touch(self, node: tree.Node, block: Block, start: int, size: int, writes: bool) -> None:
        for region in self._racing(node):
            if not any(block in own for own in (region.private, region.own, self._per_thread)):
                for offset in range(start, start + size, _RANGE_STEP):
                    self._access(
                        region, (block, offset), f"a cell of {block.name}", node.span, writes
                    )
