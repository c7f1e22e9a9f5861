"""Finds the signs and the inequalities among parameters that a contract lacks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term, Variable
from certgen.provers.accuracy import goals
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, attempt
from certgen.provers.accuracy.algebra.ratios import Ratio, total
from certgen.provers.accuracy.reasoning import assumptions, clauses, identities, signs
from certgen.provers.accuracy.reasoning.scope import Scope, Search
from certgen.provers.obligation import Obligation
from certgen.statement.solver import Solver
from certgen.tree import Relation

Prove = Callable[[Obligation], Fact]
_STRICT = {Relation.GE: Relation.GT, Relation.LE: Relation.LT}


def further_requires(
    failed: Sequence[Obligation], parameters: frozenset[Variable], prove: Prove
) -> tuple[Term, ...] | None:
    """A set from which nothing can be dropped, and that leaves room for every parameter."""
    found: list[Term] = []

    def suffice(conditions: Sequence[Term], obligations: Sequence[Obligation]) -> bool:
        return all(attempt(prove, _with(o, conditions)) for o in obligations)

    for obligation in failed:
        if not (found and suffice(found, [obligation])):
            more = next(_candidates(_with(obligation, found), parameters), None)
            if more is None:
                return None
            found += more
    if not suffice(found, failed):
        return None
    for condition in list(found):
        others = [other for other in found if other != condition]
        if others and suffice(others, failed):
            found = others
    return tuple(found)


def monotone_conditions(
    obligations: Sequence[Obligation], parameters: frozenset[Variable], prove: Prove
) -> tuple[Term, ...] | None:
    """The CFL conditions that keep every weight from being negative, if no more is needed."""
    found: list[Term] = []
    for obligation in obligations:
        scope = assumptions.opening_scope(Search(parameters), _with(obligation, found).hypotheses)
        wishes = _evident_wishes(scope, obligation.goal)
        if any(len(side.terms) == 1 for side in wishes):  # A sign is lacking.
            return None
        found += (_condition(scope, side) for side in wishes)
    is_possible = found and all(_leave_room(obligation, found) for obligation in obligations)
    is_enough = is_possible and all(attempt(prove, _with(o, found)) for o in obligations)
    return tuple(found) if is_enough else None


def nonzero_divisors(
    obligations: Sequence[Obligation], arguments: frozenset[Variable]
) -> tuple[Term, ...]:
    """The calling convention for the function's arguments that only the claim divides by."""
    found = []
    for obligation in obligations:
        scope = assumptions.opening_scope(Search(arguments), obligation.hypotheses)
        for variable in _divisors(obligation.goal):
            if variable in arguments and not signs.is_nonzero(scope, scope.value(variable)):
                found.append(t.Compare(Relation.NE, variable, build.real(0)))
    return tuple(facts.distinct(found))


def _divisors(goal: Term) -> list[Variable]:
    quotients = (b for b in walk.find(t.Binary, goal) if b.operator is t.Operator.DIV)
    parts = (part for b in quotients for part in identities.written_factors(b.right))
    return [part for part in parts if isinstance(part, Variable) and part.sort is Sort.REAL]


def _with(obligation: Obligation, conditions: Sequence[Term]) -> Obligation:
    return replace(obligation, hypotheses=(*obligation.hypotheses, *conditions))


def _candidates(obligation: Obligation, parameters: frozenset[Variable]) -> Iterator[list[Term]]:
    """First with every parameter of unknown sign taken to be positive, and then with none."""
    scope = assumptions.opening_scope(Search(parameters), obligation.hypotheses)
    positive = list(_positive_parameters(scope, obligation.goal))
    for guesses in facts.distinct(map(tuple, (positive, []))):
        search = Search(parameters, wishes=[], thorough=False)
        wishful = assumptions.opening_scope(search, (*obligation.hypotheses, *guesses))
        is_range = not clauses.magnitude_bound(obligation.goal)
        wishes = _evident_wishes(wishful, obligation.goal) if is_range else []
        evident = [_condition(wishful, side) for side in wishes]
        wishful = assumptions.assuming(wishful, *map(facts.assumed, evident))
        if fact := attempt(goals.prove, wishful, obligation.goal):
            used = facts.assumptions_of(fact)
            conditions = [condition for condition in (*guesses, *evident) if condition in used]
            conditions += (_condition(wishful, side) for side in reversed(search.wishes or []))
            if _leave_room(obligation, conditions):
                yield list(facts.distinct(conditions))


