"""The meaning of calls in a contract: its own functions, and those that are built in. Trusted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from certgen.contract import build, complex_parts, operators, walk
from certgen.contract import terms as t
from certgen.contract.cells import is_real_result
from certgen.contract.context import Context
from certgen.contract.syntax import Syntax
from certgen.contract.terms import Operator, Sort, Term
from certgen.errors import UnsupportedError
from certgen.tree import RealFn

if TYPE_CHECKING:
    from certgen.contract.expressions import Elaborator

HIGHEST_DERIVATIVE = 64
_REAL_NAMES = "sqrt sin cos tan asin acos atan sinh cosh tanh exp log log2 log10 floor ceil"
_REAL = {name: RealFn[name.upper()] for name in _REAL_NAMES.split()}
_ABSOLUTE = ("abs", "fabs", "cabs")
_EXTREMES = {"min": Operator.MIN, "fmin": Operator.MIN, "max": Operator.MAX, "fmax": Operator.MAX}
_PARTS = ("creal", "cimag", "conj")
_TRANSFORMS = {k.value: k for k in t.TransformKind if k is not t.TransformKind.DFT_PLUS}
_MEASURES = {f"\\{kind.value}": kind for kind in t.MeasureKind if kind is not t.MeasureKind.EXACT}
_MEMORY = ("\\valid", "\\valid_read", "\\separated")
NAMES = frozenset({*_REAL, *_ABSOLUTE, *_PARTS, *_TRANSFORMS, "fmin", "fmax", "pow", "O"})


def call(elaborator: Elaborator, node: Syntax, context: Context) -> Term | t.Vector:
    name = node.parts[0].text
    declared = context.names.get(name)
    if isinstance(declared, t.SmoothFunction):
        return _applied(elaborator, declared, (0,) * len(declared.arguments), node, context)
    if name in context.access.subject.program.functions:
        raise UnsupportedError(f"a call of the C function `{name}` in a contract", node.span)
    if name in _MEMORY:
        raise UnsupportedError(f"`{name}` anywhere but as a plain part of a `requires`", node.span)
    if name == "O":
        raise node.error("`O(...)` can stand only in a sum on the right of `==`")
    if name == "\\old":
        return _old(elaborator, node, _arguments(node, 1)[0], context)
    if name == "\\at":
        argument, label = _arguments(node, 2)
        if label.text not in ("Pre", "Old"):
            raise UnsupportedError("`\\at` with a label other than `Pre` or `Old`", node.span)
        return _old(elaborator, node, argument, context)
    if name == "\\int":
        function, low, high = _arguments(node, 3)
        limits = elaborator.real(low, context), elaborator.real(high, context)
        return t.Integral(_integrand(function, context), *limits)
    if name in _TRANSFORMS:
        return _transform(elaborator, node, context)
    if name == "\\derivative_bound":
        return _derivative_bound(elaborator, node, context)
    if name in _MEASURES:
        return _measure(elaborator, node, context)
    return _elementary(elaborator, node, context)


def _arguments(node: Syntax, count: int) -> Sequence[Syntax]:
    head, *arguments = node.parts
    if len(arguments) != count:
        raise node.error(f"`{head.text}` takes {count} argument{'s' * (count != 1)}")
    return arguments


def _elementary(elaborator: Elaborator, node: Syntax, context: Context) -> Term:
    name = node.parts[0].text.lstrip("\\")
    name = name[:-1] if name[-1] in "fl" and name[:-1] in NAMES else name
    if name in _REAL:
        return t.Unary(_REAL[name], elaborator.real(_arguments(node, 1)[0], context))
    if name in _EXTREMES or name == "pow":
        a, b = (elaborator.number(argument, context) for argument in _arguments(node, 2))
        if name == "pow":
            return operators.power(build.balance(a, a, Sort.REAL)[0], b, False, node)
        return build.binary(_EXTREMES[name], operators.ordered(a, node), operators.ordered(b, node))
    if name not in (*_ABSOLUTE, *_PARTS):
        help = f"declare a function as `C(2) real {name}(real x);`"
        raise node.error(f"`{node.parts[0].text}` is not a function that the contract knows", help)
    operand = elaborator.number(_arguments(node, 1)[0], context)
    if name in _ABSOLUTE:
        return t.Unary(RealFn.ABS, complex_parts.as_real(operand) or operand)
    if (parts := complex_parts.split(operand)) is None:
        raise UnsupportedError(f"`{name}` of an entry of this vector", node.span)
    if name == "conj":
        return complex_parts.joined(parts[0], operators.negative(parts[1]))
    return parts[_PARTS.index(name)]


def _old(
    elaborator: Elaborator, node: Syntax, argument: Syntax, context: Context
) -> Term | t.Vector:
    value = elaborator.operand(argument, context.on_entry())
    if not isinstance(value, t.Term | t.Vector):
        raise UnsupportedError("`\\old` of a pointer", node.span, "write `\\old(p[i])`")
    if any(isinstance(part, t.Local | t.Held) for part in walk.descendants(value)):
        raise UnsupportedError("`\\old` of a variable that the function sets", node.span)
    return value


def _integrand(name: Syntax, context: Context) -> t.SmoothFunction:
    function = _function(name, context)
    if len(function.arguments) != 1:
        raise name.error("`\\int` needs a function of one variable")
    return function


def _function(name: Syntax, context: Context) -> t.SmoothFunction:
    function = context.names.get(name.text)
    if not isinstance(function, t.SmoothFunction):
        help = f"declare it as `C(2) real {name.text}(real x);`"
        raise name.error(f"`{name.text}` is not a function that the contract declares", help)
    return function


def _transform(elaborator: Elaborator, node: Syntax, context: Context) -> t.Vector:
    kind: t.TransformKind = _TRANSFORMS[node.parts[0].text]
    if kind is t.TransformKind.DFT and len(node.parts) == 3:
        sign = elaborator.constant(node.parts[2], context)
        if sign not in (1, -1):
            raise node.parts[2].error("the sign of a `dft` is +1 or -1")
        kind = t.TransformKind.DFT_PLUS if sign == 1 else kind
    else:
        _arguments(node, 1)
    return t.Transform(kind, elaborator.vector(node.parts[1], context))


def _measure(elaborator: Elaborator, node: Syntax, context: Context) -> Term:
    kind = _MEASURES[node.parts[0].text]
    (argument,) = _arguments(node, 1)
    if kind not in (t.MeasureKind.ROUND_ERROR, t.MeasureKind.MACHINE):
        return t.Measure(kind, elaborator.vector(argument, context))
    operand = elaborator.operand(argument, context)
    if isinstance(operand, t.Entry):
        operand = complex_parts.as_real(operand) or operand
    if kind is t.MeasureKind.MACHINE and not is_real_result(operand):
        raise argument.error("`\\machine` is of one real cell or of `\\result`, in an `ensures`")
    if not isinstance(operand, t.Vector | t.Read | t.Local):
        raise argument.error("`\\round_error` is of a vector, of one real cell or of `\\result`")
    return t.Measure(kind, operand)


def _derivative_bound(elaborator: Elaborator, node: Syntax, context: Context) -> Term:
    vector, written = _arguments(node, 2)
    order = build.rational_value(elaborator.real(written, context), {})
    if order is None or order not in range(1, HIGHEST_DERIVATIVE + 1):
        raise written.error(f"the order must be a whole number from 1 to {HIGHEST_DERIVATIVE}")
    return t.Measure(t.MeasureKind.LIPSCHITZ, elaborator.vector(vector, context), int(order))


def derivative_at(elaborator: Elaborator, node: Syntax, context: Context) -> Term:
    function = _function(node.parts[0].parts[0], context)
    orders = derivative_orders(elaborator, node.parts[0], function.arguments, context)
    if sum(orders) > function.smoothness:
        message = f"`{function.name}` is declared with only {function.smoothness} derivatives"
        raise node.error(message, f"declare it `C({sum(orders)})`")
    return _applied(elaborator, function, orders, node, context)


def derivative_orders(
    elaborator: Elaborator, derivative: Syntax, variables: Sequence[str], context: Context
) -> tuple[int, ...]:
    orders = dict.fromkeys(variables, 0)
    for by in derivative.parts[1:]:
        variable, order = by.parts
        if variable.text not in orders:
            known = ", ".join(f"`{name}`" for name in variables)
            owner = derivative.parts[0].text
            raise variable.error(f"`{owner}` is a function of {known}, not of `{variable.text}`")
        if not 0 <= (count := elaborator.constant(order, context)) <= HIGHEST_DERIVATIVE:
            raise order.error(f"the order of a derivative is from 0 to {HIGHEST_DERIVATIVE}")
        orders[variable.text] += count
    return tuple(orders.values())


def _applied(
    elaborator: Elaborator,
    function: t.SmoothFunction,
    orders: tuple[int, ...],
    node: Syntax,
    context: Context,
) -> Term:
    arguments = _arguments(node, len(function.arguments))
    return t.Apply(function, orders, tuple(elaborator.real(a, context) for a in arguments))
