"""The invariant of a time loop: the claim itself, with the steps so far for the number of steps."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.frontend import traverse
from certgen.provers.loops import clauses, goals, norms, reals
from certgen.provers.loops.conditions import Formula, equal, every
from certgen.provers.loops.counting import Counting
from certgen.provers.loops.path import Path, Stuck
from certgen.provers.loops.state import Array, Index, Unknown, Value
from certgen.provers.polynomial import ZERO, Polynomial, polynomial, quotient, variable
from certgen.tree import PointerType, Relation

CELL = t.Variable("@value", Sort.REAL)
_OPEN = "@open"
Registers = Mapping[tree.Register, Value | Unknown]


@dataclass(frozen=True, slots=True)
class Invariant:
    """Both are in terms of the array's coordinates."""

    range: Formula
    """It has the trip in it if each step has a row of its own."""
    term: Term
    """Of `CELL` and the trip."""


def invariant_of(
    counting: Counting, array: Array, halo: int, registers: Registers, path: Path
) -> Invariant:
    """The array has `halo` more cells at each side than that of the claim.

    `registers` are those at the head of a step.
    """
    goal = _on_success(goals.stated(path.run.claim.goal, path))
    goal = by_cells.right if (by_cells := norms.cell_by_cell(goal)) else goal
    bound = {v for forall in walk.find(t.Forall, goal) for v in forall.variables}
    reader = goals.Goals(_as_the_claim_reads(registers, path))

    def with_scalars(node: walk.Node) -> walk.Node:
        if isinstance(node, t.Read | t.Local) and bound.isdisjoint(walk.free_variables(node)):
            with suppress(Stuck):
                return reader.resolve(node, path.branch(), guard_only=False)
        return node

    goal = walk.rewrite(goal, with_scalars)
    reads = [r for r in walk.find(t.Read, goal) if bound.intersection(walk.free_variables(r))]
    positions = {_subscripts(r.place, array.step) for r in reads}
    has_rounded_order = path.run.is_rounded and walk.find(t.BigO, goal)
    if has_rounded_order or len(positions) != 1 or (position := positions.pop()) is None:
        raise _no_invariant(path)
    element = t.Element(_OPEN, tuple(i.term for i in position), Sort.REAL)
    goal = walk.rewrite(goal, lambda node: element if node in reads else node)
    parts = [c for c in clauses.clauses_of("", goal) if walk.find(t.Element, c.body)]
    if not parts or any(
        (c.variables, c.guards) != (parts[0].variables, parts[0].guards) for c in parts
    ):
        raise _no_invariant(path)
    tables = len(position) - 1
    if not array.outer <= tables < len(array.shape):
        raise _no_invariant(path)
    shape = tuple(length - 2 * halo for length in array.shape)
    path.run.shapes[_OPEN] = (*((n,) for n in shape[:tables]), shape[tables:])
    clause = replace(parts[0], body=build.all_of(part.body for part in parts))
    clause = replace(clause, body=reals.replace_terms(clause.body, {element: CELL}))
    own = clauses.index_of(element, clauses.inside(clause, path)) or array.coordinates
    axes = [*zip(own, array.coordinates, strict=True)]
    index = tuple(mine if _is_level(mine, path) else c - halo for mine, c in axes)
    if (instance := clauses.match(clause, element, index, path.branch())) is None:
        raise _no_invariant(path)
    so_far = _count_so_far(counting.last - counting.first, _done(counting))
    levels = [equal(c, mine.substitute(so_far)) for mine, c in axes if _is_level(mine, path)]
    covered = every([*levels, clauses.guard_of(instance)]) if levels else clauses.guard_of(instance)
    term = reader.resolve(clauses.body_of(instance), path.branch(), guard_only=False)
    return Invariant(covered, _so_far(term, counting, path))


def _on_success(goal: Term) -> Term:
    """Without a premise such as `\\result == 0`, which a run that gets to the loop meets."""
    match goal:
        case t.Logic(t.Connective.IMPLIES, premise, rest) if walk.find(t.Local, premise):
            return _on_success(rest)
    return goal


def _as_the_claim_reads(registers: Registers, path: Path) -> goals.Results:
    """So that it may speak of the time that a variable has added up, or that is returned."""
    claim = path.run.claim
    if path.depth > 1:
        return {}
    if claim.label is not None:
        return {register.number: value for register, value in registers.items()}
    body = claim.subject.program.functions[claim.subject.name].body
    returned = (node.results for node in traverse.walk(body) if isinstance(node, tree.Return))
    return {
        number: registers[result.register]
        for results in returned
        for number, result in enumerate(results, start=1)
        if isinstance(result, tree.Var) and result.register in registers
    }


def _is_level(index: Polynomial, path: Path) -> bool:
    """Whether the claim is of one row, as in `u[steps][i]` or `u[steps % 2][i]`."""
    return index.names <= path.run.parameters


def _done(counting: Counting) -> Polynomial:
    return variable(counting.variable) - counting.first


def _no_invariant(path: Path) -> Stuck:
    return path.stuck(
        "the arrays of this loop have no closed form, and the claim gives no invariant for them",
        "bound each cell of one array, in terms of the number of steps",
    )


