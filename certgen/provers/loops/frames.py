"""Finds what a proof assumes beyond the contract: extents, least sizes and missing `requires`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from certgen.contract import terms as t
from certgen.contract.model import Extent, Frame
from certgen.contract.printing import show
from certgen.contract.terms import Term
from certgen.errors import UnsupportedError
from certgen.provers.loops.conditions import Condition, at_most, formula_of
from certgen.provers.loops.execution import Execution, Executor
from certgen.provers.loops.oracle import Facts
from certgen.provers.loops.path import Lacks, Reach, Run, Stuck
from certgen.provers.polynomial import (
    ZERO,
    Polynomial,
    lift,
    polynomial,
    variable,
)
from certgen.tree import IntType

FEW_CELLS = 16
_WIDEST_BORDER = 2
"""How far short of a size a claim about the interior may end."""


def assuming(frame: Frame, terms: Iterable[Term], is_convention: bool) -> Frame:
    if is_convention:
        return replace(frame, conventions=_joined(frame.conventions, terms))
    return replace(frame, further_requires=_joined(frame.further_requires, terms))


def _joined(old: tuple[Term, ...], new: Iterable[Term]) -> tuple[Term, ...]:
    """Of several bounds that differ only in their constant, the strongest is kept."""
    kept: dict[object, Term] = {}
    for term in (*old, *new):
        kind, strength = _strength(term)
        if kind not in kept or _strength(kept[kind])[1] < strength:
            kept[kind] = term
    return tuple(kept.values())


def _strength(term: Term) -> tuple[object, int]:
    formula = formula_of(term)
    if isinstance(formula, Condition) and formula == at_most(0, formula.value):
        return formula.value - formula.value.constant, -formula.value.constant
    return term, 0


def with_needs(frame: Frame, run: Run) -> Frame:
    """That arithmetic does not overflow is a convention only for indices and counts."""
    passed = {parameter.name for parameter in run.claim.subject.parameters}
    frame = assuming(frame, run.conventions, is_convention=True)
    _refuse_overflowing_values(run)
    for limit in run.limits:
        names = limit.value.names
        is_tick = limit.value.degree == len(names) == 1 and names.isdisjoint(passed)
        is_tick &= limit.value.constant + 1 in (type.max for type in IntType)
        frame = assuming(frame, [limit.term], is_tick or names <= run.sizes)
    return frame


def _refuse_overflowing_values(run: Run) -> None:
    """A limit on a size is no convention for such a value as `i*i*i`, and no condition either."""
    of_sizes = (limit for limit in run.limits if limit.value.names <= run.sizes)
    steepest = max(of_sizes, key=lambda limit: limit.value.degree, default=None)
    if steepest and steepest.value.degree > run.size_degree:
        raise UnsupportedError(
            "an integer product that is no index may overflow at large sizes",
            run.limits[steepest],
            f"compute it in `double`, or add `requires {show(steepest.term)};`",
        )


def least_size(facts: Facts, executor: Executor) -> Condition | None:
    """A least value of one size that rules `facts` out, and is not known already."""
    if executor.latest is None:
        return None
    run, stated = executor.latest
    types = run.entry.types
    names = [
        n for n, type in types.items() if isinstance(type, IntType) and n not in run.entry.fixed
    ]
    implies = executor.oracle.implies
    sizes = [size for size in map(variable, names) if implies(facts, at_most(size, FEW_CELLS))]
    for least in range(FEW_CELLS + 2):
        for size in sizes:
            too_small = at_most(size, least - 1)
            is_open = not implies(stated, too_small) and not implies(stated, too_small.negation)
            if is_open and implies(facts, too_small):
                return too_small.negation
    return None


def cured(frame: Frame, stuck: Stuck, executor: Executor) -> Frame | None:
    """The frame with one more hypothesis, under which the run would not get stuck there."""
    if isinstance(stuck, Lacks):
        return assuming(frame, stuck.requires, is_convention=False)
    if least := least_size(stuck.facts, executor):
        return assuming(frame, [least.term], stuck.is_fixed_index or least.value.constant == 0)
    stated = executor.latest[1] if executor.latest else ()
    remedy = stuck.remedy
    if remedy and not any(executor.oracle.implies(stated, c) for c in (remedy, remedy.negation)):
        return assuming(frame, [remedy.term], is_convention=False)
    return None


def sizes_for_fixed_indices(draft: Execution) -> list[Term]:
    """Where the contract keeps below a size, so do the code's constant indices."""
    needed = []
    for reach in draft.run.reaches:
        size = _size_spoken_of(reach, draft)
        if size and reach.end.value is not None and reach.end.value <= FEW_CELLS:
            least = at_most(reach.end, size)
            is_known = draft.run.oracle.implies(reach.facts, least)
            if not is_known and not draft.run.oracle.implies(reach.facts, least.negation):
                needed.append(least.term)
    return needed


