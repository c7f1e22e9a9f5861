"""Prints terms in SMT-LIB, over the reals. An integer is relaxed to a real."""

import re
from itertools import chain, count

from certgen.contract import build, printing
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Term
from certgen.provers.accuracy.algebra import symbols
from certgen.provers.numerals import smt_real
from certgen.tree import RealFn, Relation

_RESERVED = frozenset(
    [
        "_",
        "Bool",
        "Int",
        "Real",
        "abs",
        "and",
        "as",
        "assert",
        "cos",
        "distinct",
        "div",
        "echo",
        "euler",
        "exists",
        "exit",
        "exp",
        "false",
        "forall",
        "iff",
        "implies",
        "is_int",
        "ite",
        "lambda",
        "let",
        "magnitude",
        "match",
        "mod",
        "not",
        "or",
        "par",
        "pi",
        "pop",
        "push",
        "rem",
        "reset",
        "select",
        "sin",
        "sqrt",
        "store",
        "tan",
        "to_int",
        "to_real",
        "true",
        "xor",
    ]
)
_UNQUOTABLE = r"[^ -~]|[|\\]"
_CONNECTIVES = {t.Connective.AND: "and", t.Connective.OR: "or", t.Connective.IMPLIES: "=>"}
_RELATIONS = {**printing.RELATIONS, Relation.EQ: "=", Relation.NE: "distinct"}
_FIELD = (Operator.ADD, Operator.SUB, Operator.MUL, Operator.DIV)


class Printer:
    """What has no theory is an unknown function or constant, so `unsat` is always right.

    Without functions, each value is a constant of its own, such as `|u_xx(i*dx, j*dy)|`.
    """

    def __init__(self, with_functions: bool) -> None:
        self._with_functions = with_functions
        self.arities: dict[str, int] = {}
        """Of each name that must be declared."""
        self._names: dict[object, str] = {}

    def text(self, term: Term) -> str:
        match term:
            case t.Number(value):
                return smt_real(value)
            case t.Truth(holds):
                return str(holds).lower()
            case t.Promote(operand):
                return self.text(operand)
            case t.Binary(operator, left, right) if operator in _FIELD:
                return self._call(operator.value, *_chain(operator, left), right)
            case t.Binary(Operator.MIN | Operator.MAX as operator, left, right):
                relation = Relation.LE if operator is Operator.MIN else Relation.GE
                return self._call("ite", t.Compare(relation, left, right), left, right)
            case t.Power(base, t.Number(exponent)) if exponent >= 0:
                factors = [base] * int(exponent) or [build.real(1)]
                return self._call("*", *factors) if exponent > 1 else self.text(factors[0])
            case t.Unary(RealFn.NEG | RealFn.ABS as function, operand):
                return self._call("-" if function is RealFn.NEG else "magnitude", operand)
            case t.Compare(relation, left, right):
                return self._call(_RELATIONS[relation], left, right)
            case t.Not(operand):
                return self._call("not", operand)
            case t.Logic(connective, left, right):
                return self._call(_CONNECTIVES[connective], left, right)
            case t.Cond(test, yes, no):
                return self._call("ite", test, yes, no)
        return self._unknown(term)

    def _call(self, head: str, *arguments: Term) -> str:
        return f"({head} {' '.join(map(self.text, arguments))})" if arguments else head

    def _unknown(self, term: Term) -> str:
        arguments = symbols.arguments_of(term)
        match term:
            case t.Apply(function, orders):
                key, wanted = _derivative(function, orders)
            case t.Variable(name) | t.Element(name):
                key, wanted = name, printing.spelling(name)
            case t.Unary(head) | t.Binary(head):
                key, wanted = head, head.name.lower()
            case _:
                key, wanted, arguments = term, type(term).__name__.lower(), ()
        name = re.sub(r"\W+", "_", wanted, flags=re.ASCII)
        if arguments and not self._with_functions:
            point = re.sub(_UNQUOTABLE, "", ", ".join(map(printing.show, arguments)))
            key, name, arguments = (key, *map(self.text, arguments)), f"{name}({point})", ()
        if key not in self._names:
            self._names[key] = self._fresh(name)
            self.arities[self._names[key]] = len(arguments)
        return self._call(self._names[key], *arguments)

    def _fresh(self, stem: str) -> str:
        copies = chain([stem], (f"{stem}_{copy}" for copy in count(2)))
        names = (f"|{name}|" if "(" in name else name for name in copies)
        return next(name for name in names if name not in _RESERVED and name not in self.arities)


def _chain(operator: Operator, left: Term) -> list[Term]:
    """The operands of `(a + b) + c`, which SMT-LIB writes as `(+ a b c)`."""
    if isinstance(left, t.Binary) and left.operator is operator:
        return [*_chain(operator, left.left), left.right]
    return [left]


def _derivative(function: t.SmoothFunction, orders: tuple[int, ...]) -> tuple[object, str]:
    """`f`, `f1`, `f2`, ..., and in several variables `u_txx`."""
    if (integrand := symbols.integrand_of(function)) and orders[0]:
        return _derivative(integrand, (orders[0] - 1,))
    name = function.name.replace("#", "_")
    if any(orders) and len(orders) == 1:
        name += str(orders[0])
    elif any(orders):
        name += "_" + "".join(a * k for a, k in zip(function.arguments, orders, strict=True))
    return (function, orders), name
