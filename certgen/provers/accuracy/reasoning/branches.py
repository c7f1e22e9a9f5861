"""Takes absolute values, minima, conditionals and quotients out of a goal, by cases if need be."""

from collections.abc import Callable, Sequence

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Connective, Operator, Sort, Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError, attempt
from certgen.provers.accuracy.algebra.ratios import Ratio, Symbol
from certgen.provers.accuracy.reasoning import assumptions, comparisons, integers, signs
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.tree import RealFn

Finish = Callable[[Scope], Fact]
_SPLIT_EFFORT = 20


def without_branches(scope: Scope, terms: Sequence[Term], finish: Finish) -> Fact:
    """`finish` proves the same statement in each case."""
    scope = settled(scope, terms)
    unsettled = [symbol for symbol in _symbols(scope, terms) if _branches(scope, symbol)]
    if not unsettled:
        return finish(scope)
    scope.search.spend(_SPLIT_EFFORT)

    def go_on(case: Scope) -> Fact:
        if not _decision(case, case.symbol_of(scope.symbols.atoms[unsettled[0]])) and not on_factor:
            raise StuckError("a conditional cannot be decided")
        return without_branches(case, terms, finish)

    on_factor = _unsigned_factor(scope, unsettled[0])
    if on_factor:
        return _by_sign(scope, on_factor, go_on)
    (first, _), (second, _) = _branches(scope, unsettled[0])
    step = Step.INTEGERS if integers.is_linear(first) else Step.LINEAR
    return by_cases(scope, Fact(facts.either(first, second), step), go_on)


def settled(scope: Scope, terms: Sequence[Term]) -> Scope:
    """With a definition for each such atom that the hypotheses decide."""
    while decided := {s: fact for s in _symbols(scope, terms) if (fact := _decision(scope, s))}:
        for symbol, equation in decided.items():
            scope = scope.defining(symbol, equation)
    return scope


def by_cases(scope: Scope, disjunction: Fact, finish: Finish) -> Fact:
    assert isinstance(disjunction.statement, t.Logic)
    cases = disjunction.statement.left, disjunction.statement.right
    proofs = [finish(assumptions.assuming(scope, facts.assumed(case))) for case in cases]
    return Fact(proofs[0].statement, Step.CASES, (disjunction, *map(facts.given, cases, proofs)))


def _symbols(scope: Scope, terms: Sequence[Term]) -> list[Symbol]:
    """The inner ones first."""
    return sorted({symbol for term in terms for symbol in scope.symbols.within(scope.value(term))})


def _branches(scope: Scope, symbol: Symbol) -> list[tuple[Term, Term]]:
    """Conditions that cover all cases, each with the atom's value."""
    match atom := scope.symbols.atoms[symbol]:
        case t.Unary(RealFn.ABS, operand):
            zero = scope.symbols.term(Ratio.number(0), build.sort_of(atom))
            negative = facts.at_most(operand, zero), facts.negate(operand)
            return [(facts.at_most(zero, operand), operand), negative]
        case t.Binary(Operator.MIN, left, right):
            return [(facts.at_most(left, right), left), (facts.at_most(right, left), right)]
        case t.Binary(Operator.MAX, left, right):
            return [(facts.at_most(left, right), right), (facts.at_most(right, left), left)]
        case t.Cond(test, yes, no) if integers.is_linear(test) or _is_real_comparison(test):
            return [(test, yes), (t.Not(test), no)]
    return []


def _is_real_comparison(test: Term) -> bool:
    return isinstance(test, t.Compare) and build.sort_of(test.left) is Sort.REAL


def _decision(scope: Scope, symbol: Symbol) -> Fact | None:
    atom = scope.symbols.atoms[symbol]
    if isinstance(atom, t.Binary) and atom.operator in (Operator.QUOT, Operator.REM):
        return _exact_division(scope, atom)
    for condition, value in _branches(scope, symbol):
        if fact := attempt(comparisons.directly, scope, condition):
            by_lia = build.sort_of(atom) is Sort.INT and not isinstance(atom, t.Cond)
            return Fact(facts.equal(atom, value), Step.INTEGERS if by_lia else Step.BRANCH, (fact,))
    return None


def _exact_division(scope: Scope, atom: t.Binary) -> Fact | None:
    """Such as `(2*k + 1)/2`."""
    dividend, divisor = scope.value(atom.left), scope.value(atom.right).constant
    if not divisor:
        return None
    remainder = Ratio.number(dividend.constant_term % divisor)
    quotient = (dividend - remainder) * (1 / divisor)
    if not scope.symbols.is_integer_polynomial(quotient):
        return None
    value = quotient if atom.operator is Operator.QUOT else remainder
    return attempt(integers.prove, scope, facts.equal(atom, scope.symbols.term(value, Sort.INT)))


def _unsigned_factor(scope: Scope, symbol: Symbol) -> Ratio | None:
    atom = scope.symbols.atoms[symbol]
    if not isinstance(atom, t.Unary) or build.sort_of(atom) is not Sort.REAL:
        return None
    for factor, power in scope.value(atom.operand).factors[1].items():
        if power < 0:
            signs.nonzero(scope, factor)
        if power % 2 and not any(signs.holds(scope, side, power < 0) for side in (factor, -factor)):
            return factor
    return None


def _by_sign(scope: Scope, factor: Ratio, finish: Finish) -> Fact:
    zero, term = build.real(0), scope.term(factor)
    nonzero = attempt(signs.nonzero, scope, factor)
    compare = facts.less if nonzero else facts.at_most
    cases = {factor: compare(zero, term), -factor: compare(term, zero)}
    wishes = scope.search.wishes
    if wishes is None or not _is_about_parameters(scope, term):
        disjunction = t.Logic(Connective.OR, *cases.values())
        return by_cases(
            scope, Fact(disjunction, Step.LINEAR, (nonzero,) if nonzero else ()), finish
        )

    def wishing(side: Ratio) -> Fact:
        fact = finish(assumptions.assuming(scope, facts.assumed(cases[side])))
        wishes.append(side)
        return fact

    return facts.first_success(cases, wishing, "")


def _is_about_parameters(scope: Scope, term: Term) -> bool:
    plain = not walk.find(t.Apply, term) and not walk.find(t.Element, term)
    return plain and set(walk.free_variables(term)) <= scope.search.parameters
