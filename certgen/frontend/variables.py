"""Declarations, and where each variable lives."""

from __future__ import annotations

from collections import ChainMap
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Array, CType, FunctionType
from certgen.errors import UnsupportedError
from certgen.frontend import declarators, initialisers, operators
from certgen.frontend.code import SKIP, AtAddress, Place
from certgen.frontend.layout import holds_array
from certgen.frontend.model import InMemory, InRegisters, Known
from certgen.frontend.symbols import Automatic, FunctionName, Static, TypeName
from certgen.frontend.syntax import Node, descendants
from certgen.tree import IntType, PointerType, Precision

if TYPE_CHECKING:
    from certgen.frontend.context import Context


def declare(context: Context, node: Node) -> None:
    """A `Decl` or a `Typedef`, in a block or in the file. If it is unsupported, so is its name."""
    try:
        with context.at(node):
            _declare(context, node)
    except UnsupportedError as error:
        if node.name:
            context.scope[node.name] = error
        raise


def _declare(context: Context, node: Node) -> None:
    if isinstance(node.type, c_ast.Struct) and node.type.decls is None:
        declarators.declare_struct(context, node.type.name)
        return
    is_automatic = bool(context.blocks) and not {"static", "extern", "typedef"} & {*node.storage}
    declared = declarators.qualified_type(context, node.type, may_be_volatile=is_automatic)
    if not node.name:
        return
    if isinstance(node, c_ast.Typedef):
        context.scope[node.name] = declared
    elif isinstance(declared.type, FunctionType):
        declare_function(context, node, declared.type)
    elif is_automatic:
        _automatic(context, node, declared)
    else:
        _static(context, node, declared)


def declare_function(context: Context, node: Node, type: FunctionType) -> FunctionName:
    function = context.unit.scope.setdefault(node.name, FunctionName(node.name))
    if not isinstance(function, FunctionName):
        raise UnsupportedError(f"an earlier declaration of `{node.name}` is not supported")
    function.is_private |= "static" in node.storage
    function.declared.append((context.unit.position_of(node), type))
    context.scope[node.name] = function
    return function


def _static(context: Context, node: Node, declared: TypeName) -> None:
    is_local = bool(context.blocks) and "static" in node.storage
    static = Static(
        name=node.name,
        type=declared.type,
        is_const=declared.is_const,
        is_private="static" in node.storage,
        span=context.span,
        unit=context.unit,
        scope=context.scope,
        usage_key=node if is_local else node.name,
    )
    if is_local:
        context.linker.add_local_static(context, static)
    else:
        earlier = context.unit.scope.setdefault(node.name, static)
        if not isinstance(earlier, Static):
            raise UnsupportedError(f"an earlier declaration of `{node.name}` is not supported")
        static = earlier
    context.scope[node.name] = static
    if is_local:
        static.scope = ChainMap(context.local_names(), context.unit.scope)
    if isinstance(static.type, Array) and static.type.length is None:
        static.type = _completed(context, declared.type, node.init)
    if node.init is not None:
        static.initialiser, static.span = node.init, context.span
    static.is_defined |= node.init is not None or "extern" not in node.storage


def _completed(context: Context, type: CType, initialiser: Node | None) -> CType:
    if isinstance(type, Array) and type.length is None and initialiser is not None:
        return initialisers.entries_of(context, type, initialiser)[0]
    return type


def allocate(context: Context, name: str, type: CType, in_memory: bool) -> Place:
    """Room for a local or a parameter. An object in memory lasts until its block ends."""
    if not in_memory and not holds_array(type):
        return context.registers(name, type)
    size = operators.size_expression(context, type)
    pointer = context.register(name, PointerType.POINTER)
    context.objects.add(pointer)
    local = tree.Local(pointer, size, SKIP, span=context.span)
    block = context.blocks[-1]
    if block.has_labels and isinstance(size, tree.Int):
        block.hoisted.append(local)
    else:
        context.emit(local)
    return AtAddress(type, tree.Var(pointer))


def automatic(place: Place) -> Automatic:
    if isinstance(place, InRegisters):
        return Automatic(place)
    assert isinstance(place.address, tree.Var)
    return Automatic(InMemory(place.type, place.address))


def _automatic(context: Context, node: Node, declared: TypeName) -> None:
    type = _completed(context, declared.type, node.init)
    _check_lengths(context, type)
    place = allocate(context, node.name, type, context.unit.usage.address_is_taken(node))
    context.scope[node.name] = automatic(place)
    block = context.blocks[-1]
    if isinstance(place, InRegisters):
        unset = [tree.Unset(register, span=context.span) for register in place.registers]
        block.hoisted += unset if block.has_labels else []
        if node.init is None or _mentions(node.init, node.name):
            context.emit(*unset)
    if node.init is not None:
        with context.guarded():
            _initialise(context, node, place, declared.is_const)


def _initialise(context: Context, node: Node, place: Place, is_const: bool) -> None:
    initialisers.initialise(
        context, place, initialisers.entries_of(context, place.type, node.init)[1]
    )
    if isinstance(place, AtAddress):
        if is_const:
            context.emit(tree.Freeze(place.address, span=context.span))
    elif isinstance(place.type, IntType | Precision) and not context.unit.usage.may_write(
        node, place.type
    ):
        last = context.statements[-1]
        may_be_skipped = context.blocks[-1].has_labels
        value = (
            None
            if may_be_skipped or not isinstance(last, tree.Set)
            else context.constant(last.value)
        )
        context.unchanging[place.registers[0]] = value
        if value is not None:
            context.scope[node.name] = Automatic(place, Known(place.type, value))


def _mentions(node: Node, name: str) -> bool:
    """Outside `sizeof`: `double *p = malloc(sizeof *p)` does not read `p`."""
    unevaluated = {
        inner
        for outer in descendants(node)
        if isinstance(outer, c_ast.UnaryOp) and outer.op == "sizeof"
        for inner in descendants(outer)
    }
    names = (inner for inner in descendants(node) if isinstance(inner, c_ast.ID))
    return any(inner.name == name and inner not in unevaluated for inner in names)


def _check_lengths(context: Context, type: CType) -> None:
    reason = "the length of an array is not positive"
    while isinstance(type, Array):
        if isinstance(type.length, int):
            if type.length <= 0:
                context.emit(context.fault(reason))
        elif type.length is not None:
            is_empty = tree.Compare(tree.Relation.LE, type.length, tree.Int(0), span=context.span)
            context.fault_if(is_empty, reason)
        type = type.element


def compound_literal(context: Context, node: Node) -> Place:
    declared = declarators.type_of(context, node.type)
    type, entries = initialisers.entries_of(context, declared, node.init)
    place: Place
    if not holds_array(type) and not context.unit.usage.address_is_taken(node):
        place = context.registers("literal", type)
    elif context.blocks:
        with context.captured() as local:
            place = allocate(context, "literal", type, in_memory=True)
        context.blocks[-1].hoisted += local
    else:
        raise UnsupportedError(
            "the address of a compound literal outside a function is not supported"
        )
    initialisers.initialise(context, place, entries)
    return place
