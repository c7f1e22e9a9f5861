"""States what is left to prove on a path as an obligation, which speaks of no state."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.printing import show
from certgen.contract.terms import Term, Variable
from certgen.provers.accuracy.analyst import outcome_of
from certgen.provers.loops import clauses, reals
from certgen.provers.loops.conditions import Condition, Formula, conditions_in, equal, formula_of
from certgen.provers.loops.path import Path
from certgen.provers.loops.script import Close, Discharge, Evidence, Recall
from certgen.provers.obligation import Obligation
from certgen.provers.polynomial import Polynomial, polynomial, variable
from certgen.statement.solver import Solver
from certgen.tree import Relation

_LARGEST_DIVISOR = 8


def conclude(goal: Term, path: Path) -> None:
    """Ends the path with a proof of `goal`."""
    for name in sorted(reals.names_in(goal) & path.run.formless.keys()):
        raise path.run.formless[name]
    path.state_pins()
    formula = formula_of(goal)
    is_equation = isinstance(goal, t.Compare) and goal.relation is Relation.EQ
    if formula and path.evident(formula):
        path.steps.append(Close.EVIDENT)
    elif is_equation and isinstance(goal, t.Compare) and _same(goal.left, goal.right, path):
        path.steps.append(Close.SAME)
    else:
        step = _discharge(goal, path)
        given = (e for e in step.evidence if e is not None and not isinstance(e, str))
        known = next((e for e in given if _same(clauses.body_of(e), goal, path)), None)
        path.steps.append(Recall(known) if known else step)


def establish(fact: Term, path: Path) -> None:
    """Adds a fact about reals to the path."""
    path.state_pins()
    path.steps.append(replace(_discharge(fact, path), fact=fact))
    path.real_facts += (fact,)
    path.established += (fact,)


def obligation_for(goal: Term, path: Path) -> Obligation:
    return _discharge(goal, path).obligation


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


def _same(a: Term, b: Term, path: Path) -> bool:
    return reals.same(a, b, path.equates)


def _discharge(goal: Term, path: Path) -> Discharge:
    pins = path.pins()
    goal = reals.substitute(goal, pins)
    given: dict[Term, Evidence] = {term: name for name, term in path.run.hypotheses.items()}
    stated = {*given, *path.established}
    tests = [reals.substitute(fact, pins) for fact in path.real_facts if fact not in stated]
    for instance in clauses.instances(walk.find(t.Element, goal, *tests), path):
        given.setdefault(reals.substitute(clauses.body_of(instance), pins), instance)
    given |= _about_whole_arrays(goal, path)
    bound = frozenset().union(*map(reals.names_in, (goal, *tests, *given)))
    for term in (*_integer_facts(path, pins, bound), *tests):
        given.setdefault(term, None)
    cells = _cell_variables([goal, *given], path)
    quotients = dict(_exact_quotients(goal, path))
    given |= dict.fromkeys(quotients.values())
    named = {q: Variable(f"quotient#{n}", t.Sort.INT) for n, q in enumerate(quotients)}

    def by_name(node: walk.Node) -> walk.Node:
        return named.get(node, node) if isinstance(node, t.Binary) else node

    def with_variables(term: Term) -> Term:
        term = reals.replace_terms(term, cells)
        return walk.rewrite(term, by_name) if named else term

    hypotheses, goal = tuple(map(with_variables, given)), with_variables(goal)
    variables = tuple(dict.fromkeys(v for h in (*hypotheses, goal) for v in walk.free_variables(h)))
    claim, elements = path.run.claim, {cell: element for element, cell in (cells | named).items()}
    obligation = Obligation(
        name="",
        functions=claim.functions,
        arrays=tuple(dict.fromkeys(e.name for e in walk.find(t.Element, *hypotheses, goal))),
        variables=variables,
        hypotheses=hypotheses,
        goal=goal,
        span=path.span if path.span.file else claim.span,
        case=" && ".join(
            f"{_shown(variable(name).term, path)} == {_shown(p.term, path)}"
            for name, p in pins.items()
        ),
    )
    arguments = tuple(elements.get(v, v) for v in variables)
    return Discharge(obligation, arguments, tuple(given.values()), path.facts)


def _exact_quotients(goal: Term, path: Path) -> Iterator[tuple[Term, Term]]:
    """Such as `i/2` in a sample's place, where `i` is odd, with the equation `i == 2*(i/2) + 1`."""
    samples = [] if walk.find(t.Sum, goal) else walk.find(t.Apply, goal)
    for atom in dict.fromkeys(walk.find(t.Binary, *samples)):
        if atom.operator is not t.Operator.QUOT or not isinstance(atom.right, t.Number):
            continue
        names, divisor = reals.names_in(atom), int(atom.right.value)
        if names <= {*path.variables, *path.run.parameters}:
            whole = t.Binary(t.Operator.MUL, atom.right, atom)
            for rest in range(min(divisor, _LARGEST_DIVISOR)):
                total = t.Binary(t.Operator.ADD, whole, build.integer(rest))
                if path.evident(equal(polynomial(atom.left), polynomial(total))):
                    yield atom, t.Compare(Relation.EQ, atom.left, total)


