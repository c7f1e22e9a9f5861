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
