"""Assumed equations among smooth functions, and their derivatives, as rewriting rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term, Variable
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import ONE, Ratio, Symbol, total
from certgen.provers.accuracy.reasoning import assumptions, identities, instances, signs
from certgen.provers.accuracy.reasoning.clauses import Clause, Values
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.tree import Relation

TIME = "t"


@dataclass(frozen=True, slots=True)
class Equation:
    """Read as a rule that rewrites `pivot` and its derivatives."""

    clause: Clause
    residual: Ratio
    pivot: t.Apply


@dataclass(frozen=True, slots=True)
class Use:
    """An equation, differentiated by each of `by` in turn, at a point, solved for `symbol`."""

    clause: Clause
    by: tuple[Variable, ...]
    values: Values
    symbol: Symbol


def residual_of(scope: Scope, clause: Clause) -> Ratio | None:
    """Of a clause that is an equation among samples."""
    body = clause.body
    if not isinstance(body, t.Compare) or body.relation is not Relation.EQ:
        return None
    if build.sort_of(body.left) is not Sort.REAL or walk.find(t.Element, body):
        return None
    return facts.attempt(lambda: -scope.gap(body)) if walk.find(t.Apply, body) else None


def equations_of(scope: Scope) -> list[Equation]:
    found = []
    for clause in scope.clauses:
        if residual := residual_of(scope, clause):
            pivots = [s for s in residual.symbols if _is_pivot(scope, residual, s)]
            if pivots:
                atom = scope.symbols.atoms[max(pivots, key=lambda s: _precedence(scope, s))]
                assert isinstance(atom, t.Apply)
                found.append(Equation(clause, residual, atom))
    return found


def reduced(scope: Scope, equations: Sequence[Equation], ratio: Ratio) -> tuple[Ratio, list[Use]]:
    """The normal form, and how to reach it."""
    uses = []
    while found := next(_rewritings(scope, equations, ratio), None):
        scope.search.spend(10)
        use, value = found
        uses.append(use)
        ratio = ratio.substitute({use.symbol: value})
    return ratio, uses


def applying(scope: Scope, uses: Sequence[Use], steps: Sequence[Ratio] = ()) -> Scope:
    """With a definition for each use. A guard may hold only within one of `steps` of the point."""
    reaches = [
        reach
        for size in (ONE, *(step / Ratio.number(2) for step in steps))
        for reach in (size, -size)
    ]
    proved = [_derivative(scope, use.clause, use.by, use.values, reaches) for use in uses]
    for use, equation in zip(uses, proved, strict=True):
        if use.symbol in scope.gap(equation.comparison).symbols:
            scope = scope.defining(use.symbol, identities.solve(scope, equation, use.symbol))
    return scope


def _is_pivot(scope: Scope, residual: Ratio, symbol: Symbol) -> bool:
    samples, slope = scope.symbols.samples, residual.slope(symbol)
    if symbol not in samples or not slope or scope.symbols.has_samples(slope):
        return False
    own = samples[symbol]
    others = [samples[s] for s in scope.symbols.within(residual) - {symbol} if s in samples]
    if any(other.function == own.function and other.point != own.point for other in others):
        return False
    nested = any(symbol in scope.symbols.within(x) for other in others for x in other.point)
    return not nested and signs.is_nonzero(scope, slope)


def _precedence(scope: Scope, symbol: Symbol) -> tuple[object, ...]:
    """Derivatives in time go first, and then functions of fewer variables."""
    sample = scope.symbols.samples[symbol]
    by_name = dict(zip(sample.function.arguments, sample.orders, strict=True))
    orders = [order for order in sample.orders if any(sample.orders)]
    return by_name.get(TIME, 0), orders, -len(sample.orders)


def _rewritings(
    scope: Scope, equations: Sequence[Equation], ratio: Ratio
) -> Iterator[tuple[Use, Ratio]]:
    for symbol in ratio.symbols:
        atom = scope.symbols.atoms[symbol]
        for equation in equations:
            if isinstance(atom, t.Apply) and atom.function == equation.pivot.function:
                found = facts.attempt(_rewriting, scope, equation, atom, symbol)
                yield from filter(None, [found])


def _rewriting(
    scope: Scope, equation: Equation, atom: t.Apply, symbol: Symbol
) -> tuple[Use, Ratio] | None:
    pivot, variables = equation.pivot, equation.clause.variables
    by: list[Variable] = []
    for argument, wanted, had in zip(pivot.arguments, atom.orders, pivot.orders, strict=True):
        if wanted > had and isinstance(argument, Variable) and argument in variables:
            by += [argument] * (wanted - had)
        elif wanted != had:
            return None
    values = instances.match(scope, variables, pivot.arguments, atom.arguments)
    if values is None:
        return None
    residual = equation.residual
    for variable in by:
        residual = _differentiated(scope, residual, scope.symbol_of(variable))
    root = scope.value(walk.substitute(scope.term(residual), values)).root(symbol)
    return None if root is None else (Use(equation.clause, tuple(by), values, symbol), root)


def _differentiated(scope: Scope, ratio: Ratio, by: Symbol) -> Ratio:
    """Of a polynomial in `by` and in samples that it moves along one axis."""
    moving = [s for s in ratio.symbols if by in scope.symbols.within(Ratio.symbol(s))]
    parts = []
    for symbol in moving:
        powers = ratio.powers_of(symbol)
        if powers is None:
            raise StuckError("an assumed equation divides by a variable or a function")
        outer = total(c * Ratio.symbol(symbol) ** (k - 1) * k for k, c in powers.items() if k)
        parts.append(outer if symbol == by else outer * _sample_derivative(scope, symbol, by))
    return total(parts)


def _sample_derivative(scope: Scope, symbol: Symbol, by: Symbol) -> Ratio:
    sample = scope.symbols.samples.get(symbol)
    axes = [
        i for i, x in enumerate(sample.point if sample else ()) if by in scope.symbols.within(x)
    ]
    if sample is None or len(axes) != 1 or sum(sample.orders) >= sample.function.smoothness:
        raise StuckError("an assumed equation cannot be differentiated that often")
    raised = tuple(order + (axis == axes[0]) for axis, order in enumerate(sample.orders))
    inner = _differentiated(scope, sample.point[axes[0]], by)
    return scope.sample(replace(sample, orders=raised)) * inner


def _derivative(
    scope: Scope, clause: Clause, by: Sequence[Variable], values: Values, reaches: Sequence[Ratio]
) -> Fact:
    """The equation holds on a segment that starts at the point, so its derivative holds there."""
    if not by:
        return instances.instance(scope, clause, values)
    position, zero = scope.symbols.fresh("s"), build.real(0)
    segment = facts.both(facts.at_most(zero, position), facts.at_most(position, build.real(1)))
    inside = assumptions.assuming(scope, facts.assumed(segment))

    def along(reach: Ratio) -> Fact:
        moved = scope.value(values[by[-1]]) + scope.value(position) * reach
        earlier = _derivative(
            inside, clause, by[:-1], {**values, by[-1]: scope.term(moved)}, reaches
        )
        residual = -inside.gap(earlier.comparison)
        vanishing = facts.for_all(position, segment, _as_residual(inside, earlier, residual))
        slope = _differentiated(scope, residual, scope.symbol_of(position))
        met: list[Term] = [scope.term(residual), scope.term(slope)]
        met += [
            replace(sample, orders=tuple(k + (j == axis) for j, k in enumerate(sample.orders)))
            for sample in walk.find(t.Apply, met[0])
            for axis, argument in enumerate(sample.arguments)
            if position in walk.free_variables(argument)
        ]
        met = [walk.substitute(term, {position: zero}) for term in met]
        result, scale = scope.term(scope.value(met[1]) / reach), scope.term(reach)
        needed = identities.algebra(scope, *met, result, facts.divide(zero, scale))
        return Fact(facts.equal(result, zero), Step.DERIVATIVE, (vanishing,), (scale,), needed)

    return facts.first_success(reaches, along, "")


def _as_residual(scope: Scope, equation: Fact, residual: Ratio) -> Fact:
    """With each sample's arguments in normal form, where only the moving one has the variable."""
    statement, one = facts.equal(scope.term(residual), build.real(0)), build.real(1)
    if statement == equation.statement:
        return equation
    sides = equation.comparison
    needed = identities.algebra(scope, statement.left, sides.left, sides.right)
    return Fact(statement, Step.SOLVED, (equation,), (one,), needed)
