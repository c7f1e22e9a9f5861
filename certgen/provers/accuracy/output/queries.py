"""Stand-alone SMT-LIB queries: a second opinion on a derivation.

A claim's query states the hypotheses at the points that matter, a Taylor expansion with Lagrange's
remainder for each sample, and the negated claim. Where those remainders are too weak, it takes
each stencil's sharp bound as given, and a query for each rule checks its Peano kernel. An
intricate claim gets only the queries for its rules.

Z3 is erratic on polynomials in uninterpreted functions, and quick on polynomials in constants. So
only the expansions of one stencil in one variable, on exact samples, are stated with functions.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import count
from math import factorial, perm

from certgen import templating
from certgen.contract import build, printing, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term
from certgen.provers.accuracy.algebra import facts, kernels, roots
from certgen.provers.accuracy.algebra.facts import Axis, Fact, Newton, Step
from certgen.provers.accuracy.algebra.kernels import Node, Rule
from certgen.provers.accuracy.output import smtlib
from certgen.provers.accuracy.reasoning import clauses
from certgen.provers.interface import Query
from certgen.provers.numerals import smt_real
from certgen.provers.obligation import Obligation
from certgen.toolchain.smt import Answer, ask_z3
from certgen.tree import Relation

_EFFORT = 1_000_000
"""In Z3's own units, so that the choice of queries does not depend on the machine's speed."""
_RUNAWAY_SECONDS = 20
"""Z3 does not count the work on algebraic numbers. That effort takes well under a second."""
_MOST_STENCILS = 3
_MOST_VARIABLES = 11
_HIGHEST_LAGRANGE_DEGREE = 5
_GIVEN = (Step.ASSUMED, Step.INSTANCE, Step.PRIMITIVE)
_INTRICATE = (Step.INDUCTION, Step.NEWTON, Step.DERIVATIVE, Step.PRODUCT, Step.ABSURD)
_HYPOTHESES = "The hypotheses, at the points that matter"
_EXPANSIONS = "Taylor expansions, and bounds at the points of their remainders"
_NEGATED = "The claim, negated"


def confirmed(obligation: Obligation, proof: Fact) -> Iterator[str]:
    """The names of the queries that Z3 is not sure to decide, and does."""
    return (query.name for query in _uncertain(obligation, proof) if _is_confirmed(query.text))


def _uncertain(obligation: Obligation, proof: Fact) -> Iterator[Query]:
    is_divisor = isinstance(goal := proof.statement, t.Compare) and goal.relation is Relation.NE
    if _is_simple(proof) and not is_divisor:
        yield Query(obligation.name, _claim_query(obligation, proof))
    texts = (_moments_query(f, f.newton) for f in facts.steps_of(proof) if f.newton)
    for number, text in enumerate(facts.distinct(texts), start=1):
        yield Query(f"{obligation.name}_moments_{number}", text)


def _is_simple(proof: Fact) -> bool:
    operations = walk.find(t.Binary, proof.statement)
    divisors = [b.right for b in operations if b.operator is t.Operator.DIV]
    return (
        not any(fact.step in _INTRICATE for fact in facts.steps_of(proof))
        and len(_stencils(proof)) <= _MOST_STENCILS
        and len(walk.free_variables(proof.statement)) <= _MOST_VARIABLES
        and all(len(walk.free_variables(part)) <= 1 for d in divisors for part in _sums_in(d))
    )


def _is_confirmed(query: str) -> bool:
    limited = templating.render("accuracy/limited.smt2.j2", effort=_EFFORT, query=query)
    return ask_z3(limited, _RUNAWAY_SECONDS) is Answer.UNSAT


def queries_of(proved: Sequence[tuple[Obligation, Fact]], own: Collection[str]) -> Iterator[Query]:
    """`own` is what `confirmed` gave."""
    rules: dict[Rule, None] = {}
    for obligation, proof in proved:
        yield from (query for query in _uncertain(obligation, proof) if query.name in own)
        if obligation.name not in own or not _lagrange_suffices(proof):
            axes = (axis for fact in _stencils(proof) for axis in fact.axes)
            rules |= dict.fromkeys(_rule_of(axis) for axis in axes if axis.degree and _moves(axis))
    for rule in rules:
        if _is_sharp_by_lagrange(rule):
            yield Query(f"taylor_of_degree_{rule.degree}", _taylor_query(rule))
        else:
            yield Query(f"kernel_of_degree_{rule.degree}", _kernel_query(rule))


def _sums_in(term: Term) -> list[t.Binary]:
    return [b for b in walk.find(t.Binary, term) if b.operator in (t.Operator.ADD, t.Operator.SUB)]


def _stencils(proof: Fact) -> list[Fact]:
    found = {fact.statement: fact for fact in facts.steps_of(proof) if fact.step is Step.STENCIL}
    return list(found.values())


def _is_sharp_by_lagrange(rule: Rule) -> bool:
    is_sharp = kernels.lagrange_constant(rule) == kernels.constant(rule)
    return is_sharp and rule.degree <= _HIGHEST_LAGRANGE_DEGREE


def _lagrange_suffices(proof: Fact) -> bool:
    return all(
        sum(map(_moves, fact.axes)) == 1
        and all(
            _is_sharp_by_lagrange(_rule_of(a)) if _moves(a) else len(a.nodes) == 1
            for a in fact.axes
        )
        for fact in _stencils(proof)
    )


def _claim_query(obligation: Obligation, proof: Fact) -> str:
    steps, free, known = (
        facts.steps_of(proof),
        set(obligation.variables),
        set(obligation.hypotheses),
    )

    def stated(*kinds: Step) -> list[Term]:
        chosen = (fact for fact in steps if fact.step in kinds and _is_ground(fact.statement, free))
        return [
            _guarded(f, known, free)
            for f in chosen
            if f.step is not Step.ASSUMED or f.statement in known
        ]

    sections = {
        _HYPOTHESES: stated(*_GIVEN),
        "What bounds an absolute value is not negative": _signs(steps, free),
        "Facts about integers": stated(Step.INTEGERS),
    }
    if _lagrange_suffices(proof):
        points = count(1)
        sections[_EXPANSIONS] = [
            term
            for fact in _stencils(proof)
            for term in _expansions(fact.axes, fact.terms[0], fact.terms[1], points)
        ]
    else:
        sections["Sharp bounds, from the Peano kernels"] = stated(Step.STENCIL)
    spelling = {f.comparison.left: f.comparison.right for f in steps if f.step is Step.ARGUMENTS}
    is_plain = (
        _lagrange_suffices(proof)
        and sum(len(fact.axes) for fact in _stencils(proof)) == 1
        and not walk.find(t.Element, proof.statement)
    )
    return _query(proof.statement, obligation.case, sections, spelling, with_functions=is_plain)


def _taylor_query(rule: Rule) -> str:
    """The rule's bound, for any function and step."""
    x, h, limit = (t.Variable(name, Sort.REAL) for name in "xhM")
    function = t.SmoothFunction("f", ("x",), rule.degree)
    places = [
        facts.add(x, facts.multiply(build.real(n.position), h)) if n.position else x
        for n in rule.nodes
    ]
    axis = Axis(rule.degree, kernels.constant(rule), rule.nodes, x, h, tuple(places))
    terms = (
        facts.product(
            [build.real(node.weight), *[h] * node.order, t.Apply(function, (node.order,), (place,))]
        )
        for node, place in zip(rule.nodes, places, strict=True)
    )
    bound = facts.product(
        [build.real(axis.constant), limit, facts.absolute(facts.power(h, rule.degree))]
    )
    expansions = _expansions([axis], t.Apply(function, (0,), (x,)), limit, points=count(1))
    return _query(
        facts.at_most(facts.absolute(reduce(facts.add, terms)), bound),
        "",
        {_EXPANSIONS: list(expansions)},
        {},
        with_functions=True,
    )


