"""Taking hypotheses into a scope: equations become definitions, and bounds give signs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations, product

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term, Variable
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, attempt
from certgen.provers.accuracy.algebra.ratios import Ratio, Symbol
from certgen.provers.accuracy.reasoning import (
    clauses,
    comparisons,
    identities,
    instances,
    integers,
    signs,
)
from certgen.provers.accuracy.reasoning.clauses import Clause
from certgen.provers.accuracy.reasoning.scope import Scope, Search
from certgen.tree import Relation

_POINTS_TRIED = 8
_INEQUALITIES = (Relation.LE, Relation.LT)


def opening_scope(search: Search, hypotheses: Iterable[Term]) -> Scope:
    scope = assuming(Scope(search), *map(facts.assumed, hypotheses))
    return with_signs_of_bounds(_with_magnitudes(assuming(scope, *_pinned_integers(scope))))


def with_signs_of_bounds(scope: Scope) -> Scope:
    found = (_sign_of_bound(scope, clause) for clause in scope.clauses)
    return replace(scope, comparisons=(*scope.comparisons, *filter(None, found)))


def assuming(scope: Scope, *hypotheses: Fact) -> Scope:
    all_clauses = [clause for fact in hypotheses for clause in clauses.clauses_of(fact)]
    ground = [c for c in all_clauses if not c.variables and not c.guards]
    plain = [instances.instance(scope, clause, {}) for clause in ground]
    scope = replace(
        scope,
        comparisons=(*scope.comparisons, *filter(_compares_reals, plain)),
        integers=(*scope.integers, *(f for f in plain if integers.is_linear(f.statement))),
        clauses=(*scope.clauses, *(c for c in all_clauses if c not in ground or _is_rich(c))),
    )
    for fact in plain:
        if isinstance(fact.statement, t.Compare) and fact.statement.relation is Relation.EQ:
            scope = attempt(_defining, scope, fact) or scope
    guarded = (c for c in all_clauses if c.guards and not c.variables)
    released = [f for c in guarded if (f := attempt(instances.instance, scope, c, {}))]
    return assuming(scope, *released) if released else scope


def with_instances(scope: Scope, ratio: Ratio, kind: type[t.Apply | t.Element]) -> Scope:
    """With what the quantified hypotheses say of the ratio's samples, or of its elements."""
    atoms = [scope.symbols.atoms[symbol] for symbol in sorted(scope.symbols.within(ratio))]
    found: dict[Term, Fact | None] = {}
    for clause in scope.clauses:
        for values in _matches(scope, clause, [a for a in atoms if isinstance(a, kind)], kind):
            if fact := attempt(instances.instance, scope, clause, values):
                found.setdefault(fact.statement, fact)
    known = {fact.statement for fact in scope.comparisons}
    fresh = [fact for statement, fact in found.items() if fact and statement not in known]
    return _with_magnitudes(assuming(scope, *fresh)) if fresh else scope


def _with_magnitudes(scope: Scope) -> Scope:
    """`-b <= e && e <= b` as `fabs(e) <= b`, where `e` compares a cell with a sample."""
    sides = [f.comparison for f in scope.comparisons if f.comparison.relation in _INEQUALITIES]
    goals = [
        facts.at_most(facts.absolute(upper.left), upper.right)
        for lower, upper in permutations(sides, 2)
        if lower.right == upper.left
        and isinstance(upper.left, t.Binary)
        and walk.find(t.Apply, upper.left)
        and not scope.value(lower.left) + scope.value(upper.right)
    ]
    found = (attempt(comparisons.scalar, scope, goal) for goal in goals if goal not in sides)
    return assuming(scope, *filter(None, found)) if goals else scope


def _matches(
    scope: Scope, clause: Clause, atoms: Sequence[Term], kind: type[t.Apply | t.Element]
) -> Iterator[clauses.Values]:
    """Two matches go together where they fix different variables, as in `x[i] < x[j]`."""
    patterns = walk.find(kind, clause.written) if clause.variables and atoms else ()
    each = (_match(scope, clause, pattern, atom) for pattern in patterns for atom in atoms)
    found = list(filter(None, each))
    yield from found
    yield from ({**a, **b} for a, b in combinations(found, 2) if set(a).isdisjoint(b))


def _match(scope: Scope, clause: Clause, pattern: Term, atom: Term) -> clauses.Values | None:
    match pattern, atom:
        case t.Apply(), t.Apply() if replace(pattern, arguments=atom.arguments) == atom:
            return instances.match(scope, clause.variables, pattern.arguments, atom.arguments)
        case t.Element(), t.Element() if pattern.name == atom.name:
            return instances.match(scope, clause.variables, pattern.indices, atom.indices)
    return None


def _compares_reals(fact: Fact) -> bool:
    return isinstance(fact.statement, t.Compare) and build.sort_of(fact.statement.left) is Sort.REAL


def _is_rich(clause: Clause) -> bool:
    """Whether a clause without variables may serve as an equation or as a bound."""
    return bool(clauses.magnitude_bound(clause.body) or walk.find(t.Apply, clause.written))


