"""Finds the struct copies at which a read of an unset member need not be a fault.

C lets a struct be copied with members that hold nothing. The tree copies it scalar by scalar, which
reads them all. That refutes a claim only where the code is sure to go on and use the member.
Nothing here can lead to a proof.
"""

from collections.abc import Iterator, Sequence

from certgen import tree
from certgen.frontend.code import TEMPORARY
from certgen.frontend.traverse import field_names, walk
from certgen.tree import Expr, Register, Stmt


def doubtful_lines(program: tree.Program, copied: Sequence[Expr]) -> frozenset[tuple[str, int]]:
    """`copied` are the very nodes that read the members of a struct that is used as a whole."""
    uses = _Uses(program, copied)
    functions = program.functions.values() if copied else ()
    used = {id(part) for function in functions for part in uses.surely_used(function.body, ())}
    return frozenset((part.span.file, part.span.line) for part in copied if id(part) not in used)


class _Uses:
    def __init__(self, program: tree.Program, copied: Sequence[Expr]) -> None:
        self._functions = program.functions
        self._copied = set(map(id, copied))
        self._parameters: dict[tuple[str, int], bool] = {}

    def surely_used(self, statement: Stmt, after: tuple[Stmt, ...]) -> Iterator[Expr]:
        """Of the copies in `statement`, which is followed by `after`."""
        match statement:
            case tree.Set(target, value) if id(value) in self._copied:
                yield from [value] if self._fate(after, {target}) else []
            case tree.Call(_, callee, arguments):
                for position, value in enumerate(arguments):
                    if id(value) in self._copied and self._uses_parameter(callee, position):
                        yield value
            case tree.Seq(statements):
                for position, inner in enumerate(statements, 1):
                    yield from self.surely_used(inner, statements[position:] + after)
            case tree.If(_, yes, no):
                yield from (*self.surely_used(yes, after), *self.surely_used(no, after))
            case tree.Local(scope=inner) | tree.Block(body=inner):
                yield from self.surely_used(inner, after)
            case tree.Loop(_, body, step):
                yield from (*self.surely_used(body, ()), *self.surely_used(step, ()))

    def _uses_parameter(self, callee: Expr, position: int) -> bool:
        if not isinstance(callee, tree.FunctionAddress) or callee.name not in self._functions:
            return False
        key, function = (callee.name, position), self._functions[callee.name]
        if key not in self._parameters:
            self._parameters[key] = False  # For a recursive call.
            holders = set(function.parameters[position : position + 1])
            self._parameters[key] = bool(self._fate([function.body], holders))
        return self._parameters[key]

    def _fate(self, statements: Sequence[Stmt], holders: set[Register]) -> bool | None:
        """Of the value in `holders`: True if it is surely used, False if it may be lost.

        None if it is still there after the statements. Its new copies join `holders`.
        """
        fates = (self._fate_in(statement, holders) for statement in statements)
        return next((fate for fate in fates if fate is not None), None)

    def _fate_in(self, statement: Stmt, holders: set[Register]) -> bool | None:
        if any(self._computes_with(expr, holders) for expr in _operands(statement)):
            return True
        match statement:
            case tree.Seq(statements):
                return self._fate(statements, holders)
            case tree.Local(scope=inner) | tree.Block(body=inner):
                return self._fate([inner], holders)
            case tree.If(_, yes, no):
                fates = {self._fate([branch], set(holders)) for branch in (yes, no)}
                return False if False in fates else True if fates == {True} else None
            case tree.Set(target, tree.Var(source)) if source in holders:
                holders.add(target)
                return None
            case tree.Call(_, callee, arguments) if any(
                isinstance(value, tree.Var)
                and value.register in holders
                and self._uses_parameter(callee, position)
                for position, value in enumerate(arguments)
            ):
                return True
            case tree.Break() | tree.Continue():
                return False
        return False if any(_may_lose(node, holders) for node in walk(statement)) else None

    def _computes_with(self, expr: Expr, holders: set[Register]) -> bool:
        """To move a member along with its struct, or by way of a temporary, is not to use it."""
        if isinstance(expr, tree.Var):
            is_moved = id(expr) in self._copied or expr.register.name.startswith(TEMPORARY)
            return expr.register in holders and not is_moved
        inner = [expr.test] if isinstance(expr, tree.Cond) else _operands(expr)
        return any(self._computes_with(operand, holders) for operand in inner)


def _operands(node: tree.Node) -> list[Expr]:
    fields = [getattr(node, name) for name in field_names(node)]
    items = [item for field in fields for item in (field if isinstance(field, tuple) else [field])]
    return [item for item in items if isinstance(item, Expr)]


def _may_lose(node: tree.Node, holders: set[Register]) -> bool:
    match node:
        case tree.Set(target) | tree.Unset(target) | tree.Malloc(target) | tree.Choose(target):
            return target in holders
        case tree.Call(targets):
            return not holders.isdisjoint(targets)
    return isinstance(node, tree.Return | tree.Goto | tree.Abort)
