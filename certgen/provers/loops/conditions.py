"""Conditions on integers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Connective, Sort, Term
from certgen.provers.polynomial import ZERO, Polynomial, collect, lift, polynomial
from certgen.tree import Relation

HUGE = 1 << 30
"""A constant of this size comes from the range of a type, not from a grid."""


@dataclass(frozen=True, eq=False)
class Condition:
    """`value >= 0`, `value == 0` or `value != 0`. Make one with `relate`: equal ones are one."""

    relation: Relation
    value: Polynomial

    @cached_property
    def negation(self) -> Condition:
        if self.relation is Relation.GE:
            return _interned(Relation.GE, -self.value - 1)
        return _interned(Relation.NE if self.relation is Relation.EQ else Relation.EQ, self.value)

    @cached_property
    def truth(self) -> bool | None:
        """If it has no variables."""
        value = self.value.value
        if value is None:
            return None
        return value >= 0 if self.relation is Relation.GE else bool(value) == self.is_disequality

    @property
    def is_disequality(self) -> bool:
        return self.relation is Relation.NE

    @property
    def is_huge(self) -> bool:
        return abs(self.value.constant) >= HUGE >> 4

    @cached_property
    def term(self) -> Term:
        variable_part = self.value - self.value.constant
        spelt = variable_part.term
        if isinstance(spelt, t.Binary) and spelt.operator is t.Operator.REM:
            return t.Compare(self.relation, spelt, build.integer(-self.value.constant))
        left = collect(term for term in variable_part.terms if term[1] > 0)
        if left == ZERO and self.relation is Relation.GE:
            return t.Compare(Relation.LE, (-variable_part).term, build.integer(self.value.constant))
        return t.Compare(self.relation, left.term, (left - self.value).term)

    def substitute(self, values: Mapping[str, Polynomial]) -> Condition:
        return relate(self.relation, self.value.substitute(values), ZERO)


@dataclass(frozen=True, slots=True)
class Junction:
    is_conjunction: bool
    parts: tuple[Formula, ...]

    @property
    def negation(self) -> Junction:
        return Junction(not self.is_conjunction, tuple(part.negation for part in self.parts))

    @property
    def term(self) -> Term:
        if self.is_conjunction or not self.parts:
            parts = [part.term for part in self.parts]
            return build.all_of(parts) if self.is_conjunction else t.Truth(False)
        first, *others = self.parts
        rest = Junction(False, tuple(others)).term
        return t.Logic(Connective.OR, first.term, rest) if others else first.term

    def substitute(self, values: Mapping[str, Polynomial]) -> Junction:
        return Junction(self.is_conjunction, tuple(part.substitute(values) for part in self.parts))


Formula = Condition | Junction
_interned = cache(Condition)


@cache
def relate(relation: Relation, left: Polynomial | int, right: Polynomial | int) -> Condition:
    value = lift(left) - right
    match relation:
        case Relation.GT:
            relation, value = Relation.GE, value - 1
        case Relation.LE:
            relation, value = Relation.GE, -value
        case Relation.LT:
            relation, value = Relation.GE, -value - 1
    scale = value.content or 1
    if relation is not Relation.GE and value.constant % scale:
        return _interned(relation, lift(1))
    if relation is not Relation.GE and value.terms and value.terms[0][1] < 0:
        value = -value
    return _interned(relation, collect((m, factor // scale) for m, factor in value.terms))


def at_most(left: Polynomial | int, right: Polynomial | int) -> Condition:
    return relate(Relation.LE, left, right)


def below(left: Polynomial | int, right: Polynomial | int) -> Condition:
    return relate(Relation.LT, left, right)


def equal(left: Polynomial | int, right: Polynomial | int) -> Condition:
    return relate(Relation.EQ, left, right)


def every(parts: Iterable[Formula]) -> Junction:
    return Junction(True, tuple(parts))


def conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, Junction) and formula.is_conjunction:
        return [leaf for part in formula.parts for leaf in conjuncts(part)]
    return [formula]


def conditions_in(formula: Formula) -> list[Condition]:
    if isinstance(formula, Condition):
        return [formula]
    return [leaf for part in formula.parts for leaf in conditions_in(part)]


def formula_of(term: Term) -> Formula | None:
    """If the term speaks of integers alone, and has no quantifier."""
    match term:
        case t.Truth(value):
            return Junction(value, ())
        case t.Compare(relation, left, right) if build.sort_of(left) is Sort.INT:
            return relate(relation, polynomial(left), polynomial(right))
        case t.Not(operand) if inner := formula_of(operand):
            return inner.negation
        case t.Logic(connective, left, right):
            a, b = formula_of(left), formula_of(right)
            if a and b:
                first = a.negation if connective is Connective.IMPLIES else a
                return Junction(connective is Connective.AND, (first, b))
    return None
