"""Runs a function once, and keeps how each cell's value came from earlier cells' values."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from certgen import ctype, tree
from certgen.contract import layout
from certgen.contract import terms as t
from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE, Exact
from certgen.evaluator.faults import Limits
from certgen.evaluator.memory import SCALARS, Block, Memory, Storage, Value
from certgen.evaluator.run import Runner
from certgen.evaluator.scene import State
from certgen.evaluator.start import Cell, Home, Inputs, noise
from certgen.frontend import traverse
from certgen.frontend.load import Loaded
from certgen.frontend.model import Binding, InMemory, InRegisters
from certgen.inference.cells import Name, Named, Namer, held
from certgen.inference.settings import LARGER
from certgen.provers.spectral.trace import Node, Tracer
from certgen.tree import RealFn

_LIMITS = Limits(steps=1_000_000)
_LIMITS_AT_SMALL_SIZES = Limits(steps=40_000, cells=20_000)
_ANY_CLAIM = "ensures 0 == 0;"


@dataclass(frozen=True, eq=False)
class Lane:
    """Cells that are spelt alike but for their subscripts, with their values at one moment."""

    template: str
    subscripts: list[tuple[int, ...]]
    nodes: list[Node]

    def __getitem__(self, part: slice) -> "Lane":
        return Lane(self.template, self.subscripts[part], self.nodes[part])

    def only(self, kept: Iterable[bool]) -> "Lane":
        positions = [position for position, is_kept in enumerate(kept) if is_kept]
        return Lane(
            self.template,
            [self.subscripts[i] for i in positions],
            [self.nodes[i] for i in positions],
        )


@dataclass(frozen=True)
class Moment:
    """On entry, on exit, or just before a `line` of the body."""

    line: int | None
    changed: list[Lane]
    unchanged: list[Lane]
    first_node: int = 0
    """The position, among the recording's nodes, of the first that is computed after it."""


@dataclass(frozen=True)
class Recording:
    nodes: list[Node]
    moments: list[Moment]

    @cached_property
    def used(self) -> set[Node]:
        """The values that some operation reads."""
        used: set[Node] = set()
        for node in reversed(self.nodes):
            if node.operation is not RealFn.CONVERT or node in used:
                used.update(node.operands)
        return used


