"""Instances of quantified hypotheses."""

from collections.abc import Mapping, Sequence

from certgen.contract import walk
from certgen.contract.terms import Sort, Term, Variable
from certgen.provers.accuracy.algebra.facts import Fact, Step
from certgen.provers.accuracy.algebra.ratios import ZERO, Ratio, Symbol
from certgen.provers.accuracy.reasoning import comparisons
from certgen.provers.accuracy.reasoning.clauses import Clause, Values, oriented, restated
from certgen.provers.accuracy.reasoning.scope import Scope


def instance(scope: Scope, clause: Clause, values: Values) -> Fact:
    """Its body at these values, and at 0 for the other variables. The guards must hold."""
    if not clause.route:
        return restated(clause.hypothesis, clause.body)
    chosen = {v: values.get(v, scope.symbols.term(ZERO, v.sort)) for v in clause.variables}
    premises = [comparisons.prove(scope, _at(guard, chosen)) for guard in clause.guards]
    fact = Fact(
        _at(clause.written, chosen),
        Step.INSTANCE,
        (clause.hypothesis, *premises),
        tuple(chosen.values()),
        moves=tuple(move for move, _ in clause.route),
    )
    return restated(fact, oriented(fact.statement))


def match(
    scope: Scope, variables: Sequence[Variable], patterns: Sequence[Term], terms: Sequence[Term]
) -> Values | None:
    """Values of `variables` that make each pattern equal to its term."""
    pairs = list(zip(patterns, terms, strict=True))
    found: dict[Variable, Term] = {}
    for pattern, term in pairs:
        if isinstance(pattern, Variable) and pattern in variables:
            found.setdefault(pattern, term)
    for pattern, term in pairs:
        if isinstance(pattern, Variable) and found.get(pattern) is term:
            continue
        residual = scope.value(_at(pattern, found)) - scope.value(term)
        if residual:
            unknown = {scope.symbol_of(v): v for v in variables if v not in found}
            solution = _solution(scope, residual, unknown)
            if solution is None:
                return None
            found |= solution
    return found


def _solution(scope: Scope, residual: Ratio, unknown: Mapping[Symbol, Variable]) -> Values | None:
    present = scope.symbols.within(residual) & set(unknown)
    if len(present) != 1:
        return None
    variable, root = unknown[min(present)], residual.root(min(present))
    if root is None or present & scope.symbols.within(root):
        return None
    if variable.sort is Sort.INT and not scope.symbols.is_integer_polynomial(root):
        return None
    return {variable: scope.symbols.term(root, variable.sort)}


def _at(term: Term, values: Values) -> Term:
    return walk.substitute(term, values) if values else term
