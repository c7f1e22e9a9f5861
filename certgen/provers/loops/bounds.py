"""Bounds in terms of the parameters alone, from which extents and conventions are made.

They are guesses: the next run has to prove what it needs from them.
"""

from collections.abc import Iterator
from itertools import islice

from certgen.provers.loops.conditions import Condition, at_most
from certgen.provers.loops.path import Path, Stuck
from certgen.provers.polynomial import Polynomial, of_atom, quotient
from certgen.tree import Relation

_MOST_CANDIDATES = 24


def upper_bound(value: Polynomial, path: Path) -> Polynomial | None:
    """The least one found."""
    best = None
    for bound in islice(_upper_bounds(value, path, len(path.variables)), _MOST_CANDIDATES):
        if best is None or _is_better(bound, best, path):
            best = bound
    return best


def _is_better(bound: Polynomial, best: Polynomial, path: Path) -> bool:
    if at_most(0, bound).is_huge != at_most(0, best).is_huge:
        return at_most(0, best).is_huge
    return path.evident(at_most(bound, best)) and not path.evident(at_most(best, bound))


def _upper_bounds(value: Polynomial, path: Path, depth: int) -> Iterator[Polynomial]:
    """Eliminates the first `depth` bound variables, from the innermost."""
    if path.is_fixed(value):
        yield value
    elif depth > 0 and (name := path.variables[depth - 1]) not in value.names:
        yield from _upper_bounds(value, path, depth - 1)
    elif depth > 0 and (plain := _without_remainders(value, path)) is not None:
        rises = not _falls(plain, name, path)
        for limit in _limits(name, rises, path, frozenset(path.variables[depth:])):
            yield from _upper_bounds(plain.substitute({name: limit}), path, depth - 1)


def _without_remainders(value: Polynomial, path: Path) -> Polynomial | None:
    """With each `x % c` of a bound variable at its greatest."""
    for atom in value.atoms:
        if path.is_fixed(of_atom(atom)):
            continue
        if atom.division is None and not atom.is_variable:
            return None
        factor = dict(value.terms).get((atom,), 0)
        if atom.division and factor < 0 and factor % atom.division[1] == 0:
            dividend, divisor = atom.division
            value += (dividend - divisor + 1) * (factor // divisor) - of_atom(atom) * factor
    return value


def _falls(value: Polynomial, name: str, path: Path) -> bool:
    for atom in value.atoms:
        if name in of_atom(atom).names:
            slope = value.replace({atom: of_atom(atom) + 1}) - value
            inner = atom.division[0] if atom.division else None
            is_negative = slope.terms[0][1] < 0 and not path.evident(at_most(0, slope))
            return is_negative != (inner is not None and _falls(inner, name, path))
    return False


def _limits(name: str, upper: bool, path: Path, inner: frozenset[str]) -> Iterator[Polynomial]:
    for fact in reversed(path.facts):
        if not isinstance(fact, Condition) or fact.is_disequality:
            continue
        if name not in fact.value.names or not inner.isdisjoint(fact.value.names):
            continue
        slope, rest = fact.value.linear_in(name) or (fact.value, fact.value)
        if slope.value and (fact.relation is Relation.EQ or (slope.value < 0) == upper):
            yield quotient(rest if slope.value < 0 else -rest, abs(slope.value))


def with_remedy(error: Stuck, condition: Condition, path: Path) -> Stuck:
    """Adds an inequality between sizes, such as `columns <= stride`, that gives `condition`."""
    worst = upper_bound(-condition.value, path)
    if worst is not None and worst.degree == 1:
        signs = {factor > 0 for monomial, factor in worst.terms if monomial}
        if len(signs) == 2:
            error.remedy = at_most(worst, 0)
    return error
