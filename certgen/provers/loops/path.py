"""One path of a symbolic run: its state, what is known on it, and the proof so far.

Nothing conditional enters a value. A test that the facts do not decide raises `Fork`, and
`explore` then starts the statement again under each answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import TypeVar

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.contract.terms import Sort, Term
from certgen.errors import Span, UnsupportedError
from certgen.provers.loops import reals
from certgen.provers.loops.conditions import (
    Condition,
    Formula,
    at_most,
    conjuncts,
    equal,
    every,
    formula_of,
)
from certgen.provers.loops.oracle import Facts, Oracle
from certgen.provers.loops.script import Cases, Clause, Hint, Kept, Multiply, Note, Step
from certgen.provers.loops.state import (
    Array,
    ArrayKey,
    Cell,
    Index,
    Location,
    Site,
    State,
    Test,
    Unknown,
    Value,
)
from certgen.provers.polynomial import ONE, ZERO, Polynomial, product, variable
from certgen.statement.entry import Entry
from certgen.tree import Relation

Result = TypeVar("Result")
MOST_FORKS = 6000
OPAQUE = "?"
"""Starts the name of a value that a first look at a loop leaves open."""
ARBITRARY = "#any"
"""In the name of a value of which nothing is known, before its serial number."""


class Mode(Enum):
    PROVE = "prove"
    TRY = "try"
    """A trip is run to see what it does. Side conditions are left to the proof."""
    GLANCE = "glance"
    """As `TRY`, but only counters and pointers are followed."""


class Stuck(UnsupportedError):
    """The proof cannot go on where `facts` hold."""

    facts: Facts = ()
    is_fixed_index = False
    remedy: Condition | None = None
    """An inequality among the parameters under which it could."""


class NoClosedForm(Stuck):
    """Something is read that a summary has had to leave out."""

    loop: tree.Loop


class Recurrence(Stuck):
    """Each guess at a summary leads to a larger one."""


class Lacks(Stuck):
    """The proof needs these further `requires`, such as a CFL condition."""

    def __init__(self, requires: tuple[Term, ...], span: Span) -> None:
        super().__init__("the contract lacks a hypothesis", span)
        self.requires = requires


class Restart(Exception):
    """Something was learnt that changes how the run starts."""


class Fork(Exception):
    def __init__(self, test: Condition | Term) -> None:
        self.test = test


@dataclass(slots=True)
class Knowledge:
    """What earlier starts of the run have shown."""

    strides: dict[tuple[Site, int], set[Polynomial]] = field(default_factory=dict)
    cells: dict[Site, list[tuple[tree.Scalar, int | None]]] = field(default_factory=dict)
    """For a bare region, the type and offset of each lone cell. An offset of None is an array."""
    struct_arrays: set[int] = field(default_factory=set)
    wanted: set[tuple[int, tree.Register | ArrayKey]] = field(default_factory=set)
    """By the identity of a loop, what is read after a trip has set it."""
    unrolled: set[int] = field(default_factory=set)
    too_long: set[int] = field(default_factory=set)
    """The loops that are not to be unrolled."""
    arbitrary: set[tuple[int, tree.Register]] = field(default_factory=set)
    """The reals in `wanted` that have no closed form."""
    formless: set[int] = field(default_factory=set)
    """The loops that give an array no closed form."""
    rows: dict[int, list[Polynomial]] = field(default_factory=dict)
    """For one loop over a whole grid, the lengths of its rows, the innermost first."""


@dataclass(frozen=True, slots=True)
class Reach:
    """Where `facts` hold, an array needs `end` rows, which is at most `limit`."""

    array: ArrayKey
    end: Polynomial
    limit: Polynomial
    facts: Facts
    by_contract: bool


@dataclass(slots=True)
class Run:
    claim: Claim
    entry: Entry
    oracle: Oracle
    knowledge: Knowledge
    about_cells: dict[str, Term] = field(default_factory=dict)
    """The hypotheses from which a path's clauses come."""
    hypotheses: dict[str, Term] = field(default_factory=dict)
    """Those that speak of no cell, by name."""
    named_arrays: dict[str, ArrayKey] = field(default_factory=dict)
    """Those whose values on entry are `Element`s."""
    shapes: dict[str, tuple[Index, ...]] = field(default_factory=dict)
    """For each subscript of an `Element`, the axes that it runs through."""
    sampled: dict[ArrayKey, tuple[Condition, ...]] = field(default_factory=dict)
    """The cells of each array whose values on entry a hypothesis gives."""
    counts: dict[str, tuple[int, Polynomial]] = field(default_factory=dict)
    """For each loop's variable, the identity of the loop and its number of trips."""
    conventions: dict[Term, None] = field(default_factory=dict)
    """Divisors that the frame does not yet keep from zero."""
    limits: dict[Condition, Span] = field(default_factory=dict)
    """What the frame lacks to rule out an overflow, and where."""
    sizes: set[str] = field(default_factory=set)
    """The variables in indices, and in the sizes of objects."""
    size_degree: int = 1
    """The most variables that one of those multiplies."""
    reaches: dict[Reach, None] = field(default_factory=dict)
    formless: dict[str, NoClosedForm] = field(default_factory=dict)
    """For each arbitrary real, why a claim cannot be about it."""
    stated_facts: int = 0
    """How many of a path's facts come from the statement."""
    forks: int = 0
    statements: int = 0
    is_rounded: bool = False
    """Whether it is a machine's run, not exact execution."""
    notes: dict[str, None] = field(default_factory=dict)
    bound: float | None = None
    """On the rounding error of a fixed number of steps. Infinite if more is rounded after them."""

    def note_sizes(self, *values: Polynomial) -> None:
        """Of an index, a count or the size of an object."""
        for value in values:
            self.sizes |= value.names
            self.size_degree = max(self.size_degree, value.degree)

    @property
    def parameters(self) -> frozenset[str]:
        return frozenset(variable.name for variable in self.entry.variables)


