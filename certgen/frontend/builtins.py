"""The library functions that have nodes of their own. Others are C, in `include/models/`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Complex, CType, Pointer, Void
from certgen.errors import UnsupportedError
from certgen.frontend import (
    calls,
    declarators,
    expressions,
    literals,
    operators,
    output,
    text_buffers,
)
from certgen.frontend.code import NOTHING, SKIP, Value, scalar
from certgen.frontend.complexes import Parts
from certgen.frontend.conversions import convert, plain
from certgen.frontend.layout import find_member
from certgen.frontend.literals import PRECISION_OF_SUFFIX
from certgen.frontend.syntax import Node
from certgen.tree import Expr, IntType, Precision, RealFn, RealOp, Relation

if TYPE_CHECKING:
    from certgen.frontend.context import Context

Builtin = Callable[["Context", list[Node], bool], Value]
"""Takes the arguments, and whether the result is used."""

ADDRESS = Pointer(Void())
_SIZE = IntType.U64
_UNARY = {"fabs": RealFn.ABS} | {
    function.name.lower(): function
    for function in RealFn
    if function not in (RealFn.NEG, RealFn.CONVERT, RealFn.ABS)
}
_BINARY = {
    "pow": RealOp.POW,
    "atan2": RealOp.ATAN2,
    "fmin": RealOp.MIN,
    "fmax": RealOp.MAX,
    "hypot": RealOp.HYPOT,
    "fmod": RealOp.MOD,
}


def find(name: str) -> Builtin | None:
    return _table().get(name) or _table().get(name.removeprefix("__builtin_"))


@cache
def _table() -> dict[str, Builtin]:
    table: dict[str, Builtin] = {
        "abs": _typed(_absolute, IntType.I32),
        "labs": _typed(_absolute, IntType.I64),
        "llabs": _typed(_absolute, IntType.I64),
        "malloc": _typed(_malloc, _SIZE),
        "calloc": _typed(_calloc, _SIZE, _SIZE),
        "alloca": _alloca,
        "sprintf": partial(text_buffers.print_into, False),
        "snprintf": partial(text_buffers.print_into, True),
        "free": _typed(_free, ADDRESS),
        "memset": _typed(_memset, ADDRESS, IntType.U8, _SIZE),
        "memcpy": _typed(partial(_copy, False), ADDRESS, ADDRESS, _SIZE),
        "memmove": _typed(partial(_copy, True), ADDRESS, ADDRESS, _SIZE),
        "exit": _typed(_exit, IntType.I32),
        "_Exit": _typed(_exit, IntType.I32),
        "abort": _typed(partial(_fault, "the program calls abort()")),
        "__builtin_unreachable": _typed(partial(_fault, "unreachable code is reached")),
        "__builtin_expect": _typed(_expect, IntType.I64, IntType.I64),
        "__builtin_assume_aligned": _typed(_assume_aligned, ADDRESS, _SIZE),
        "__builtin_complex": _complex,
        "isnan": partial(_classify, Relation.NE),
        "isinf": partial(_classify, Relation.NE),
        "isfinite": partial(_classify, Relation.EQ),
        "offsetof": _offset_of,
        "rand": _typed(partial(choose, IntType.I32, 0, IntType.I32.max)),
        "random": _typed(partial(choose, IntType.I64, 0, IntType.I32.max)),
        "clock": _typed(partial(choose, IntType.I64, 0, 1 << 62)),
        "__certgen_fault": partial(_with_text, lambda c, text: c.emit(c.fault(text))),
        "__certgen_unsupported": partial(_with_text, _unsupported),
        "__certgen_assume": partial(_with_text, lambda c, text: c.assume(text)),
        **output.FUNCTIONS,
    }
    for suffix, precision in PRECISION_OF_SUFFIX.items():
        table |= {name + suffix: builtin for name, builtin in _mathematics(precision).items()}
    return table


def _mathematics(precision: Precision) -> dict[str, Builtin]:
    z = Complex(precision)
    return {
        **{name: _typed(partial(_unary, f), precision) for name, f in _UNARY.items()},
        **{
            name: _typed(partial(_binary, op), precision, precision) for name, op in _BINARY.items()
        },
        "creal": partial(_part, precision, 0),
        "cimag": partial(_part, precision, 1),
        "conj": _typed(lambda context, value: operators.unary(context, "~", value), z),
        "cexp": _typed(lambda context, value: Parts(context, precision).exponential(value), z),
        "cabs": _typed(partial(_polar, RealOp.HYPOT, precision), z),
        "carg": _typed(partial(_polar, RealOp.ATAN2, precision), z),
    }


def _typed(translate: Callable[..., Value], *parameters: CType) -> Builtin:
    """A function with this prototype. `translate` gets the context and the converted arguments."""

    def builtin(context: Context, arguments: list[Node], is_used: bool) -> Value:
        values = calls.values_of(context, _exactly(len(parameters), arguments))
        return translate(context, *map(partial(convert, context), values, parameters))

    return builtin


def _exactly(count: int, arguments: list[Node]) -> list[Node]:
    if len(arguments) != count:
        raise UnsupportedError("a library function is given the wrong number of arguments")
    return arguments


def _unary(function: RealFn, context: Context, x: Value) -> Value:
    assert isinstance(x.type, Precision)
    return scalar(x.type, Parts(context, x.type).unary(function, x.expr))


def _binary(op: RealOp, context: Context, x: Value, y: Value) -> Value:
    assert isinstance(x.type, Precision)
    return scalar(x.type, Parts(context, x.type).binary(op, x.expr, y.expr))


def _polar(op: RealOp, precision: Precision, context: Context, z: Value) -> Value:
    real, imaginary = map(plain, z.parts)
    return scalar(precision, Parts(context, precision).binary(op, imaginary, real))


def _part(
    precision: Precision, index: int, context: Context, arguments: list[Node], _: bool
) -> Value:
    z = expressions.operand_of(context, *_exactly(1, arguments))
    if not isinstance(z.type, Complex):
        z = convert(context, expressions.as_value(context, z), Complex(precision))
    part = expressions.as_value(context, expressions.complex_part(context, z, index))
    return convert(context, part, precision)


def _complex(context: Context, arguments: list[Node], _: bool) -> Value:
    real, imaginary = calls.values_of(context, arguments)
    assert isinstance(real.type, Precision)
    return Value(Complex(real.type), (real.expr, imaginary.expr))


def _classify(relation: Relation, context: Context, arguments: list[Node], _: bool) -> Value:
    """No value of the semantics is infinite or NaN, so `x == x` says that `x` is finite."""
    x = context.shared(expressions.value_of(context, *_exactly(1, arguments))).expr
    return scalar(IntType.I32, tree.Compare(relation, x, x, span=context.span))


def _absolute(context: Context, value: Value) -> Value:
    x = value if _is_small(value.expr) else context.shared(value)
    is_negative = tree.Compare(Relation.LT, x.expr, tree.Int(0), span=context.span)
    negated = operators.unary(context, "-", x).expr
    return scalar(x.type, tree.Cond(is_negative, negated, x.expr, span=context.span))


def _is_small(expr: Expr) -> bool:
    """Whether it can be repeated, as in `abs(i - j)`, to keep the expression free of effects."""
    parts = (expr.left, expr.right) if isinstance(expr, tree.IntBinary) else (expr,)
    return all(isinstance(part, tree.Var | tree.Int) for part in parts)


def _expect(context: Context, value: Value, expected: Value) -> Value:
    context.discard(expected.parts)
    return value


def _assume_aligned(context: Context, pointer: Value, alignment: Value) -> Value:
    context.assume("pointers are as aligned as `__builtin_assume_aligned` is told")
    return _expect(context, pointer, alignment)


def _malloc(context: Context, size: Value) -> Value:
    place = context.temporary(ADDRESS)
    context.allocations.update(place.registers)
    context.emit(tree.Malloc(place.registers[0], size.expr, span=context.span))
    return context.read(place)


def _alloca(context: Context, arguments: list[Node], _: bool) -> Value:
    """In the function's outermost block, it is a local object that lasts as long."""
    (size,) = _exactly(1, arguments)
    items = (context.function.node.body.block_items or []) if context.function else []
    if context.blocks and not context.blocks[-1].has_labels:
        for item in items:
            value = item.init if isinstance(item, c_ast.Decl) else getattr(item, "rvalue", None)
            value = value.expr if isinstance(value, c_ast.Cast) else value
            if isinstance(value, c_ast.FuncCall) and value.args and size in value.args.exprs:
                bytes = convert(context, expressions.value_of(context, size), _SIZE).expr
                pointer = context.register("alloca", tree.PointerType.POINTER)
                context.objects.add(pointer)
                context.emit(tree.Local(pointer, bytes, SKIP, span=context.span))
                return scalar(ADDRESS, tree.Var(pointer, span=context.span))
    raise UnsupportedError("`alloca` is supported only as `p = alloca(size);` in no inner block")


