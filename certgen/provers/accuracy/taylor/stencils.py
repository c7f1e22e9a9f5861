"""Turns a plan into a derivation of its bound."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from math import prod

from certgen.contract import build, printing, walk
from certgen.contract import terms as t
from certgen.contract.terms import Term, Variable
from certgen.provers.accuracy.algebra import facts, kernels
from certgen.provers.accuracy.algebra.facts import Axis, Fact, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import ONE, Ratio, total
from certgen.provers.accuracy.algebra.symbols import Sample
from certgen.provers.accuracy.reasoning import assumptions, identities
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import bounds, equations, periods
from certgen.provers.accuracy.taylor.equations import Use
from certgen.provers.accuracy.taylor.expansions import Factor
from certgen.provers.accuracy.taylor.plans import Demand, Piece, Plan, Planner, Stencil
from certgen.tree import Relation


@dataclass(frozen=True, slots=True)
class Estimate:
    costs: tuple[Ratio, ...]
    """The bound is the sum of their absolute values."""
    prove: Callable[[], Fact]
    plans: tuple[Plan, ...]
    scope: Scope | None = None
    """If more was found to hold on the way."""


def estimates(scope: Scope, error: Term, demand: Demand) -> Iterator[Estimate]:
    """Of an error that has no sum in it."""
    planner = Planner(scope, demand)
    for reading, uses in periods.unwrapped(scope, error, lambda e: planner.with_noise(e)[0]):
        for plan in planner.plans(reading, uses):
            yield Estimate(
                (*plan.truncation, *plan.inherited),
                partial(prove, plan, error),
                (plan,),
                plan.scope,
            )


def prove(plan: Plan, error: Term) -> Fact:
    """`fabs(error) <= ...`."""
    return _sum_of(plan.scope, error, plan.pieces, plan.uses)


def triangle(scope: Scope, error: Term, parts: Sequence[tuple[Term, Fact]]) -> Fact:
    """From bounds, and the coefficients with which their errors add up to `error`."""
    combination = facts.nested_sum(facts.multiply(c, _error_in(fact)) for c, fact in parts)
    most = facts.nested_sum(
        facts.multiply(facts.absolute(c), fact.comparison.right) for c, fact in parts
    )
    if scope.value(error) != scope.value(combination):
        raise StuckError("the pieces of an error do not add up to it")
    coefficients, uses = tuple(c for c, _ in parts), tuple(fact for _, fact in parts)
    needed = identities.algebra(scope, error, combination)
    return Fact(
        facts.at_most(facts.absolute(error), most), Step.TRIANGLE, uses, coefficients, needed
    )


def value_of(scope: Scope, stencil: Stencil) -> Ratio:
    parts = []
    for nodes in product(*(factor.rule.nodes for factor in stencil.factors)):
        along = list(zip(nodes, stencil.factors, stencil.origin, strict=True))
        point = tuple(x + factor.step * node.position for node, factor, x in along)
        sample = scope.sample(Sample(stencil.function, tuple(node.order for node in nodes), point))
        parts.append(prod((f.step**node.order * node.weight for node, f, _ in along), start=sample))
    return total(parts)


def _error_in(bound: Fact) -> Term:
    size = bound.comparison.left
    assert isinstance(size, t.Unary)
    return size.operand


def _sum_of(scope: Scope, error: Term, pieces: Sequence[Piece], uses: Sequence[Use]) -> Fact:
    parts = [(scope.term(piece.coefficient), of_piece(scope, piece)) for piece in pieces]
    steps = (f.step for piece in pieces for s in piece.stencils for f in s.factors if f.step != ONE)
    return triangle(equations.applying(scope, uses, list(facts.distinct(steps))), error, parts)


def of_piece(scope: Scope, piece: Piece) -> Fact:
    def times(left: Fact, right: Fact) -> Fact:
        size = facts.absolute(facts.multiply(_error_in(left), _error_in(right)))
        most = facts.multiply(left.comparison.right, right.comparison.right)
        return Fact(facts.at_most(size, most), Step.PRODUCT, (left, right))

    noises = [_weakened(noise.fact) for noise in piece.noises]
    return reduce(times, [*(_of_stencil(scope, stencil) for stencil in piece.stencils), *noises])


def _weakened(fact: Fact) -> Fact:
    sides = fact.comparison
    if sides.relation is Relation.LE:
        return fact
    return Fact(facts.at_most(sides.left, sides.right), Step.LINEAR, (fact,))


def of_sample(scope: Scope, sample: t.Apply) -> Fact:
    planner = Planner(scope, Demand(lambda _: True))
    own = [bound for bound in planner.bounds if bound.covers(sample.function, sample.orders)]
    if not own and (derived := planner.derived(scope.value(sample))):
        return _sum_of(scope, sample, *derived)
    missing = f"no hypothesis bounds `{printing.show(sample)}`"
    return facts.first_success(own, lambda bound: bounds.at(scope, bound, sample), missing)


def _of_stencil(scope: Scope, stencil: Stencil) -> Fact:
    atom = scope.symbols.atoms[scope.sample(stencil.bounded).symbols[0]]
    assert isinstance(atom, t.Apply)
    if stencil.is_sample:
        return of_sample(scope, atom)
    axes = tuple(_axis(scope, *pair) for pair in zip(stencil.factors, stencil.origin, strict=True))
    box, limit = _on_box(scope, atom, axes, ())
    error = scope.term(value_of(scope, stencil))
    spans = [
        facts.absolute(facts.power(axis.step, axis.degree))
        for axis in axes
        if axis.degree and axis.step != build.real(1)
    ]
    most = facts.product([build.real(stencil.constant), *spans, limit])
    met = [
        t.Apply(
            stencil.function, tuple(node.order for node, _ in choice), tuple(x for _, x in choice)
        )
        for choice in product(*(zip(axis.nodes, axis.coordinates, strict=True) for axis in axes))
        if all(node.weight for node, _ in choice)
    ]
    grid = [term for axis in axes for term in (axis.origin, axis.step, *axis.coordinates)]
    needed = identities.algebra(scope, error, *met, *grid, *_divisions_in(limit))
    statement = facts.at_most(facts.absolute(error), most)
    return Fact(statement, Step.STENCIL, (box,), (met[0], limit), needed, axes=axes)


def _divisions_in(term: Term) -> list[Term]:
    return [node for node in walk.find(t.Binary, term) if node.operator is t.Operator.DIV]


def _axis(scope: Scope, factor: Factor, origin: Ratio) -> Axis:
    rule, nodes = factor.rule, kernels.with_cuts(factor.rule)
    coordinates = tuple(scope.term(origin + factor.step * node.position) for node in nodes)
    grid = scope.term(origin), scope.term(factor.step)
    return Axis(rule.degree, kernels.constant(rule), nodes, *grid, coordinates)


def _on_box(
    scope: Scope, derivative: t.Apply, axes: Sequence[Axis], point: tuple[Term, ...]
) -> tuple[Fact, Term]:
    """That one limit bounds the derivative over the remaining axes, and that limit."""
    if not axes:
        fact = of_sample(scope, t.Apply(derivative.function, derivative.orders, point))
        return fact, fact.comparison.right
    position: Variable = scope.symbols.fresh("s")
    low, high = (build.real(axes[0].nodes[end].position) for end in (0, -1))
    within = facts.assumed(facts.both(facts.at_most(low, position), facts.at_most(position, high)))
    pinned = [Fact(facts.equal(position, low), Step.LINEAR, (within,))] if low == high else []
    coordinate = facts.add(axes[0].origin, facts.multiply(position, axes[0].step))
    inside = assumptions.assuming(scope, within, *pinned)
    fact, limit = _on_box(inside, derivative, axes[1:], (*point, coordinate))
    if position in walk.free_variables(limit):
        raise StuckError("the bound on a derivative varies from point to point")
    return facts.for_all(position, within.statement, fact), limit
