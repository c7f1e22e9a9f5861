"""Finds values that meet a claim's hypotheses, so that Coq can show the theorem is not vacuous.

Arrays and functions are polynomials of a low degree, with coefficients that Z3 chooses.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim, Frame
from certgen.contract.terms import Operator, Sort, Term, Variable
from certgen.errors import UnsupportedError
from certgen.statement import irrationals
from certgen.statement.entry import Entry, entry_of
from certgen.statement.model import assumed_terms, range_terms, unknown_variables
from certgen.statement.objects import Entries
from certgen.tree import IntType, Relation

INDEX = Variable("i#cell", Sort.INT)
_DEGREES = ((-1, -1), (0, 0), (0, 1), (1, 1), (2, 2))
"""Of functions and of arrays, in the order in which they are tried. Zero has degree -1."""
_PINS = (Fraction(1), Fraction(1, 4), Fraction(2), Fraction(1, 100), Fraction(0))


@dataclass(frozen=True, slots=True)
class Monomial:
    coefficient: Term
    exponents: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Witness:
    """Hint data. Each tuple follows the order of `unknown_variables`, `Entry.arrays` and so on."""

    variables: tuple[Term, ...]
    arrays: tuple[Term, ...]
    """In terms of `INDEX`."""
    functions: tuple[tuple[Monomial, ...], ...]
    needs_intervals: bool = False


def pure_facts(entry: Entry, terms: Sequence[Term]) -> list[Term]:
    """Conjunct by conjunct, over variables and `Element`s, with the fixed values put in."""
    return [fact for term in terms for fact in walk.conjuncts(entry.resolve(entry.direct(term)))]


def find_witness(claim: Claim, frame: Frame) -> Witness:
    entry = entry_of(claim, frame)
    facts = pure_facts(
        entry, [*(term for _, term in range_terms(entry)), *assumed_terms(claim, frame)]
    )
    variables = unknown_variables(claim, frame, entry)
    for degrees in _DEGREES:
        guess = _Guess(claim.functions, entry.arrays, facts, *degrees)
        for values, needs_intervals in _solutions(guess.facts(), [*variables, *guess.coefficients]):
            return Witness(
                tuple(values[variable] for variable in variables),
                tuple(walk.substitute(array, values) for array in guess.arrays.values()),
                tuple(
                    tuple(Monomial(walk.substitute(m.coefficient, values), m.exponents) for m in f)
                    for f in guess.functions.values()
                ),
                needs_intervals,
            )
    raise UnsupportedError(
        "no values were found that meet all the hypotheses, so the theorem might say nothing",
        claim.hypotheses[0].span if claim.hypotheses else claim.span,
        "check that they can all hold, with a polynomial of degree 2 or less for each function",
    )


def _sum(addends: Sequence[Term], sort: Sort) -> Term:
    zero = t.Number(Fraction(0), sort)
    return reduce(lambda a, b: t.Binary(Operator.ADD, a, b), addends) if addends else zero


def _product(factors: Sequence[Term]) -> Term:
    return reduce(lambda a, b: t.Binary(Operator.MUL, a, b), factors)


class _Guess:
    """Polynomials with unknown coefficients. An array also has its own value at a literal index."""

    def __init__(
        self,
        functions: Sequence[t.SmoothFunction],
        arrays: Sequence[Entries],
        facts: Sequence[Term],
        function_degree: int,
        array_degree: int,
    ) -> None:
        self._facts = facts
        self.coefficients: list[Variable] = []
        self.functions = {f: self._function(len(f.arguments), function_degree) for f in functions}
        self.arrays = {array.name: self._array(array, array_degree) for array in arrays}

    def _unknown(self, sort: Sort) -> Variable:
        self.coefficients.append(Variable(f"#{len(self.coefficients)}", sort))
        return self.coefficients[-1]

    def _function(self, arity: int, degree: int) -> list[Monomial]:
        choices = (
            itertools.combinations_with_replacement(range(arity + 1), degree) if degree >= 0 else ()
        )
        return [
            Monomial(self._unknown(Sort.REAL), tuple(map(c.count, range(arity)))) for c in choices
        ]

    def _array(self, array: Entries, degree: int) -> Term:
        sort = build.scalar_sort(array.type)
        reads = [e for e in walk.find(t.Element, *self._facts) if e.name == array.name]
        is_measured = sort is Sort.REAL and bool(walk.find(t.Measure, *self._facts))
        if degree < 0 or is_measured or not reads:
            return _sum([], sort)
        index = build.promote(INDEX, sort)
        value = _sum(
            [_product([self._unknown(sort), *[index] * k]) for k in range(degree + 1)], sort
        )
        if isinstance(array.type, IntType):
            value = t.Binary(Operator.MIN, value, build.integer(array.type.max))
            value = t.Binary(Operator.MAX, value, build.integer(array.type.min))
        for literal in dict.fromkeys(
            e.indices[-1] for e in reads if isinstance(e.indices[-1], t.Number)
        ):
            value = t.Cond(t.Compare(Relation.EQ, INDEX, literal), self._unknown(sort), value)
        return value

    def facts(self) -> list[Term]:
        return [walk.rewrite(fact, self._value) for fact in self._facts]

    def _value(self, node: walk.Node) -> walk.Node:
        match node:
            case t.Element(name, indices):
                return walk.substitute(self.arrays[name], {INDEX: indices[-1]})
            case t.Apply(function, orders, arguments):
                return _sum(
                    list(_derivative(self.functions[function], orders, arguments)), Sort.REAL
                )
            case t.Integral(function) if not self.functions[function]:
                return build.real(0)
            case t.Measure():
                return build.real(0)
        return node


def _derivative(
    monomials: Sequence[Monomial], orders: Sequence[int], at: Sequence[Term]
) -> Iterator[Term]:
    for monomial in monomials:
        axes = list(zip(monomial.exponents, orders, at, strict=True))
        if scale := math.prod(math.perm(exponent, order) for exponent, order, _ in axes):
            powers = [x for exponent, order, x in axes for _ in range(exponent - order)]
            yield _product([build.real(scale), monomial.coefficient, *powers])


def _solutions(
    facts: Sequence[Term], unknowns: Sequence[Variable]
) -> Iterator[tuple[dict[Variable, Term], bool]]:
    """Values for the unknowns, and whether only interval arithmetic can confirm them."""
    inexpressible = t.Read | t.Integral | t.Entry | t.VectorsEqual | t.ImaginaryUnit
    if any(isinstance(node, inexpressible) for fact in facts for node in walk.descendants(fact)):
        return
    known, facts = _defined_by_irrationals(facts)
    inside = [
        v
        for term in irrationals.irrationals(*facts, *known.values())
        for v in walk.free_variables(term)
    ]
    divisions = [
        b
        for b in walk.find(t.Binary, *facts)
        if b.operator in (Operator.DIV, Operator.QUOT, Operator.REM)
    ]
    facts += [
        build.compare(Relation.NE, division.right, build.integer(0))
        for division in divisions
        if set(walk.free_variables(division.right)) <= set(unknowns)
    ]
    for pin in _PINS if inside else _PINS[:1]:
        pinned = {
            v: t.Number(Fraction(math.ceil(pin)) if v.sort is Sort.INT else pin, v.sort)
            for v in inside
        }
        closed = [walk.substitute(fact, pinned) for fact in facts]
        rest = [v for v in unknowns if v not in pinned and v not in known]
        ways = [irrationals.at_ends_of_pi] if all(map(irrationals.is_linear_in_pi, closed)) else []
        ways += [irrationals.nearby] if irrationals.irrationals(*closed) else []
        for way in ways:
            if (found := _model([one for fact in closed for one in way(fact)], rest)) is not None:
                values = {**pinned, **found}
                values |= {v: walk.substitute(term, values) for v, term in known.items()}
                yield values, way is irrationals.nearby


def _defined_by_irrationals(facts: Sequence[Term]) -> tuple[dict[Variable, Term], list[Term]]:
    """Takes out each fact such as `L == 2*\\pi`, which no rational value meets."""
    for position, fact in enumerate(facts):
        if isinstance(fact, t.Compare) and fact.relation is Relation.EQ:
            for variable, value in ((fact.left, fact.right), (fact.right, fact.left)):
                if (
                    isinstance(variable, Variable)
                    and irrationals.irrationals(value)
                    and variable not in walk.free_variables(value)
                ):
                    others = [*facts[:position], *facts[position + 1 :]]
                    known, rest = _defined_by_irrationals(
                        [walk.substitute(f, {variable: value}) for f in others]
                    )
                    return {variable: walk.substitute(value, known), **known}, rest
    return {}, list(facts)


def _model(facts: Sequence[Term], unknowns: Sequence[Variable]) -> Mapping[Variable, Term] | None:
    from certgen.statement.solver import Solver

    if irrationals.irrationals(*facts):
        return None
    values = Solver(list(dict.fromkeys(facts))).values(unknowns)
    if values is None:
        return None
    return {v: t.Number(value, v.sort) for v, value in zip(unknowns, values, strict=True)}
