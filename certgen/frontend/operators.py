"""C's operators that have no effects, on values that are already translated."""

from certgen import tree
from certgen.ctype import Array, Complex, CType, Pointer, Void
from certgen.errors import UnsupportedError
from certgen.frontend.code import Code, Value, scalar
from certgen.frontend.complexes import Parts
from certgen.frontend.conversions import boolean, common_type, convert, promoted, truth
from certgen.frontend.layout import size_of
from certgen.tree import Expr, IntOp, IntType, Precision, RealFn, RealOp, Relation

_INT_OPS = dict(zip(("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"), IntOp, strict=True))
_REAL_OPS = {"+": RealOp.ADD, "-": RealOp.SUB, "*": RealOp.MUL, "/": RealOp.DIV}
_RELATIONS = dict(zip(("==", "!=", "<", "<=", ">", ">="), Relation, strict=True))


def binary(code: Code, op: str, left: Value, right: Value) -> Value:
    if op in _RELATIONS:
        return scalar(IntType.I32, _comparison(code, _RELATIONS[op], left, right))
    if isinstance(left.type, Pointer) or isinstance(right.type, Pointer):
        result = pointer_arithmetic(code, op, left, right)
        if isinstance(result.type, Pointer) and code.span.file:
            code.assume("a pointer may be formed outside its array, if it is not used there")
        return result
    if op in ("<<", ">>"):
        type = common_type(left.type, left.type)
    else:
        type = common_type(left.type, right.type)
        left, right = convert(code, left, type), convert(code, right, type)
    if isinstance(type, Complex):
        return Parts(code, type.precision).arithmetic(_REAL_OPS[op], left, right)
    if isinstance(type, Precision):
        return scalar(type, Parts(code, type).binary(_REAL_OPS[op], left.expr, right.expr))
    return scalar(type, tree.IntBinary(_INT_OPS[op], type, left.expr, right.expr, span=code.span))


def unary(code: Code, op: str, operand: Value) -> Value:
    type = promoted(operand.type)
    match op, type:
        case "!", _:
            test = truth(code, operand)
            return scalar(IntType.I32, tree.Compare(Relation.EQ, test, tree.Int(0), span=code.span))
        case "+", _:
            return Value(type, operand.parts)
        case "-", IntType() if isinstance(operand.expr, tree.Int) and operand.expr.value >= 0:
            negated = scalar(IntType.I64, tree.Int(-operand.expr.value, span=code.span))
            return convert(code, negated, type)
        case "-", IntType():
            return binary(code, "-", scalar(type, tree.Int(0)), operand)
        case "~", IntType():
            return binary(
                code, "^", operand, scalar(type, tree.Int(-1 if type.signed else type.max))
            )
        case "-", Precision():
            return scalar(type, Parts(code, type).unary(RealFn.NEG, operand.expr))
        case (("-" | "~"), Complex(precision)):
            parts, (real, imaginary) = Parts(code, precision), operand.parts
            return parts.value(
                parts.negative(real) if op == "-" else real, parts.negative(imaginary)
            )
    raise UnsupportedError(f"`{op}` on this type is not supported")


def _comparison(code: Code, relation: Relation, left: Value, right: Value) -> Expr:
    pointers = [value for value in (left, right) if isinstance(value.type, Pointer)]
    type: CType = Pointer(Void()) if pointers else common_type(left.type, right.type)
    left, right = convert(code, left, type), convert(code, right, type)
    tests = [
        tree.Compare(relation, a, b, span=code.span)
        for a, b in zip(left.parts, right.parts, strict=True)
    ]
    if len(tests) == 1:
        return tests[0]
    both = IntOp.AND if relation is Relation.EQ else IntOp.OR
    return tree.IntBinary(both, IntType.I32, tests[0], tests[1], span=code.span)


def pointer_arithmetic(code: Code, op: str, left: Value, right: Value) -> Value:
    if not isinstance(left.type, Pointer):
        left, right = right, left
    assert isinstance(left.type, Pointer)
    unit, lengths = _size_factors(left.type.target)
    if isinstance(right.type, Pointer):
        distance: Expr = tree.Distance(unit, left.expr, right.expr, span=code.span)
        for length in lengths:
            distance = tree.IntBinary(IntOp.DIV, IntType.I64, distance, length, span=code.span)
        return scalar(IntType.I64, distance)
    count = (
        _product(code, [convert(code, right, IntType.I64).expr, *lengths])
        if lengths
        else right.expr
    )
    return scalar(
        left.type, tree.Shift(left.expr, unit if op == "+" else -unit, count, span=code.span)
    )


def _size_factors(type: CType) -> tuple[int, list[Expr]]:
    """The size of a type: a fixed number of bytes, times its variable lengths."""
    if isinstance(type, Array) and type.length is not None:
        unit, lengths = _size_factors(type.element)
        if isinstance(type.length, int):
            return unit * type.length, lengths
        return unit, [type.length, *lengths]
    return 1 if isinstance(type, Void) else size_of(type), []


def is_variable(type: CType) -> bool:
    """Whether it is an array whose size is known only at run time."""
    return isinstance(type, Array) and (
        isinstance(type.length, tree.Node) or is_variable(type.element)
    )


def _product(code: Code, factors: list[Expr]) -> Expr:
    product = factors[0]
    for factor in factors[1:]:
        product = tree.IntBinary(IntOp.MUL, IntType.I64, product, factor, span=code.span)
    return product


def size_expression(code: Code, type: CType) -> Expr:
    unit, lengths = _size_factors(type)
    return _product(code, [*lengths, tree.Int(unit, span=code.span)])


def logical(code: Code, op: str, test: Expr, right: Value) -> Expr:
    """`&&` or `||`, where the right operand has no effects."""
    rest = boolean(code, right)
    yes, no = (rest, tree.Int(0)) if op == "&&" else (tree.Int(1), rest)
    return tree.Cond(test, yes, no, span=code.span)
