"""Calls, and functions as values."""

from __future__ import annotations

from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import CType, FunctionType, Pointer, Void
from certgen.errors import UnsupportedError
from certgen.frontend import builtins, expressions
from certgen.frontend.code import NOTHING, AtAddress, Value
from certgen.frontend.conversions import as_argument, convert
from certgen.frontend.layout import all_compatible, are_compatible, is_unprototyped
from certgen.frontend.symbols import Definition, FunctionName
from certgen.frontend.syntax import Node
from certgen.frontend.usage import parameter_declarations
from certgen.tree import Expr, IntType, Precision

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_IMPLICIT = FunctionType(IntType.I32, (), variadic=True)


def call(context: Context, node: Node, is_used: bool) -> Value:
    arguments = node.args.exprs if node.args else []
    callee = node.name
    while isinstance(callee, c_ast.GenericSelection):
        callee = expressions.selected(context, callee)
    if isinstance(callee, c_ast.ID):
        name = callee.name
        symbol = context.lookup(name) if name in context.scope else FunctionName(name)
        if isinstance(symbol, FunctionName):
            return _direct(context, symbol, context.unit.position_of(node), arguments, is_used)
    pointer, *values = values_of(context, [callee, *arguments])
    type = pointer.type.target if isinstance(pointer.type, Pointer) else None
    if not isinstance(type, FunctionType):
        raise UnsupportedError("a call of this expression is not supported")
    values = _passed(context, type, values)
    if type.variadic and any(value.type is not Precision.DOUBLE for value in values):
        raise UnsupportedError("a call through a pointer with no prototype is not supported")
    return _emit(context, pointer.expr, values, type.result, is_used)


def values_of(context: Context, nodes: list[Node]) -> list[Value]:
    return context.in_any_order([partial(expressions.value_of, context, node) for node in nodes])


def _direct(
    context: Context, function: FunctionName, position: int, arguments: list[Node], is_used: bool
) -> Value:
    declared = function.type_at(position)
    definition = context.linker.definition_of(function, context.unit)
    if definition is None and (builtin := builtins.find(function.name)):
        result = builtin(context, arguments, is_used)
        if declared and is_used and not are_compatible(result.type, declared.result):
            raise _mismatch(function)
        return result
    if definition is None:
        if declared is None or not _could_be_callback(context, function.name, declared):
            raise _no_body(function)
        values = _passed(context, declared, values_of(context, arguments))
        return _emit(context, _address(context, function.name), values, declared.result, is_used)
    if declared is None:  # The compiler knows the prototypes of the standard library.
        declared = definition.type if definition.unit.is_library else _IMPLICIT
    values = _passed(context, declared, values_of(context, arguments))
    _check_call(function, definition, [value.type for value in values], declared.result, is_used)
    _check_restricted(context, definition, values)
    return _emit(context, _address(context, definition.key), values, declared.result, is_used)


def _check_call(
    function: FunctionName, definition: Definition, types: list[CType], result: CType, is_used: bool
) -> None:
    actual = definition.type
    if actual.variadic:
        raise UnsupportedError(f"`{function.name}` has variable arguments, which is not supported")
    if function.name == "main":
        raise UnsupportedError("a call of `main` is not supported")
    is_ignored = not is_used and result is IntType.I32 and isinstance(actual.result, Void)
    is_same_result = is_ignored or are_compatible(actual.result, result)
    if not is_same_result or not all_compatible(types, list(actual.parameters)):
        raise _mismatch(function)


def _check_restricted(context: Context, definition: Definition, values: list[Value]) -> None:
    """The semantics does not know `restrict`. Only the plainest breach is seen here."""
    pairs = zip(parameter_declarations(definition.node), values, strict=False)
    pointers = [(node, value.expr) for node, value in pairs if isinstance(value.type, Pointer)]
    for (one, first), (other, second) in combinations(pointers, 2):
        if _is_restricted(one) or _is_restricted(other):
            context.assume(f"the arguments of `{definition.name}` keep its `restrict` promises")
            may_write = not (_points_to_const(one) and _points_to_const(other))
            if may_write and first == second and not isinstance(first, tree.Null):
                raise UnsupportedError(
                    f"`{definition.name}` gets one pointer twice, despite `restrict`"
                )


def _is_restricted(parameter: Node) -> bool:
    declarator = getattr(parameter, "type", None)
    return "restrict" in getattr(declarator, "dim_quals", getattr(declarator, "quals", []))


def _points_to_const(parameter: Node) -> bool:
    return "const" in getattr(parameter, "quals", [])


def _mismatch(function: FunctionName) -> UnsupportedError:
    return UnsupportedError(
        f"the types in this use of `{function.name}` differ from its definition"
    )


def _no_body(function: FunctionName) -> UnsupportedError:
    return UnsupportedError(f"`{function.name}` has no body here, so what it does is not known")


def _could_be_callback(context: Context, name: str, type: FunctionType) -> bool:
    """Whether a contract could declare it as a pure function."""
    is_real = all(isinstance(part, Precision) for part in (type.result, *type.parameters))
    is_taken = name in context.linker.definitions  # By another file's static function.
    return is_real and not type.variadic and not is_taken and not name.startswith("__builtin")


def _passed(context: Context, type: FunctionType, values: list[Value]) -> list[Value]:
    fixed = [convert(context, *pair) for pair in zip(values, type.parameters, strict=False)]
    return fixed + [as_argument(context, value) for value in values[len(fixed) :]]


def _address(context: Context, key: str) -> Expr:
    return tree.FunctionAddress(key, span=context.span)


def _emit(
    context: Context, callee: Expr, values: list[Value], result: CType, is_used: bool
) -> Value:
    arguments = tuple(part for value in values for part in value.parts)
    place = context.temporary(result if is_used else Void())
    context.emit(tree.Call(place.registers, callee, arguments, span=context.span))
    return context.read(place) if place.registers else NOTHING


def function_operand(context: Context, function: FunctionName, node: Node) -> AtAddress:
    """A function's name, other than in a call."""
    declared = function.type_at(context.unit.position_of(node)) or _IMPLICIT
    definition = context.linker.definition_of(function, context.unit)
    if definition is None and builtins.find(function.name):
        definition = context.linker.wrapper_of(function.name)
    if definition is None:
        if builtins.find(function.name) or not _could_be_callback(context, function.name, declared):
            raise _no_body(function)
        return AtAddress(declared, _address(context, function.name))
    if not are_compatible(definition.type, declared) or definition.type.variadic:
        raise _mismatch(function)
    type = definition.type if is_unprototyped(declared) else declared
    return AtAddress(type, _address(context, definition.key))
