"""Linear facts about integers. Z3 predicts what `lia` will prove."""

import operator
from collections.abc import Sequence
from functools import cache
from typing import Any

from certgen.arithmetic import RELATIONS
from certgen.contract import build, printing, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.tree import RealFn

_RESOURCE_LIMIT = 2_000_000
_OPERATIONS = {
    Operator.ADD: operator.add,
    Operator.SUB: operator.sub,
    Operator.MUL: operator.mul,
}


def is_linear(term: Term) -> bool:
    """Whether the term is in Presburger arithmetic, without quantifiers."""
    match term:
        case t.Truth():
            return True
        case t.Number(sort=sort) | t.Variable(sort=sort) | t.Element(sort=sort):
            return sort is Sort.INT
        case t.Not(operand) | t.Unary(RealFn.NEG | RealFn.ABS, operand):
            return is_linear(operand)
        case t.Binary(Operator.MUL, left, right) if _literal(left) is _literal(right) is None:
            return False
        case t.Binary(Operator.QUOT | Operator.REM, left, right):
            return is_linear(left) and isinstance(right, t.Number) and right.value > 0
        case t.Binary(_, left, right) | t.Compare(_, left, right) | t.Logic(_, left, right):
            return is_linear(left) and is_linear(right)
    return False


def is_about_integers(term: Term) -> bool:
    """Of a comparison, or its negation."""
    if isinstance(term, t.Not):
        return is_about_integers(term.operand)
    return isinstance(term, t.Compare) and build.sort_of(term.left) is Sort.INT


def follows(scope: Scope, goal: Term) -> bool:
    return is_linear(goal) and _entails(tuple(f.statement for f in _relevant(scope, goal)), goal)


def prove(scope: Scope, goal: Term) -> Fact:
    if not follows(scope, goal):
        raise StuckError(f"`{printing.show(goal)}` does not follow from the hypotheses")
    return Fact(goal, Step.INTEGERS, _relevant(scope, goal))


def prove_of_reals(scope: Scope, goal: t.Compare) -> Fact | None:
    """The same comparison, with its sides promoted."""
    if not follows(scope, goal):
        return None
    sides = (build.promote(side, Sort.REAL) for side in (goal.left, goal.right))
    return Fact(t.Compare(goal.relation, *sides), Step.INTEGERS, _relevant(scope, goal))


def _literal(term: Term) -> int | None:
    return build.integer_value(term, {})


def _relevant(scope: Scope, goal: Term) -> tuple[Fact, ...]:
    """The facts that variables link to the goal. A goal with none may need them all."""
    linked = set(_unknowns(goal))
    if not linked:
        return scope.integers
    while more := {
        unknown
        for fact in scope.integers
        if linked & (own := _unknowns(fact.statement))
        for unknown in own - linked
    }:
        linked |= more
    return tuple(fact for fact in scope.integers if linked & _unknowns(fact.statement))


@cache
def _unknowns(term: Term) -> frozenset[Term]:
    return frozenset([*walk.find(t.Variable, term), *walk.find(t.Element, term)])


@cache
def _entails(hypotheses: Sequence[Term], goal: Term) -> bool:
    import z3

    solver = z3.SimpleSolver()
    solver.set("rlimit", _RESOURCE_LIMIT)
    solver.add(*map(_formula, hypotheses), _formula(t.Not(goal)))
    return bool(solver.check() == z3.unsat)


@cache
def _formula(term: Term) -> Any:
    import z3

    match term:
        case t.Truth(value):
            return z3.BoolVal(value)
        case t.Number(number):
            return z3.IntVal(int(number))
        case t.Not(operand):
            return z3.Not(_formula(operand))
        case t.Unary(function, operand):
            return -_formula(operand) if function is RealFn.NEG else z3.Abs(_formula(operand))
        case t.Logic(connective, left, right):
            join = {t.Connective.AND: z3.And, t.Connective.OR: z3.Or}.get(connective, z3.Implies)
            return join(_formula(left), _formula(right))
        case t.Compare(relation, left, right):
            return RELATIONS[relation](_formula(left), _formula(right))
        case t.Binary(operation, left, right):
            a, b = _formula(left), _formula(right)
            if operation in _OPERATIONS:
                return _OPERATIONS[operation](a, b)
            if operation in (Operator.MIN, Operator.MAX):
                return z3.If(a <= b, *((a, b) if operation is Operator.MIN else (b, a)))
            quotient = z3.If(a >= 0, a / b, -(-a / b))
            return quotient if operation is Operator.QUOT else a - b * quotient
    return z3.Int(repr(term))
