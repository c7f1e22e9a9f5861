"""A domain of reals for the evaluator: linear forms in the input samples, with exact weights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import sympy

from certgen import tree
from certgen.arithmetic import RELATIONS
from certgen.errors import UnsupportedError
from certgen.tree import Precision, RealFn, RealOp, Relation

Expr: TypeAlias = Any
"""A sympy expression in the function's real parameters."""

_MOST_OPERATIONS = 40
_OPERATIONS_IN_A_RUN = 3000
_MOST_SAMPLES = 200
_HIGHEST_POWER = 8


class Sample(NamedTuple):
    """An array's cell on entry, or a callback's value at a point."""

    source: str
    at: Expr


@dataclass(frozen=True)
class Form:
    """The key None holds the constant term. With no `terms`, it is not linear, or too large."""

    terms: Mapping[Sample | None, Expr] | None

    @staticmethod
    def of(constant: Expr) -> "Form":
        return Form({None: sympy.sympify(constant)} if constant != 0 else {})

    @staticmethod
    def sample(source: str, at: Expr) -> "Form":
        return Form({Sample(source, at): sympy.S.One})

    def moved(self, place: Callable[[Sample], Expr]) -> "Form":
        if self.terms is None:
            return self
        return Form({key and key._replace(at=place(key)): w for key, w in self.terms.items()})

    @property
    def constant(self) -> Expr | None:
        if self.terms is None or any(self.terms.keys()):
            return None
        return self.terms.get(None, sympy.S.Zero)

    @property
    def weights(self) -> dict[Sample, Expr]:
        """Empty unless it is linear, with no constant term."""
        if self.terms is None or None in self.terms:
            return {}
        return {sample: weight for sample, weight in self.terms.items() if sample}


_OPAQUE = Form(None)


def _form(terms: Mapping[Sample | None, Expr | None]) -> Form:
    if len(terms) > _MOST_SAMPLES or any(weight is None for weight in terms.values()):
        return _OPAQUE
    return Form({key: weight for key, weight in terms.items() if weight is not sympy.S.Zero})


class _Algebra:
    """Keeps weights in a normal form. Past its budget, every new weight makes a form opaque."""

    def __init__(self) -> None:
        self._known: dict[tuple[Expr, Expr, bool], Expr | None] = {}
        self._budget = _OPERATIONS_IN_A_RUN

    def add(self, left: Form, right: Form) -> Form:
        if left.terms is None or right.terms is None:
            return _OPAQUE
        terms = dict(left.terms)
        for key, weight in right.terms.items():
            terms[key] = self._combined(terms[key], weight, True) if key in terms else weight
        return _form(terms)

    def negate(self, form: Form) -> Form:
        return self._scaled(form, sympy.S.NegativeOne)

    def subtract(self, left: Form, right: Form) -> Form:
        return self.add(left, self.negate(right))

    def multiply(self, left: Form, right: Form) -> Form:
        factor = left.constant
        return self._scaled(left, right.constant) if factor is None else self._scaled(right, factor)

    def divide(self, left: Form, right: Form) -> Form:
        return self._scaled(left, 1 / right.constant if right.constant else None)

    def _scaled(self, form: Form, factor: Expr | None) -> Form:
        if form.terms is None or factor is None:
            return _OPAQUE
        return _form({key: self._combined(w, factor, False) for key, w in form.terms.items()})

    def _combined(self, left: Expr, right: Expr, is_sum: bool) -> Expr | None:
        """A loop meets the same few weights again and again."""
        key = left, right, is_sum
        if key not in self._known and self._budget > 0:
            result = left + right if is_sum else left * right
            size = sympy.count_ops(result)
            self._budget -= 1 + size
            self._known[key] = sympy.cancel(result) if size <= _MOST_OPERATIONS else None
        return self._known.get(key)


def _power(left: Form, right: Form) -> Form:
    base, exponent = left.constant, right.constant
    if not base or exponent is None or not exponent.is_Integer or abs(exponent) > _HIGHEST_POWER:
        return _OPAQUE
    return Form.of(sympy.cancel(base**exponent))


class Forms:
    """A comparison of parameters goes as it does at their `typical` values."""

    def __init__(
        self, typical: Mapping[Expr, Expr], named: Mapping[int, Expr] | None = None
    ) -> None:
        """`named` has symbols for some literals, by their identity."""
        self._named = named or {}
        self._typical = typical
        self._algebra = _Algebra()
        self.positive: dict[Expr, None] = {}
        """What the branches taken need to be positive."""

    def number(self, value: Any, precision: Precision) -> Form:
        return value if isinstance(value, Form) else Form.of(sympy.Rational(value))

    def literal(self, node: tree.Real) -> Form:
        if id(node) in self._named:
            return Form.of(self._named[id(node)])
        match node.meant:
            case tree.Rational(value):
                return Form.of(sympy.Rational(value))
            case tree.PiPower(factor, power):
                return Form.of(sympy.Rational(factor) * sympy.pi**power)
        return _OPAQUE

    def truncate(self, value: Form) -> int:
        if value.constant is None or value.constant.free_symbols:
            raise UnsupportedError("an integer depends on a real input")
        return int(value.constant)

    def unary(self, function: RealFn, precision: Precision) -> Callable[[Form], Form]:
        if function is RealFn.CONVERT:
            return lambda value: value
        return self._algebra.negate if function is RealFn.NEG else lambda _: _OPAQUE

    def binary(self, op: RealOp, precision: Precision) -> Callable[[Form, Form], Form]:
        operations: dict[RealOp, Callable[[Form, Form], Form]] = {
            RealOp.ADD: self._algebra.add,
            RealOp.SUB: self._algebra.subtract,
            RealOp.MUL: self._algebra.multiply,
            RealOp.DIV: self._algebra.divide,
            RealOp.POW: _power,
        }
        return operations.get(op, lambda *_: _OPAQUE)

    def compare(self, relation: Relation) -> Callable[[Form, Form], bool]:
        def holds(left: Form, right: Form) -> bool:
            difference = self._algebra.subtract(left, right).constant
            if difference is None:
                raise UnsupportedError("a branch depends on the samples")
            sign = sympy.sign(difference.xreplace(self._typical))
            if sign not in (-1, 0, 1):
                raise UnsupportedError("a branch depends on a quotient with no value")
            if difference.free_symbols and sign:
                self.positive[sign * difference] = None
            return RELATIONS[relation](int(sign), 0)

        return holds
