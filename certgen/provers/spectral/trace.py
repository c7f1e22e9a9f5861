"""A run on two inputs at once that remembers how each real was computed, and on which line.

A linear form in the input is known, up to a factor, by the ratio of its two values.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.errors import Span, UnsupportedError
from certgen.evaluator.domains import PRECISE, Mpfr
from certgen.evaluator.faults import LimitReached, UndefinedBehaviour
from certgen.evaluator.memory import Block, Value
from certgen.evaluator.monitor import Monitor
from certgen.evaluator.start import Cell, noise
from certgen.provers.spectral.experiment import Experiment, Sample, Signal
from certgen.provers.spectral.goals import Index
from certgen.tree import Precision, RealFn, RealOp, Relation

MOST_NODES = 700_000
SEEDS = (11, 12)
_CANCELLED = 2.0**-40
_PARTIAL = {RealFn.SQRT, RealFn.TAN, RealFn.ASIN, RealFn.ACOS, RealOp.POW, RealOp.MOD}
_PARTIAL |= {RealFn.LOG, RealFn.LOG2, RealFn.LOG10}


class Point(NamedTuple):
    """The real (0) or imaginary (1) part of one entry of the input."""

    position: int
    part: int


class Site(NamedTuple):
    """A line of the user's, with the calls that lead to it. Recursion is folded."""

    calls: tuple[Span, ...]
    line: Span


Source = Point | Cell | tree.Real | t.Term


class Node:
    """`other` is the value on the second input, or None if the input plays no part."""

    __slots__ = ("offset", "operands", "operation", "other", "site", "source", "value")

    def __init__(
        self,
        value: Mpfr,
        other: Mpfr | None = None,
        operation: RealOp | RealFn | None = None,
        operands: tuple["Node", ...] = (),
        source: Source | None = None,
    ) -> None:
        self.value = value
        self.other = other
        self.operation = operation
        self.operands = operands
        self.source = source
        self.site: Site | None = None
        self.offset: int | None = None
        """Where in its object it was last stored."""

    @property
    def is_data(self) -> bool:
        return self.other is not None

    @property
    def second(self) -> Mpfr:
        return self.value if self.other is None else self.other

    @property
    def ratio(self) -> float | None:
        return ratio(self.value, self.other)


def ratio(value: Mpfr, other: Mpfr | None) -> float | None:
    return float(value / other) if other else None


def ancestors(roots: Iterable[Node]) -> set[Node]:
    """The roots too."""
    seen = set(roots)
    waiting = list(seen)
    while waiting:
        for operand in waiting.pop().operands:
            if operand not in seen:
                seen.add(operand)
                waiting.append(operand)
    return seen


def is_users(span: Span) -> bool:
    """certgen's own headers have names such as `<math.h>`, and its models have no lines."""
    return bool(span.line) and not span.file.startswith("<")