def _defining(scope: Scope, equation: Fact) -> Scope:
    """Eliminates a cell for choice, then a variable that stands alone, then the least mentioned."""
    sides = equation.comparison
    if build.sort_of(sides.left) not in (Sort.INT, Sort.REAL):
        return scope
    residual = scope.gap(sides)
    alone = [
        s
        for side in (sides.left, sides.right)
        if len((v := scope.value(side)).terms) == 1
        for s in v.symbols[:1]
        if v == Ratio.symbol(s)
    ]

    stated = [*(f.statement for f in scope.comparisons), *(c.written for c in scope.clauses)]

    def preference(symbol: Symbol) -> tuple[bool, int, int, bool]:
        slope = residual.slope(symbol)
        place = alone.index(symbol) if symbol in alone else len(alone)
        atom = scope.symbols.atoms[symbol]
        mentions = sum(atom in walk.descendants(term) for term in stated)
        return scope.search.is_parameter(symbol), place, mentions, bool(slope and slope.symbols)

    for symbol in sorted(residual.symbols, key=preference):
        if _is_definable(scope, residual, symbol, build.sort_of(sides.left)):
            return scope.defining(symbol, _solved(scope, equation, residual, symbol))
    return scope


def _is_definable(scope: Scope, residual: Ratio, symbol: Symbol, sort: Sort) -> bool:
    atom, slope, root = scope.symbols.atoms[symbol], residual.slope(symbol), residual.root(symbol)
    if not isinstance(atom, Variable | t.Element) or atom.sort is not sort or not slope:
        return False
    assert root is not None
    opaque = (scope.symbols.atoms[s] for s in scope.symbols.within(root))
    if any(atom in walk.descendants(other) for other in opaque):
        return False
    return slope.constant in (1, -1) if sort is Sort.INT else signs.is_nonzero(scope, slope)


def _solved(scope: Scope, equation: Fact, residual: Ratio, symbol: Symbol) -> Fact:
    if not scope.symbols.is_integer(symbol):
        return identities.solve(scope, equation, symbol)
    root = residual.root(symbol)
    assert root is not None
    statement = facts.equal(scope.symbols.atoms[symbol], scope.symbols.term(root, Sort.INT))
    if statement == equation.statement:
        return equation
    if not integers.is_linear(equation.statement):
        raise facts.StuckError("an equation of integers is not linear")
    return integers.prove(scope, statement)


def _pinned_integers(scope: Scope) -> Iterator[Fact]:
    """The inequalities that are tight, such as `i < 1` beside `0 <= i`."""
    for fact in scope.integers:
        sides = fact.statement
        if isinstance(sides, t.Compare) and sides.relation in (Relation.LE, Relation.LT):
            slack = scope.gap(sides) - Ratio.number(sides.relation is Relation.LT)
            if slack.symbols and abs(slack.constant_term) < signs.HUGE:
                tight = facts.equal(scope.symbols.term(slack, Sort.INT), build.integer(0))
                if integers.follows(scope, tight):
                    yield integers.prove(scope, tight)


def _sign_of_bound(scope: Scope, clause: Clause) -> Fact | None:
    """What bounds an absolute value is not negative. One instance of `0 <= a(x) <= V` shows it."""
    parts = clauses.magnitude_bound(clause.body)
    if parts is None and not _limits_a_function(clause):
        return None
    if parts and set(walk.free_variables(parts[1])) & set(clause.variables):
        return None
    choices = product(*(_likely_values(clause, variable) for variable in clause.variables))
    for choice in islice(choices, _POINTS_TRIED):
        values = dict(zip(clause.variables, choice, strict=True))
        if bound := attempt(instances.instance, scope, clause, values):
            if parts is None:
                return bound
            zero = build.real(0)
            evident = Fact(facts.at_most(zero, bound.comparison.left), Step.EVIDENT)
            return Fact(facts.at_most(zero, parts[1]), Step.LINEAR, (evident, bound))
    return None


def _limits_a_function(clause: Clause) -> bool:
    body = clause.body
    if not clause.variables or not isinstance(body, t.Compare) or body.relation is Relation.EQ:
        return False
    return isinstance(body.left, t.Apply) != isinstance(body.right, t.Apply)


def _likely_values(clause: Clause, variable: Variable) -> list[Term]:
    """The limits that the guards give it, and 0."""
    found = []
    for guard in walk.conjuncts(build.all_of(clause.guards)):
        if isinstance(limit := clauses.oriented(guard), t.Compare):
            for own, other, beyond in (
                (limit.right, limit.left, facts.add),
                (limit.left, limit.right, facts.subtract),
            ):
                if own == variable and not set(walk.free_variables(other)) & set(clause.variables):
                    one = build.promote(build.integer(1), variable.sort)
                    found.append(beyond(other, one) if limit.relation is Relation.LT else other)
    return [*found, build.promote(build.integer(0), variable.sort)]
