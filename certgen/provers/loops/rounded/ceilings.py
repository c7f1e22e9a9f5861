"""Short decimal bounds on real terms, which the accuracy analysis can prove."""

from bisect import bisect_left
from fractions import Fraction

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.loops.obligations import follows
from certgen.provers.loops.path import Path
from certgen.tree import Relation

_PER_DECADE = 90
"""The numbers that have two digits."""
_DECADES = range(-40, 41)


def at_most(term: Term, bound: Term | Fraction) -> Term:
    return t.Compare(Relation.LE, term, build.real(bound) if isinstance(bound, Fraction) else bound)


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
