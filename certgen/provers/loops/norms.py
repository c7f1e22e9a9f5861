"""`\\max_abs` of a real vector, cell by cell: the twin of `Loops/Norms.v`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from certgen.contract import build, complex_parts, walk
from certgen.contract import terms as t
from certgen.contract.cells import for_each_cell, in_range
from certgen.contract.terms import Moment, Term
from certgen.provers.loops import clauses
from certgen.provers.loops.conditions import at_most, below, formula_of
from certgen.provers.loops.path import Path
from certgen.provers.loops.script import Hint, NormOfCells
from certgen.provers.loops.state import Pointer
from certgen.provers.polynomial import polynomial, product
from certgen.statement.names import coq_name
from certgen.tree import RealFn, Relation

Locator = Callable[[t.Place, Path], Pointer]


def _measured(term: walk.Node, moment: Moment) -> t.View | None:
    match term:
        case t.Measure(t.MeasureKind.MAX_ABS, t.View(imaginary=None) as view):
            return view if view.moment is moment else None
    return None


def _measured_input(term: walk.Node) -> t.Stream | None:
    match term:
        case t.Measure(t.MeasureKind.MAX_ABS, t.Stream(imaginary=None) as stream):
            return stream
    return None


def is_pure(term: walk.Node) -> bool:
    """Whether it speaks of no state, but through norms on entry."""
    if _measured(term, Moment.ENTRY) or _measured_input(term):
        return True
    return not isinstance(term, t.Read | t.Local | t.Vector) and all(
        map(is_pure, walk.children(term))
    )


def _bounded(cell: Term, bound: Term) -> Term:
    return t.Compare(Relation.LE, t.Unary(RealFn.ABS, cell), bound)


def cell_by_cell(goal: Term) -> t.Logic | None:
    """For a bound on a norm where the claim stands: its sign, and that it bounds each cell."""
    if not isinstance(goal, t.Compare) or goal.relation is not Relation.LE:
        return None
    if (view := _measured(goal.left, Moment.CLAIM)) is None:
        return None
    cells = for_each_cell(view, lambda read: _bounded(read, goal.right))
    return t.Logic(t.Connective.AND, t.Compare(Relation.LE, build.real(0), goal.right), cells)


def bound_cells(terms: Sequence[Term], locate: Locator, path: Path) -> None:
    """Adds what each norm on entry says of its cells."""
    for number, norm in enumerate(walk.find(t.Measure, *terms)):
        view = _measured(norm, Moment.ENTRY)
        cell = view and path.run.entry.direct(t.Read(view.precision, view.real, Moment.ENTRY))
        if view and isinstance(cell, t.Element):
            _bound_cells(f"@norm{number}cells", norm, view, cell, locate, path)
        elif stream := _measured_input(norm):
            indices = tuple(t.Variable(f"i#axis{a}", t.Sort.INT) for a in range(len(stream.shape)))
            entry = complex_parts.as_real(t.Entry(stream, indices))
            assert entry
            guard = build.all_of(map(in_range, indices, stream.shape))
            statement = t.Forall(indices, build.implies(guard, _bounded(entry, norm)))
            _know(NormOfCells(f"@norm{number}cells", norm, statement, indices, [], ()), path)


def _bound_cells(
    name: str, norm: Term, view: t.View, cell: t.Element, locate: Locator, path: Path
) -> None:
    guard = build.all_of(map(in_range, view.indices, view.shape))
    statement = t.Forall(view.indices, build.implies(guard, _bounded(cell, norm)))
    key, position = path.run.named_arrays[cell.name], polynomial(cell.indices[-1])
    array, inside = path.state.array(key), replace(path, steps=[])
    inside.assume(*filter(None, [formula_of(guard)]))
    for condition in (
        () if array.is_open else (at_most(0, position), below(position, product(array.inner)))
    ):
        inside.require(condition, f"`{view.name}` may reach outside its array")
    row = locate(view.real, inside).row
    hints = (*inside.hints, Hint("At", (key.region, key.array), (*row, position), cell))
    _know(NormOfCells(name, norm, statement, view.indices, inside.steps, hints), path)


def _know(step: NormOfCells, path: Path) -> None:
    name, sign = coq_name(step.name), t.Compare(Relation.LE, build.real(0), step.norm)
    path.steps.append(step)
    path.clauses += tuple(clauses.clauses_of(name, step.statement))
    path.run.hypotheses[f"{name}sign"] = sign
    path.real_facts += (sign,)
