"""Gives sums plain limits, and takes terms off their ends."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step
from certgen.provers.accuracy.algebra.ratios import Ratio, Symbol
from certgen.provers.accuracy.reasoning import branches, integers
from certgen.provers.accuracy.reasoning.scope import Scope

_MOST_TERMS = 96


def sums_in(scope: Scope, ratio: Ratio) -> dict[Symbol, t.Sum]:
    atoms = {symbol: scope.symbols.atoms[symbol] for symbol in ratio.symbols}
    return {symbol: atom for symbol, atom in atoms.items() if isinstance(atom, t.Sum)}


def with_plain_sums(scope: Scope, error: Term) -> Scope:
    """Each sum gets limits in normal form, inside any end terms that its tests single out."""
    for symbol, whole in sums_in(scope, scope.value(error)).items():
        scope = branches.settled(scope, [whole.low, whole.high])
        scope = _with_limits(scope, symbol, whole)
        if _tests_for_ends(whole):
            for end in (_without_first, _without_last):
                ((inner, part),) = sums_in(scope, scope.value(whole)).items()
                scope = scope.defining(inner, end(scope, part))
    return branches.settled(scope, [error])


def _tests_for_ends(whole: t.Sum) -> bool:
    """Such as `i == 0 || i == n`."""
    return any(
        not any(b.operator in (Operator.QUOT, Operator.REM) for b in walk.find(t.Binary, test))
        for conditional in walk.find(t.Cond, whole.body)
        for test in walk.find(t.Compare, conditional.test)
    )


def _limit(scope: Scope, term: Term, shift: int = 0) -> Term:
    return scope.symbols.term(scope.value(term) + Ratio.number(shift), Sort.INT)


def _with_limits(scope: Scope, symbol: Symbol, whole: t.Sum) -> Scope:
    plain = replace(whole, low=_limit(scope, whole.low), high=_limit(scope, whole.high))
    if plain == whole:
        return scope
    same = facts.both(facts.equal(whole.low, plain.low), facts.equal(whole.high, plain.high))
    return scope.defining(
        symbol, Fact(facts.equal(whole, plain), Step.SUM_LIMITS, (integers.prove(scope, same),))
    )


def _term_at(whole: t.Sum, index: Term) -> Term:
    return walk.substitute(whole.body, {whole.index: index})


def _without_first(scope: Scope, whole: t.Sum) -> Fact:
    second = _limit(scope, whole.low, 1)
    moved = facts.equal(second, facts.add(whole.low, build.integer(1)))
    reason = integers.prove(scope, facts.both(facts.less(whole.low, whole.high), moved))
    split = facts.add(_term_at(whole, whole.low), replace(whole, low=second))
    return Fact(facts.equal(whole, split), Step.SUM_FIRST, (reason,), (second,))


def _without_last(scope: Scope, whole: t.Sum) -> Fact:
    last = _limit(scope, whole.high, -1)
    moved = facts.equal(whole.high, facts.add(last, build.integer(1)))
    reason = integers.prove(scope, facts.both(facts.at_most(whole.low, last), moved))
    split = facts.add(replace(whole, high=last), _term_at(whole, last))
    return Fact(facts.equal(whole, split), Step.SUM_LAST, (reason,), (last,))


def unrolled(scope: Scope, error: Term, kept: Sequence[t.Sum]) -> Scope:
    """Takes terms off each sum, until it is one of `kept` or is empty, where that takes few."""
    while True:
        for symbol, whole in sums_in(scope, scope.value(error)).items():
            if whole in kept:
                continue
            ends = [other.high for other in kept if replace(other, high=whole.high) == whole]
            lengths = (
                (scope.value(whole.high) - scope.value(end)).constant for end in (*ends, whole.low)
            )
            length = next((n for n in lengths if n is not None and n <= _MOST_TERMS), None)
            if length is not None:
                scope = scope.defining(symbol, _shortened(scope, whole, length))
                break
        else:
            return branches.settled(scope, [error])


def _shortened(scope: Scope, whole: t.Sum, length: Fraction) -> Fact:
    if length > 0:
        return _without_last(scope, whole)
    reason = integers.prove(scope, facts.at_most(whole.high, whole.low))
    return Fact(facts.equal(whole, build.real(0)), Step.SUM_EMPTY, (reason,))