def _calloc(context: Context, count: Value, unit: Value) -> Value:
    """The product is signed, so that it cannot wrap around."""
    size = tree.IntBinary(tree.IntOp.MUL, IntType.I64, count.expr, unit.expr, span=context.span)
    pointer = _malloc(context, scalar(_SIZE, size))
    context.emit(tree.Zero(pointer.expr, size, span=context.span))
    return pointer


def _free(context: Context, pointer: Value) -> Value:
    context.emit(tree.Free(pointer.expr, span=context.span))
    return NOTHING


def _memset(context: Context, target: Value, byte: Value, size: Value) -> Value:
    if byte.expr != tree.Int(0):
        is_not_zero = tree.Compare(Relation.NE, byte.expr, tree.Int(0), span=context.span)
        reason = "`memset` to a value other than 0 is not supported"
        refusal = tree.Abort(reason, False, span=context.span)
        context.emit(tree.If(is_not_zero, refusal, SKIP, span=context.span))
    target = context.shared(target)
    context.emit(tree.Zero(target.expr, size.expr, span=context.span))
    return target


def _copy(may_overlap: bool, context: Context, target: Value, source: Value, size: Value) -> Value:
    target = context.shared(target)
    context.emit(tree.Copy(may_overlap, target.expr, source.expr, size.expr, span=context.span))
    return target


