"""Counts the panels of a composite rule, and cuts its error off after some of them."""

from dataclasses import dataclass, replace
from math import ceil, lcm

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term, Variable
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Move, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import Ratio, total
from certgen.provers.accuracy.reasoning import assumptions, integers
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor.unrolling import sums_in

_LONGEST_PANEL = 24


@dataclass(frozen=True, slots=True)
class Panels:
    """`size == width * count + rest`. With a width of 1, the count is the size itself."""

    outside: Scope
    size: Variable
    count: Variable
    width: int = 1
    rest: int = 0

    @property
    def relation(self) -> Term:
        whole = build.times(build.integer(self.width), self.count)
        return facts.equal(self.size, build.plus(whole, build.integer(self.rest)))

    @property
    def scope(self) -> Scope:
        if self.count == self.size:
            return self.outside
        related = facts.assumed(self.relation)
        inside = replace(self.outside, integers=(*self.outside.integers, related))
        return inside.defining(self.outside.symbol_of(self.size), related)

    def by_size(self, term: Term) -> Term:
        """A real term, without the count."""
        if self.count == self.size:
            return term
        above = facts.subtract(build.promote(self.size, Sort.REAL), build.real(self.rest))
        count = facts.divide(above, build.real(self.width))
        promoted = build.promote(self.count, Sort.REAL)
        return walk.rewrite(term, lambda node: count if node == promoted else node)

    def without_count(self, fact: Fact) -> Fact:
        """The same statement, outside."""
        if self.count == self.size:
            return fact
        if self.count in walk.free_variables(fact.statement):
            raise StuckError("uneven panels that span several cells")
        always = facts.for_all(self.count, self.relation, fact)
        above = build.plus(self.size, build.integer(-self.rest))
        count = t.Binary(Operator.QUOT, above, build.integer(self.width))
        related = integers.prove(self.outside, walk.substitute(self.relation, {self.count: count}))
        moves = (Move.ARGUMENT, Move.PREMISE)
        return Fact(fact.statement, Step.INSTANCE, (always, related), (count,), moves=moves)


def panels_of(scope: Scope, error: Term) -> Panels:
    """A panel is as long as the period of the tests on the index."""
    sums = sums_in(scope, scope.value(error)).values()
    limits = [scope.value(whole.high) for whole in sums]
    atoms = (
        scope.symbols.atoms[s] for limit in limits for s in sorted(scope.symbols.within(limit))
    )
    size = next((atom for atom in atoms if isinstance(atom, Variable)), None)
    operations = walk.find(t.Binary, *sums)
    divisions = [b for b in operations if b.operator in (Operator.QUOT, Operator.REM)]
    width = lcm(*(build.integer_value(division.right, {}) or 1 for division in divisions))
    if size is None or width > _LONGEST_PANEL:
        raise StuckError("a sum is not made of panels that repeat")
    if width == 1:
        return Panels(scope, size, size)
    for rest in range(width):
        above = build.plus(size, build.integer(-rest))
        divides = facts.equal(t.Binary(Operator.REM, above, build.integer(width)), build.integer(0))
        if integers.follows(scope, divides):
            return Panels(scope, size, scope.symbols.fresh("panels", Sort.INT), width, rest)
    raise StuckError(
        f"the hypotheses do not fix `{size.name} % {width}`, on which a sum's weights depend"
    )


def cut_off(scope: Scope, error: Ratio, count: Variable, k: Variable) -> tuple[Term, Term | None]:
    """The error with each sum's upper limit, and each cell and point that follows it, moved back
    to `k`. Also the last point, if the panels are uneven."""
    sums = sums_in(scope, error)
    grid = _grid(scope, next(iter(sums.values())))
    size, back = scope.symbol_of(count), scope.value(k) - scope.value(count)
    moved, end = {}, None
    for symbol in error.symbols:
        atom = scope.symbols.atoms[symbol]
        if isinstance(atom, t.Sum):
            if size in scope.value(atom.low).symbols:
                raise StuckError("a sum's first index depends on the size")
            high = scope.value(atom.high).substitute({size: scope.value(k)})
            moved[symbol] = scope.value(replace(atom, high=scope.symbols.term(high, Sort.INT)))
        elif isinstance(atom, t.Element):
            moved[symbol] = scope.value(walk.substitute(atom, {count: k}))
        elif isinstance(atom, t.Apply) and len(atom.arguments) == 1:
            point = scope.value(atom.arguments[0])
            if grid and (pace := ((point - grid[0]) / grid[1]).slope(size)) and pace.constant:
                earlier = scope.term(point + back * pace * grid[1])
                moved[symbol] = scope.value(replace(atom, arguments=(earlier,)))
            elif not grid and (cell := _last_cell(scope, point, count)):
                end = walk.substitute(cell, {count: k})
                moved[symbol] = scope.value(replace(atom, arguments=(end,)))
    if not grid and not end:
        raise StuckError("the integral does not end where the last panel does")
    return scope.term(error.substitute(moved)), end


def _grid(scope: Scope, whole: t.Sum) -> tuple[Ratio, Ratio] | None:
    """Where the sum samples at index 0, and how far one index takes it. None if cells say where."""
    index = scope.symbol_of(whole.index)
    for sample in _samples_in(scope, whole):
        point = scope.value(sample.arguments[0])
        cells = walk.find(t.Element, sample)
        if any(whole.index in walk.free_variables(cell) for cell in cells):
            return None
        if len(sample.arguments) == 1 and (step := point.slope(index)):
            return point - Ratio.symbol(index) * step, step
    raise StuckError("a sum does not sample a function of one variable, panel by panel")


def _samples_in(scope: Scope, whole: t.Sum) -> list[t.Apply]:
    """Its own, or else those that the hypotheses say its cells are close to."""
    if own := walk.find(t.Apply, whole.body):
        return own
    within = facts.both(facts.at_most(whole.low, whole.index), facts.less(whole.index, whole.high))
    inside = assumptions.assuming(scope, facts.assumed(within))
    cells = total(map(inside.value, walk.find(t.Element, whole.body)))
    found = assumptions.with_instances(inside, cells, t.Element).comparisons
    return walk.find(t.Apply, *(fact.statement for fact in found[len(inside.comparisons) :]))


def _last_cell(scope: Scope, point: Ratio, count: Variable) -> Term | None:
    """A cell such as `x[n]` that is the point, if only by a hypothesis."""
    atoms = (scope.symbols.atoms[symbol] for symbol in (*point.symbols, *scope.definitions))
    cells = (a for a in atoms if isinstance(a, t.Element) and count in walk.free_variables(a))
    return next((cell for cell in cells if scope.value(cell) == point), None)


def least_count(scope: Scope, error: Term, k: Variable) -> int:
    """From which count on no sum runs backwards."""
    least = 0
    for whole in walk.find(t.Sum, error):
        length = scope.value(whole.high) - scope.value(whole.low)
        empty_at = length.root(scope.symbol_of(k))
        if empty_at is None or empty_at.constant is None:
            raise StuckError("the length of a sum is not a multiple of one size")
        least = max(least, ceil(empty_at.constant))
    return least
