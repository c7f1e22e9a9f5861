"""Takes a claim apart, and replaces what it reads by what the code has computed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Connective, Operator, Sort, Term
from certgen.provers.loops import clauses, integers, memory, norms, reals
from certgen.provers.loops.bounds import upper_bound
from certgen.provers.loops.conditions import at_most, formula_of
from certgen.provers.loops.obligations import conclude
from certgen.provers.loops.path import Path, explore
from certgen.provers.loops.rounded import formulas, unrounding
from certgen.provers.loops.script import Assume, Both, Claimed, Close, Introduce, Replace, Unfold
from certgen.provers.loops.state import Function, Null, Pointer, Unknown, Value
from certgen.provers.polynomial import ZERO, Polynomial, polynomial
from certgen.tree import PointerType

Results = Mapping[int, Value | Unknown]
"""The registers that the claim can read, by number."""


def stated(term: Term, path: Path) -> Term:
    """Word for word as in the statement, once the instance's values are put in."""
    entry = path.run.entry
    fixed = {t.Variable(name, Sort.INT): build.integer(v) for name, v in entry.fixed.items()}
    return walk.substitute(entry.direct(term), fixed)


def prove_claim(results: Results, path: Path) -> None:
    inside = path.branch()
    inside.span = path.run.claim.span
    path.steps.append(Claimed(inside.steps))
    Goals(results).prove(stated(path.run.claim.goal, path), inside)


@dataclass(frozen=True, slots=True)
class Goals:
    results: Results

    def prove(self, goal: Term, path: Path) -> None:
        match goal:
            case t.Forall(variables, body):
                path.steps.append(Introduce(tuple(v.name for v in variables)))
                path.variables += tuple(v.name for v in variables if v.sort is Sort.INT)
                self.prove(body, path)
            case t.Logic(Connective.AND, left, right):
                halves = path.branch(), path.branch()
                path.steps.append(Both(halves[0].steps, halves[1].steps))
                self.prove(left, halves[0])
                self.prove(right, halves[1])
            case t.Logic(Connective.IMPLIES):
                for resolved, case in explore(path, lambda p: self.resolve(goal, p, True)):
                    assert isinstance(resolved, t.Logic)
                    self._suppose(resolved.left, resolved.right, case)
            case _ if cells := norms.cell_by_cell(goal):
                path.steps.append(Unfold.NORM)
                self.prove(cells, path)
            case _:
                self._conclude(goal, path)

    def _suppose(self, guard: Term, goal: Term, path: Path) -> None:
        path.steps.append(Assume())
        for part in walk.conjuncts(guard):
            if formula := formula_of(part):
                path.assume(formula)
            elif not walk.find(t.Forall, part):
                path.real_facts += (part,)
        if path.run.oracle.is_absurd(path.facts):
            path.steps.append(Close.ABSURD)
        else:
            self.prove(goal, path)

    def _conclude(self, goal: Term, path: Path) -> None:
        for element in walk.find(t.Element, goal):
            note_mention(element, path)
        for resolved, case in explore(path, lambda p: self.resolve(goal, p, False)):
            if isinstance(goal, t.Cond):
                self.prove(resolved, case)
            elif not norms.is_pure(resolved):
                raise case.stuck("a read under a quantifier that is not outermost, or a vector")
            else:
                conclude(unrounding.in_goal(resolved, case), case)

    def resolve(self, goal: Term, path: Path, guard_only: bool) -> Term:
        while True:
            part = goal.left if guard_only and isinstance(goal, t.Logic) else goal
            if (step := self._next(part, path)) is None:
                return goal
            path.steps.append(step)
            goal = _replaced(goal, step)

    def _next(self, node: walk.Node, path: Path) -> Replace | None:
        """The first replacement to make. A conditional is decided before its branches are read."""
        if isinstance(node, t.Sum | t.Forall | t.Vector):
            return None
        for child in [node.test] if isinstance(node, t.Cond) else walk.children(node):
            if step := self._next(child, path):
                return step
        match node:
            case t.Cond(test, yes, no):
                return Replace(node, yes if path.holds(reals.substitute(test, {})) else no)
            case t.Read(type, place, t.Moment.CLAIM):
                path.hints = ()
                value = memory.load(type, self.locate(place, path), path, by_contract=True)
                return Replace(node, _term(value, path), path.hints)
            case t.Local(register):
                return Replace(node, _term(self._held(register.number, path), path), ())
            case t.Binary() if build.sort_of(node) is Sort.INT:
                return _integer_case(node, path)
            case t.Element():
                return clauses.by_equation(node, path)
        return None

    def _held(self, number: int, path: Path) -> Value:
        return path.known(self.results.get(number, Unknown()), "a value that the claim reads")

    def locate(self, place: t.Place, path: Path) -> Pointer:
        match place:
            case t.Start():
                return Pointer((path.run.entry.object_at(place) or 0) + 1, ZERO)
            case t.Held(register):
                return memory.as_pointer(self._held(register.number, path), path)
            case t.Plus(base, unit, count):
                pointer = self.locate(base, path)
                return replace(pointer, offset=pointer.offset + polynomial(count) * unit)
            case t.Follow(base):
                held = memory.load(
                    PointerType.POINTER, self.locate(base, path), path, by_contract=True
                )
                return memory.as_pointer(held, path)


def _replaced(goal: Term, step: Replace) -> Term:
    return walk.rewrite(goal, lambda node: step.new if node == step.old else node)


def _term(value: Value, path: Path) -> Term:
    if isinstance(value, Pointer | Null | Function):
        raise path.stuck("the claim reads a pointer as a number")
    if isinstance(value, Polynomial):
        return value.term
    return formulas.as_number(value) if path.run.is_rounded else value


def _integer_case(node: t.Binary, path: Path) -> Replace | None:
    x, y = polynomial(node.left), polynomial(node.right)
    if node.operator in (Operator.MIN, Operator.MAX):
        is_left = path.test(at_most(x, y)) == (node.operator is Operator.MIN)
        return Replace(node, node.left if is_left else node.right)
    if node.operator not in (Operator.QUOT, Operator.REM):
        return None
    whole = integers.divide(x, y, path)
    if whole.value is None:
        return None
    new = whole if node.operator is Operator.QUOT else x - whole * y
    return Replace(node, new.term, quotient=whole)


def note_mention(element: t.Element, path: Path) -> None:
    """That the contract speaks of a cell on entry."""
    key = path.run.named_arrays.get(element.name)
    if key is None or any(isinstance(n, t.Read | t.Local) for n in walk.descendants(element)):
        return
    array = path.state.array(key)
    index = clauses.index_of(element, path) if array.open_axes else None
    for axis, owner in array.open_axes.items():
        limit = index and upper_bound(index[axis], path)
        if (
            index
            and limit
            and not at_most(0, limit).is_huge
            and limit.names <= {*path.run.entry.types}
        ):
            memory.note_reach(owner, index[axis] + 1, path, by_contract=True)