def _subscripts(place: t.Place, unit: int) -> Index | None:
    """One for each table of pointers on the way, and the position in the last block."""
    offset = ZERO
    while isinstance(place, t.Plus):
        offset += polynomial(place.count) * place.unit
        place = place.base
    rows = _subscripts(place.base, PointerType.POINTER.size) if isinstance(place, t.Follow) else ()
    position = offset.exact_quotient(unit)
    return (*(row for row in rows or () if row.value is None), position) if position else None


def _so_far(term: Term, counting: Counting, path: Path) -> Term:
    count, done = counting.last - counting.first, _done(counting)
    if share := _time_step(term, count, path):
        step = t.Variable("@step", Sort.REAL)
        term = walk.rewrite(term, lambda node: step if node == share else node)
        elapsed = t.Binary(Operator.MUL, reals.of_integer(count), step)
        term = _with_count(reals.replace_terms(term, {share.left: elapsed}), count, done)
        return reals.replace_terms(term, {step: share})
    return _with_count(reals.replace_terms(term, _final_times(count, path)), count, done)


def _time_step(term: Term, count: Polynomial, path: Path) -> t.Binary | None:
    """`T/steps`, where the claim or a hypothesis has that."""
    for node in walk.find(t.Binary, term, *path.run.hypotheses.values()):
        is_share = node.operator is Operator.DIV and node.right == reals.of_integer(count)
        if is_share and isinstance(node.left, t.Variable) and count.value is None:
            return node
    return None


def _with_count(term: Term, count: Polynomial, done: Polynomial) -> Term:
    if count.value is not None:
        literal: dict[Term, Term] = {build.real(count.value): reals.of_integer(done)}
        counted = walk.rewrite(term, lambda node: _with_factors(node, literal))
        return _in_proportion(term, count.value, done) if counted == term else counted
    return reals.substitute(term, values) if (values := _count_so_far(count, done)) else term


def _with_factors(node: walk.Node, values: dict[Term, Term]) -> walk.Node:
    """A fixed number of steps stands as a factor. The 12 of `dx^2/12` is something else."""
    if isinstance(node, t.Binary) and node.operator is Operator.MUL:
        return t.Binary(Operator.MUL, *(values.get(side, side) for side in (node.left, node.right)))
    return node


def _count_so_far(count: Polynomial, done: Polynomial) -> dict[str, Polynomial]:
    """The value of one parameter at which `count` would be `done`."""
    for name in sorted(count.names):
        slope, rest = count.linear_in(name) or (ZERO, ZERO)
        if (
            slope.value in (1, -1)
            and slope.value * (1 if len(count.names) > 1 else slope.value) > 0
        ):
            return {name: (done - rest) * slope}
    for name in sorted(count.names):  # Two steps in each trip.
        if count in (quotient(variable(name), 2), quotient(variable(name) + 1, 2)):
            return {name: done * 2}
    return {}


def _in_proportion(term: Term, count: int, done: Polynomial) -> Term:
    """For a constant count, where `steps * dt` has become one number: the time, and its bound."""
    arguments = (x for call in walk.find(t.Apply, term) for x in call.arguments)
    time = next((x for x in arguments if walk.is_constant(x) and x != build.real(0)), None)
    if time is None or not isinstance(term, t.Compare) or term.relation is not Relation.LE:
        return term

    def so_far(whole: Term) -> Term:
        share = t.Binary(Operator.DIV, reals.of_integer(done), build.real(count))
        return t.Binary(Operator.MUL, share, whole)

    def earlier(node: walk.Node) -> walk.Node:
        if not isinstance(node, t.Apply):
            return node
        return replace(node, arguments=tuple(so_far(x) if x == time else x for x in node.arguments))

    def bound(part: Term) -> Term | None:
        """With the parts scaled that have the time as a factor."""
        if isinstance(part, t.Binary) and part.operator is Operator.ADD:
            left, right = bound(part.left), bound(part.right)
            return (left or right) and t.Binary(
                Operator.ADD, left or part.left, right or part.right
            )
        return so_far(part) if time in reals.factors(part) else None

    error = walk.rewrite(term.left, earlier)
    return t.Compare(Relation.LE, error, bound(term.right) or so_far(term.right))


def _final_times(count: Polynomial, path: Path) -> dict[Term, Term]:
    """`T` stands for `steps * dt` where a hypothesis says that it is, or is at least, that."""
    times: dict[Term, Term] = {}
    for fact in path.run.hypotheses.values():
        if not isinstance(fact, t.Compare):
            continue
        orders = {
            Relation.EQ: [(fact.left, fact.right), (fact.right, fact.left)],
            Relation.LE: [(fact.left, fact.right)],
            Relation.GE: [(fact.right, fact.left)],
        }
        for elapsed, final in orders.get(fact.relation, []):
            is_product = isinstance(elapsed, t.Binary) and elapsed.operator is Operator.MUL
            is_time = isinstance(final, t.Variable) and final.sort is Sort.REAL
            if is_product and is_time and count.names & reals.names_in(elapsed):
                times[final] = elapsed
    return times
