"""Sorts a claim's hypotheses by what is needed to meet them, and to confirm them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from certgen.contract import build, operators, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.contract.terms import Operator, Sort, Term, Variable
from certgen.errors import UnsupportedError
from certgen.statement.entry import Entry
from certgen.tree import RealFn, Relation


@dataclass(frozen=True, slots=True)
class Fact:
    """`forall variables, guards ==> body`, where `body` is no conjunction."""

    variables: tuple[Variable, ...]
    guards: tuple[Term, ...]
    body: Term


@dataclass(frozen=True, slots=True)
class Law:
    """For all real `variables` in a range, `measured` is zero, or is below a `limit`."""

    variables: tuple[Variable, ...]
    guards: tuple[Term, ...]
    measured: Term
    limit: Term | None = None
    is_strict: bool = False


@dataclass(frozen=True, slots=True)
class Facts:
    scalar: Sequence[Term]
    laws: Sequence[Law]
    """Of the contract's functions."""
    cells: Sequence[Fact]
    """Of `Element`s."""
    finite: Sequence[Term]
    """Every hypothesis but the `laws`, as written. A run's state on entry decides them."""


def split(
    term: Term, variables: tuple[Variable, ...] = (), guards: tuple[Term, ...] = ()
) -> Iterator[Fact]:
    own, own_guards, body = walk.unquantify(term)
    variables, guards = (*variables, *own), (*guards, *own_guards)
    if (parts := walk.conjuncts(body)) == [body]:
        yield Fact(variables, guards, body)
    else:
        for part in parts:
            yield from split(part, variables, guards)


def ranges_over_reals(*terms: Term) -> bool:
    return any(v.sort is Sort.REAL for q in walk.find(t.Forall, *terms) for v in q.variables)


def facts_of(claim: Claim, entry: Entry) -> Facts:
    scalar: list[Term] = []
    laws: list[Law] = []
    cells: list[Fact] = []
    finite: list[Term] = []
    if count := entry.argument_count:
        scalar.append(t.Compare(Relation.GE, count, build.integer(0)))
    for hypothesis in claim.hypotheses:
        for written in split(hypothesis.term):
            whole = _whole(written)
            pure = entry.resolve(entry.direct(whole))
            kinds = {type(node) for node in walk.descendants(pure)}
            fact = next(split(pure))
            if found := _laws(fact) if t.Apply in kinds and not kinds & {t.Element, t.Read} else []:
                laws += found
                continue
            if ranges_over_reals(whole):
                message = "no counterexample can be confirmed against this hypothesis"
                raise UnsupportedError(message, hypothesis.span)
            finite.append(whole)
            if t.Element in kinds:
                cells.append(fact)
            elif not kinds & {t.Apply, t.Integral, t.Read, t.View, t.Stream}:
                scalar.append(pure)
    return Facts(scalar, laws, cells, finite)


def _whole(fact: Fact) -> Term:
    body = build.implies(build.all_of(fact.guards), fact.body) if fact.guards else fact.body
    return t.Forall(fact.variables, body) if fact.variables else body


def at_most(term: Term) -> t.Compare | None:
    """An inequality, with its smaller side on the left."""
    match build.ascending(term):
        case t.Compare(Relation.LE | Relation.LT) as inequality:
            return inequality
    return None


def signed(term: Term) -> list[Term]:
    """`e` and `-e` for `fabs(e)`: the greater of them is the term."""
    if isinstance(term, t.Unary) and term.function is RealFn.ABS:
        return [term.operand, operators.negative(term.operand)]
    return [term]


def _laws(fact: Fact) -> list[Law]:
    body = fact.body
    if any(v.sort is Sort.INT for v in fact.variables) or not isinstance(body, t.Compare):
        return []
    if body.relation is Relation.EQ:
        return [Law(fact.variables, fact.guards, t.Binary(Operator.SUB, body.left, body.right))]
    if (ordered := at_most(body)) is None:
        return []
    sides, limit = signed(ordered.left), ordered.right
    if walk.find(t.Apply, limit) or set(walk.free_variables(limit)) & set(fact.variables):
        sides, limit = [t.Binary(Operator.SUB, side, limit) for side in sides], build.real(0)
    return [
        Law(fact.variables, fact.guards, s, limit, ordered.relation is Relation.LT) for s in sides
    ]
