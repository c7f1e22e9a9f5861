"""One explicit time step: the equation that it is consistent with, and its local error."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import factorial

import sympy

from certgen.inference.stencils import spacings, taylor
from certgen.inference.stencils.forms import Expr
from certgen.inference.stencils.grids import Grid
from certgen.inference.stencils.sheet import Function, Goal, Proposal, Sheet, show, signed_sum
from certgen.inference.stencils.stability import stable_range
from certgen.inference.stencils.taylor import Operator, Weights

_HIGHEST_DERIVATIVE = 4
_SLACK = 1e-9


@dataclass(frozen=True)
class _Scheme:
    """`new - older*past = weights(present)`, read as `d^order u / dt^order = operator u`."""

    weights: Weights
    older: Expr
    dt: Expr
    steps: Sequence[Expr]
    """As they are in the run."""
    sources: Mapping[str, Expr] = field(default_factory=dict)
    """The weight of each array that is added, cell by cell."""

    @property
    def order(self) -> int:
        return 1 if self.in_time(1) else 2

    def in_time(self, degree: int) -> Expr:
        """A Taylor coefficient of the left side."""
        return (1 - self.older * (-1) ** degree) / factorial(degree)

    def part(self, power: int) -> Weights:
        """What multiplies this power of `dt`."""
        return {at: sympy.expand(w).coeff(self.dt, power) for at, w in self.weights.items()}

    def expansion(self, power: int, degree: int) -> Operator:
        found = taylor.moments(self.part(power), degree)
        return {o: sympy.factor(c * taylor.power(self.steps, o)) for o, c in found.items()}

    def operator(self, step_parameters: set[Expr]) -> Operator | None:
        """What remains as the steps vanish. None if something grows."""
        terms: Operator = {}
        for degree in range(_HIGHEST_DERIVATIVE + 1):
            for orders, c in self.expansion(self.order, degree).items():
                if sympy.denom(c).free_symbols & step_parameters:
                    return None
                limit = c.xreplace(dict.fromkeys(step_parameters, 0))
                terms |= {orders: limit / self.in_time(self.order)} if limit else {}
            if terms and not step_parameters:
                break
        return terms

    def errors(self, operator: Operator) -> Iterator[tuple[int, Operator]]:
        """For each power of `dt`, the first terms in space that the equation does not cancel."""
        for power in range(self.highest_power + 1):
            times, rest = divmod(power, self.order)
            exact = {} if rest else _repeated(operator, times)
            for degree in range(taylor.degree_of(exact) + len(self.weights) + 2):
                found = self.expansion(power, degree)
                keys = sorted({*found, *(o for o in exact if sum(o) == degree)}, reverse=True)
                left = {o: found.get(o, 0) - self.in_time(power) * exact.get(o, 0) for o in keys}
                if left := {o: sympy.factor(c) for o, c in left.items() if sympy.cancel(c)}:
                    yield power, left
                    break

    @property
    def highest_power(self) -> int:
        return int(max(sympy.degree(sympy.numer(w), self.dt) for w in self.weights.values()))


def time_step(grid: Grid, sheet: Sheet) -> Proposal | None:
    """The levels are told by their weights: the older one is read at one point, with weight ±1."""
    origin = (0,) * len(grid.shape)
    present, *rest = sorted(grid.main, key=lambda array: -len(grid.main[array]))
    if any(set(grid.main[array]) != {origin} for array in rest):
        return None
    others = [array for array in rest if grid.main[array][origin] in (1, -1)]
    sources = {array: grid.main[array][origin] for array in rest if array not in others}
    weights = grid.main[present]
    older: Expr = grid.main[others[0]][origin] if others else sympy.S.Zero
    parameters = set().union(*(weight.free_symbols for weight in weights.values()))
    if len(others) > 1 or not parameters:
        return None
    levels = dict(zip((present, *others), (0, -1), strict=False))
    growth = sympy.cancel(sum(weights.values()) + older - 1)
    readings = [
        (steps, replace(scheme, sources=sources), ghosts)
        for steps, scheme, ghosts in _readings(grid, weights, older, parameters, sheet)
        if not any(part.subs(scheme.dt, 0) for part in (growth, *sources.values()))
    ]
    for is_wanted in (_is_plain, bool):
        for steps, scheme, ghosts in readings:
            operator = scheme.operator(spacings.parameters_of(grid, steps))
            if operator and is_wanted(operator):
                return _proposal(grid, sheet, scheme, operator, steps, levels, ghosts)
    return _inconsistent(readings[0][1], growth) if readings and not readings[0][2] else None


def _inconsistent(scheme: _Scheme, growth: Expr) -> Proposal | None:
    """A step whose coefficient vanishes or grows as the grid is refined."""
    degree = taylor.degree_of(taylor.leading(scheme.part(scheme.order), 1))
    operator = scheme.expansion(scheme.order, degree)
    if not degree or not operator:
        return None
    factor = show(next(iter(operator.values())) / scheme.in_time(scheme.order))
    caveat = f"its coefficient is {factor}, which varies with the spacing"
    caveat = f"its weights add up to 1 + {show(growth)}, not 1" if growth else caveat
    return Proposal(f"{_kind(scheme, operator)} step", caveats=(caveat,))


def _readings(
    grid: Grid, weights: Weights, older: Expr, parameters: set[Expr], sheet: Sheet
) -> Iterator[tuple[tuple[Expr, ...], _Scheme, Mapping[Expr, Expr]]]:
    """Each with the values of the coefficients that the code does not name.

    In `alpha*dt` nothing tells the factors apart, and either reading is true. The one that is
    spelt like a time step comes first.
    """
    divisors = set().union(*(sympy.denom(weight).free_symbols for weight in weights.values()))
    factors = sorted(parameters - divisors, key=lambda p: (not _sounds_like_time(str(p)), str(p)))
    if not divisors and len(factors) in (1, len(grid.shape)):
        yield _with_mesh_ratios(weights, older, factors, sheet)
    # A step that went unnoticed would make its axis drop out of the equation.
    choices = sorted(spacings.spacings(grid), key=lambda h: -len(spacings.parameters_of(grid, h)))
    for steps in choices if divisors else ():
        for dt in factors:
            yield steps, _Scheme(weights, older, dt, spacings.at_size(grid, steps)), {}


def _with_mesh_ratios(
    weights: Weights, older: Expr, ratios: Sequence[Expr], sheet: Sheet
) -> tuple[tuple[Expr, ...], _Scheme, Mapping[Expr, Expr]]:
    """For code that takes `alpha*dt/dx^2` ready made: one ratio in all, or one for each axis."""
    axes = len(next(iter(weights)))
    names = "x" * axes if len(ratios) == 1 else "xyz"[:axes]
    steps, dt = (
        tuple(sympy.Symbol(sheet.free(f"d{x}")) for x in names),
        sympy.Symbol(sheet.free("dt")),
    )
    scaled, ghosts = dict(weights), {}
    for ratio in ratios:
        linear = {at: sympy.expand(w).coeff(ratio, 1) for at, w in weights.items()}
        offsets = (at for at, w in weights.items() if w.has(ratio) and any(at))
        step = next((h for at in offsets for h, x in zip(steps, at, strict=True) if x), steps[0])
        degree = taylor.degree_of(taylor.leading(linear, 1))
        unit = dt ** (2 if older == -1 else 1) / step**degree if degree else dt / step
        coefficient = sympy.Dummy()
        scaled = {at: w.xreplace({ratio: coefficient * unit}) for at, w in scaled.items()}
        ghosts[coefficient] = ratio / unit
    return steps, _Scheme(scaled, older, dt, steps), ghosts


def _sounds_like_time(name: str) -> bool:
    return any(part in name.lower() for part in ("dt", "tau", "time", "delta_t", "deltat"))


def _is_plain(operator: Operator) -> bool:
    return all(abs(c.as_coeff_Mul()[0]) == 1 for c in operator.values())


def _proposal(
    grid: Grid,
    sheet: Sheet,
    scheme: _Scheme,
    operator: Operator,
    steps: tuple[Expr, ...],
    levels: Mapping[str, int],
    ghosts: Mapping[Expr, Expr],
) -> Proposal:
    dt, indices = scheme.dt, grid.indices(sheet)
    u, now = sheet.function(next(iter(levels)), "txyz"[: len(steps) + 1]), sheet.constant("t0")
    for ghost in (*steps, dt) if ghosts else ():
        sheet.constant(str(ghost))
    grid.require_room(sheet)
    for quantity in (dt, *spacings.positive_parts(grid, steps)):
        sheet.require_positive(quantity)
    in_time = (scheme.order, *(0,) * len(steps))
    terms = [(c.xreplace(ghosts), (0, *orders)) for orders, c in operator.items()]
    right = [(c, u, orders) for c, orders in terms]
    for array, weight in scheme.sources.items():
        source = sheet.function(array, "txyz"[: len(steps) + 1])
        right.append((sympy.cancel(weight / dt**scheme.order), source, (0,) * len(in_time)))
        grid.assume_samples(sheet, array, source, steps, now)
    stated = signed_sum((c, f.at(u.variables, orders)) for c, f, orders in right)
    sheet.assume(u.everywhere(f"{u.at(u.variables, in_time)} == {stated}"))
    for array, level in levels.items():
        grid.assume_samples(sheet, array, u, steps, now + level * dt)
    bound, orders = _local_error(sheet, u, scheme, operator, steps, ghosts)
    exact = u.at([now + dt, *(i * h for i, h in zip(indices, steps, strict=True))])
    error = f"{grid.cell(grid.output, indices)} - {exact}"
    goal = Goal("one_step", (f"{grid.forall(sheet, grid.box)} fabs({error}) <= {show(bound)}",))
    equation = f"{u.label(in_time)} = {signed_sum((c, f.label(o)) for c, f, o in right)}"
    words = [f"{_kind(scheme, operator)} step", " + ".join(f"O({show(o)})" for o in orders)]
    stability, caveats = _stability(grid, scheme, operator, steps, ghosts)
    words += stability
    meaning = f"{', '.join(words)}; {equation}; {spacings.describe(grid, steps)}"
    notes = [grid.exception(point) for point in grid.ends if len(steps) == 1]
    notes.append("the contract bounds one step; stability is by von Neumann's test, and not proved")
    return Proposal(meaning, (goal,), (*caveats, *spacings.crossed(grid, steps)), tuple(notes))


def _local_error(
    sheet: Sheet,
    u: Function,
    scheme: _Scheme,
    operator: Operator,
    steps: Sequence[Expr],
    ghosts: Mapping[Expr, Expr],
) -> tuple[Expr, list[Expr]]:
    """Its leading terms as a bound, and the orders of the truncation error."""
    dt, degree = scheme.dt, scheme.highest_power + 1
    degree += not scheme.in_time(degree)
    bound = scheme.in_time(degree) * dt**degree * sheet.bound(u, (degree, *(0,) * len(steps)))
    orders = [dt ** (degree - scheme.order)]
    for power, terms in scheme.errors(operator):
        for derivative, c in terms.items():
            gained = _step_powers(c, scheme.steps)
            factor = (c / taylor.power(scheme.steps, gained)).xreplace(ghosts)
            size = dt**power * taylor.power(steps, gained)
            factor = taylor.magnitude(factor, [dt, *scheme.steps])
            bound += factor * size * sheet.bound(u, (0, *derivative))
            orders += [size / dt**scheme.order] if power <= scheme.order else []
    return bound, list(dict.fromkeys(orders))


def _step_powers(coefficient: Expr, steps: Sequence[Expr]) -> tuple[int, ...]:
    powers = []
    for step in steps:
        base = sympy.factor(step).as_coeff_Mul()[1]
        powers.append(int(sympy.factor(coefficient).as_powers_dict().get(base, 0)))
        coefficient /= step ** powers[-1]
    return tuple(powers)


def _kind(scheme: _Scheme, operator: Operator) -> str:
    operator = {orders: c for orders, c in operator.items() if any(orders)}
    degrees = {sum(orders) for orders in operator}
    kinds = {(1, 1): "advection", (1, 2): "heat", (2, 2): "wave"}
    if degrees == {1, 2} and scheme.order == 1:
        return "advection-diffusion"
    if degrees == {2} and all(c.could_extract_minus_sign() for c in operator.values()):
        return "backward heat" if scheme.order == 1 else "time"
    return kinds.get((scheme.order, degrees.pop()), "time") if len(degrees) == 1 else "time"


def _stability(
    grid: Grid,
    scheme: _Scheme,
    operator: Operator,
    steps: Sequence[Expr],
    ghosts: Mapping[Expr, Expr],
) -> tuple[list[str], list[str]]:
    """Words and caveats, where stability hinges on one mesh ratio, or on the sum of the axes'."""
    scales = {o: (-c if sum(o) % 2 else c) * scheme.dt**scheme.order for o, c in operator.items()}
    in_run = [scale / taylor.power(scheme.steps, orders) for orders, scale in scales.items()]
    ratios = [scale / taylor.power(steps, orders) for orders, scale in scales.items()]
    count = 1 if len(set(in_run)) == 1 else len(in_run)
    found = _stable_range(scheme, in_run[:count])
    if found is None:
        return [], []
    low, high = found
    if low == high:
        return ["unstable for every time step"], []
    orders, c = next(iter(operator.items()))
    is_signed = sum(orders) % 2 == 1 or c.could_extract_minus_sign()
    where = f"{low} <= r <= {high}" if is_signed else f"r <= {high}"
    ratio = sympy.Add(*ratios[:count]).xreplace(ghosts)
    words = f"stable for {where}" + (f", where r = {show(ratio)}" if show(ratio) != "r" else "")
    value = spacings.at_size(grid, (ratio,))[0].xreplace(grid.seen.known)
    is_unstable = value.is_number and not low - _SLACK <= value <= high + _SLACK
    return [words], [
        f"r is {float(value):.3g} here, so the step is unstable"
    ] if is_unstable else []


