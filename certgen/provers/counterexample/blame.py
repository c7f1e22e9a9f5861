"""Which lines made a wrong value: a traced run notes where each cell and register came from."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from certgen import tree
from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.errors import Span
from certgen.evaluator.domains import Exact
from certgen.evaluator.memory import Block, Pointer, Value
from certgen.evaluator.monitor import Monitor
from certgen.frontend import traverse
from certgen.provers.counterexample.goals import Observation
from certgen.provers.time_loops import loops_in, repeats_its_sweeps

_MOST_LINES = 5
_MOST_VISITS = 2000


@dataclass(frozen=True, slots=True, eq=False)
class _Origin:
    statement: tree.Node
    parents: tuple["_Origin", ...] = ()
    loops: tuple[Span, ...] = ()


class Origins(Monitor):
    """Calls of one function share its registers here, which is near enough for blame."""

    def __init__(self, claim: Claim, variables: Mapping[str, Exact]) -> None:
        self._variables = variables
        self._trips: Counter[int] = Counter()
        self._claim = claim
        self._registers: dict[tree.Register, _Origin] = {}
        self._cells: dict[Pointer, _Origin] = {}
        self._fills: list[tuple[Block, range, _Origin]] = []
        self._writers: dict[Block, dict[Span, _Origin]] = {}
        self._loaded: list[_Origin] = []
        self._loops: list[Span] = []
        self._used: dict[int, list[tree.Register]] = {}

    def _sources(self, node: tree.Node) -> list[_Origin]:
        """Reals first: a wrong number is likelier than a wrong counter."""
        if id(node) not in self._used:
            used = dict.fromkeys(n.register for n in traverse.walk(node) if isinstance(n, tree.Var))
            self._used[id(node)] = sorted(
                used, key=lambda r: not isinstance(r.type, tree.Precision)
            )
        return [self._registers[r] for r in self._used[id(node)] if r in self._registers]

    def _origin(self, statement: tree.Node) -> _Origin:
        parents, self._loaded = (*self._loaded, *self._sources(statement)), []
        return _Origin(statement, parents, tuple(reversed(self._loops)))

    def _writer(self, block: Block, offset: int) -> _Origin | None:
        fills = (o for b, covered, o in reversed(self._fills) if b is block and offset in covered)
        return self._cells.get((block, offset)) or next(fills, None)

    def assigned(self, statement: tree.Set, value: Value) -> None:
        self._registers[statement.target] = self._origin(statement)

    def read(self, node: tree.Load | tree.Copy, block: Block, offset: int, size: int) -> None:
        if origin := self._cells.get((block, offset)):
            self._loaded.append(origin)

    def stored(self, statement: tree.Store, block: Block, offset: int, value: Value) -> None:
        self._cells[block, offset] = origin = self._origin(statement)
        self._writers.setdefault(block, {})[statement.span] = origin

    def filled(
        self, statement: tree.Zero | tree.Copy, block: Block, offset: int, size: int
    ) -> None:
        origin = self._origin(statement)
        self._fills.append((block, range(offset, offset + size), origin))
        self._writers.setdefault(block, {})[statement.span] = origin
        for at in range(offset, offset + size):
            self._cells.pop((block, at), None)

    def entered(self, statement: tree.Loop | tree.Call, arguments: tuple[Value, ...]) -> None:
        if isinstance(statement, tree.Loop):
            self._loops.append(statement.span)
        elif callee := self._callee(statement):
            for parameter, argument in zip(callee.parameters, statement.arguments, strict=False):
                self._registers[parameter] = _Origin(statement, tuple(self._sources(argument)))

    def iterated(self, loop: tree.Loop) -> None:
        self._trips[id(loop)] += 1

    def left(self, statement: tree.Loop | tree.Call) -> None:
        if isinstance(statement, tree.Loop):
            del self._loops[-1:]
        elif statement.targets:
            callee = self._callee(statement)
            origin = (
                _Origin(statement, self._returned(callee)) if callee else self._origin(statement)
            )
            self._registers.update(dict.fromkeys(statement.targets, origin))

    def _callee(self, call: tree.Call) -> tree.Function | None:
        is_named = isinstance(call.callee, tree.FunctionAddress)
        return (
            self._claim.subject.program.functions.get(getattr(call.callee, "name", ""))
            if is_named
            else None
        )

    def _returned(self, function: tree.Function) -> tuple[_Origin, ...]:
        """A `return` of a plain variable is not to blame itself."""
        origins: list[_Origin] = []
        for node in reversed([n for n in traverse.walk(function) if isinstance(n, tree.Return)]):
            is_plain = all(isinstance(result, tree.Var) for result in node.results)
            sources = self._sources(node)
            origins += sources if is_plain and sources else [_Origin(node, tuple(sources))]
        return tuple(origins)

    def lines(self, seen: Observation) -> tuple[Span, ...]:
        """The likeliest first. For a cell that nothing wrote, the loops that wrote others."""
        subject = self._claim.subject
        starts = [origin for cell in seen.cells if (origin := self._writer(*cell))]
        for local in (n for n in walk.descendants(seen.part) if isinstance(n, t.Local | t.Held)):
            if self._claim.label is None:
                starts += self._returned(subject.program.functions[subject.name])
            elif origin := self._registers.get(local.register):
                starts.append(origin)
        skipped = [cell[0] for cell in seen.cells if not self._writer(*cell)]
        nearby = [o for block in skipped for o in self._writers.get(block, {}).values()]
        missed = [span for origin in nearby for span in (*origin.loops[:2], origin.statement.span)]
        found = list(_ancestry(starts))
        is_first_skipped = bool(seen.cells) and not self._writer(*seen.cells[0])
        found = missed + found if is_first_skipped else found + missed
        found = [*self._miscounted(), *found]
        own = subject.span if seen.cells else self._claim.span
        return tuple(dict.fromkeys(span for span in found if span.line))[:_MOST_LINES] or (own,)

    def _miscounted(self) -> Iterator[Span]:
        """The time loops that take one step more or less than the claim counts."""
        goal = self._claim.goal
        sums = (
            b for b in walk.find(t.Binary, goal) if b.operator in (t.Operator.ADD, t.Operator.SUB)
        )
        shifted = {side for b in sums for side in (b.left, b.right)}
        counts = {
            v.name for v in walk.free_variables(goal) if v.sort is t.Sort.INT and v not in shifted
        }
        for loop in filter(repeats_its_sweeps, loops_in(self._claim.subject.program)):
            tested = {n.register.name for n in traverse.walk(loop.test) if isinstance(n, tree.Var)}
            values = (self._variables.get(name) for name in tested & counts)
            if any(
                value in (self._trips[id(loop)] - 1, self._trips[id(loop)] + 1) for value in values
            ):
                yield loop.span

    def is_unwritten(self, seen: Observation) -> bool:
        if any(isinstance(node, t.Local | t.Held) for node in walk.descendants(seen.part)):
            return False
        return bool(seen.cells) and not any(self._writer(*cell) for cell in seen.cells)


def _ancestry(starts: Iterable[_Origin]) -> list[Span]:
    """The nearest first, but the heads of loops last. A statement may span several lines."""
    pending = deque(starts)
    visited: dict[_Origin, None] = {}
    while pending and len(visited) < _MOST_VISITS:
        if (origin := pending.popleft()) not in visited:
            visited[origin] = None
            pending += origin.parents
    heads = {span for origin in visited for span in origin.loops}

    def counts(statement: tree.Node) -> bool:
        is_real = not isinstance(statement, tree.Set) or isinstance(
            statement.target.type, tree.Precision
        )
        return statement.span in heads and not is_real

    statements = {id(origin.statement): origin.statement for origin in visited}
    nodes = traverse.walk(*sorted(statements.values(), key=counts))
    return [node.span for node in nodes if _is_operation(node)]


def _is_operation(node: tree.Node) -> bool:
    """A literal or a variable may have the line of a constant that was put in its place."""
    return not isinstance(node, tree.Expr) or isinstance(node, tree.RealBinary | tree.Load)
