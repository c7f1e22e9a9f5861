"""Follows a body such as that of `main` statement by statement, at its own sizes.

The loops prover gives each statement's effect in closed form. An array that is filled with data is
replaced by samples, and a named real by a symbol, so what a later loop writes is a stencil.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from certgen import tree
from certgen.contract import subtrees
from certgen.contract import terms as t
from certgen.contract.claims import claims_of
from certgen.contract.model import Frame
from certgen.contract.terms import Sort, Term
from certgen.errors import UnsupportedError
from certgen.frontend import traverse
from certgen.frontend.load import Loaded
from certgen.frontend.model import ScopedAnnotation, Subject
from certgen.inference.recording import first_lines
from certgen.inference.stencils.constants import Macros, mention_of_globals
from certgen.provers.loops import arrays, memory, start, statements, writes
from certgen.provers.loops.counting import value_at
from certgen.provers.loops.execution import MOST_STARTS
from certgen.provers.loops.expressions import integer
from certgen.provers.loops.looping import has_sweep
from certgen.provers.loops.oracle import Oracle
from certgen.provers.loops.outcomes import Flow
from certgen.provers.loops.path import Knowledge, Mode, Path, Restart, Run, Stuck
from certgen.provers.loops.state import ArrayKey, Cell, Layer, Location, names_in
from certgen.provers.loops.summary import real_in
from certgen.provers.polynomial import ONE, ZERO, Polynomial
from certgen.statement.model import statement_of

SAMPLES = "samples of "
"""Starts the name of the `Element`s of an array."""
_MANY = 16


@dataclass(frozen=True)
class Boundary:
    """Just before a line of the body."""

    scoped: ScopedAnnotation
    path: Path

    @property
    def line(self) -> int:
        return self.scoped.annotation.span.line


@dataclass(frozen=True)
class Kernel:
    """At `end`, loops have made `output` from samples."""

    output: ArrayKey
    end: Boundary
    sources: Mapping[str, tuple[ArrayKey, Boundary]]
    """For each name of samples, the array that held them, and from where on."""
    first_trip: str
    """Inside a time loop, a condition that holds on its first trip alone."""


@dataclass
class Survey:
    subject: Subject
    macros: Macros
    kernels: list[Kernel] = field(default_factory=list)
    definitions: dict[str, Term] = field(default_factory=dict)
    """Of the symbols, each in terms of earlier ones."""


def _is_sweep(loop: tree.Node) -> bool:
    nodes = traverse.walk(loop) if isinstance(loop, tree.Loop) else ()
    kinds = {
        type(node)
        for node in nodes
        if isinstance(node, tree.Load | tree.Store) and isinstance(node.type, tree.Precision)
    }
    return len(kinds) == 2


def survey(loaded: Loaded, name: str) -> Survey | None:
    """What comes before a statement that cannot be followed still counts."""
    function = loaded.subject(name).program.functions[name]
    loops = [
        s for s in traverse.outermost(function.body) if isinstance(s, tree.Loop) and _is_sweep(s)
    ]
    if not loops:
        return None
    blocks = [function.body, *(loop.body for loop in loops)]
    lines = [line for block in blocks for line in first_lines(block, function.span.file)]
    closing = loaded.closing_lines(name)
    heads = [function.span.line, *(loop.span.line for loop in loops if has_sweep(loop))]
    lines += [closing[head] for head in heads if head in closing]
    words = mention_of_globals(loaded, name)
    subject = loaded.subject(name, f"ensures 0 == 0;{words}", dict.fromkeys(lines, f";{words}"))
    [claim] = claims_of(subject, {})
    statement, oracle, knowledge = statement_of(claim, Frame()), Oracle(), Knowledge()
    macros = Macros(loaded, claim.subject)
    function = claim.subject.program.functions[name]
    for _ in range(MOST_STARTS):
        path = start.first_path(Run(claim, statement.entry, oracle, knowledge), statement, ())
        arguments = map(start.value_of, statement.entry.arguments)
        walker = _Walker(replace(path, mode=Mode.TRY), macros)
        with suppress(Restart):
            with suppress(UnsupportedError):
                walker.execute(statement.entry.setup)
                registers = dict(zip(function.parameters, arguments, strict=True))
                walker.path.state = replace(walker.path.state, registers=registers)
                walker.follow(function.body)
            walker.finish(list(walker.pending))
            return walker.survey
    return None


class _Walker:
    def __init__(self, path: Path, macros: Macros) -> None:
        self.path = path
        self.survey = Survey(path.run.claim.subject, macros)
        self.pending: dict[ArrayKey, Kernel] = {}
        self._scopes = {a.label: a for a in path.run.claim.subject.annotations}
        self._sources: dict[str, tuple[ArrayKey, Boundary]] = {}
        self._last: Boundary | None = None
        self._has_called = False
        self._time_loop: tree.Loop | None = None

    def execute(self, s: tree.Stmt) -> None:
        """Where the run has several cases, the first that goes on is taken."""
        endings = statements.execute(s, self.path.branch())
        going = [path for outcome, path in endings if outcome is Flow.NORMAL]
        if not going:
            raise self.path.stuck("the body ends here")
        self.path = going[0]

    def follow(self, s: tree.Stmt) -> None:
        match s:
            case tree.Seq(parts):
                for part in parts:
                    self.follow(part)
            case tree.Block(body=body):
                self.follow(body)
            case tree.Local(size=size, scope=scope):
                arrays.lay_out(memory.allocate(s, integer(size, self.path), self.path), self.path)
                self.follow(scope)
            case tree.Observe(label):
                self._pass(Boundary(self._scopes[label], replace(self.path)))
            case _:
                self._step(s)

    def _step(self, s: tree.Stmt) -> None:
        named, values = self.survey.macros.named(s, self.path)
        for register, value in values.items():
            self._name(register, register.name, value)
        try:
            self.execute(named)
        except Stuck:
            if not isinstance(s, tree.Loop):
                self._skip(s)
                return
            if self._time_loop or not self._last:
                raise
            self.finish(list(self.pending))
            self._sample([key for key, a in self.path.state.arrays() if a.layers], self._last)
            self._time_loop, self._last = s, Boundary(self._last.scoped, replace(self.path))
            self.follow(s.body)
            raise
        calls = (node for node in traverse.walk(s) if isinstance(node, tree.Call))
        self._has_called |= any(calls) and not _is_sweep(s)
        self._name_reals()

    def _skip(self, s: tree.Stmt) -> None:
        """A later kernel has no proof then, but still a meaning. A count may be any."""
        if isinstance(s, tree.Set) and isinstance(s.target.type, tree.IntType):
            self.execute(tree.Choose(s.target, _MANY, s.target.type.max // 2))

    def _name_reals(self) -> None:
        state = self.path.state
        places: list[tuple[Location, str]] = [(r, r.name) for r in state.registers]
        for key, array in state.arrays():
            if array.shape == (ONE,):
                places.append((Cell(key, (ZERO,)), state.regions[key.region].name.strip("`")))
        for place, name in places:
            value = real_in(value_at(place, self.path))
            is_constant = value and names_in(value) <= self.survey.definitions.keys()
            if value and is_constant and name.isidentifier() and name not in names_in(value):
                self._name(place, name, value)

    def _name(self, place: Location, name: str, value: Term) -> None:
        if self.survey.definitions.get(name) != value:
            self.survey.definitions.pop(name, None)
        self.survey.definitions[name] = value
        self.path.state = self.path.state.with_value(place, t.Variable(name, Sort.REAL))

    def _pass(self, here: Boundary) -> None:
        """A kernel ends where its output stops changing."""
        computed: list[ArrayKey] = []
        filled: list[ArrayKey] = []
        for key, layers in self._written():
            names = (name for layer in layers for name in names_in(layer.choice))
            (computed if any(n.startswith(SAMPLES) for n in names) else filled).append(key)
        self.finish([key for key in self.pending if key not in computed])
        for key in computed:
            if key in self.pending or not self._has_called:  # A callee has its own meaning.
                self.pending[key] = Kernel(key, here, dict(self._sources), self._first_trip())
        if not self._time_loop:
            self._sample([*filled, *(key for key in computed if key not in self.pending)], here)
        self._last, self._has_called = Boundary(here.scoped, replace(self.path)), False

    def _written(self) -> Iterator[tuple[ArrayKey, Sequence[Layer]]]:
        before = dict(self._last.path.state.arrays()) if self._last else {}
        for key, array in self.path.state.arrays():
            layers = writes.new_layers(before[key], array) if key in before else array.layers
            if layers and isinstance(array.element, tree.Precision):
                yield key, layers

    def _sample(self, keys: Sequence[ArrayKey], here: Boundary) -> None:
        for key in keys:
            array, name = self.path.state.array(key), f"{SAMPLES}{len(self._sources)}"
            if isinstance(array.element, tree.Precision) and array.shape != (ONE,):
                self._sources[name] = key, here
                cell = t.Element(name, tuple(c.term for c in array.coordinates), Sort.REAL)
                self.path.state = self.path.state.with_array(
                    key, replace(array, layers=(Layer((), cell),))
                )

    def _first_trip(self) -> str:
        nodes = traverse.walk(self._time_loop.test) if self._time_loop else ()
        tested = (node.register for node in nodes if isinstance(node, tree.Var))
        moving = subtrees.assigned(self._time_loop) if self._time_loop else []
        for register in tested:
            value = value_at(register, self.path)
            if register in moving and isinstance(value, Polynomial):
                return f"{register.name} == {value.value}"
        return ""

    def finish(self, keys: Sequence[ArrayKey]) -> None:
        self.survey.kernels += map(self.pending.pop, keys)
