"""What contracts ask of a function's tree: what it assigns, and where its labels stand."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from typing import Any, cast

from certgen import tree


def nodes(root: tree.Node) -> Iterator[tree.Node]:
    """Every statement and expression in `root`, parents first."""
    pending: list[object] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, tree.Node):
            yield item
            pending += [getattr(item, field.name) for field in reversed(fields(item))]
        elif isinstance(item, tuple):
            pending += reversed(item)


def assigned(root: tree.Node) -> list[tree.Register]:
    """Each register, once for each statement that gives it a value."""
    found: list[tree.Register] = []
    for node in nodes(root):
        match node:
            case tree.Set(target) | tree.Choose(target) | tree.Local(target) | tree.Malloc(target):
                found.append(target)
            case tree.Call(targets):
                found += targets
    return found


def registers(function: tree.Function) -> list[tree.Register]:
    """In order of their numbers."""
    found = {*function.parameters, *assigned(function)}
    for node in nodes(function):
        match node:
            case tree.Var(register) | tree.Unset(register):
                found.add(register)
    return sorted(found, key=lambda register: register.number)


def addressed_functions(program: tree.Program) -> list[str]:
    """The functions that are called or pointed to, in order of first appearance."""
    roots = (*program.functions.values(), *program.globals.values())
    found = (node for root in roots for node in nodes(root))
    return list(dict.fromkeys(n.name for n in found if isinstance(n, tree.FunctionAddress)))


def rewrite(statement: tree.Stmt, change: Callable[[tree.Stmt], tree.Stmt]) -> tree.Stmt:
    """Applies `change` to every statement, the inner ones first."""

    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(visit(item) for item in value)
        if not isinstance(value, tree.Stmt):
            return value
        parts = {field.name: visit(getattr(value, field.name)) for field in fields(value)}
        return change(replace(value, **parts))

    return cast(tree.Stmt, visit(statement))
