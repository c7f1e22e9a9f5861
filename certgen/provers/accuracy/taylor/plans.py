"""Finds ways to write an error as a sum of pieces that the hypotheses bound."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, islice, permutations, product
from math import prod

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.provers.accuracy.algebra import kernels, symbols
from certgen.provers.accuracy.algebra.facts import Fact
from certgen.provers.accuracy.algebra.ratios import ONE, ZERO, Monomial, Ratio, Symbol, total
from certgen.provers.accuracy.algebra.symbols import Sample
from certgen.provers.accuracy.reasoning import assumptions, clauses
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import bounds, equations, walls
from certgen.provers.accuracy.taylor.equations import Use
from certgen.provers.accuracy.taylor.expansions import Expander, Factor, Functional, Place, Product

_CENTRES_TRIED = 40
_COMBINATIONS_TRIED = 30
_MOST_FACTORS = 3
_MOST_POINTS_WITH_MIDPOINTS = 4

Centre = Mapping[str, Ratio]
"""A coordinate for each name of an argument."""


@dataclass(frozen=True, slots=True)
class Demand:
    """What a bound may cost."""

    affords: Callable[[Ratio], bool]
    invent: Callable[[t.SmoothFunction, tuple[int, ...]], Ratio] | None = None
    """Gives a bound for a derivative that has none."""
    centres: int = _CENTRES_TRIED
    judges_noise: bool = True
    """No expansion changes the noise, and its weights need not look like the claim's terms."""


@dataclass(frozen=True, slots=True)
class Stencil:
    function: t.SmoothFunction
    origin: tuple[Ratio, ...]
    factors: tuple[Factor, ...]

    @property
    def bounded(self) -> Sample:
        """The derivative that bounds it, at its origin."""
        return Sample(self.function, tuple(f.rule.degree for f in self.factors), self.origin)

    @property
    def is_sample(self) -> bool:
        return all(factor.is_taylor_term for factor in self.factors)

    @property
    def span(self) -> Ratio:
        return prod((factor.step**factor.rule.degree for factor in self.factors), start=ONE)

    @property
    def constant(self) -> Fraction:
        return prod((kernels.constant(f.rule) for f in self.factors), start=Fraction(1))


@dataclass(frozen=True, slots=True)
class Noise:
    """A hypothesis `fabs(error) <= bound` about a cell."""

    fact: Fact
    bound: Ratio


@dataclass(frozen=True, slots=True)
class Piece:
    coefficient: Ratio
    stencils: tuple[Stencil, ...]
    noises: tuple[Noise, ...] = ()


@dataclass(frozen=True, slots=True)
class Plan:
    scope: Scope
    samples: Ratio
    """The error, less its noise."""
    centre: Centre
    taylor: Ratio
    """The Taylor terms, before any equation is used."""
    pieces: tuple[Piece, ...]
    uses: tuple[Use, ...]
    truncation: tuple[Ratio, ...]
    inherited: tuple[Ratio, ...]
    """From the noise. The bound is the sum of the absolute values of both."""
    is_panel: bool = False


_Group = tuple[tuple[t.SmoothFunction, ...], tuple[Noise, ...]]