class Recorder:
    """Records on entry and on exit, or else between the statements of the body."""

    def __init__(self, loaded: Loaded, function: str, in_body: bool) -> None:
        subject = loaded.subject(function)
        definition = subject.program.functions[subject.name]
        lines = first_lines(definition.body, definition.span.file) if in_body else []
        subject = loaded.subject(function, _ANY_CLAIM, dict.fromkeys(lines, ";"))
        self.subject = subject
        self.in_body = in_body
        self._runner = Runner(claims_of(subject, {})[0])
        self._annotations = {a.label: a for a in subject.annotations if a.label is not None}
        variables = self._runner.entry.variables
        self.integers = [v.name for v in variables if v.sort is t.Sort.INT]
        self._reals = [v.name for v in variables if v.sort is t.Sort.REAL]

    def record(self, integers: Mapping[str, int], units: Collection[str]) -> Recording:
        """Raises `UndefinedBehaviour` or `UnsupportedError`."""

        @cache
        def cell(at: Cell) -> Exact | Node:
            return (
                Node(PRECISE.number(noise(*at.home, at.offset)))
                if isinstance(at.type, tree.Precision)
                else 0
            )

        def stream(*_: int) -> Exact:
            raise UnsupportedError("the function already has a contract inside it")

        generic = {name: 1 if name in units else 1.5 + noise(name) / 2 for name in self._reals}
        reals = {name: Node(PRECISE.number(value)) for name, value in generic.items()}
        is_small = integers and max(integers.values()) <= max(LARGER.values())
        self._runner.limits = _LIMITS_AT_SMALL_SIZES if is_small else _LIMITS
        tracer = Tracer()
        run = self._runner.start(
            Inputs({**dict.fromkeys(self.integers, 0), **integers, **reals}, cell, stream), tracer
        )
        moments: list[Moment] = []
        last: dict[str, Lane] = {}

        def watch(label: int | None, state: State) -> None:
            if label in self._annotations:
                moments.append(self._inside(label, state, tracer, last))
            elif label is None and not self.in_body:
                moments.extend(self._around(run.before, state))

        run.watch(watch, tracer)
        return Recording(tracer.nodes, moments)

    def _around(self, before: State, after: State) -> list[Moment]:
        parameters = [(layout.decayed(p.type), p.name) for p in self.subject.parameters]
        namer, entry = Namer(after.memory), self._runner.entry
        cells = list(self._global_cells(namer, after))
        for name, type in (scalar for p in parameters for scalar in layout.scalars(*p)):
            position = entry.object_at(t.Start(name, is_global=False))
            if isinstance(type, ctype.Pointer) and position is not None:
                cells += namer.through(
                    Name(name), type.target, (after.start.block(Home(position)), 0)
                )
        if isinstance(self.subject.result, ctype.Pointer) and after.registers:
            cells += namer.through(Name("\\result"), self.subject.result.target, after.registers[1])

        def on_entry(cell: Named) -> Value | None:
            home = after.start.homes.get(cell.block)
            if (
                home is None
                or entry.objects[home.object].initialised
                or cell.offset >= cell.block.touched
            ):
                return None
            return before.memory.load(
                SCALARS.index(cell.type), before.start.block(home), cell.offset
            )

        first = _lanes((cell, on_entry(cell)) for cell in cells)
        final = _lanes((cell, held(after.memory, *cell[1:])) for cell in cells)
        return [Moment(None, first, []), Moment(None, final, [])]

    def _inside(self, label: int, state: State, tracer: Tracer, last: dict[str, Lane]) -> Moment:
        """Each cell of a lane that has changed gets a node of its own, so that it can be varied."""
        scoped, namer = self._annotations[label], Namer(state.memory)
        cells = list(self._global_cells(namer, state))
        for name, binding in scoped.scope.items():
            cells += _local_cells(namer, name, binding, state.registers)
        values = [(cell, held(state.memory, *cell[1:])) for cell in cells]
        stale = {
            lane.template
            for lane in _lanes(values)
            if lane.template not in last or last[lane.template].nodes != lane.nodes
        }
        fresh: dict[tuple[Block, int], Node] = {}
        for cell, value in values:
            if value is not None and cell.name.template in stale and cell[2:] not in fresh:
                fresh[cell.block, cell.offset] = _copy(state.memory, cell, value, tracer)
        lanes = _lanes(
            (cell, fresh.get((cell.block, cell.offset), value)) for cell, value in values
        )
        last.update((lane.template, lane) for lane in lanes)
        return Moment(
            scoped.annotation.span.line,
            [lane for lane in lanes if lane.template in stale],
            [lane for lane in lanes if lane.template not in stale],
            len(tracer.nodes),
        )

    def _global_cells(self, namer: Namer, state: State) -> Iterator[Named]:
        """In the order of declaration, and imaginary parts last within a line."""
        found = self.subject.program.globals
        order = sorted(enumerate(found), key=lambda g: (found[g[1]].span, "im" in g[1].lower()))
        for position, name in order:
            block = state.start.block(Home(position))
            if name.isidentifier() and block.touched:
                yield from namer.inside(Name(name), self.subject.global_types[name], (block, 0))


def _local_cells(
    namer: Namer, name: str, binding: Binding, registers: Mapping[int, Value]
) -> Iterator[Named]:
    match binding:
        case InMemory(type, tree.Var(register)) if register.number in registers:
            yield from namer.inside(Name(name), type, registers[register.number])
        case InRegisters(type, own):
            for (spelling, scalar), register in zip(layout.scalars(type, name), own, strict=False):
                if isinstance(scalar, ctype.Pointer) and register.number in registers:
                    yield from namer.through(
                        Name(spelling), scalar.target, registers[register.number]
                    )


def _copy(memory: Memory, cell: Named, value: Node, tracer: Tracer) -> Node:
    if cell.block.kind is Storage.READ_ONLY:
        return value
    tracer.nodes.append(Node(value.value, None, RealFn.CONVERT, (value,)))
    memory.store(SCALARS.index(cell.type), cell.block, cell.offset, tracer.nodes[-1])
    return tracer.nodes[-1]


def _lanes(values: Iterable[tuple[Named, Node | None]]) -> list[Lane]:
    lanes: dict[str, tuple[list[tuple[int, ...]], list[Node]]] = defaultdict(lambda: ([], []))
    for cell, value in values:
        if value is not None:
            subscripts, nodes = lanes[cell.name.template]
            subscripts.append(cell.name.subscripts)
            nodes.append(value)
    return [Lane(template, *lane) for template, lane in lanes.items() if len(lane[1]) > 1]


def first_lines(block: tree.Stmt, file: str) -> list[int]:
    """The lines on which a statement of a block starts, after the first."""
    starts, end = [], 0
    for statement in traverse.outermost(block):
        spans = (node.span for node in traverse.walk(statement))
        lines = [span.line for span in spans if span.file == file]
        if end and statement.span.line > end and statement.span.line == min(lines, default=0):
            starts.append(statement.span.line)
        end = max([end, *lines])
    return starts
