"""The functions that a witness chooses, and their derivatives, as C.

A witness may come from a stranger, so its text is parsed, never evaluated or pasted.
"""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

from certgen.contract.terms import SmoothFunction
from certgen.errors import UnsupportedError

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS = {"pow": "Pow", "fabs": "Abs"} | {
    name: name for name in ("sin", "cos", "tan", "atan", "sinh", "cosh", "exp", "log", "sqrt")
}


def derivative_text(text: str, function: SmoothFunction, orders: tuple[int, ...]) -> str:
    """Over the arguments `x0`, `x1`, and so on."""
    import sympy
    from sympy.codegen.ast import float80, real
    from sympy.printing.c import C99CodePrinter

    symbols = {a: sympy.Symbol(f"x{n}", real=True) for n, a in enumerate(function.arguments)}
    # An argument may be a Python keyword, such as `lambda`.
    known = {f"_{name}": value for name, value in {"M_PI": sympy.pi, **symbols}.items()}

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as literal):
                return sympy.Rational(repr(literal))
            case ast.Name(name) if name in known:
                return known[name]
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(operand))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
            case ast.Call(ast.Name(name), arguments, []) if name[1:] in _FUNCTIONS:
                return getattr(sympy, _FUNCTIONS[name[1:]])(*map(value, arguments))
        raise UnsupportedError(f"a reproducer cannot read the function {text!r:.60}")

    expression = value(ast.parse(re.sub(r"(?<![\w.])(?=[A-Za-z_])", "_", text), mode="eval").body)
    for symbol, order in zip(symbols.values(), orders, strict=True):
        expression = expression.diff(symbol, order)
    settings = {"type_aliases": {real: float80}, "math_macros": {}, "inline": True}
    printed = C99CodePrinter(settings).doprint(
        expression.subs(sympy.pi, sympy.Symbol("CERTGEN_PI"))
    )
    return re.sub(r"\b(?=[a-z]\w*\()", "__builtin_", printed)