def _stable_range(scheme: _Scheme, ratios: Sequence[Expr]) -> tuple[Expr, Expr] | None:
    """Of the sum of the ratios, if it is the same whether one has it all or they share it."""
    names = [sympy.Dummy(positive=True) for _ in ratios]
    weights = dict(scheme.weights)
    unknowns = [scheme.dt] if len(ratios) == 1 else scheme.steps
    if len(unknowns) != len(ratios) or not all(unknown.is_Symbol for unknown in unknowns):
        return None
    for unknown, ratio, name in zip(unknowns, ratios, names, strict=True):
        rest, power = sympy.factor(ratio).as_coeff_exponent(unknown)
        if not power:
            return None
        value = (name / rest) ** (1 / power)
        weights = {at: sympy.cancel(w.subs(unknown, value)) for at, w in weights.items()}
    if any(weight.free_symbols - {*names} for weight in weights.values()):
        return None
    r, none = sympy.Dummy(), dict.fromkeys(names, sympy.S.Zero)
    shares = [
        dict.fromkeys(names, r / len(names)),
        *(none | {name: r} for name in names if names[1:]),
    ]
    ranges = {
        stable_range({at: w.xreplace(share) for at, w in weights.items()}, int(scheme.older), r)
        for share in shares
    }
    return ranges.pop() if len(ranges) == 1 else None


def _repeated(operator: Operator, times: int) -> Operator:
    axes = sympy.symbols(f"axis:{len(next(iter(operator)))}", cls=sympy.Dummy)
    symbol = sum(c * taylor.power(axes, orders) for orders, c in operator.items())
    return dict(sympy.Poly(symbol**times, *axes).terms())