class Tracer(Monitor):
    """Both the domain of a traced run and its monitor."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.compared: list[Node] = []
        self.measured: list[Node] = []
        """Of the `compared`, those of which more than the sign is asked."""
        self._stamped = 0
        self._calls: list[tuple[Span, ...]] = [()]
        self._sites: dict[tuple[int, int], Site] = {}
        self._stacks: dict[tuple[Span, ...], tuple[Span, ...]] = {}

    def number(self, value: Any, precision: Precision) -> Node:
        return value if isinstance(value, Node) else self._new(Node(PRECISE.number(value)))

    def literal(self, node: tree.Real) -> Node:
        return Node(PRECISE.literal(node), source=node)

    def truncate(self, value: Node) -> int:
        self.compared.append(value)
        self.measured.append(value)
        return PRECISE.truncate(value.value)

    def compare(self, relation: Relation) -> Callable[[Node, Node], bool]:
        holds = PRECISE.compare(relation)

        def compare(left: Node, right: Node) -> bool:
            self.compared += (left, right)
            if not any(
                isinstance(n.source, tree.Real | None) and not (n.value or n.operands)
                for n in (left, right)
            ):
                self.measured += (left, right)
            return holds(left.value, right.value)

        return compare

    def unary(self, function: RealFn, precision: Precision) -> Callable[[Node], Node]:
        if function is RealFn.CONVERT:
            return lambda operand: operand
        apply = PRECISE.unary(function)

        def unary(operand: Node) -> Node:
            other = apply(operand.other) if operand.is_data else None
            return self._new(Node(apply(operand.value), other, function, (operand,)))

        return unary

    def binary(self, op: RealOp, precision: Precision) -> Callable[[Node, Node], Node]:
        apply = PRECISE.binary(op)

        def binary(left: Node, right: Node) -> Node:
            is_constant = left.other is None and right.other is None
            other = None if is_constant else apply(left.second, right.second)
            return self._new(Node(apply(left.value, right.value), other, op, (left, right)))

        return binary

    def assigned(self, statement: tree.Set, value: Value) -> None:
        self._stamp(statement)

    def stored(self, statement: tree.Store, block: Block, offset: int, value: Value) -> None:
        self._stamp(statement)
        if isinstance(value, Node):
            value.offset = offset

    def entered(self, statement: tree.Loop | tree.Call, arguments: tuple[Value, ...]) -> None:
        if isinstance(statement, tree.Call):
            self._stamp(statement)
            calls, line = self._site(statement)
            calls = calls if line in calls else (*calls, line)
            self._calls.append(self._stacks.setdefault(calls, calls))

    def left(self, statement: tree.Loop | tree.Call) -> None:
        if isinstance(statement, tree.Call):
            self._calls.pop()
            self._stamp(statement)

    def _new(self, node: Node) -> Node:
        self.nodes.append(node)
        return node

    def _stamp(self, statement: tree.Stmt) -> None:
        if self._stamped < len(self.nodes):
            site = self._site(statement)
            for node in self.nodes[self._stamped :]:
                node.site = site
            self._stamped = len(self.nodes)
            if self._stamped > MOST_NODES:
                raise LimitReached("too large to trace")

    def _site(self, statement: tree.Stmt) -> Site:
        calls, span = self._calls[-1], statement.span
        key = id(calls), id(statement)
        if key not in self._sites:
            is_own = is_users(span) or not calls
            line = Span(span.file, span.line)
            self._sites[key] = Site(calls, line) if is_own else Site(calls[:-1], calls[-1])
        return self._sites[key]


@dataclass
class Trace:
    everything: list[Node]
    """Every computed value, in order."""
    compared: list[Node]
    measured: list[Node]
    output: dict[Index, list[Node]]
    feeding: set[Node] = field(init=False)
    """What the output is computed from."""

    def __post_init__(self) -> None:
        self.feeding = ancestors(part for parts in self.output.values() for part in parts)

    @cached_property
    def divisors(self) -> list[Node]:
        return [node.operands[1] for node in self.everything if node.operation is RealOp.DIV]

    @cached_property
    def decisive(self) -> set[Node]:
        """What the control flow hinges on, and whether the run is defined, but for the input."""
        partial = (node for node in self.everything if node.operation in _PARTIAL)
        return ancestors(n for n in (*self.compared, *self.divisors, *partial) if not n.is_data)

    @cached_property
    def has_threshold(self) -> bool:
        """Whether the run's course may depend on the size of a parameter."""
        return _has_parameter(self.measured)

    @property
    def may_tie(self) -> bool:
        """Whether rounding may turn a decision: also one on the sign of a sum that cancels."""
        sums = (n for n in ancestors(self.compared) if n.operation in (RealOp.ADD, RealOp.SUB))
        cancelled = (n for n in sums if abs(n.value) < abs(n.operands[0].value) * _CANCELLED)
        return self.has_threshold or _has_parameter(cancelled)

    @property
    def steps(self) -> Iterator[Node]:
        """The operations on data that feed the output, in order."""
        return (n for n in self.everything if n.other is not None and n.site and n in self.feeding)


def _has_parameter(nodes: Iterable[Node]) -> bool:
    return any(isinstance(node.source, t.Variable | t.Read) for node in ancestors(nodes))


def trace(experiment: Experiment, sample: Sample, claimed: Iterable[Index]) -> Trace | None:
    """None if the run is too long, or if the second input ends it."""

    def entry(position: int, part: int) -> Node:
        first, second = (PRECISE.number(noise(seed, position, part)) for seed in SEEDS)
        return Node(first, second, source=Point(position, part))

    def leaf(value: Any, source: Source, is_real: bool) -> Any:
        return Node(PRECISE.number(value), source=source) if is_real else value

    def background(cell: Cell) -> Any:
        return leaf(Signal.random(0).background(cell), cell, isinstance(cell.type, Precision))

    values = {u: leaf(x, u, build.sort_of(u) is t.Sort.REAL) for u, x in sample.values.items()}
    tracer, view = Tracer(), experiment.goal.output
    inputs = experiment.inputs(Sample(values), Signal(entry, background))
    try:
        passes = experiment.runner.start(inputs, tracer).execute(
            lambda scene: {i: scene.parts(view, i) for i in claimed} if view else {}, tracer
        )
    except (UnsupportedError, UndefinedBehaviour):
        return None
    return Trace(tracer.nodes, tracer.compared, tracer.measured, passes[0]) if passes else None
