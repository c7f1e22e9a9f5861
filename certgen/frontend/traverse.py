"""Walks and rebuilds syntax trees."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from certgen import tree

N = TypeVar("N", bound=tree.Node)


def field_names(node: tree.Node) -> tuple[str, ...]:
    """All but the position, which is given by keyword."""
    return node.__match_args__


def walk(*roots: tree.Node) -> Iterator[tree.Node]:
    """Every node, parents first, in the order of the source."""
    pending: list[object] = list(reversed(roots))
    while pending:
        item = pending.pop()
        if isinstance(item, tree.Node):
            yield item
            pending += [getattr(item, name) for name in reversed(field_names(item))]
        elif isinstance(item, tuple):
            pending += reversed(item)


def kind_of(expression: tree.Expr) -> type:
    """`IntType`, `Precision` or `PointerType`."""
    match expression:
        case tree.Var(register):
            return type(register.type)
        case tree.Load(scalar, _):
            return type(scalar)
        case tree.Cond(_, yes, _):
            return kind_of(yes)
        case tree.Real() | tree.RealBinary() | tree.RealUnary() | tree.ToReal() | tree.Input():
            return tree.Precision
        case tree.Null() | tree.GlobalAddress() | tree.FunctionAddress() | tree.Shift():
            return tree.PointerType
        case _:
            return tree.IntType


def steers_by_reals(program: tree.Program) -> bool:
    """Whether a comparison of reals may choose more than a real, such as a count or an index."""
    bodies = [function.body for function in program.functions.values()]
    return bool(_real_comparisons(*bodies) - choosers_of_reals(program))


def choosers_of_reals(program: tree.Program) -> set[int]:
    """The identities of the comparisons of reals that choose nothing but reals."""
    tests: list[tree.Node] = []
    for node in walk(*(function.body for function in program.functions.values())):
        match node:
            case tree.If(test) | tree.Cond(test) if _gives_only_reals(node):
                tests.append(test)
            case tree.ToReal(_, tree.Cond(test, tree.Int(), tree.Int()) | (tree.Compare() as test)):
                tests.append(test)
    return _real_comparisons(*tests)


def _real_comparisons(*roots: tree.Node) -> set[int]:
    found = (node for node in walk(*roots) if isinstance(node, tree.Compare))
    return {id(node) for node in found if kind_of(node.left) is tree.Precision}


def _gives_only_reals(node: tree.Node) -> bool:
    match node:
        case tree.If(_, yes, no):
            return _gives_only_reals(yes) and _gives_only_reals(no)
        case tree.Seq(parts) | tree.Return(parts):
            return all(map(_gives_only_reals, parts))
        case tree.Set(_, value) | tree.Store(_, _, value):
            return _gives_only_reals(value)
        case tree.Discard():
            return True
    return isinstance(node, tree.Expr) and kind_of(node) is tree.Precision


def has_parallel_loop(program: tree.Program) -> bool:
    nodes = walk(*(function.body for function in program.functions.values()))
    return any(isinstance(node, tree.Loop) and node.parallel for node in nodes)


def rewrite(node: N, replacement: Callable[[tree.Node], tree.Node | None]) -> N:
    """Replaces each outermost node for which `replacement` gives another."""

    def visit(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(visit(element) for element in item)
        if not isinstance(item, tree.Node):
            return item
        return replacement(item) or replace(
            item, **{name: visit(getattr(item, name)) for name in field_names(item)}
        )

    result: N = visit(node)
    return result


def outermost(statement: tree.Stmt) -> Iterator[tree.Stmt]:
    """The statements that run in turn, with no blocks around them."""
    match statement:
        case tree.Seq(statements):
            for inner in statements:
                yield from outermost(inner)
        case tree.Local(scope=inner) | tree.Block(body=inner):
            yield from outermost(inner)
        case _:
            yield statement
