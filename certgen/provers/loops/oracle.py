"""Decides with Z3 what Coq's `lia` and `lra` will be asked.

To both of them a product of unknowns is one more unknown. What they must know about products
they are told, as products of known inequalities.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import z3

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.errors import UnsupportedError
from certgen.provers.loops import reals
from certgen.provers.loops.conditions import Condition, Formula, at_most, conditions_in
from certgen.provers.polynomial import (
    Atom,
    Monomial,
    Polynomial,
    of_atom,
    polynomial,
    product,
)
from certgen.tree import Relation

Facts = tuple[Formula, ...]
Product = tuple[Polynomial, ...]
"""Linear factors, none of them negative."""

MOST_PRODUCTS = 400
MOST_QUESTIONS = 30_000
STEP_LIMIT = 2_000_000


class Oracle:
    def __init__(self) -> None:
        self._context = z3.main_ctx()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set("rlimit", STEP_LIMIT)
        self._questions = 0
        self._formula = cache(self._translate)
        self._monomial = cache(self._translate_monomial)
        self._real_formula = cache(self._translate_real)
        self.implies = cache(self._implies)

    def is_absurd(self, facts: Facts) -> bool:
        return self._unsatisfiable([self._formula(fact) for fact in facts])

    def _implies(self, facts: Facts, goal: Formula) -> bool:
        if isinstance(goal, Condition):
            if goal.truth is not None:
                return goal.truth
            if any(_subsumes(fact, goal) for fact in facts):
                return True
        return self.is_absurd((*facts, goal.negation))

    def products_for(self, facts: Facts, goal: Condition) -> list[Product] | None:
        """A few products with which the goal follows. Whatever Z3's version, the same ones."""
        candidates = self._candidates(facts, goal)
        base = (*facts, goal.negation)

        def suffice(chosen: Sequence[Product]) -> bool:
            return self.is_absurd((*base, *(at_most(0, product(p)) for p in chosen)))

        if not candidates or not suffice(candidates):
            return None
        chosen: list[Product] = []
        while not suffice(chosen):
            low, high = 0, len(candidates)
            while high - low > 1:
                middle = (low + high) // 2
                enough = suffice(chosen + candidates[:middle])
                low, high = (low, middle) if enough else (middle, high)
            chosen.append(candidates[low])
            candidates = candidates[:low]
        return chosen

    def _candidates(self, facts: Facts, goal: Condition) -> list[Product]:
        plain = [f for f in facts if isinstance(f, Condition) and not f.is_disequality]
        linear = [f for f in plain if f.value.degree == 1 and not f.is_huge]
        bounds = [f.value for f in linear] + [-f.value for f in linear if f.relation is Relation.EQ]
        ranges = [f for f in plain if f.is_huge and goal.is_huge]
        wanted = [m for f in (goal, *ranges) for m, _ in f.value.terms if len(m) > 1]
        found: dict[Product, None] = {}
        for monomial in wanted:
            for position, atom in enumerate(monomial):
                others = monomial[:position] + monomial[position + 1 :]
                excesses = [e for other in others if (e := self._excess(facts, other))]
                if len(excesses) < len(others):
                    continue
                own = self._excess(facts, atom)
                for bound in ([own] if own else []) + [b for b in bounds if atom in b.atoms]:
                    factors = tuple(sorted((bound, *excesses), key=lambda p: p.terms))
                    found[factors] = None
                    wanted += [m for m, _ in product(factors).terms if m[1:] and m not in wanted]
            if len(found) > MOST_PRODUCTS:
                break
        return list(found)

    def _excess(self, facts: Facts, atom: Atom) -> Polynomial | None:
        """How far an atom lies above its least value, if that is not negative."""
        linear = tuple(f for f in facts if all(c.value.degree < 2 for c in conditions_in(f)))
        least = -1
        while least < 8 and self.implies(linear, at_most(least + 1, of_atom(atom))):
            least += 1
        return None if least < 0 else of_atom(atom) - least

    def reals_imply(self, facts: Sequence[Term], goal: Term) -> bool:
        formulas = [self._real_formula(fact) for fact in (*facts, t.Not(goal))]
        return self._unsatisfiable([formula for formula in formulas if formula is not None])

    def _unsatisfiable(self, formulas: list[Any]) -> bool:
        self._questions += 1
        if self._questions > MOST_QUESTIONS:
            raise UnsupportedError("the code has too many cases")
        assumptions = (z3.Ast * len(formulas))(*(formula.as_ast() for formula in formulas))
        answer = z3.Z3_solver_check_assumptions(
            self._context.ref(), self._solver.solver, len(formulas), assumptions
        )
        return bool(answer == z3.Z3_L_FALSE)

    def _translate(self, formula: Formula) -> Any:
        if isinstance(formula, Condition):
            return _compare(formula.relation, self._integer(formula.value))
        join = z3.And if formula.is_conjunction else z3.Or
        return join(*(self._formula(part) for part in formula.parts), self._context)

    def _integer(self, value: Polynomial) -> Any:
        parts = [self._monomial(m, factor) for m, factor in value.terms or (((), 0),)]
        return z3.Sum(parts) if parts[1:] else parts[0]

    def _translate_monomial(self, monomial: Monomial, factor: int) -> Any:
        if not monomial:
            return z3.IntVal(factor, self._context)
        if factor != 1:
            return self._monomial(monomial, 1) * factor
        if len(monomial) == 1 and (division := monomial[0].division):
            dividend, divisor = self._integer(division[0]), division[1]
            return z3.If(dividend >= 0, dividend / divisor, -(-dividend / divisor))
        match [atom.term for atom in monomial]:
            case [t.Binary(Operator.MIN | Operator.MAX as operator, left, right)]:
                a, b = self._integer(polynomial(left)), self._integer(polynomial(right))
                return z3.If(a < b, a, b) if operator is Operator.MIN else z3.If(a < b, b, a)
        return z3.Int(ascii(monomial), self._context)

    def _translate_real(self, term: Term) -> Any:
        match term:
            case t.Not(operand) if (inner := self._real_formula(operand)) is not None:
                return z3.Not(inner)
            case t.Compare(relation, left, right) if build.sort_of(left) is Sort.REAL:
                form = reals.linear_form(t.Binary(Operator.SUB, left, right))
                total = self._number(form.pop(None, Fraction(0)))
                for part, factor in form.items():
                    total += z3.Real(ascii(part), self._context) * self._number(factor)
                return _compare(relation, total)
        return None

    def _number(self, value: Fraction) -> Any:
        return z3.RealVal(str(value), self._context)


def _subsumes(fact: Formula, goal: Condition) -> bool:
    if not isinstance(fact, Condition) or not fact.relation is goal.relation is Relation.GE:
        return fact == goal
    a, b = fact.value, goal.value
    return a.constant <= b.constant and a - a.constant is b - b.constant


def _compare(relation: Relation, value: Any) -> Any:
    return getattr(value, f"__{relation.name.lower()}__")(0)
