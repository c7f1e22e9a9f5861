"""The hypotheses that speak of cells, and their instances at the cells that a term has."""

from collections.abc import Iterator
from dataclasses import replace

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.terms import Connective, Sort, Term
from certgen.provers.loops import arrays, reals
from certgen.provers.loops.conditions import Condition, Formula, conjuncts, equal, every, formula_of
from certgen.provers.loops.path import Fork, Path
from certgen.provers.loops.script import Clause, Instance, Replace, Turn
from certgen.provers.loops.state import Index
from certgen.provers.polynomial import ZERO, Polynomial, polynomial, quotient, variable
from certgen.tree import Relation


def clauses_of(source: str, term: Term) -> Iterator[Clause]:
    return parts_of(Clause(source, (), (), (), term))


def parts_of(clause: Clause) -> Iterator[Clause]:
    def deeper(body: Term, *turns: Turn) -> Clause:
        return replace(clause, route=(*clause.route, *turns), body=body)

    match clause.body:
        case t.Logic(Connective.AND, left, right):
            yield from parts_of(deeper(left, Turn.LEFT))
            yield from parts_of(deeper(right, Turn.RIGHT))
        case t.Logic(Connective.IMPLIES, guard, body) if formula := _plain_formula(guard):
            yield from parts_of(replace(deeper(body, Turn.GUARD), guards=(*clause.guards, formula)))
        case t.Forall(variables, body) if all(v.sort is Sort.INT for v in variables):
            inner = deeper(body, *[Turn.INSTANCE] * len(variables))
            yield from parts_of(replace(inner, variables=(*clause.variables, *variables)))
        case _:
            yield replace(clause, body=reals.substitute(clause.body, {}))


def _plain_formula(guard: Term) -> Formula | None:
    return None if walk.find(t.Element, guard) else formula_of(guard)


def inside(clause: Clause, path: Path) -> Path:
    """A path on which the clause's variables are bound and its guards hold."""
    scratch = replace(path, steps=[], variables=tuple(v.name for v in clause.variables))
    scratch.assume(*clause.guards)
    return scratch


def index_of(element: t.Element, path: Path) -> Index | None:
    """In the shape of its array."""
    index = tuple(map(polynomial, element.indices))
    if element.name not in path.run.shapes:
        return index
    if any(ZERO in shape[1:] for shape in path.run.shapes[element.name]):
        return None  # A draft does not yet know how the rows of a `double ***` are numbered.
    try:
        parts = zip(index, path.run.shapes[element.name], strict=True)
        return tuple(i for at, shape in parts for i in arrays.split_position(at, shape, path))
    except Fork:
        return None


def match(clause: Clause, pattern: t.Element, index: Index, path: Path) -> Instance | None:
    """The instance in which `pattern` has this index, whether or not its guards hold."""
    own = index_of(pattern, inside(clause, path))
    apart = {v.name: variable(f"@{v.name}") for v in clause.variables}
    values: dict[str, Polynomial] = {}
    for mine, wanted in zip(own or (), index, strict=False):
        mine = mine.substitute(apart).substitute(values)
        unknown = [name for name in mine.names if name[1:] in apart]
        if len(unknown) == 1 and (line := mine.linear_in(unknown[0])) and line[0].value:
            sign = 1 if line[0].value > 0 else -1
            values[unknown[0]] = quotient((wanted - line[1]) * sign, line[0].value * sign)
    if own is None or len(values) < len(apart):
        return None
    instance = Instance(clause, tuple(values[f"@{v.name}"] for v in clause.variables))
    meets = [equal(a.substitute(arguments(instance)), b) for a, b in zip(own, index, strict=True)]
    return instance if path.evident(every(meets)) else None


def arguments(instance: Instance) -> dict[str, Polynomial]:
    names = (v.name for v in instance.clause.variables)
    return dict(zip(names, instance.arguments, strict=True))


def guard_of(instance: Instance) -> Formula:
    return every(guard.substitute(arguments(instance)) for guard in instance.clause.guards)


def body_of(instance: Instance) -> Term:
    return reals.substitute(instance.clause.body, arguments(instance))


def definition(clause: Clause) -> tuple[t.Element, Term, bool] | None:
    """If the clause says what a cell is: the cell, its value, and whether the cell comes second."""
    if isinstance(clause.body, t.Compare) and clause.body.relation is Relation.EQ:
        sides = clause.body.left, clause.body.right
        for (cell, value), is_reversed in ((sides, False), (sides[::-1], True)):
            others = (element.name for element in walk.find(t.Element, value))
            if isinstance(cell, t.Element) and cell.name not in others:
                return cell, value, is_reversed
    return None


def by_equation(element: t.Element, path: Path) -> Replace | None:
    index = index_of(element, path)
    for clause in path.clauses:
        cell, value, is_reversed = definition(clause) or (None, None, False)
        if not (cell and value and index) or cell.name != element.name or _is_circular(value, path):
            continue
        instance = match(clause, cell, index, path)
        guards = conjuncts(guard_of(instance)) if instance else []
        plain = [guard for guard in guards if isinstance(guard, Condition)]
        if instance and len(plain) == len(guards) and path.test_all(plain):
            new = reals.substitute(value, arguments(instance))
            return Replace(element, new, equation=instance, is_reversed=is_reversed)
    return None


def _is_circular(value: Term, path: Path, depth: int = 4) -> bool:
    names = {element.name for element in walk.find(t.Element, value)}
    further = [d[1] for c in path.clauses if (d := definition(c)) and d[0].name in names]
    return any(depth == 0 or _is_circular(other, path, depth - 1) for other in further)


def instances(elements: list[t.Element], path: Path) -> list[Instance]:
    """Those that hold here, and bring in no further cell of the same arrays but to link two."""
    found = {Instance(clause, ()): None for clause in path.clauses if not clause.variables}
    known = list(elements)
    links: dict[t.Element, dict[Instance, None]] = {}
    for element in known:
        index = index_of(element, path)
        for clause in path.clauses:
            patterns = [p for p in walk.find(t.Element, clause.body) if p.name == element.name]
            for pattern in patterns if index else ():
                if not (instance := match(clause, pattern, index or (), path)):
                    continue
                new = [e for e in walk.find(t.Element, body_of(instance)) if e not in known]
                if not {e.name for e in new} & {e.name for e in known}:
                    found[instance] = None
                    known += new
                elif len(new) == 1:
                    links.setdefault(new[0], {})[instance] = None
    found |= {i: None for linking in links.values() if len(linking) > 1 for i in linking}
    return [instance for instance in found if path.evident(guard_of(instance))]
