"""Asks Z3 about terms. Nothing that rests on this is trusted."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import z3

from certgen.arithmetic import RELATIONS
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term, Variable
from certgen.tree import RealFn

EFFORT = 2_000_000
"""In Z3's own units, so that an answer does not depend on the machine's speed."""
_RUNAWAY_MS = 20_000
"""Z3 does not count the work on algebraic numbers. `EFFORT` takes about a second."""
_LARGEST_UNFOLDED_POWER = 32


class Solver:
    """What Z3 has no theory for is an unknown function, so `unsat` is always right."""

    def __init__(self, facts: Sequence[Term], effort: int = EFFORT, explain: bool = False) -> None:
        self._context = z3.Context()
        self._opaque: dict[object, Any] = {}
        self._solver = z3.Solver(ctx=self._context)
        self._solver.set(rlimit=effort, timeout=_RUNAWAY_MS)
        for number, fact in enumerate(facts):
            if explain:
                self._solver.assert_and_track(self._formula(fact), str(number))
            else:
                self._solver.add(self._formula(fact))
        self._answer = self._solver.check()

    @property
    def is_contradictory(self) -> bool:
        return bool(self._answer == z3.unsat)

    def contradiction(self) -> list[int]:
        """The positions of facts that cannot all hold. Needs `explain`."""
        return sorted(int(str(label)) for label in self._solver.unsat_core())

    def values(self, unknowns: Sequence[Term]) -> list[Fraction] | None:
        """Those of a model, if there is one and they are rational."""
        if self._answer != z3.sat:
            return None
        model = self._solver.model()
        found = [model.eval(self._formula(term), model_completion=True) for term in unknowns]
        if not all(z3.is_int_value(value) or z3.is_rational_value(value) for value in found):
            return None
        return [Fraction(value.as_string()) for value in found]

    def _sort(self, sort: Sort) -> Any:
        make = {Sort.INT: z3.IntSort, Sort.BOOL: z3.BoolSort}.get(sort, z3.RealSort)
        return make(self._context)

    def _function(self, key: object, sort: Sort, arguments: Sequence[Term]) -> Any:
        if key not in self._opaque:
            sorts = [*(build.sort_of(argument) for argument in arguments), sort]
            self._opaque[key] = z3.Function(f"f{len(self._opaque)}", *map(self._sort, sorts))
        return self._opaque[key](*map(self._formula, arguments))

    def _formula(self, term: Term) -> Any:
        sort = build.sort_of(term)
        match term:
            case t.Number(value):
                return self._sort(sort).cast(str(value) if sort is Sort.REAL else int(value))
            case t.Truth(holds):
                return z3.BoolVal(holds, self._context)
            case t.Promote(operand, Sort.REAL):
                return z3.ToReal(self._formula(operand))
            case t.Binary(operation, left, right):
                return _operation(operation, self._formula(left), self._formula(right))
            case t.Power(base, t.Number(n)) if 0 < abs(n) <= _LARGEST_UNFOLDED_POWER:
                product = z3.Product([self._formula(base)] * abs(int(n)))
                return product if n > 0 else 1 / product
            case t.Unary(RealFn.NEG, operand):
                return -self._formula(operand)
            case t.Unary(RealFn.ABS, operand) if build.sort_of(operand) is not Sort.COMPLEX:
                return z3.Abs(self._formula(operand))
            case t.Compare(relation, left, right) if build.sort_of(left) is not Sort.COMPLEX:
                return RELATIONS[relation](self._formula(left), self._formula(right))
            case t.Not(operand):
                return z3.Not(self._formula(operand))
            case t.Logic(connective, left, right):
                join = {"AND": z3.And, "OR": z3.Or, "IMPLIES": z3.Implies}[connective.name]
                return join(self._formula(left), self._formula(right))
            case t.Cond(test, yes, no):
                return z3.If(*map(self._formula, (test, yes, no)))
            case t.Forall(variables, body):
                return z3.ForAll([*map(self._formula, variables)], self._formula(body))
            case t.Element(name, indices):
                return self._function((name, len(indices)), sort, indices)
            case t.Apply(function, orders, arguments):
                return self._function((function, orders), sort, arguments)
            case t.Unary(function, operand) if build.sort_of(operand) is Sort.REAL:
                return self._function(function, sort, [operand])
            case Variable():
                return self._function(term, sort, [])
        unknown = self._function(term, sort, walk.free_variables(term))
        is_size = isinstance(term, t.Measure) and term.kind is not t.MeasureKind.MEAN
        return z3.Abs(unknown) if is_size else unknown


def _operation(operation: Operator, a: Any, b: Any) -> Any:
    match operation:
        case Operator.ADD:
            return a + b
        case Operator.SUB:
            return a - b
        case Operator.MUL:
            return a * b
        case Operator.DIV:
            return a / b
        case Operator.QUOT:
            return z3.If(a >= 0, a / b, -(-a / b))
        case Operator.REM:
            return z3.If(a >= 0, a % b, -(-a % b))
        case Operator.MIN:
            return z3.If(a <= b, a, b)
        case Operator.MAX:
            return z3.If(a >= b, a, b)
