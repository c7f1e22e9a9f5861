"""An `input` inside a body, as a loop that stores arbitrary values in its cells. Trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from certgen import tree
from certgen.contract import subtrees, walk
from certgen.contract import terms as t
from certgen.errors import Span, UnsupportedError
from certgen.frontend import traverse
from certgen.frontend.model import Subject
from certgen.tree import IntOp, IntType

_OPERATORS = {
    t.Operator.ADD: IntOp.ADD,
    t.Operator.SUB: IntOp.SUB,
    t.Operator.MUL: IntOp.MUL,
    t.Operator.QUOT: IntOp.DIV,
    t.Operator.REM: IntOp.REM,
}


@dataclass(frozen=True, slots=True)
class Ghost:
    """The cells of `view` get the entries of `stream`, just before the `Observe` of `label`."""

    view: t.View
    stream: t.Stream
    label: int
    span: Span


def check_point(subject: Subject, label: int, span: Span) -> None:
    """The label must be in the function, which no call may enter again."""
    if subject.name in subtrees.addressed_functions(subject.program):
        raise UnsupportedError("a contract inside a recursive function", span)
    if tree.Observe(label) not in traverse.walk(subject.program.functions[subject.name]):
        raise UnsupportedError("a contract in a part of the body that is not translated", span)


def check_ghost(subject: Subject, ghost: Ghost) -> None:
    """The input is made once, and has the same shape wherever a claim stands."""
    function = subject.program.functions[subject.name]
    loops = [node for node in traverse.walk(function) if isinstance(node, tree.Loop)]
    if any(tree.Observe(ghost.label) in traverse.walk(loop) for loop in loops):
        raise UnsupportedError("an `input` inside a loop", ghost.span)
    settings = [*function.parameters, *subtrees.assigned(function)]
    settings += [register for loop in loops for register in subtrees.assigned(loop)]
    changing = [v for v in walk.find(t.Local, *ghost.view.shape) if settings.count(v.register) > 1]
    reads = walk.find(t.Read, *ghost.view.shape)
    if changing or not all(_is_only_read(subject.program, read.place) for read in reads):
        raise UnsupportedError("an `input` whose size is in a variable that may change", ghost.span)


def _is_only_read(program: tree.Program, place: t.Place) -> bool:
    """Whether it is a global whose address the program uses for nothing but to load from it."""
    if not isinstance(place, t.Start) or not place.is_global:
        return False
    others = (g for g in program.globals.values() if g.name != place.name)
    nodes = list(traverse.walk(*program.functions.values(), *others))
    address = tree.GlobalAddress(place.name)
    loads = sum(isinstance(node, tree.Load) and node.address == address for node in nodes)
    return nodes.count(address) == loads


def with_ghost(
    subject: Subject,
    ghost: Ghost,
    parameters: Mapping[str, tree.Register],
) -> Subject:
    """`parameters` are those that the function never changes."""
    function = subject.program.functions[subject.name]
    unused = max((register.number for register in subtrees.registers(function)), default=0) + 1
    counters = {
        index.name: tree.Register(number, f"{ghost.view.name}.{index.name}", IntType.I64)
        for number, index in enumerate(ghost.view.indices, start=unused)
    }
    loop = _Compiler({**parameters, **counters}, ghost.span).loop(ghost)

    def insert(node: tree.Node) -> tree.Stmt | None:
        is_here = isinstance(node, tree.Observe) and node.label == ghost.label
        return tree.Seq((loop, tree.Observe(ghost.label, span=node.span))) if is_here else None

    changed = replace(function, body=traverse.rewrite(function.body, insert))
    functions = {**subject.program.functions, subject.name: changed}
    return replace(subject, program=replace(subject.program, functions=functions))


@dataclass(frozen=True, slots=True)
class _Compiler:
    registers: Mapping[str, tree.Register]
    span: Span

    def loop(self, ghost: Ghost) -> tree.Stmt:
        view, span = ghost.view, self.span
        axes = [
            (self.registers[i.name], self.integer(n))
            for i, n in zip(view.indices, view.shape, strict=True)
        ]
        position: tree.Expr = tree.Var(axes[0][0])
        for counter, length in axes[1:]:
            position = _operation(
                IntOp.ADD, _operation(IntOp.MUL, position, length), tree.Var(counter)
            )
        stores = (
            tree.Store(
                view.precision,
                self.address(place),
                tree.Input(stream, position, span=span),
                span=span,
            )
            for place, stream in (
                (view.real, ghost.stream.real),
                (view.imaginary, ghost.stream.imaginary),
            )
            if place and stream
        )
        body: tree.Stmt = tree.Seq(tuple(stores), span=span)
        for counter, length in reversed(axes):
            test = tree.Compare(tree.Relation.LT, tree.Var(counter), length, span=span)
            step = tree.Set(
                counter, _operation(IntOp.ADD, tree.Var(counter), tree.Int(1)), span=span
            )
            start = tree.Set(counter, tree.Int(0), span=span)
            body = tree.Seq((start, tree.Loop(test, body, step, span=span)), span=span)
        return body

    def integer(self, term: t.Term) -> tree.Expr:
        match term:
            case t.Number(value):
                return tree.Int(int(value))
            case t.Variable(name) if name in self.registers:
                return tree.Var(self.registers[name])
            case t.Local(register):
                return tree.Var(register, span=self.span)
            case t.Read(type, place, t.Moment.CLAIM):
                return tree.Load(type, self.address(place), span=self.span)
            case t.Unary(tree.RealFn.NEG, operand):
                return _operation(IntOp.SUB, tree.Int(0), self.integer(operand))
            case t.Binary(operator, left, right) if operator in _OPERATORS:
                return _operation(_OPERATORS[operator], self.integer(left), self.integer(right))
        raise UnsupportedError("an `input` in a body whose subscripts are not plain C", self.span)

    def address(self, place: t.Place) -> tree.Expr:
        match place:
            case t.Start(name, True):
                return tree.GlobalAddress(name)
            case t.Start(name):
                return self.integer(t.Variable(name, t.Sort.INT))
            case t.Held(register):
                return tree.Var(register, span=self.span)
            case t.Plus(base, unit, count):
                return tree.Shift(self.address(base), unit, self.integer(count), span=self.span)
            case t.Follow(base):
                return tree.Load(tree.PointerType.POINTER, self.address(base), span=self.span)


def _operation(op: IntOp, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    return tree.IntBinary(op, IntType.I64, left, right)


def same_state(subject: Subject, first: int | None, second: int | None) -> bool:
    """Whether two contracts stand in one place, with no statement between them."""
    if first is None or second is None or first == second:
        return first == second
    for node in traverse.walk(subject.program.functions[subject.name]):
        if isinstance(node, tree.Seq) and tree.Observe(first) in node.statements:
            for later in node.statements[node.statements.index(tree.Observe(first)) :]:
                if not isinstance(later, tree.Observe):
                    return False
                if later.label == second:
                    return True
    return False