class Planner:
    def __init__(self, scope: Scope, demand: Demand, frozen: Collection[Symbol] = ()) -> None:
        """The `frozen` samples count as plain numbers."""
        self._frozen = frozen
        self.scope = scope
        self.demand = demand
        self.bounds = bounds.bounds_of(scope)
        self.equations = equations.equations_of(scope)
        self._limits: dict[Sample, list[Ratio] | None] = {}

    def plans(self, error: Ratio, uses: Sequence[Use]) -> Iterator[Plan]:
        error, noises = self.with_noise(error)
        if coefficients := self._coefficients(error, noises):
            frozen = Planner(
                assumptions.with_instances(self.scope, coefficients, t.Apply),
                self.demand,
                coefficients.symbols,
            )
            yield from frozen._plans(error, noises, tuple(uses))
        aliases = [equation for equation in self.equations if not any(equation.pivot.orders)]
        if whole := walls.restored(self.scope, aliases, error):
            yield from self._plans(whole[0], noises, (*uses, *whole[1]))
        renamed, renamings = equations.reduced(self.scope, aliases, error)
        if renamings:
            yield from self._plans(renamed, noises, (*uses, *renamings))
        yield from self._plans(error, noises, tuple(uses))

    def _coefficients(self, error: Ratio, noises: Collection[Symbol]) -> Ratio:
        """The sum of the samples in the cells' weights, such as a wind that varies in space."""
        weights = filter(None, map(error.slope, noises))
        samples = {
            s for weight in weights for s in weight.symbols if s in self.scope.symbols.samples
        }
        functions = {self.scope.symbols.samples[s].function for s in samples}
        is_apart = len(functions) == len(samples) and all(
            s in samples or self.scope.symbols.samples[s].function not in functions
            for s in error.symbols
            if s in self.scope.symbols.samples
        )
        return total(map(Ratio.symbol, samples)) if is_apart else ZERO

    def _expanded(self, ratio: Ratio) -> dict[Symbol, Sample]:
        samples = self.scope.symbols.samples
        return {s: samples[s] for s in ratio.symbols if s in samples and s not in self._frozen}

    def limits(self, sample: Sample) -> list[Ratio] | None:
        """Terms whose absolute values add up to a bound on the derivative near that point."""
        if sample not in self._limits:
            self._limits[sample] = None
            self._limits[sample] = self._find_limits(sample)
        return self._limits[sample]

    def derived(self, sample: Ratio) -> tuple[list[Piece], list[Use]] | None:
        """A bound on a sample by way of the equations."""
        value, uses = equations.reduced(self.scope, self.equations, sample)
        pieces = self._at_points(value) if uses else None
        if pieces is None or any(self.costs(piece) is None for piece in pieces):
            return None
        return pieces, uses

    def costs(self, piece: Piece) -> list[Ratio] | None:
        """Without the rules' constants."""
        limits = [self.limits(stencil.bounded) for stencil in piece.stencils]
        if any(limit is None for limit in limits):
            return None
        size = prod((stencil.span for stencil in piece.stencils), start=piece.coefficient)
        size = prod((noise.bound for noise in piece.noises), start=size)
        return [prod(choice, start=size) for choice in product(*(limit or () for limit in limits))]

    def _find_limits(self, sample: Sample) -> list[Ratio] | None:
        if sum(sample.orders) > sample.function.smoothness:
            return None
        value = self.scope.sample(sample)
        if len(value.symbols) != 1 or value.symbols[0] not in self.scope.symbols.samples:
            return None
        own = self.scope.symbols.samples[value.symbols[0]]
        for bound in self.bounds:
            if bound.covers(own.function, own.orders):
                return [self.scope.value(bound.limit)]
        given = Planner(self.scope, Demand(self.demand.affords)) if self.demand.invent else self
        if found := given.derived(value):
            return [cost for piece in found[0] for cost in given.costs(piece) or ()]
        if self.demand.invent and not symbols.integrand_of(own.function):
            return [self.demand.invent(own.function, own.orders)]
        return None

    def accepts(self, piece: Piece) -> bool:
        costs = self.costs(piece)
        is_exempt = bool(piece.noises) and not self.demand.judges_noise
        return costs is not None and (is_exempt or all(map(self.demand.affords, costs)))

    def with_noise(self, error: Ratio) -> tuple[Ratio, dict[Symbol, Noise]]:
        """Each cell that is known only to within a bound becomes its value plus a new symbol."""
        scope, noises = self.scope, {}
        has_samples = scope.symbols.has_samples(error)
        for fact in sorted(
            scope.comparisons, key=lambda f: bool(walk.find(t.Apply, f.statement)) != has_samples
        ):
            if parts := clauses.magnitude_bound(fact.statement):
                deviation = scope.value(parts[0])
                if (cell := self._cell_of(deviation, error)) is not None:
                    noise = scope.value(scope.symbols.fresh("noise"))
                    noises[noise.symbols[0]] = Noise(fact, scope.value(parts[1]))
                    error = error.substitute({cell: (deviation - noise).root(cell) or ZERO})
        return error, noises

    def _cell_of(self, deviation: Ratio, error: Ratio) -> Symbol | None:
        scope = self.scope
        for symbol in sorted(deviation.symbols, key=scope.search.is_parameter):
            atom, slope = scope.symbols.atoms[symbol], deviation.slope(symbol)
            is_scalar = isinstance(atom, t.Variable | t.Element) and atom.sort is t.Sort.REAL
            if is_scalar and slope and slope.constant and symbol in error.symbols:
                is_approximation = (
                    scope.symbols.has_samples(deviation) and len(deviation.terms) == 2
                )
                if is_approximation or not scope.search.is_parameter(symbol):
                    return symbol
        return None

    def _plans(
        self, error: Ratio, noises: Mapping[Symbol, Noise], uses: tuple[Use, ...]
    ) -> Iterator[Plan]:
        samples = self._expanded(error)
        by_monomial = error.collect([*samples, *(s for s in error.symbols if s in noises)])
        if by_monomial is None or any(sum(k for _, k in m) > _MOST_FACTORS for m in by_monomial):
            return
        exact = error.substitute(dict.fromkeys(noises, ZERO))
        every = lifted(samples)
        has_axes = len({n for s in every.values() for n in s.function.arguments}) > 1 or any(
            sum(k for s, k in monomial if s in samples) > 1 for monomial in by_monomial
        )
        for centre in islice(
            _centres(list(every.values()), bool(self.equations)), self.demand.centres
        ):
            groups = _groups(by_monomial, every, noises, centre)
            for turn in (1, -1) if has_axes else (1,):
                choices = [self._expand(*group, centre, turn) for group in groups.items()]
                for chosen in islice(product(*choices), _COMBINATIONS_TRIED):
                    pieces = [piece for pieces in chosen for piece in pieces]
                    yield from self._closed(
                        Plan(self.scope, exact, centre, ZERO, (), uses, (), ()), pieces
                    )

    def _expand(
        self, group: _Group, functional: Functional, centre: Centre, turn: int
    ) -> list[list[Piece]]:
        functions, noises = group

        def piece_of(whole: Product) -> Piece:
            factors = iter(whole.factors[::turn])
            stencils = (
                Stencil(
                    f,
                    tuple(centre[n] for n in f.arguments),
                    tuple(islice(factors, len(f.arguments))),
                )
                for f in functions
            )
            return Piece(whole.coefficient, tuple(stencils), noises)

        def accepts(whole: Product) -> bool:
            return _is_taylor_term(piece := piece_of(whole)) or self.accepts(piece)

        smoothness = [function.smoothness for function in functions for _ in function.arguments]
        expander = Expander(smoothness[::turn], accepts, self.scope.search.spend)
        turned = {places[::turn]: weight for places, weight in functional.items()}
        return [list(map(piece_of, products)) for products in expander.expand(turned)]

    def _closed(self, plan: Plan, pieces: Sequence[Piece]) -> Iterator[Plan]:
        """The Taylor terms must cancel, or be bounded themselves."""
        self.scope.search.spend()
        taylor = total(
            prod((self.scope.sample(s.bounded) for s in piece.stencils), start=piece.coefficient)
            for piece in pieces
            if _is_taylor_term(piece)
        )
        remainders = _merged([piece for piece in pieces if not _is_taylor_term(piece)])
        normal, uses = equations.reduced(self.scope, self.equations, taylor)
        for left, used in [(normal, uses), *([(taylor, [])] if uses else [])]:
            points = self._at_points(left)
            if points is not None and all(map(self.accepts, points)):
                every = (*remainders, *points)
                yield replace(
                    plan,
                    taylor=taylor,
                    pieces=every,
                    uses=(*plan.uses, *used),
                    truncation=self.exact_costs(piece for piece in every if not piece.noises),
                    inherited=self.exact_costs(piece for piece in every if piece.noises),
                )
            elif self.scope.search.leftover is None:
                self.scope.search.leftover = self.scope.show(left)

    def exact_costs(self, pieces: Iterable[Piece]) -> tuple[Ratio, ...]:
        return tuple(
            cost * prod((stencil.constant for stencil in piece.stencils), start=Fraction(1))
            for piece in pieces
            for cost in self.costs(piece) or ()
        )

    def _at_points(self, ratio: Ratio) -> list[Piece] | None:
        samples = self._expanded(ratio)
        by_monomial = ratio.collect(samples)
        if by_monomial is None or () in by_monomial:
            return None
        return [
            Piece(c, tuple(stencil_at(samples[s]) for s, power in monomial for _ in range(power)))
            for monomial, c in by_monomial.items()
        ]


