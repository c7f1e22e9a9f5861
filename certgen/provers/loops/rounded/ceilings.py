"""Short decimal bounds on real terms, which the accuracy analysis can prove."""

from bisect import bisect_left
from fractions import Fraction
from functools import lru_cache

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.accuracy.analyst import outcome_of
from certgen.provers.loops.obligations import obligation_for
from certgen.provers.loops.path import Path
from certgen.provers.obligation import Obligation
from certgen.statement.solver import Solver
from certgen.tree import Relation

_PER_DECADE = 90
"""The numbers that have two digits."""
_DECADES = range(-40, 41)


def at_most(term: Term, bound: Term | Fraction) -> Term:
    return t.Compare(Relation.LE, term, build.real(bound) if isinstance(bound, Fraction) else bound)


def follows(goal: Term, path: Path) -> bool:
    return _is_provable(obligation_for(goal, path))


@lru_cache(maxsize=1024)
def _is_provable(obligation: Obligation) -> bool:
    """The analysis is slow to give up, so Z3 first looks for a counterexample."""
    plain = [h for h in obligation.hypotheses if not walk.find(t.Forall, h)]
    facts = [*plain, t.Not(obligation.goal)]
    if not walk.find(t.Apply, *facts) and Solver(facts).values([]) is not None:
        return False
    return outcome_of(obligation, frozenset(), thorough=False).fact is not None


def _candidate(position: int) -> Fraction:
    decade, step = divmod(position, _PER_DECADE)
    return (10 + step) * Fraction(10) ** (_DECADES[0] + decade - 1)


def ceiling(term: Term, path: Path) -> Fraction | None:
    """The least bound of two digits. `term` is not negative."""
    if (value := build.rational_value(term, {})) is not None:
        return value
    if follows(at_most(term, Fraction(0)), path):
        return Fraction(0)
    positions = range(len(_DECADES) * _PER_DECADE)
    least = bisect_left(positions, True, key=lambda i: follows(at_most(term, _candidate(i)), path))
    return _candidate(least) if least in positions else None
