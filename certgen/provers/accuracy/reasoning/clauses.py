"""A hypothesis as clauses: `forall variables, guards -> body`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Connective, Term, Variable
from certgen.provers.accuracy.algebra.facts import Fact, Move, Step
from certgen.provers.accuracy.reasoning import integers
from certgen.tree import RealFn, Relation

_NEGATED = {
    Relation.EQ: Relation.NE,
    Relation.NE: Relation.EQ,
    Relation.LT: Relation.GE,
    Relation.LE: Relation.GT,
    Relation.GT: Relation.LE,
    Relation.GE: Relation.LT,
}
Values = Mapping[Variable, Term]


@dataclass(frozen=True, slots=True, eq=False)
class Clause:
    hypothesis: Fact
    route: tuple[tuple[Move, Term], ...]
    """Each move, with its variable or its guard."""
    written: Term

    @property
    def variables(self) -> list[Variable]:
        return [v for move, v in self.route if move is Move.ARGUMENT and isinstance(v, Variable)]

    @property
    def guards(self) -> list[Term]:
        return [guard for move, guard in self.route if move is Move.PREMISE]

    @property
    def body(self) -> Term:
        return oriented(self.written)


def oriented(term: Term) -> Term:
    """A comparison, or its negation, with `<=`, `<`, `==` or `!=`."""
    match term:
        case t.Not(t.Compare(relation, left, right)):
            return oriented(t.Compare(_NEGATED[relation], left, right))
    return build.ascending(term)


def restated(fact: Fact, statement: Term) -> Fact:
    """The same comparison, another way round."""
    if statement == fact.statement:
        return fact
    return Fact(
        statement, Step.INTEGERS if integers.is_about_integers(statement) else Step.LINEAR, (fact,)
    )


def magnitude_bound(term: Term) -> tuple[Term, Term] | None:
    """`e` and `b`, in `fabs(e) <= b` or `fabs(e) < b`."""
    match term:
        case t.Compare(Relation.LE | Relation.LT, t.Unary(RealFn.ABS, error), bound):
            return None if integers.is_about_integers(term) else (error, bound)
    return None


def clauses_of(hypothesis: Fact) -> Iterator[Clause]:
    def descend(term: Term, route: tuple[tuple[Move, Term], ...]) -> Iterator[Clause]:
        match term:
            case t.Forall(variables, body):
                yield from descend(body, (*route, *((Move.ARGUMENT, v) for v in variables)))
            case t.Logic(Connective.IMPLIES, guard, body) if not integers.is_linear(term):
                yield from descend(body, (*route, (Move.PREMISE, guard)))
            case t.Logic(Connective.AND, left, right):
                yield from descend(left, (*route, (Move.LEFT, term)))
                yield from descend(right, (*route, (Move.RIGHT, term)))
            case _:
                yield Clause(hypothesis, route, term)

    return descend(hypothesis.statement, ())