def _moments_query(fact: Fact, newton: Newton) -> str:
    """That a rule at uneven points is zero on each power of `x` below its degree."""

    def moment(power: int) -> Term:
        parts = (
            [build.real(perm(power, order)), weight, *[newton.points[site]] * (power - order)]
            for weight, order, site in newton.rule
            if order <= power
        )
        return facts.equal(facts.nested_sum(map(facts.product, parts)), build.real(0))

    given = [f.statement for f in fact.algebra if f.comparison.relation is Relation.NE]
    for atom in walk.find(t.Unary, *newton.points):
        if radicand := roots.radicand_of(atom):
            given.append(facts.equal(facts.power(atom, 2), build.real(radicand)))
    claim = build.all_of(map(moment, range(len(newton.centres))))
    return _query(claim, "", {"Divisors and roots": given}, {}, with_functions=False)


def _query(
    claim: Term,
    case: str,
    sections: Mapping[str, Sequence[Term]],
    spelling: Mapping[Term, Term],
    with_functions: bool,
) -> str:
    printer = smtlib.Printer(with_functions)
    printed = [
        (title, list(facts.distinct(printer.text(_respelt(term, spelling)) for term in statements)))
        for title, statements in {**sections, _NEGATED: [t.Not(claim)]}.items()
    ]
    return templating.render(
        "accuracy/claim.smt2.j2",
        claim=printing.show(claim),
        case=case,
        sections=printed,
        arities=printer.arities,
        with_functions=with_functions,
    )


