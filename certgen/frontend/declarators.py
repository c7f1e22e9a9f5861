"""From declarations to types."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Array, Complex, CType, FunctionType, Pointer, Struct, Unsupported, Void
from certgen.errors import UnsupportedError
from certgen.frontend import expressions
from certgen.frontend.folding import integer_value
from certgen.frontend.layout import decayed, lay_out
from certgen.frontend.model import Known
from certgen.frontend.symbols import TypeName
from certgen.frontend.syntax import Node
from certgen.tree import Expr, IntType, Precision

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_BASIC_WORDS = {
    *("void", "_Bool", "char", "short", "int", "long", "signed", "unsigned"),
    *("float", "double", "_Complex"),
}


def type_of(context: Context, node: Node) -> CType:
    """Of a declarator or a type name. The lengths of variable arrays are evaluated here."""
    return qualified_type(context, node).type


def qualified_type(context: Context, node: Node, may_be_volatile: bool = False) -> TypeName:
    """`volatile` is harmless in a local, which nothing else can change."""
    match node:
        case c_ast.Typename():
            return qualified_type(context, node.type)
        case c_ast.ArrayDecl():
            element = qualified_type(context, node.type)
            return TypeName(Array(element.type, _length(context, node.dim)), element.is_const)
        case c_ast.FuncDecl():
            return TypeName(_function_type(context, node))
        case c_ast.PtrDecl():
            target = qualified_type(context, node.type)
            plain = TypeName(Pointer(target.type, target.is_const))
        case c_ast.TypeDecl():
            plain = _specified(context, node.type)
        case _:
            return _specified(context, node)
    if "_Atomic" in node.quals or ("volatile" in node.quals and not may_be_volatile):
        return TypeName(Unsupported("a volatile or atomic object"))
    return TypeName(plain.type, plain.is_const or "const" in node.quals)


def parameter_type(context: Context, node: Node) -> CType:
    """The outermost length of an array is not evaluated. An old-style `ID` is an `int`."""
    if isinstance(node, c_ast.ID):
        return IntType.I32
    if isinstance(node.type, c_ast.ArrayDecl):
        element = qualified_type(context, node.type.type)
        return Pointer(element.type, element.is_const)
    declared = qualified_type(context, node.type, may_be_volatile=True)
    if isinstance(declared.type, Array):
        return Pointer(declared.type.element, declared.is_const)
    return decayed(declared.type)


def integer_constant(context: Context, node: Node) -> int:
    with context.captured() as effects:
        value = integer_value(expressions.value_of(context, node).expr)
    if value is None or effects:
        raise UnsupportedError("this constant expression is not supported")
    return value


def _specified(context: Context, node: Node) -> TypeName:
    match node:
        case c_ast.IdentifierType() if _BASIC_WORDS.issuperset(node.names):
            return TypeName(_basic_type(node.names))
        case c_ast.IdentifierType():
            named = context.scope.get(node.names[0])
            if isinstance(named, TypeName) and len(node.names) == 1:
                return named
            return TypeName(Unsupported(f"the type `{' '.join(node.names)}`"))
        case c_ast.Struct() | c_ast.Enum():
            # The declarators of one declaration share this node, and so its type.
            if node not in context.unit.tagged_types:
                define = _struct if isinstance(node, c_ast.Struct) else _enum
                context.unit.tagged_types[node] = define(context, node)
            return TypeName(context.unit.tagged_types[node])
        case c_ast.Union():
            return TypeName(Unsupported("a union"))
        case c_ast.TypeOf() if isinstance(node.expr, c_ast.Typename):
            return qualified_type(context, node.expr)
        case c_ast.TypeOf():
            return TypeName(expressions.unevaluated_type(context, node.expr))
    return TypeName(Unsupported("this type"))


def _basic_type(words: list[str]) -> CType:
    if "void" in words or "_Bool" in words:
        return Void() if "void" in words else IntType.BOOL
    if "float" in words or "double" in words or words == ["_Complex"]:
        wide = Precision.EXTENDED if "long" in words else Precision.DOUBLE
        precision = Precision.SINGLE if "float" in words else wide
        return Complex(precision) if "_Complex" in words else precision
    if "_Complex" in words:
        return Unsupported("a complex integer")
    bits = 8 if "char" in words else 16 if "short" in words else 64 if "long" in words else 32
    return IntType[f"{'U' if 'unsigned' in words else 'I'}{bits}"]


def _length(context: Context, node: Node | None) -> int | Expr | None:
    if node is None:
        return None
    length = expressions.value_of(context, node)
    if isinstance(constant := context.constant(length.expr), tree.Int):
        return constant.value
    if not context.blocks:
        raise UnsupportedError("this length of an array is not supported")
    if isinstance(length.expr, tree.Var) and length.expr.register in context.unchanging:
        return length.expr
    return context.pinned(length).expr


def _function_type(context: Context, node: Node) -> FunctionType:
    result = type_of(context, node.type)
    declared = node.args.params if node.args else []
    if all(isinstance(parameter, c_ast.ID) for parameter in declared):
        return FunctionType(result, (), variadic=True)
    parameters = []
    with context.nested_scope(), context.captured():
        for parameter in declared:
            if not isinstance(parameter, c_ast.EllipsisParam):
                parameters.append(_prototype_parameter(context, parameter))
                context.scope[parameter.name or ""] = UnsupportedError("it is in a prototype")
    variadic = isinstance(declared[-1], c_ast.EllipsisParam)
    return FunctionType(result, () if parameters == [Void()] else tuple(parameters), variadic)


def _prototype_parameter(context: Context, node: Node) -> CType:
    """To a caller, a pointer to a variable-length array is just a pointer."""
    try:
        return parameter_type(context, node)
    except UnsupportedError:
        if isinstance(node.type, c_ast.ArrayDecl | c_ast.PtrDecl):
            return Pointer(Array(Void(), None))
        raise


def declare_struct(context: Context, tag: str) -> Struct:
    """The struct of this tag in the innermost scope."""
    symbol = context.scope.maps[0].setdefault(f"struct {tag}", TypeName(Struct(tag)))
    assert isinstance(symbol, TypeName) and isinstance(symbol.type, Struct)
    return symbol.type


def _struct(context: Context, node: Node) -> CType:
    if node.decls is None:
        visible = context.scope.get(f"struct {node.name}")
        return visible.type if isinstance(visible, TypeName) else declare_struct(context, node.name)
    struct = declare_struct(context, node.name) if node.name else Struct("")
    members = [member for member in node.decls if isinstance(member, c_ast.Decl)]
    try:
        fields = [(member.name or "", type_of(context, member.type)) for member in members]
        is_plain = all(map(_is_plain_member, members))
        if is_plain:
            lay_out(struct, fields)
    except UnsupportedError:
        pass  # The struct stays incomplete, so that pointers to it can still be passed around.
    return struct


def _is_plain_member(node: Node) -> bool:
    """Neither a bit-field nor a declaration that declares no member."""
    is_anonymous_struct = isinstance(node.type, c_ast.Struct) and not node.type.name
    return node.bitsize is None and (bool(node.name) or is_anonymous_struct)


def _enum(context: Context, node: Node) -> CType:
    if node.values is None:
        visible = context.scope.get(f"enum {node.name}")
        return visible.type if isinstance(visible, TypeName) else Unsupported("this enum")
    type: CType
    try:
        lowest = min(_declare_enumerators(context, node.values.enumerators))
        type = IntType.I32 if lowest < 0 else IntType.U32
    except UnsupportedError as error:
        context.scope.update({item.name: error for item in node.values.enumerators})
        type = Unsupported("this enum")
    context.scope[f"enum {node.name}"] = TypeName(type)
    return type


def _declare_enumerators(context: Context, enumerators: list[Node]) -> list[int]:
    values: list[int] = []
    for item in enumerators:
        following = values[-1] + 1 if values else 0
        value = following if item.value is None else integer_constant(context, item.value)
        if not IntType.I32.min <= value <= IntType.I32.max:
            raise UnsupportedError("an enum constant outside `int` is not supported")
        context.scope[item.name] = Known(IntType.I32, tree.Int(value))
        values.append(value)
    return values


def is_void(type_name: Node) -> bool:
    specifier = type_name.type.type if isinstance(type_name.type, c_ast.TypeDecl) else None
    return isinstance(specifier, c_ast.IdentifierType) and specifier.names == ["void"]
