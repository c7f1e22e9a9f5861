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


def walk_bodies(program: tree.Program) -> Iterator[tree.Node]:
    return walk(*(function.body for function in program.functions.values()))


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


def has_twiddles(program: tree.Program) -> bool:
    nodes = walk_bodies(program)
    waves = (tree.RealFn.SIN, tree.RealFn.COS)
    return any(isinstance(node, tree.RealUnary) and node.function in waves for node in nodes)


def has_parallel_loop(program: tree.Program) -> bool:
    nodes = walk_bodies(program)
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