def _exit(context: Context, status: Value) -> Value:
    if context.function is not None and context.function.name == "main":
        context.emit(tree.Return(status.parts, span=context.span))
        return NOTHING
    return _fault("the program calls exit(), so the function does not return", context)


def _fault(reason: str, context: Context) -> Value:
    context.emit(context.fault(reason))
    return NOTHING


def _unsupported(context: Context, what: str) -> None:
    context.emit(tree.Abort(f"{what} is not supported", False, span=context.span))


def _with_text(
    act: Callable[[Context, str], None], context: Context, arguments: list[Node], _: bool
) -> Value:
    (text,) = _exactly(1, arguments)
    if not output.is_string(text):
        raise UnsupportedError("this call is not supported")
    act(context, literals.string_literal(text.value)[:-1].decode(errors="replace"))
    return NOTHING


def choose(type: IntType, low: int, high: int, context: Context) -> Value:
    place = context.temporary(type)
    context.emit(tree.Choose(place.registers[0], low, high, span=context.span))
    return context.read(place)


def _offset_of(context: Context, arguments: list[Node], _: bool) -> Value:
    type, name = arguments
    is_plain = isinstance(name, c_ast.ID)
    member = find_member(declarators.type_of(context, type), name.name) if is_plain else None
    if member is None:
        raise UnsupportedError("this `offsetof` is not supported")
    return scalar(_SIZE, tree.Int(member.offset))
