"""`sprintf` and `snprintf` into a local array that only output reads, such as a file's name.

Its contents then change no result, so the call is translated as `printf` is.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Array
from certgen.errors import UnsupportedError
from certgen.frontend import expressions, literals, output
from certgen.frontend.code import NOTHING, Value
from certgen.frontend.conversions import convert
from certgen.frontend.folding import integer_value
from certgen.frontend.symbols import Automatic
from certgen.frontend.syntax import Node, descendants
from certgen.tree import IntType

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_READERS = {"printf": 1, "fprintf": 2, "snprintf": 3, "sprintf": 2}
"""From which argument on each only copies a text to its output."""
_FIRST_ARGUMENT = ("snprintf", "sprintf", "fopen", "puts", "fputs", "perror")
_CONVERSION = re.compile(r"%[-+ #0]*(\d*)(?:\.(\d*))?([hlLqjzt]*)(.?)", re.DOTALL)
_BESIDE_DIGITS = 9
"""A sign, a digit, a point and an exponent such as `e-4950`."""


def print_into(has_size: bool, context: Context, arguments: list[Node], is_used: bool) -> Value:
    if is_used or len(arguments) < 2 + has_size:
        raise UnsupportedError("using the result of `sprintf` or `snprintf` is not supported")
    target, *rest = arguments
    length = _length(context, target)
    if any(_is_name(node, target.name) for node in rest):
        raise UnsupportedError("printing a text into itself is not supported")
    if has_size:
        size = convert(context, expressions.value_of(context, rest.pop(0)), IntType.U64).expr
        needed = integer_value(context.constant(size) or size)
    else:
        needed = _longest(rest[0])
    if needed is None or needed > length:
        raise UnsupportedError(
            f"the text may not fit in `{target.name}`; `snprintf` with its `sizeof` is supported"
        )
    output.FUNCTIONS["printf"](context, rest, False)
    return NOTHING


def _is_name(node: Node, name: str) -> bool:
    return isinstance(node, c_ast.ID) and node.name == name


def _length(context: Context, target: Node) -> int:
    symbol = context.scope.get(target.name) if isinstance(target, c_ast.ID) else None
    match symbol.place.type if isinstance(symbol, Automatic) else None:
        case Array(tree.IntType.I8, int(length)) if _is_only_output(context, target.name):
            return length
    raise UnsupportedError(
        "`sprintf` and `snprintf` are supported only into a local array that is just printed, "
        "or opened as a file"
    )


def _is_only_output(context: Context, name: str) -> bool:
    assert context.function is not None
    unit, nodes = context.unit, list(descendants(context.function.node))
    harmless = {n.expr for n in nodes if isinstance(n, c_ast.UnaryOp) and n.op == "sizeof"}
    for call in (n for n in nodes if isinstance(n, c_ast.FuncCall) and n.args):
        callee, arguments = getattr(call.name, "name", ""), call.args.exprs
        if not _may_be_the_users(context, callee):
            harmless.update(arguments[_READERS.get(callee, len(arguments)) :])
            harmless.update(arguments[: callee in _FIRST_ARGUMENT])
    contracts = map(unit.contract, unit.contracts_inside(context.function.declaration))
    if any(name in contract.macros.names_reached(contract.comment.text) for contract in contracts):
        return False
    return all(node in harmless for node in nodes if _is_name(node, name))


def _may_be_the_users(context: Context, name: object) -> bool:
    assert context.function is not None
    locals = (n.name for n in descendants(context.function.node) if isinstance(n, c_ast.Decl))
    defined = (d.name for d in context.linker.definitions.values() if not d.unit.is_library)
    return not isinstance(name, str) or name in (*locals, *defined)


def _longest(format: Node) -> int | None:
    """How many bytes the text may need, if its format limits that."""
    if not output.is_string(format):
        return None
    text = literals.string_literal(format.value).decode("latin-1")
    total = len(_CONVERSION.sub("", text))
    for width, digits, size, letter in _CONVERSION.findall(text):
        if letter in ("d", "i", "u", "x", "X"):
            most = max(20 if size.strip("h") else 11, int(digits or 0) + 2)
        elif letter in ("e", "E", "g", "G"):
            most = max(1, int(digits or 6)) + _BESIDE_DIGITS
        elif letter in ("c", "%") and not size:
            most = 1
        else:
            return None
        total += max(most, int(width or 0))
    return total