def _positive_parameters(scope: Scope, goal: Term) -> Iterator[Term]:
    for variable in walk.free_variables(goal):
        value = scope.value(variable)
        is_signed = signs.holds(scope, value) or signs.holds(scope, -value)
        if variable in scope.search.parameters and not is_signed:
            is_nonzero = variable.sort is Sort.REAL and (
                variable in _divisors(goal) or signs.is_nonzero(scope, value)
            )
            zero = build.promote(build.integer(0), variable.sort)
            yield t.Compare(Relation.GT if is_nonzero else Relation.GE, variable, zero)


def _evident_wishes(scope: Scope, goal: Term) -> list[Ratio]:
    """That each cell has a weight of the same sign, as stability needs. Or one parameter's sign."""
    sides = clauses.oriented(goal)
    if not isinstance(sides, t.Compare) or sides.relation not in (Relation.LE, Relation.LT):
        return []
    bounded = clauses.magnitude_bound(sides)
    gap = scope.value(bounded[0]) if bounded else scope.gap(sides)
    is_lone = len(gap.symbols) == len(list(gap.summands())) == 1 and not bounded
    if is_lone and all(map(scope.search.is_parameter, gap.symbols)):
        return [gap]
    exact = scope.symbols.samples if bounded else {}
    cells = (s for s in gap.symbols if not scope.search.is_parameter(s) and s not in exact)
    slopes = map(gap.slope, cells)
    weights = [
        w for w in slopes if w and w.symbols and all(map(scope.search.is_parameter, w.symbols))
    ]
    whole = total(weights)
    if not whole:
        return []
    turned = weights if signs.holds(scope, whole) else [-weight for weight in weights]
    return [weight for weight in facts.distinct(turned) if not signs.holds(scope, weight)]


def _condition(scope: Scope, side: Ratio) -> Term:
    """`side >= 0`, as people write it: `dt/dx^2 <= 1/2`, `a <= b` or `wind >= 0`."""
    plus = total(part for part in side.summands() if part.leading > 0)
    minus, zero = plus - side, build.real(0)
    strict = signs.is_nonzero(scope, side)
    if not plus or not minus:
        relation = Relation.GE if plus else Relation.LE
        size = (plus or minus) * (1 / (plus or minus).leading)
        return t.Compare(_STRICT[relation] if strict else relation, scope.term(size), zero)
    if len(plus.terms) == 1 and signs.holds(scope, plus, strict=True):
        share = minus / plus
        plus, minus = Ratio.number(1 / share.leading), share * (1 / share.leading)
    return t.Compare(Relation.LT if strict else Relation.LE, scope.term(minus), scope.term(plus))


def _leave_room(obligation: Obligation, conditions: Sequence[Term]) -> bool:
    """No size may be limited, and all the conditions must be able to hold strictly."""
    strict = []
    for condition in conditions:
        assert isinstance(condition, t.Compare)
        sizes = [v for v in walk.free_variables(condition) if v.sort is Sort.INT]
        if sizes and condition != t.Compare(Relation.GE, sizes[0], build.integer(0)):
            return False
        strict.append(
            replace(condition, relation=_STRICT.get(condition.relation, condition.relation))
        )
    plain = [
        h for h in obligation.hypotheses if not walk.find(t.Forall, h) and not walk.find(t.Apply, h)
    ]
    return not Solver([*plain, *strict]).is_contradictory
