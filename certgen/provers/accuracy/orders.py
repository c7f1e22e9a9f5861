"""Finds the factors of `O(...)` terms, and the derivative bounds that a contract leaves out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations
from math import prod

from certgen.contract import build, orders, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term, Variable
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import ONE, Ratio, Symbol, total
from certgen.provers.accuracy.reasoning import assumptions, branches, signs
from certgen.provers.accuracy.reasoning.scope import Scope, Search
from certgen.provers.accuracy.taylor import errors, uneven
from certgen.provers.accuracy.taylor.plans import Demand
from certgen.provers.obligation import Obligation
from certgen.tree import Relation

_ADDED = "#bound"
_MOST_STEPS_IN_A_GAP = 4
_LIKELY_CENTRES = 3
_LIKELY_SHARES = (Fraction(1, 4), Fraction(1, 2))


@dataclass(frozen=True, slots=True)
class Factor:
    """Of the `O(...)` term that is written so."""

    order: t.OrderTerm
    value: Term
    constant: Fraction | None
    """Its rational part, if one derivative is involved."""


@dataclass
class FactorFinder:
    """Collects the least factors that serve every obligation of one claim."""

    search: Search
    outer: frozenset[Variable]
    """What a factor may depend on, besides the bounds that are added."""
    hypotheses: Sequence[Term]
    """Those that all obligations share."""
    added: dict[Variable, Term] = field(default_factory=dict)
    costs: list[Ratio] = field(default_factory=list)
    """Of the estimates so far."""
    _shares: dict[str, dict[Ratio, Fraction]] = field(default_factory=lambda: defaultdict(dict))

    def include(self, obligation: Obligation, goal: t.BigO) -> None:
        inequality = orders.inequality(goal, lambda _: build.real(0))
        assert isinstance(inequality, t.Logic)
        scope = assumptions.opening_scope(self.search, (*obligation.hypotheses, inequality.left))
        scope = errors.prepared(scope, scope.value(goal.error))

        def in_each_case(case: Scope) -> Fact:
            for order, shares in self._shares_in(case, goal).items():
                for shape, size in shares.items():
                    self._shares[order][shape] = max(size, self._shares[order].get(shape, size))
            return Fact(t.Truth(True), Step.INTEGERS)

        branches.without_branches(scope, [goal.error], in_each_case)

    def factor(self, order: t.OrderTerm) -> Factor:
        shares = self._shares[order.text]
        parts = [self.search.symbols.factored(shape * size) for shape, size in shares.items()]
        constant = next(iter(shares.values())) if len(shares) == 1 else None
        return Factor(order, reduce(facts.add, parts or [build.real(0)]), constant)

    def is_outer(self, variable: Term) -> bool:
        return variable in self.outer or (
            isinstance(variable, Variable) and variable.name.endswith(_ADDED)
        )

    def _shares_in(self, scope: Scope, goal: t.BigO) -> dict[str, dict[Ratio, Fraction]]:
        grid = _Grid.of(scope, goal, self)
        invented: dict[Symbol, tuple[Variable, Term]] = {}

        def invent(function: t.SmoothFunction, derivative: tuple[int, ...]) -> Ratio:
            variable, bound = _added_bound(function, derivative)
            invented[scope.symbol_of(variable)] = variable, bound
            return scope.value(variable)

        lenient = replace(grid, takes_means=True)
        quick = (Demand(grid.affords, bounds, _LIKELY_CENTRES) for bounds in (None, invent))
        for demand in (*quick, Demand(lenient.affords), Demand(lenient.affords, invent)):
            if estimate := next(errors.estimates(scope, goal.error, demand), None):
                used = {symbol for cost in estimate.costs for symbol in cost.symbols}
                self.added.update(invented[symbol] for symbol in sorted(used & set(invented)))
                self.costs += estimate.costs
                return self._sized(scope, lenient, estimate.costs)
        wanted = " + ".join(f"O({order.text})" for order in goal.terms)
        raise StuckError(f"the error was not shown to be {wanted}: {errors.no_estimate(scope)}")

    def _sized(
        self, scope: Scope, grid: "_Grid", costs: Sequence[Ratio]
    ) -> dict[str, dict[Ratio, Fraction]]:
        own = [h for h in self.hypotheses if all(map(self.is_outer, walk.free_variables(h)))]
        outside = assumptions.opening_scope(self.search, (*own, *self.added.values()))
        shares: dict[str, dict[Ratio, Fraction]] = defaultdict(dict)
        for cost in grid.gathered(costs):
            for order, part in grid.split(cost) or ():
                size = signs.magnitude(outside, part)
                number = abs(size.whole_factors[0])
                shape = size * (1 / number)
                shares[order.text][shape] = shares[order.text].get(shape, 0) + number
        return shares


def _added_bound(function: t.SmoothFunction, derivative: tuple[int, ...]) -> tuple[Variable, Term]:
    letters = "".join(
        name * order for name, order in zip(function.arguments, derivative, strict=True)
    )
    limit = Variable(f"M_{function.name}_{letters}".rstrip("_") + _ADDED, Sort.REAL)
    point = tuple(Variable(f"{name}#at_{limit.name}", Sort.REAL) for name in function.arguments)
    return limit, t.Forall(
        point, facts.at_most(facts.absolute(t.Apply(function, derivative, point)), limit)
    )


@dataclass(frozen=True)
class _Grid:
    """Costs in terms of the steps, each of which is one symbol here."""

    scope: Scope
    finder: FactorFinder
    steps: Mapping[Symbol, Ratio]
    """With the value of each."""
    powers: Mapping[t.OrderTerm, Mapping[Symbol, int]]
    substitutions: Sequence[tuple[Symbol, Ratio]]
    ceilings: Sequence[tuple[Symbol, Ratio]] = ()
    """The time step, if it is not one of `steps`, and its limit in terms of them."""
    takes_means: bool = False

    @staticmethod
    def of(scope: Scope, goal: t.BigO, finder: FactorFinder) -> "_Grid":
        values = {step: scope.value(step) for step in orders.steps_of(goal)}
        plain = {
            step: v.symbols[0]
            for step, v in values.items()
            if v.symbols and v == Ratio.symbol(v.symbols[0])
        }
        names = {step: scope.symbol_of(scope.symbols.fresh("step")) for step in values} | plain
        powers: dict[t.OrderTerm, dict[Symbol, int]] = {
            order: defaultdict(int) for order in goal.terms
        }
        for order in goal.terms:
            for step, power in order.steps:
                powers[order][names[step]] += power
        substitutions: list[tuple[Symbol, Ratio]] = []
        steps = {names[step]: value for step, value in values.items()}
        grid = _Grid(scope, finder, steps, powers, substitutions)
        atoms = scope.symbols.atoms
        defined = {s: scope.value(atoms[s]) for s in scope.definitions if finder.is_outer(atoms[s])}
        for name, value in (*steps.items(), *defined.items()):
            substitutions += grid._eliminations(name, grid.in_steps(value))
        for fact in scope.comparisons:
            substitutions += grid._greatest_count(fact.comparison)
        divisors = (f for _, most in substitutions for f, k in most.factors[1].items() if k < 0)
        time_steps = sorted({symbol for f in divisors for symbol in f.symbols} - {*steps})
        limits = (grid._ceiling(s, f.comparison) for s in time_steps for f in scope.comparisons)
        return replace(grid, ceilings=tuple(filter(None, limits)))

    def _ceiling(self, symbol: Symbol, fact: t.Compare) -> tuple[Symbol, Ratio] | None:
        gap = self.in_steps(self.scope.gap(fact))
        slope, root = gap.slope(symbol), gap.root(symbol)
        if slope and root and slope.leading < 0 and set(root.symbols) & set(self.steps):
            return symbol, root
        return None

    def _greatest_count(self, fact: t.Compare) -> list[tuple[Symbol, Ratio]]:
        """`T/dt` for `nt`, from `nt*dt <= T`."""
        gap = self.in_steps(self.scope.gap(fact))
        match self._inner(gap):
            case [count] if self.scope.symbols.is_integer(count) and (root := gap.root(count)):
                is_above = fact.relation is Relation.EQ or (gap.slope(count) or ONE).leading < 0
                return [(count, root)] if is_above else []
        return []

    def in_steps(self, ratio: Ratio) -> Ratio:
        ratio = errors.unsigned(self.scope, ratio)
        for symbol, value in self.substitutions:
            ratio = ratio.substitute({symbol: value})
        return ratio

    def affords(self, cost: Ratio) -> bool:
        return self.split(cost) is not None

    def split(self, cost: Ratio) -> list[tuple[t.OrderTerm, Ratio]] | None:
        """The term that covers each part of the cost, and the part's coefficient."""
        cost = self.in_steps(cost)
        above = cost if self._is_regular(cost) else self._gaps_widened(cost)
        parts = None if above is None else above.collect(self.steps)
        if parts is None:
            return None
        found = []
        for monomial, coefficient in parts.items():
            own = dict(monomial)
            covering = [
                o
                for o, wanted in self.powers.items()
                if all(own.get(s, 0) >= k for s, k in wanted.items())
            ]
            if covering:
                best = max(covering, key=lambda o: sum(self.powers[o].values()))
                found.append((best, coefficient))
            elif self.takes_means and (pair := self._mean_of(own)):
                found += [(order, coefficient * Fraction(1, 2)) for order in pair]
            elif limited := self._by_step_limit(Ratio.monomial(monomial) * coefficient):
                found += limited
            else:
                return None
        return found

    def _by_step_limit(self, cost: Ratio) -> list[tuple[t.OrderTerm, Ratio]] | None:
        """Under a CFL condition, `dt` is `O(dx^2)`."""
        for symbol, most in self.ceilings:
            if min(cost.powers_of(symbol) or [0]) > 0:
                return replace(self, ceilings=()).split(cost.substitute({symbol: most}))
        return None

    def _mean_of(self, own: Mapping[Symbol, int]) -> tuple[t.OrderTerm, t.OrderTerm] | None:
        """Two terms whose geometric mean it is, as `dt*dx` is of `dt^2` and `dx^2`."""
        for pair in combinations(self.powers, 2):
            both = Counter(self.powers[pair[0]]) + Counter(self.powers[pair[1]])
            if both == Counter(own) + Counter(own):
                return pair
        return None

    def gathered(self, costs: Sequence[Ratio]) -> list[Ratio]:
        """On an uneven grid, the sum of the costs is simpler than any one of them."""
        varying = [cost for cost in costs if not self._is_regular(self.in_steps(cost))]
        if not varying:
            return list(costs)
        sizes = [signs.magnitude(self.scope, cost) for cost in varying]
        parts = [total(sizes)] if self.affords(total(sizes)) else sizes
        share = self._share_needed(parts)
        return [*(cost for cost in costs if cost not in varying), *(p * share for p in parts)]

    def _share_needed(self, sizes: Sequence[Ratio]) -> Fraction:
        """Not every gap can be at its limit at once: `(x - a)*(b - x)` is at most `h^2/4`."""
        scope = self.scope
        widened = (self._gaps_widened(self.in_steps(size)) for size in sizes)
        most = total(signs.magnitude(scope, w.substitute(self.steps)) for w in widened if w)
        for share in _LIKELY_SHARES:
            goal = facts.at_most(scope.term(total(sizes)), scope.term(most * share))
            if facts.attempt(uneven.compare, scope, goal):
                return share
        return Fraction(1)

    def _inner(self, ratio: Ratio) -> list[Symbol]:
        """The symbols that are neither steps nor fixed before them."""
        atoms = self.scope.symbols.atoms

        def is_fixed(symbol: Symbol) -> bool:
            plain = not walk.find(t.Apply, atoms[symbol]) and not walk.find(
                t.Element, atoms[symbol]
            )
            is_outer = all(map(self.finder.is_outer, walk.free_variables(atoms[symbol])))
            return plain and is_outer and symbol not in self._ends_of_gaps

        return [
            symbol for symbol in ratio.symbols if symbol not in self.steps and not is_fixed(symbol)
        ]

    @cached_property
    def _ends_of_gaps(self) -> set[Symbol]:
        """Such as the parameters in `b - a <= h`, which shrink with the step."""
        sides = (fact.comparison for fact in self.scope.comparisons)
        limited = (s.left for s in sides if self.scope.value(s.right) in self.steps.values())
        gaps = (gap for gap in map(self.scope.value, limited) if len(gap.terms) > 1)
        return {symbol for gap in gaps for symbol in gap.symbols}

    def _is_regular(self, cost: Ratio) -> bool:
        return not self._inner(cost)

    def _eliminations(self, name: Symbol, value: Ratio) -> list[tuple[Symbol, Ratio]]:
        """Solves `name == value` for a size if it can, as in `n == (b - a)/h`."""
        below = prod((f**-k for f, k in value.factors[1].items() if k < 0), start=ONE)
        relation = (Ratio.symbol(name) - value) * below
        inner = sorted(self._inner(value), key=lambda s: not self.scope.symbols.is_integer(s))
        spare = [s for s in value.symbols if s not in self.steps] if name in self.steps else []
        roots = ((symbol, relation.root(symbol)) for symbol in (*inner, *spare))
        return [(symbol, root) for symbol, root in roots if root][:1]

    def _gaps_widened(self, cost: Ratio) -> Ratio | None:
        """Replaces the gaps of an uneven grid by steps that the hypotheses put above them."""
        coefficient, factors = cost.factors
        regular = prod((f**k for f, k in factors.items() if self._is_regular(f)), start=ONE)
        gaps = {
            signs.magnitude(self.scope, f): k for f, k in factors.items() if not self._is_regular(f)
        }
        above = [gap for gap, power in gaps.items() for _ in range(power)]
        for divisor in (gap for gap, power in gaps.items() for _ in range(-power)):
            if smaller := next((g for g in above if signs.holds(self.scope, divisor - g)), None):
                above.remove(smaller)
            elif least := next(self._limits_below(divisor), None):
                regular /= least
            else:
                return None
        widths = [next(self._steps_above(gap), None) for gap in above]
        return prod(filter(None, widths), start=regular * coefficient) if all(widths) else None

    def _limits_below(self, divisor: Ratio) -> Iterator[Ratio]:
        """Fixed and positive: the inner radius of `r0 + i*dr`, or the least of a coefficient."""
        own = total(part for part in divisor.summands() if self._is_fixed(part))
        stated = (self.scope.value(fact.comparison.left) for fact in self.scope.comparisons)
        for limit in filter(self._is_fixed, (own, *stated)):
            if signs.holds(self.scope, limit, True) and signs.holds(self.scope, divisor - limit):
                yield limit

    def _is_fixed(self, ratio: Ratio) -> bool:
        return self._is_regular(ratio) and not set(ratio.symbols) & set(self.steps)

    def _steps_above(self, gap: Ratio) -> Iterator[Ratio]:
        """Multiples of a step, and then fixed limits such as that of a coefficient's cells."""
        gap = errors.unsigned(self.scope, gap)
        for multiple in range(1, _MOST_STEPS_IN_A_GAP + 1):
            for name, value in self.steps.items():
                if all(signs.holds(self.scope, value * multiple + side) for side in (gap, -gap)):
                    yield Ratio.symbol(name) * multiple
        for fact in self.scope.comparisons:
            limit = self.scope.value(fact.comparison.right)
            sides = (limit + gap, limit - gap)
            if self._is_regular(limit) and all(signs.holds(self.scope, side) for side in sides):
                yield limit
        yield from self._counts_above(gap)

    def _counts_above(self, gap: Ratio) -> Iterator[Ratio]:
        """For a number of panels: what a hypothesis such as `k < n` or `n*dt <= T` allows."""
        scope = self.scope
        if not all(map(scope.symbols.is_integer, gap.symbols)):
            return
        stated = (fact.statement for fact in (*scope.integers, *scope.comparisons))
        for slack in (scope.gap(sides) for sides in stated if isinstance(sides, t.Compare)):
            for most in filter(
                None, map(slack.root, filter(scope.symbols.is_integer, slack.symbols))
            ):
                limit = self.in_steps(most)
                if most.symbols and self._is_regular(limit) and signs.holds(scope, most - gap):
                    yield limit
