"""Translates expressions. Effects are emitted as statements, and what remains has none."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Array, Complex, CType, FunctionType, Pointer, Struct, Void
from certgen.errors import UnsupportedError
from certgen.frontend import (
    assignments,
    calls,
    declarators,
    gnu,
    literals,
    operators,
    readings,
    statements,
    subscripts,
    variables,
)
from certgen.frontend.code import NOTHING, SKIP, AtAddress, Place, Value, by_value, scalar, sequence
from certgen.frontend.complexes import IMAGINARY_UNIT
from certgen.frontend.conversions import boolean, common_type, convert, plain, truth
from certgen.frontend.layout import alignment_of, decayed, find_member, size_of
from certgen.frontend.model import InMemory, InRegisters, Known
from certgen.frontend.symbols import Automatic, FunctionName, Static
from certgen.frontend.syntax import Node
from certgen.frontend.usage import part_cast
from certgen.tree import Expr, IntType, Precision

if TYPE_CHECKING:
    from certgen.frontend.context import Context, Operand

_FUNCTION_NAMES = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__")


def value_of(context: Context, node: Node) -> Value:
    with context.at(node):
        symbol = context.scope.get(node.name) if isinstance(node, c_ast.ID) else None
        if isinstance(symbol, Static) and (known := context.linker.known_value(context, symbol)):
            return scalar(known.type, known.value)
        return as_value(context, operand_of(context, node))


def as_value(context: Context, operand: Operand) -> Value:
    if isinstance(operand, Value):
        return operand
    if isinstance(operand.type, Array | FunctionType):
        return scalar(decayed(operand.type), _address(operand))
    if isinstance(operand.type, Void):
        raise UnsupportedError("reading through a `void *` is not supported")
    value = context.read(operand)
    if isinstance(operand.type, Struct):
        context.copied_members += value.parts
    return value


def place_of(context: Context, node: Node) -> Place:
    operand = operand_of(context, node)
    if isinstance(operand, Value):
        raise UnsupportedError("this expression is not supported as an object")
    return operand


def test_of(context: Context, node: Node) -> Expr:
    with context.at(node):
        return truth(context, value_of(context, node))


def unevaluated_type(context: Context, node: Node) -> CType:
    tagged_types = dict(context.unit.tagged_types) if context.blocks else context.unit.tagged_types
    with context.captured() as effects:
        type = operand_of(context, node).type
    context.unit.tagged_types = tagged_types  # The node may be translated again, in a new scope.
    if operators.is_variable(type) and not all(map(subscripts.is_check, effects)):
        raise UnsupportedError("an effect in the size of a variable-length array is not supported")
    return type


def perform(context: Context, node: Node) -> None:
    """Translates an expression whose value is not used."""
    with context.at(node):
        match node:
            case c_ast.Assignment():
                assignments.assign(context, node, is_used=False)
            case c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
                assignments.step(context, node, is_used=False)
            case c_ast.FuncCall():
                context.discard(calls.call(context, node, is_used=False).parts)
            case c_ast.ExprList():
                for item in node.exprs:
                    perform(context, item)
            case c_ast.Cast() if declarators.is_void(node.to_type):
                perform(context, node.expr)
            case c_ast.TernaryOp():
                test = test_of(context, node.cond)
                yes, no = (_performed(context, branch) for branch in (node.iftrue, node.iffalse))
                context.emit(tree.If(test, yes, no, span=context.span))
            case _:
                context.discard(value_of(context, node).parts)


def _performed(context: Context, node: Node) -> tree.Stmt:
    with context.captured() as effects:
        perform(context, node)
    return sequence(effects)


def operand_of(context: Context, node: Node) -> Operand:
    """A place, if the expression names an object, and otherwise its value."""
    with context.at(node):
        match node:
            case c_ast.ID():
                return _name(context, node)
            case c_ast.Constant():
                return _literal(context, node)
            case c_ast.ArrayRef():
                return subscripts.element(context, node)
            case c_ast.StructRef():
                return _member(context, node)
            case c_ast.UnaryOp():
                return _unary(context, node)
            case c_ast.BinaryOp(op="&&" | "||"):
                return _logical(context, node)
            case c_ast.BinaryOp():
                return _binary(context, node.op, node.left, node.right)
            case c_ast.TernaryOp():
                return _conditional(context, node)
            case c_ast.Assignment():
                return assignments.assign(context, node, is_used=True)
            case c_ast.FuncCall():
                return calls.call(context, node, is_used=True)
            case c_ast.Cast():
                return _cast(context, node)
            case c_ast.ExprList():
                for item in node.exprs[:-1]:
                    perform(context, item)
                return value_of(context, node.exprs[-1])
            case c_ast.CompoundLiteral():
                return variables.compound_literal(context, node)
            case c_ast.Compound():
                return statements.statement_expression(context, node)
            case c_ast.GenericSelection():
                return operand_of(context, selected(context, node))
        raise UnsupportedError("this expression is not supported")


def _name(context: Context, node: Node) -> Operand:
    if node.name == gnu.IMAGINARY_UNIT:
        return IMAGINARY_UNIT
    if node.name in _FUNCTION_NAMES and context.function:
        return context.linker.string(context, context.function.name.encode() + b"\0")
    match context.lookup(node.name):
        case Known(type, value):
            return scalar(type, value)
        case Automatic(known=Known(type, value)) if context.function is None:
            return scalar(type, value)  # gcc lets a constant local initialise a static one.
        case Automatic(InMemory(type, address)):
            return AtAddress(type, address)
        case Automatic(InRegisters() as place):
            return place
        case Static() as static:
            return context.linker.place_of(static, context.span)
        case FunctionName() as function:
            return calls.function_operand(context, function, node)
    raise UnsupportedError(f"this use of `{node.name}` is not supported")


def _literal(context: Context, node: Node) -> Operand:
    if node.type == "string":
        return context.linker.string(context, literals.string_literal(node.value))
    if node.type == "char":
        return scalar(
            IntType.I32, tree.Int(literals.character_literal(node.value), span=context.span)
        )
    if node.type.endswith("int"):
        type, value = literals.integer_literal(node.value)
        return scalar(type, tree.Int(value, span=context.span))
    real = literals.real_literal(node.value, context.span)
    if real.meant != tree.Rational(real.written) and not context.unit.is_library:
        context.assume(f"the literal {node.value} is read as {readings.describe(real.meant)}")
    return scalar(real.precision, real)


def _binary(context: Context, op: str, left: Node, right: Node) -> Value:
    operands = context.in_any_order([partial(value_of, context, node) for node in (left, right)])
    return operators.binary(context, op, *operands)


def dereference(pointer: Value) -> AtAddress:
    if not isinstance(pointer.type, Pointer):
        raise UnsupportedError("this use of a pointer is not supported")
    return AtAddress(pointer.type.target, pointer.expr)


def _address(operand: Operand) -> Expr:
    if not isinstance(operand, AtAddress):
        raise UnsupportedError("taking the address of this expression is not supported")
    return operand.address


def _part(context: Context, whole: Place, offset: int, type: CType) -> Place:
    if isinstance(whole, AtAddress):
        return AtAddress(type, context.offset(whole.address, offset))
    inside = range(offset, offset + size_of(type))
    scalars = zip(whole.registers, by_value(whole.type), strict=True)
    return InRegisters(type, tuple(register for register, (at, _, _) in scalars if at in inside))


def _member(context: Context, node: Node) -> Place:
    whole: Operand
    if node.type == "->":
        whole = dereference(value_of(context, node.name))
    else:
        whole = operand_of(context, node.name)
    if isinstance(whole, Value):
        value, whole = whole, context.temporary(whole.type)
        context.move(whole, value)
    member = find_member(whole.type, node.field.name)
    if member is None:
        raise UnsupportedError(f"the member `{node.field.name}` is not supported")
    subscripts.note_member(context, node, whole, member)
    return _part(context, whole, member.offset, member.type)


def complex_part(context: Context, z: Operand, index: int) -> Operand:
    """The real part (0) or the imaginary part (1). The other is not read from an object."""
    if not isinstance(z.type, Complex):
        raise UnsupportedError("a part of a number that is not complex is not supported")
    precision = z.type.precision
    if isinstance(z, Value):
        context.discard([z.parts[1 - index]])
        return scalar(precision, plain(z.parts[index]))
    return _part(context, z, index * precision.size, precision)


def _unary(context: Context, node: Node) -> Operand:
    match node.op:
        case "*":
            return dereference(value_of(context, node.expr))
        case "&" if isinstance(node.expr, c_ast.ArrayRef):
            element = subscripts.element(context, node.expr, is_accessed=False)
            return scalar(Pointer(element.type), element.address)
        case "&":
            operand = operand_of(context, node.expr)
            return scalar(Pointer(operand.type), _address(operand))
        case "++" | "--" | "p++" | "p--":
            return assignments.step(context, node, is_used=True)
        case "sizeof" if isinstance(node.expr, c_ast.Typename):
            type = declarators.type_of(context, node.expr)
            return scalar(IntType.U64, operators.size_expression(context, type))
        case "sizeof":
            type = unevaluated_type(context, node.expr)
            return scalar(IntType.U64, operators.size_expression(context, type))
        case "_Alignof":
            return scalar(
                IntType.U64, tree.Int(alignment_of(declarators.type_of(context, node.expr)))
            )
    return operators.unary(context, node.op, value_of(context, node.expr))


def _cast(context: Context, node: Node) -> Operand:
    if (index := part_cast(node)) is not None:
        return complex_part(context, operand_of(context, node.expr), index)
    type = declarators.type_of(context, node.to_type)
    if isinstance(type, Void):
        perform(context, node.expr)
        return NOTHING
    return convert(context, value_of(context, node.expr), type)


def _logical(context: Context, node: Node) -> Value:
    test = test_of(context, node.left)
    with context.captured() as effects:
        right = value_of(context, node.right)
    if not effects:
        return scalar(IntType.I32, operators.logical(context, node.op, test, right))
    result = context.temporary(IntType.I32)
    rest = _giving(context, effects, result, scalar(IntType.I32, boolean(context, right)))
    decided = _giving(context, [], result, scalar(IntType.I32, tree.Int(int(node.op == "||"))))
    yes, no = (rest, decided) if node.op == "&&" else (decided, rest)
    context.emit(tree.If(test, yes, no, span=context.span))
    return context.read(result)


def _giving(
    context: Context, effects: list[tree.Stmt], result: InRegisters, value: Value
) -> tree.Stmt:
    with context.captured() as statements:
        context.emit(*effects)
        if not isinstance(result.type, Void):
            context.write(result, convert(context, value, result.type))
    return sequence(statements) if statements else SKIP


def _conditional(context: Context, node: Node) -> Value:
    test = test_of(context, node.cond)
    with context.captured() as yes_effects:
        yes = value_of(context, node.iftrue)
    with context.captured() as no_effects:
        no = value_of(context, node.iffalse)
    type = _branch_type(yes, no)
    if not yes_effects and not no_effects and isinstance(type, IntType | Precision | Pointer):
        yes, no = convert(context, yes, type), convert(context, no, type)
        return scalar(type, tree.Cond(test, yes.expr, no.expr, span=context.span))
    result = context.temporary(type)
    branches = _giving(context, yes_effects, result, yes), _giving(context, no_effects, result, no)
    context.emit(tree.If(test, *branches, span=context.span))
    return context.read(result)


def _branch_type(yes: Value, no: Value) -> CType:
    if isinstance(yes.type, Void | Struct) or isinstance(no.type, Void):
        return no.type if isinstance(no.type, Void) else yes.type
    pointers = [value for value in (yes, no) if isinstance(value.type, Pointer)]
    if not pointers:
        return common_type(yes.type, no.type)
    types = [value.type for value in pointers if not isinstance(value.expr, tree.Null)]
    if any(isinstance(type, Pointer) and isinstance(type.target, Void) for type in types):
        return Pointer(Void())
    return types[0] if types else pointers[0].type


def selected(context: Context, node: Node) -> Node:
    """The choice of a `_Generic`. Types here do not tell `long` from `long long`, for one."""
    type = decayed(unevaluated_type(context, node.expr))
    choices = {
        None if choice.type is None else declarators.type_of(context, choice.type): choice.expr
        for choice in node.associations
    }
    is_plain = all(isinstance(listed, Precision | Complex | None) for listed in choices)
    if not is_plain and not isinstance(type, Precision | Complex):
        raise UnsupportedError("`_Generic` on an integer or a pointer is not supported")
    return choices.get(type, choices.get(None))