def _is_taylor_term(piece: Piece) -> bool:
    return not piece.noises and all(stencil.is_sample for stencil in piece.stencils)


def stencil_at(sample: Sample) -> Stencil:
    factors = (Factor(kernels.derivative_at_origin(order), ONE) for order in sample.orders)
    return Stencil(sample.function, sample.point, tuple(factors))


def _merged(pieces: Sequence[Piece]) -> list[Piece]:
    sums: dict[Piece, Ratio] = defaultdict(lambda: ZERO)
    for piece in pieces:
        sums[replace(piece, coefficient=ONE)] += piece.coefficient
    return [replace(piece, coefficient=value) for piece, value in sums.items() if value]


def lifted(samples: Mapping[Symbol, Sample]) -> dict[Symbol, Sample]:
    """Where a function is integrated, its samples count as derivatives of its primitive."""
    present = {sample.function for sample in samples.values()}
    return {
        symbol: Sample(primitive, (sample.orders[0] + 1,), sample.point)
        if (primitive := symbols.primitive_of(sample.function)) in present
        else sample
        for symbol, sample in samples.items()
    }


def _centres(samples: Sequence[Sample], with_midpoints: bool) -> Iterator[Centre]:
    """The likeliest first: where the derivatives are taken, and where most samples lie."""
    weights: dict[str, dict[Ratio, int]] = defaultdict(lambda: defaultdict(int))
    for sample in samples:
        for name, coordinate in zip(sample.function.arguments, sample.point, strict=True):
            weights[name][coordinate] += len(samples) if any(sample.orders) else 1
    choices = []
    for weight in weights.values():
        mean = total(weight) * Fraction(1, len(weight))
        own = sorted(
            weight, key=lambda x: (-weight[x], abs((x - mean).leading) if x != mean else 0)
        )
        if with_midpoints and len(own) <= _MOST_POINTS_WITH_MIDPOINTS:
            own += [(x + y) * Fraction(1, 2) for x, y in combinations(own, 2)]
        choices.append(list(enumerate(dict.fromkeys(own))))
    for choice in sorted(product(*choices), key=lambda ranked: sum(rank for rank, _ in ranked)):
        yield dict(zip(weights, (coordinate for _, coordinate in choice), strict=True))


def _groups(
    by_monomial: Mapping[Monomial, Ratio],
    samples: Mapping[Symbol, Sample],
    noises: Mapping[Symbol, Noise],
    centre: Centre,
) -> dict[_Group, Functional]:
    """A product of samples is one sample of the product function, in each order of its factors."""
    groups: dict[_Group, dict[tuple[Place, ...], Ratio]] = defaultdict(
        lambda: defaultdict(lambda: ZERO)
    )
    for monomial, coefficient in by_monomial.items():
        factors = [symbol for symbol, power in monomial for _ in range(power)]
        own = sorted((samples[s] for s in factors if s in samples), key=lambda s: s.function.name)
        functions = tuple(sample.function for sample in own)
        group = groups[functions, tuple(noises[s] for s in factors if s in noises)]
        orders = [p for p in permutations(own) if tuple(s.function for s in p) == functions]
        for ordered in orders:
            places = (
                (x - centre[name], order)
                for sample in ordered
                for name, x, order in zip(
                    sample.function.arguments, sample.point, sample.orders, strict=True
                )
            )
            group[tuple(places)] += coefficient * Fraction(1, len(orders))
    return dict(groups)