@dataclass(slots=True)
class Log:
    """Shared by the paths of one trial."""

    read: set[ArrayKey] = field(default_factory=set)


@dataclass(slots=True)
class Path:
    run: Run
    state: State
    facts: Facts = ()
    real_facts: tuple[Term, ...] = ()
    established: tuple[Term, ...] = ()
    """Those of `real_facts` that follow from the others."""
    clauses: tuple[Clause, ...] = ()
    kept: tuple[Kept, ...] = ()
    variables: tuple[str, ...] = ()
    """The integers that loops and quantifiers bind, the outermost first."""
    steps: list[Step] = field(default_factory=list)
    hints: tuple[Hint, ...] = ()
    span: Span = field(default_factory=lambda: Span(""))
    mode: Mode = Mode.PROVE
    local: frozenset[str] | None = None
    """In a trial, its own variables. A test of none of them is made before the loop."""
    local_since: int = 0
    """The `serial` at which the trial began. Later symbols are its own too."""
    decisions: tuple[tuple[Condition | Term, bool], ...] = ()
    stored: tuple[Cell, ...] = ()
    observed: frozenset[int] = frozenset()
    """The labels of the contracts in the body that have been passed."""
    log: Log = field(default_factory=Log)
    serial: int = 0
    real_tests: int = 0
    depth: int = 0
    """Of calls."""
    stop: tuple[tree.Stmt, Callable[[Path], object]] | None = None
    """What a proof does just before this statement."""
    hidden: tuple[tuple[str, ArrayKey, Array, Array], ...] = ()
    """The cells that a time step has opened: their name, and the array before and after."""

    def branch(self) -> Path:
        """A copy with a proof of its own."""
        return replace(self, steps=[])

    def hint(self, hint: Hint) -> None:
        self.hints += (hint,)

    def stuck(self, reason: str, help: str = "", kind: type[Stuck] = Stuck) -> Stuck:
        error = kind(reason, self.span if self.span.file else self.run.claim.span, help)
        error.facts = self.facts
        return error

    def fresh(self, sort: Sort) -> t.Variable:
        self.serial += 1
        return t.Variable(f"{OPAQUE}{self.serial}", sort)

    def arbitrary(self, shown: str) -> str:
        """A new name for a value of which nothing is known."""
        self.serial += 1
        return f"{shown}{ARBITRARY}{self.serial}"

    def has_bound(self, names: Iterable[str]) -> bool:
        """Whether each arbitrary value among `names` is from before this point."""
        return all(serial_of(name) <= self.serial for name in names if ARBITRARY in name)

    def assume(self, *facts: Formula) -> None:
        new = (part for fact in facts for part in conjuncts(fact) if part not in self.facts)
        self.facts += tuple(f for f in new if not (isinstance(f, Condition) and f.truth))

    def known(self, value: Value | Unknown, what: str) -> Value:
        if not isinstance(value, Unknown):
            return value
        if value.loop is None:
            raise self.stuck(f"{what} may be read before it is set")
        if self.mode is not Mode.GLANCE and self._learns_from(value.loop, value.location):
            raise Restart
        raise self.no_closed_form(value.loop, what)

    def no_closed_form(self, loop: tree.Loop, what: str) -> NoClosedForm:
        error = NoClosedForm(f"the loop at line {loop.span.line} gives {what} no closed form")
        error.span, error.facts, error.loop = self.stuck("").span, self.facts, loop
        return error

    def _learns_from(self, loop: tree.Loop, location: Location | None) -> bool:
        """What a summary has left out is next given a closed form, and then an arbitrary value."""
        knowledge = self.run.knowledge
        place = location.array if isinstance(location, Cell) else location
        if place and _adds(knowledge.wanted, (id(loop), place)):
            return True
        if id(loop) not in knowledge.too_long or self.run.is_rounded:
            return False
        if isinstance(place, tree.Register):
            is_real = isinstance(place.type, tree.Precision)
            return is_real and _adds(knowledge.arbitrary, (id(loop), place))
        return self.run.claim.label is not None and _adds(knowledge.formless, id(loop))

    def evident(self, formula: Formula) -> bool:
        return self.run.oracle.implies(self.facts, formula)

    def proves(self, condition: Condition) -> bool:
        """As `evident`, but it may first multiply inequalities."""
        if self.evident(condition):
            return True
        if condition.value.degree < 2 or condition.relation is not Relation.GE:
            return False
        products = self.run.oracle.products_for(self.facts, condition)
        for factors in products or ():
            self.steps.append(Multiply(factors))
            self.assume(at_most(0, product(factors)))
        return products is not None

    def test(self, condition: Condition) -> bool:
        for attempt in (self.evident, self.proves):
            if attempt(condition):
                return True
            if attempt(condition.negation):
                return False
        raise Fork(self._one_sided(condition))

    def _one_sided(self, condition: Condition) -> Condition:
        """`i <= 0` for `i == 0` where `i >= 0`, since each `!=` doubles the work of `lia`."""
        if condition.relation is Relation.GE:
            return condition
        if all(atom.is_variable for atom in condition.value.atoms):
            for side in (condition.value, -condition.value):
                if self.evident(at_most(0, side)):
                    return at_most(side, 0)
        return condition.negation if condition.is_disequality else condition

    def test_all(self, conditions: Iterable[Condition]) -> bool:
        open_ones = [c for c in conditions if not c.truth]
        if any(c.truth is False for c in open_ones):
            return False
        if open_ones[1:] and self.evident(every(open_ones).negation):
            return False
        return all(map(self.test, open_ones))

    def real_truth(self, test: Term) -> bool | None:
        for fact in self.real_facts:
            holds, stated = (False, fact.operand) if isinstance(fact, t.Not) else (True, fact)
            if reals.same(stated, test, self.equates):
                return holds
        for holds, goal in ((True, test), (False, t.Not(test))):
            if self.run.oracle.reals_imply(self.real_facts, goal):
                return holds
        return None

    def decide(self, test: Test) -> bool:
        if isinstance(test, tuple):
            return self.test_all(test)
        if (holds := self.real_truth(test)) is None:
            raise Fork(test)
        return holds

    def holds(self, test: Term) -> bool:
        """For the test of a conditional."""
        match test:
            case t.Not(operand):
                return not self.holds(operand)
            case t.Logic(t.Connective.AND, left, right):
                return self.holds(left) and self.holds(right)
            case t.Logic(connective, left, right):
                return self.holds(left) == (connective is t.Connective.OR) or self.holds(right)
            case t.Truth(value):
                return value
        formula = formula_of(test)
        return self.test(formula) if isinstance(formula, Condition) else self.decide(test)

    def pin(self, name: str) -> Polynomial | None:
        """The only value that a bound variable can have, in terms of those outside it."""
        outer = {*self.variables[: self.variables.index(name)], *self.run.parameters}
        found = []
        for fact in self.facts:
            if isinstance(fact, Condition) and name in fact.value.names and not fact.is_huge:
                slope, rest = fact.value.linear_in(name) or (fact.value, fact.value)
                if slope.value in (1, -1) and rest.names <= outer:
                    found.append(-rest * slope)
        pins = (value for value in found if self.evident(equal(variable(name), value)))
        return min(pins, key=lambda value: len(value.terms), default=None)

    def pins(self) -> dict[str, Polynomial]:
        pins: dict[str, Polynomial] = {}
        for name in self.variables:
            if pin := self.pin(name):
                pins[name] = pin.substitute(pins)
        return pins

    def equates(self, equation: Condition) -> bool:
        """As `evident`, but it may put in the values of pinned variables: see `state_pins`."""
        if self.evident(equation):
            return True
        return equation.value.degree > 1 and bool(equation.substitute(self.pins()).truth)

    def state_pins(self, always: bool = False) -> None:
        """Coq can put an equation into a product, but not two inequalities."""
        lengths = (length for _, array in self.state.arrays() for length in array.inner[1:])
        if always or any(length.value is None for length in lengths):
            self.steps += [Note(equal(variable(n), value)) for n, value in self.pins().items()]

    def require(self, condition: Condition, otherwise: str, is_fixed_index: bool = False) -> None:
        if self.mode is Mode.PROVE and not self.proves(condition):
            raise self.failure(condition, otherwise, is_fixed_index)

    def failure(self, condition: Condition, reason: str, is_fixed_index: bool = False) -> Stuck:
        error = self.stuck(reason)
        error.facts += (condition.negation,)
        error.is_fixed_index = is_fixed_index
        return error

    def learn_rows(self, position: Polynomial, length: Polynomial) -> None:
        """A loop whose trips take `position` through whole rows is to be seen as a nest."""
        for name in self.variables:
            loop, count = self.run.counts.get(name, (0, ONE))
            slope = (position.linear_in(name) or (ZERO, ZERO))[0]
            rows = count.exact_quotient(length)
            if loop and slope.value in (1, -1) and rows and rows != ONE and length != ONE:
                self.run.knowledge.rows.setdefault(loop, []).append(length)
                raise Restart

    def is_fixed(self, value: Polynomial) -> bool:
        """Whether it depends on the parameters alone."""
        return value.names.isdisjoint(self.variables)

    def _is_local(self, test: Condition | Term) -> bool:
        names = test.value.names if isinstance(test, Condition) else reals.names_in(test)
        local = self.local
        return local is None or any(n in local or serial_of(n) > self.local_since for n in names)

    def split(self, fork: Fork) -> tuple[Path, Path]:
        test = fork.test
        if not self._is_local(test):
            raise fork
        self.run.forks += 1
        if self.run.forks > MOST_FORKS:
            raise UnsupportedError("the code has too many cases", self.stuck("").span)
        yes, no = self.branch(), self.branch()
        for path, holds in ((yes, True), (no, False)):
            path.decisions += ((test, holds),)
            if isinstance(test, Condition):
                path.assume(test if holds else test.negation)
            else:
                path.real_facts += (test if holds else t.Not(test),)
        term = test.term if isinstance(test, Condition) else test
        self.steps.append(Cases(term, yes.steps, no.steps))
        return yes, no


def _adds(known: set[Result], item: Result) -> bool:
    is_new = item not in known
    known.add(item)
    return is_new


def explore(path: Path, action: Callable[[Path], Result]) -> list[tuple[Result, Path]]:
    """Runs `action` on a copy of `path` in each case that it needs. `path` is used up."""
    attempt = path.branch()
    try:
        result = action(attempt)
    except Fork as fork:
        return [case for branch in path.split(fork) for case in explore(branch, action)]
    except Stuck:
        if path.mode is Mode.GLANCE:
            return []
        raise
    path.steps += attempt.steps
    attempt.steps = path.steps
    return [(result, attempt)]


def serial_of(name: str) -> int:
    """Of an opaque or arbitrary value. Any other name has 0."""
    if name.startswith(OPAQUE):
        return int(name[1:])
    return int(name.rpartition(ARBITRARY)[2]) if ARBITRARY in name else 0


def is_opaque(value: Polynomial) -> bool:
    return any(name.startswith(OPAQUE) for name in value.names)


def nonzero(term: Term) -> Term:
    return t.Compare(Relation.NE, term, build.promote(build.integer(0), build.sort_of(term)))
