"""The values of a machine's run. In a state, a plain real term stands for `given` of it."""

from collections.abc import Callable

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.loops.path import Path
from certgen.provers.loops.rounded.formulas import as_number
from certgen.provers.loops.state import Value


def received(precision: tree.Precision, value: Term) -> Term:
    return t.Rounded(t.Origin.RECEIVED, precision, (value,))


def received_arguments(function: tree.Function, arguments: tuple[Value, ...]) -> tuple[Value, ...]:
    return tuple(
        received(register.type, value)
        if isinstance(register.type, tree.Precision) and isinstance(value, t.Variable | t.Number)
        else value
        for register, value in zip(function.parameters, arguments, strict=True)
    )


def result_of(
    e: tree.Real | tree.RealBinary | tree.RealUnary,
    evaluate: Callable[[tree.Expr], Term],
    path: Path,
) -> Term:
    match e:
        case tree.Real(precision, written, tree.Rational(meant)):
            return t.Rounded(t.Origin.WRITTEN, precision, (build.real(written), build.real(meant)))
        case tree.RealBinary(op, precision, left, right):
            return t.Rounded(op, precision, (as_number(evaluate(left)), as_number(evaluate(right))))
        case tree.RealUnary(function, precision, operand):
            return t.Rounded(function, precision, (as_number(evaluate(operand)),))
    raise path.stuck("the rounding of an irrational constant, for all sizes")
