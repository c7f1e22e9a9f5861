"""Derivations: statements, each with the step that proves it from earlier ones.

`templates/accuracy/steps.v.j2` gives the tactic for each step. Nothing here is trusted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import reduce
from typing import ParamSpec, TypeVar

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Term
from certgen.provers.accuracy.algebra.kernels import Node
from certgen.tree import RealFn, Relation

T = TypeVar("T")
P = ParamSpec("P")
Comparer = Callable[[Term, Term], t.Compare]


class StuckError(Exception):
    """This way to a proof does not work. The message says why, in the user's terms."""


class Step(Enum):
    ASSUMED = auto()
    INTRODUCE = auto()
    """Quantifiers and premises, down to the one statement used."""
    INSTANCE = auto()
    BOTH = auto()
    EITHER = auto()
    ABSURD = auto()
    CASES = auto()
    """Uses a disjunction, and an implication from each side."""
    LINEAR = auto()
    INTEGERS = auto()
    EVIDENT = auto()
    BRANCH = auto()
    ALGEBRA = auto()
    ARGUMENTS = auto()
    SOLVED = auto()
    SIGN = auto()
    FACTOR = auto()
    CHAIN = auto()
    TRIANGLE = auto()
    PRODUCT = auto()
    STENCIL = auto()
    NEWTON = auto()
    DERIVATIVE = auto()
    UNFOLD = auto()
    PRIMITIVE = auto()
    SUM_EMPTY = auto()
    SUM_FIRST = auto()
    SUM_LAST = auto()
    SUM_LIMITS = auto()
    INDUCTION = auto()
    IN_ORDER = auto()


class Move(Enum):
    """How an instance gets past one connective of its hypothesis."""

    ARGUMENT = auto()
    PREMISE = auto()
    LEFT = auto()
    RIGHT = auto()


@dataclass(frozen=True, slots=True)
class Axis:
    """Coq's `axis`."""

    degree: int
    constant: Fraction
    nodes: tuple[Node, ...]
    origin: Term
    step: Term
    coordinates: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Newton:
    """The arguments of Coq's `newton_bound`."""

    sample: t.Apply
    axis: int
    interval: tuple[Term, Term] | None
    points: tuple[Term, ...]
    centres: tuple[int, ...]
    rule: tuple[tuple[Term, int, int], ...]
    """Each weight, with its order of derivative and the index of its point."""
    remainder: tuple[tuple[Term, int], ...]


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    statement: Term
    step: Step
    uses: tuple[Fact, ...] = ()
    terms: tuple[Term, ...] = ()
    algebra: tuple[Fact, ...] = ()
    """For the identities that the step leaves: equations to rewrite in turn, and divisors."""
    moves: tuple[Move, ...] = ()
    axes: tuple[Axis, ...] = ()
    newton: Newton | None = None

    @property
    def comparison(self) -> t.Compare:
        assert isinstance(self.statement, t.Compare)
        return self.statement


def assumed(statement: Term) -> Fact:
    return Fact(statement, Step.ASSUMED)


def given(premise: Term, fact: Fact) -> Fact:
    return Fact(build.implies(premise, fact.statement), Step.INTRODUCE, (fact,))


def for_all(variable: t.Variable, premise: Term, fact: Fact) -> Fact:
    statement = t.Forall((variable,), build.implies(premise, fact.statement))
    return Fact(statement, Step.INTRODUCE, (fact,))


def steps_of(fact: Fact) -> list[Fact]:
    """The fact and all that it rests on, each once, the nearest first."""
    found, seen = [fact], {fact}
    for reached in found:
        fresh = [used for used in distinct((*reached.uses, *reached.algebra)) if used not in seen]
        seen.update(fresh)
        found += fresh
    return found


def assumptions_of(fact: Fact) -> list[Term]:
    return list(distinct(used.statement for used in steps_of(fact) if used.step is Step.ASSUMED))


def attempt(action: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T | None:
    try:
        return action(*arguments, **options)
    except StuckError:
        return None


def first_success(options: Iterable[T], action: Callable[[T], Fact], otherwise: str) -> Fact:
    """If all fail, it fails as the first did."""
    failure = None
    for option in options:
        try:
            return action(option)
        except StuckError as error:
            failure = failure or error
    raise failure or StuckError(otherwise)


def distinct(items: Iterable[T]) -> Iterator[T]:
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item


def add(left: Term, right: Term) -> Term:
    return t.Binary(Operator.ADD, left, right)


def subtract(left: Term, right: Term) -> Term:
    return t.Binary(Operator.SUB, left, right)


def multiply(left: Term, right: Term) -> Term:
    return t.Binary(Operator.MUL, left, right)


def divide(left: Term, right: Term) -> Term:
    return t.Binary(Operator.DIV, left, right)


def nested_sum(addends: Iterable[Term]) -> Term:
    """As a recursion over a list gives it in Coq: `a + (b + 0)`."""
    zero: Term = build.real(0)
    return reduce(lambda later, addend: add(addend, later), reversed(list(addends)), zero)


def product(factors: Iterable[Term]) -> Term:
    return reduce(multiply, list(factors) or [build.real(1)])


def negate(term: Term) -> Term:
    return t.Unary(RealFn.NEG, term)


def absolute(term: Term) -> Term:
    return t.Unary(RealFn.ABS, term)


def power(base: Term, exponent: int) -> Term:
    return t.Power(base, build.integer(exponent))


def equal(left: Term, right: Term) -> t.Compare:
    return t.Compare(Relation.EQ, left, right)


def at_most(left: Term, right: Term) -> t.Compare:
    return t.Compare(Relation.LE, left, right)


def less(left: Term, right: Term) -> t.Compare:
    return t.Compare(Relation.LT, left, right)


def both(left: Term, right: Term) -> Term:
    return t.Logic(t.Connective.AND, left, right)


def either(left: Term, right: Term) -> Term:
    return t.Logic(t.Connective.OR, left, right)
