"""`printf` and its kin: their arguments are evaluated, and nothing else happens."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Pointer
from certgen.errors import UnsupportedError
from certgen.frontend import builtins, calls, literals
from certgen.frontend.code import NOTHING, Value
from certgen.frontend.syntax import Node
from certgen.tree import IntType, Precision

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_CONVERSION = re.compile(r"%[-+ #0']*(\*|\d*)(?:\.(\*|\d*))?[hlLqjzt]*(.?)", re.DOTALL)
_KINDS = {
    **dict.fromkeys("diouxXc*", IntType),
    **dict.fromkeys("fFeEgGaA", Precision),
    **dict.fromkeys("sp", Pointer),
}
_STANDARD_STREAMS = ("stdout", "stderr")


def is_string(node: Node) -> bool:
    return isinstance(node, c_ast.Constant) and node.type == "string"


def _is_inert(context: Context, node: Node) -> bool:
    """Whether it is surely valid, and need not be in the program."""
    if isinstance(node, c_ast.ID):
        is_stream = node.name in _STANDARD_STREAMS and node.name not in context.local_names()
        return is_stream or node.name == "__func__"
    return is_string(node)


def _write(
    format_at: int | None,
    stream_at: int | None,
    context: Context,
    arguments: list[Node],
    is_used: bool,
) -> Value:
    evaluated = [node for node in arguments if not _is_inert(context, node)]
    values = dict(zip(evaluated, calls.values_of(context, evaluated), strict=True))
    if format_at is not None:
        kinds = [type(values[node].type) if node in values else Pointer for node in arguments]
        _check_format(arguments[format_at:], kinds[format_at + 1 :])
    if stream_at is not None and stream_at < len(arguments) and arguments[stream_at] in values:
        _refuse_null(context, values[arguments[stream_at]])
    if any(isinstance(value.type, Pointer) for value in values.values()):
        context.assume("what is printed as text is a string, and a stream that is written is open")
    if parts := tuple(part for value in values.values() for part in value.parts):
        context.emit(tree.Discard(parts, span=context.span))
    return builtins.choose(IntType.I32, -1, IntType.I32.max, context) if is_used else NOTHING


def _refuse_null(context: Context, stream: Value) -> None:
    if not isinstance(stream.type, Pointer):
        raise UnsupportedError("a stream that is no pointer is not supported")
    is_null = tree.Compare(tree.Relation.EQ, stream.expr, tree.Null(), span=context.span)
    context.fault_if(is_null, "output to a stream that is null")


def _check_format(arguments: list[Node], kinds: list[type]) -> None:
    """Only `%n` writes, and it needs a pointer."""
    if not arguments or not is_string(arguments[0]):
        if Pointer in kinds:
            raise UnsupportedError("a format that is not a literal is not supported")
        return
    text = literals.string_literal(arguments[0].value)[:-1].decode(errors="replace")
    letters = [
        letter
        for width, digits, conversion in _CONVERSION.findall(text)
        for letter in (width, digits, conversion)
        if letter not in ("", "%", "m") and not letter.isdigit()
    ]
    if [_KINDS.get(letter) for letter in letters] != kinds[: len(letters)]:
        raise UnsupportedError("a format that does not match its arguments is not supported")


FUNCTIONS: dict[str, Callable[[Context, list[Node], bool], Value]] = {
    "printf": partial(_write, 0, None),
    "fprintf": partial(_write, 1, 0),
    **dict.fromkeys(("fputs", "putc", "fputc"), partial(_write, None, 1)),
    **dict.fromkeys(("puts", "putchar", "fflush", "perror"), partial(_write, None, None)),
}