def _is_ground(term: Term, free: set[t.Variable]) -> bool:
    return not walk.find(t.Forall, term) and set(walk.free_variables(term)) <= free


def _guarded(fact: Fact, known: set[Term], free: set[t.Variable]) -> Term:
    """A fact that was found in one case holds in that case."""
    cases = [a for a in facts.assumptions_of(fact) if a not in known and _is_ground(a, free)]
    if fact.step is Step.ASSUMED or not cases:
        return fact.statement
    return build.implies(build.all_of(cases), fact.statement)


def _signs(steps: Sequence[Fact], free: set[t.Variable]) -> list[Term]:
    limits = (clauses.magnitude_bound(f.statement) for f in steps if f.step is Step.INSTANCE)
    signs = (facts.at_most(build.real(0), parts[1]) for parts in limits if parts)
    return [sign for sign in signs if _is_ground(sign, free)]


def _respelt(term: Term, spelling: Mapping[Term, Term]) -> Term:
    """Equal points are spelt alike, since Z3 is slow to see that `(i+1)*h` is `i*h + h`."""
    for old, new in spelling.items():
        term = _replaced(term, old, new)
    return term


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return walk.rewrite(term, lambda node: new if node == old else node)


def _moves(axis: Axis) -> bool:
    return any(node.position for node in axis.nodes)


def _expansions(
    axes: Sequence[Axis], sample: Term, limit: Term, points: Iterator[int]
) -> Iterator[Term]:
    """Along the one axis on which the stencil moves."""
    assert isinstance(sample, t.Apply)
    place, axis = next((i, axis) for i, axis in enumerate(axes) if _moves(axis))

    def at(order: int, coordinate: Term) -> Term:
        orders = tuple(order if i == place else k for i, k in enumerate(sample.orders))
        point = tuple(coordinate if i == place else x for i, x in enumerate(sample.arguments))
        return replace(sample, orders=orders, arguments=point)

    for node, coordinate in zip(axis.nodes, axis.coordinates, strict=True):
        if node.weight and node.order == axis.degree:
            yield facts.at_most(facts.absolute(at(node.order, coordinate)), limit)
        elif node.weight and node.position:
            top = at(axis.degree, t.Variable(f"xi{next(points)}#point", Sort.REAL))
            derivatives = [*(at(k, axis.origin) for k in range(node.order, axis.degree)), top]
            terms = (
                _taylor_term(value, node, axis, power) for power, value in enumerate(derivatives)
            )
            yield facts.equal(at(node.order, coordinate), reduce(facts.add, terms))
            yield facts.at_most(facts.absolute(top), limit)


def _taylor_term(derivative: Term, node: Node, axis: Axis, power: int) -> Term:
    weight = node.position**power / factorial(power)
    weights = [build.real(weight)] if weight != 1 else []
    return facts.product([*weights, *[axis.step] * power, derivative])


def _rule_of(axis: Axis) -> Rule:
    return Rule(axis.degree, tuple(node for node in axis.nodes if node.weight))


def _kernel_query(rule: Rule) -> str:
    def numbers(*values: Fraction | int) -> list[str]:
        return list(map(smt_real, values))

    pieces = kernels.pieces(rule)
    return templating.render(
        "accuracy/kernel.smt2.j2",
        degree=rule.degree,
        constant=kernels.constant(rule),
        bound=smt_real(kernels.constant(rule)),
        nodes=[(*numbers(node.position, node.weight), node.order) for node in rule.nodes],
        factorials=numbers(*map(factorial, range(rule.degree + 1))),
        pieces=[(*numbers(p.start, p.start + p.width), p.sign) for p in pieces if p.sign],
        is_sharp=all(piece.sign for piece in pieces)
        and all(n.order < rule.degree for n in rule.nodes),
    )