def _size_spoken_of(reach: Reach, draft: Execution) -> Polynomial | None:
    """The size below which the contract indexes this array, and all others of that size."""
    spoken = [r for r in draft.run.reaches if r.by_contract and r.limit.value is None]
    for own in (r.limit - r.limit.constant for r in spoken if r.array == reach.array):
        is_size = len(own.terms) == 1 and own.content == 1 and own.terms[0][1] > 0
        if is_size and all((r.limit - own).value is None or r.limit.constant <= 0 for r in spoken):
            return own
    return None


def _is_stray(reach: Reach, draft: Execution) -> bool:
    size = _size_spoken_of(reach, draft) or _instance_spoken_of(reach, draft)
    if size is None or reach.by_contract:
        return False
    beyond = (reach.limit - size).value
    if beyond is None:
        return _runs_to_another_size(reach, size, draft)
    return beyond > 0 and not draft.run.oracle.implies(reach.facts, at_most(reach.end, size))


def _runs_to_another_size(reach: Reach, size: Polynomial, draft: Execution) -> bool:
    """Such as `2*n`, or `nx` in a row of `ny`, where the contract keeps below `size`."""
    implies = draft.run.oracle.implies
    large = tuple(at_most(FEW_CELLS, variable(name)) for name in sorted(size.names))

    def is_within(r: Reach) -> bool:
        return any(implies((*r.facts, *large), at_most(end, size)) for end in (r.end, r.limit))

    if not size.names or not all(atom.is_variable for atom in size.atoms) or is_within(reach):
        return False
    is_parameter = reach.limit in map(variable, reach.limit.names)
    is_about_a_part = is_parameter and implies(reach.facts, at_most(size, reach.limit))
    return not is_about_a_part and all(map(is_within, _spoken_alike(reach, draft)))


def _spoken_alike(reach: Reach, draft: Execution) -> list[Reach]:
    """What the contract indexes of this array, and of those that could be as long."""
    objects = draft.run.entry.objects
    axes = {number: o.axis for number, o in enumerate(objects, start=1)}
    spoken = (r for r in draft.run.reaches if r.by_contract)
    return [r for r in spoken if axes[r.array.region] == axes[reach.array.region]]


def _instance_spoken_of(reach: Reach, draft: Execution) -> Polynomial | None:
    """The value of the instance at which the contract's indices end, or else the greatest."""
    spoken = _spoken_alike(reach, draft)
    limits = [r.limit.constant for r in spoken if r.array == reach.array]
    if not limits or any(r.limit.value is None for r in spoken):
        return None
    ends = {r.limit.constant for r in spoken}
    sizes = [n for n in draft.run.entry.fixed.values() if max(limits) <= n and n + 1 not in ends]
    near = [n for n in sizes if 0 <= n - max(ends) <= _WIDEST_BORDER]
    return ZERO + min(near, default=max(sizes)) if sizes else None


def with_extents(frame: Frame, draft: Execution) -> Frame:
    extents: list[Extent] = []
    further: list[Extent] = []
    for number, o in enumerate(draft.run.entry.objects, start=1):
        reaches = [reach for reach in draft.run.reaches if reach.array.region == number]
        if reaches:
            extent = Extent(o.pointer, o.unit, _count(reaches, o.unit, draft).term)
            is_stray = any(_is_stray(reach, draft) for reach in reaches)
            (further if is_stray else extents).append(extent)
    return replace(frame, extents=tuple(extents), further_extents=tuple(further))


def _count(reaches: list[Reach], unit: int, draft: Execution) -> Polynomial:
    counts = []
    for key in dict.fromkeys(reach.array for reach in reaches):
        array = draft.entry_state.array(key)
        rows = _greatest([reach for reach in reaches if reach.array == key], draft)
        whole, spare = (rows * array.pitch).divide(lift(unit))
        counts.append(whole + (0 if spare == ZERO else 1))
    return reduce(_maximum, dict.fromkeys(counts))


def _greatest(reaches: list[Reach], draft: Execution) -> Polynomial:
    """The maximum of as few of the limits as will do."""
    kept = list(dict.fromkeys(reach.limit for reach in reaches))
    implies = draft.run.oracle.implies
    for candidate in sorted(kept, key=lambda rows: (rows.degree, rows.constant)):
        others = [rows for rows in kept if rows != candidate]
        if all(any(implies(r.facts, at_most(r.end, o)) for o in others) for r in reaches):
            kept = others
    return reduce(_maximum, kept)


def _maximum(a: Polynomial, b: Polynomial) -> Polynomial:
    return polynomial(t.Binary(t.Operator.MAX, a.term, b.term))
