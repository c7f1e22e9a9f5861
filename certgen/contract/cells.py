"""Claims about single cells, and about each cell of a vector. Trusted."""

from collections.abc import Callable
from typing import TypeGuard

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Moment, Sort, Term
from certgen.tree import Relation


def is_real_result(node: object) -> TypeGuard[t.Read | t.Local]:
    """Whether it is a real cell or a register, where the claim stands."""
    match node:
        case t.Read(moment=Moment.CLAIM) | t.Local():
            return build.sort_of(node) is Sort.REAL
    return False


def in_range(index: Term, length: Term) -> Term:
    low = t.Compare(Relation.LE, build.integer(0), index)
    return build.all_of([low, t.Compare(Relation.LT, index, length)])


def for_each_index(view: t.View, claim: Callable[[tuple[Term, ...]], Term]) -> Term:
    apart = tuple(t.Variable(f"{index.name}#entry", index.sort) for index in view.indices)
    term = claim(apart)
    for index, length in reversed([*zip(apart, view.shape, strict=True)]):
        term = t.Forall((index,), build.implies(in_range(index, length), term))
    return term


def for_each_cell(view: t.View, claim: Callable[[t.Read], Term]) -> Term:
    """`view` is of real numbers."""

    def of_cell(at: tuple[Term, ...]) -> Term:
        place = walk.substitute(view.real, dict(zip(view.indices, at, strict=True)))
        return claim(t.Read(view.precision, place, view.moment))

    return for_each_index(view, of_cell)
