"""Compiles statements: `exec` of `coq/C/Semantics.v`.

`break`, `continue`, `goto` and `return` all set the local `jump`. What follows a statement that
may jump is guarded by it, so local objects are released on every way out.
"""

from functools import partial

from certgen import tree
from certgen.errors import UnsupportedError
from certgen.evaluator.expressions import Expressions, cell_key, local
from certgen.evaluator.memory import SCALARS
from certgen.evaluator.source import Source
from certgen.frontend.traverse import kind_of, walk

_BREAK, _CONTINUE, _RETURN = -1, -2, -3
_DEEPEST_LOOP = 19
"""CPython refuses more."""

Jumps = frozenset[int]
"""The values of `jump` with which a statement may end. A `goto` has its label."""


def compile_function(
    source: Source, name: str, function: tree.Function
) -> dict[str, tree.Register]:
    """Defines `name`, which returns a tuple of results. Returns the registers by local name."""
    expressions = Expressions(source)
    parameters = ", ".join(expressions.register(function, r) for r in function.parameters)
    with source.suite(function, f"def {name}({parameters}):"):
        source.line(function, "jump = 0; results = ()")
        _Statements(source, expressions).compile(function.body)
        source.line(function, "return results")
    return expressions.registers


class _Statements:
    def __init__(self, source: Source, expressions: Expressions) -> None:
        self.source = source
        self.expressions = expressions
        self.value = expressions.value
        self.loop_depth = 0

    def compile(self, node: tree.Stmt) -> Jumps:
        match node:
            case tree.Seq() | tree.Local() | tree.Block():
                return self._flat(node, frozenset())
            case tree.If():
                return self._branch(node)
            case tree.Loop():
                return self._loop(node)
            case tree.Break():
                return self._jump(node, _BREAK)
            case tree.Continue():
                return self._jump(node, _CONTINUE)
            case tree.Goto(label):
                return self._jump(node, label)
            case tree.Return(results):
                self.source.line(node, f"results = {self._tuple(results)}")
                return self._jump(node, _RETURN)
            case _:
                self._effect(node)
                return frozenset()

    def _flat(self, node: tree.Stmt, pending: Jumps) -> Jumps:
        """Compiles `node` where one of `pending` may be under way, with no deeper indentation."""
        if isinstance(node, tree.Seq):
            for statement in node.statements:
                pending = self._flat(statement, pending)
            return pending
        if isinstance(node, tree.Local):
            return self._local(node, pending)
        if isinstance(node, tree.Block) and node.label not in pending:
            return self._land(node, self._flat(node.body, pending), node.label)
        if not pending:
            return self.compile(node)
        with self.source.suite(node, "if not jump:"):
            return pending | self.compile(node)

    def _local(self, node: tree.Local, pending: Jumps) -> Jumps:
        source = self.source
        block = source.computed(node, "None")
        with source.suite(node, "if not jump:"):
            pointer = self._allocate(node, node.pointer.name or "a temporary")
            source.line(node, f"{block} = {pointer}[0]")
        pending = self._flat(node.scope, pending)
        source.line(node, f"if {block}: memory.release({block}, {source.constant(node.span)})")
        return pending

    def _jump(self, node: tree.Stmt, target: int) -> Jumps:
        self.source.line(node, f"jump = {target}")
        return frozenset([target])

    def _land(self, node: tree.Stmt, jumps: Jumps, target: int) -> Jumps:
        if target in jumps:
            self.source.line(node, f"if jump == {target}: jump = 0")
        return jumps - {target}

    def _branch(self, node: tree.If) -> Jumps:
        with self.source.suite(node, f"if {self.expressions.test(node.test)}:"):
            self.source.arm(node)
            jumps = self.compile(node.yes)
        with self.source.suite(node, "else:"):
            self.source.arm(node)
            return jumps | self.compile(node.no)

    def _loop(self, node: tree.Loop) -> Jumps:
        source = self.source
        if self.loop_depth >= _DEEPEST_LOOP:
            raise UnsupportedError("loops are nested too deeply", node.span)
        source.report(node, "entered", self._tuple(_private_objects(node)))
        outer = self.expressions.shared
        self.expressions.shared |= node.parallel.shared if node.parallel else frozenset()
        self.loop_depth += 1
        source.forget()
        with source.suite(node, "for _ in steps:"):
            source.line(node, f"if not ({self.expressions.test(node.test)}): break")
            source.arm(node)
            source.report(node, "iterated")
            jumps = self._flat(node.step, self._land(node, self.compile(node.body), _CONTINUE))
            if jumps:
                source.line(node, "if jump: break")
        self.loop_depth -= 1
        self.expressions.shared = outer
        source.line(node, "else: machine.out_of_steps()")
        source.report(node, "left")
        return self._land(node, jumps, _BREAK)

    def _tuple(self, values: tuple[tree.Expr, ...]) -> str:
        return "(" + "".join(f"{self.value(value)}, " for value in values) + ")"

    def _effect(self, node: tree.Stmt) -> None:
        source, address = self.source, self.expressions.address
        register, span = partial(self.expressions.register, node), source.constant(node.span)
        match node:
            case tree.Set(target, value):
                source.line(node, f"{register(target)} = {self.value(value)}")
                source.report(node, "assigned", local(target))
            case tree.Unset(target):
                source.line(node, f"{local(target)} = None; del {local(target)}")
            case tree.Store():
                self._store(node)
            case tree.Call():
                self._call(node)
            case tree.Malloc():
                self._allocate(node, None)
            case tree.Free(pointer):
                source.line(node, f"memory.free(*{self.value(pointer)}, {span})")
            case tree.Zero(start, size):
                (block, offset), count = address(start), self.value(size)
                source.line(node, f"memory.zero({block}, {offset}, {count})")
                source.report(node, "filled", block, offset, count)
            case tree.Copy(may_overlap, target, origin, size):
                to, of, count = self.value(target), self.value(origin), self.value(size)
                source.line(node, f"memory.copy({may_overlap}, {to}, {of}, {count}, {span})")
                source.report(node, "read", f"*{of}", count)
                source.report(node, "filled", f"*{to}", count)
            case tree.Freeze(pointer):
                source.line(node, f"memory.freeze({self.value(pointer)}[0])")
            case tree.Discard(values):
                source.computed(node, self._tuple(values))
            case tree.Choose(target, low, high):
                source.line(node, f"{register(target)} = machine.choose({low}, {high})")
            case tree.Observe(label):
                registers = source.constant(self.expressions.registers)
                source.line(node, f"machine.observe({label}, {registers}, locals())")
            case tree.Abort():
                source.line(node, f"machine.abort({source.constant(node)})")
            case _:
                raise AssertionError(node)
        if isinstance(node, tree.Set | tree.Unset | tree.Choose):
            source.forget(local(node.target))

    def _store(self, node: tree.Store) -> None:
        source = self.source
        (block, offset), value = self.expressions.address(node.address), self.value(node.value)
        key = cell_key(node.type, offset)
        source.line(node, f"if {key} in {block}.writable: {block}.cells[{key}] = {value}")
        arguments = f"{SCALARS.index(node.type)}, {block}, {offset}, {value}"
        source.line(node, f"else: memory.store({arguments})")
        source.report(node, "stored", block, offset, value)

    def _allocate(self, node: tree.Local | tree.Malloc, variable: str | None) -> str:
        source, pointer = self.source, self.expressions.register(node, node.pointer)
        what = f"{source.constant(variable)}, {self.value(node.size)}"
        source.line(node, f"{pointer} = memory.allocate({what}, {source.constant(node.span)})")
        source.forget(pointer)
        source.report(node, "allocated", f"{pointer}[0]")
        return pointer

    def _call(self, node: tree.Call) -> None:
        source = self.source
        callee, arguments = self.value(node.callee), self._tuple(node.arguments)
        kinds = source.constant(tuple(map(kind_of, node.arguments)))
        if node.span.line:
            source.line(node, f"memory.call_site = {source.constant(node.span)}")
        source.report(node, "entered", arguments)
        # A call with `*` would take C stack, which deep recursion can overflow.
        results = source.computed(node, f"machine.resolve({callee}, {kinds}){arguments}")
        source.report(node, "left")
        if node.targets:
            targets = "".join(f"{self.expressions.register(node, r)}, " for r in node.targets)
            source.line(node, f"if len({results}) != {len(node.targets)}: machine.no_result()")
            source.line(node, f"{targets}= {results}")
        for target in node.targets:
            source.forget(local(target))


def _private_objects(loop: tree.Loop) -> tuple[tree.Expr, ...]:
    """Pointers to those of which each thread has its own copy."""
    if loop.parallel is None:
        return ()
    named = {node.name for node in walk(loop) if isinstance(node, tree.GlobalAddress)}
    globals = map(tree.GlobalAddress, sorted(named & loop.parallel.private_globals))
    return (*map(tree.Var, sorted(loop.parallel.private_objects, key=repr)), *globals)