def _about_whole_arrays(goal: Term, path: Path) -> dict[Term, Evidence]:
    """No list of instances covers the cells of a sum, nor puts a grid's points in a range."""
    stated = (*path.run.hypotheses.values(), *path.run.about_cells.values())
    has_range = any(
        forall.variables[0].sort is t.Sort.REAL and walk.unquantify(forall)[1]
        for forall in walk.find(t.Forall, *stated)
    )
    wholes: list[Term] = [*walk.find(t.Sum, goal), *walk.find(t.Integral, goal)]
    wholes += walk.find(t.Apply, goal) if has_range else ()
    arrays = {element.name for element in walk.find(t.Element, *wholes)}
    pairs = walk.find(t.Element, *filter(_is_about_pairs, path.run.about_cells.values()))
    arrays |= {e.name for e in pairs} & {e.name for e in walk.find(t.Element, goal)}
    return {
        term: name
        for name, term in path.run.about_cells.items()
        if walk.find(t.Forall, term) and {e.name for e in walk.find(t.Element, term)} <= arrays
    }


def _is_about_pairs(hypothesis: Term) -> bool:
    """Such as `x[i] < x[j]`, of which no one cell picks an instance."""
    indices = {v for v in walk.unquantify(hypothesis)[0] if v.sort is t.Sort.INT}
    cells = walk.find(t.Element, hypothesis)
    return len(indices) > 1 and not any(indices <= set(walk.free_variables(e)) for e in cells)


def _shown(term: Term, path: Path) -> str:
    return show(term, path.run.claim.subject)


def _integer_facts(path: Path, pins: dict[str, Polynomial], used: frozenset[str]) -> Iterator[Term]:
    """Those that tell the case, and speak of no variable that the obligation lacks."""
    known = used | path.run.parameters
    for fact in path.facts[path.run.stated_facts :]:
        pinned: Formula = fact.substitute(pins)
        parts = conditions_in(pinned)
        is_idle = isinstance(pinned, Condition) and (pinned.truth or pinned.value.degree > 1)
        if not is_idle and all(not c.is_huge and c.value.names <= known for c in parts):
            yield pinned.term


def _cell_variables(terms: list[Term], path: Path) -> dict[Term, Term]:
    """A variable for each cell whose index has no variable that the terms bind."""
    binders = {s.index for s in walk.find(t.Sum, *terms)}
    binders |= {v for forall in walk.find(t.Forall, *terms) for v in forall.variables}
    elements = walk.find(t.Element, *terms)
    summed = {e.name for e in elements if binders.intersection(walk.free_variables(e))}
    plain = (element for element in elements if element.name not in summed)
    cells: dict[Term, Term] = {
        e: Variable(f"{_shown(e, path)}#cell{n}", e.sort) for n, e in enumerate(plain)
    }
    norms = enumerate(walk.find(t.Measure, *terms))
    return cells | {
        norm: Variable(f"{_shown(norm, path)}#norm{n}", t.Sort.REAL) for n, norm in norms
    }
