"""Derivatives and interpolation of samples on a grid, and of a callback at a point."""

from collections.abc import Iterator, Sequence

import sympy

from certgen.inference.stencils import spacings
from certgen.inference.stencils.differences import (
    Claims,
    Difference,
    best_centre,
    expand,
    misfit,
    name_of,
    nearest,
)
from certgen.inference.stencils.forms import Expr, Form
from certgen.inference.stencils.grids import Grid
from certgen.inference.stencils.sheet import Goal, Proposal, Sheet, show, signed_sum

_NEARLY = 0.01


def on_grid(grid: Grid, sheet: Sheet) -> Proposal | None:
    readings = _readings(grid)
    if not readings:
        return None
    found, indices = readings[0], grid.indices(sheet)
    is_numeric = not any(c.free_symbols for c in found.error.values())
    [total, *others] = found.operator.values()
    is_average = is_numeric and not others and total.is_number and abs(total - 1) < _NEARLY
    if not found.degree and not is_average:
        return None
    steps = _steps(grid, found) if found.degree else _ghost_steps(grid, sheet)
    in_run = spacings.at_size(grid, steps)
    functions = {array: sheet.function(array, "xyz"[: len(steps)]) for array in grid.main}
    coefficients = found.coefficients(in_run)
    if misfit(coefficients, spacings.parameters_of(grid, steps)):
        name, caveat = nearest(coefficients, functions)
        return Proposal(
            name if found.degree or any(found.centre) else "smoothing", caveats=(caveat,)
        )
    grid.require_room(sheet)
    for quantity in spacings.positive_parts(grid, steps):
        sheet.require_positive(quantity)
    for array, function in functions.items():
        grid.assume_samples(sheet, array, function, steps)
    claims = Claims(sheet, functions, coefficients, steps, in_run)
    goals, accuracies = [], []
    for reading in readings:
        at = [i + c for i, c in zip(indices, reading.centre, strict=True)]
        where = f" at {', '.join(map(show, at))}" if any(found.centre) else ""
        accuracies.append(reading.accuracy(in_run, where))
        value, forall = grid.cell(grid.output, indices), grid.forall(sheet, grid.box)
        name = "interior" if reading is found else "at_nodes"
        goals.append(claims.goal(name, value, _point(at, steps), reading, forall))
    ends, end_words, caveats = _ends(grid, claims, readings[-1])
    name = name_of(coefficients, functions)
    name = name if found.degree or any(found.centre) else _smoothing(grid)
    words = f"{name}, {'; '.join([*accuracies, *end_words])}"
    caveats += spacings.crossed(grid, steps)
    return Proposal(f"{words}; {spacings.describe(grid, steps)}", (*goals, *ends), tuple(caveats))


def _smoothing(grid: Grid) -> str:
    """An average with the nearest neighbours is a heat step too, whose ratio is in its weights."""
    around = [(at, w) for weights in grid.main.values() for at, w in weights.items() if any(at)]
    ratios = {weight for at, weight in around}
    is_cross = len(around) == 2 * len(grid.shape) and all(
        sum(map(abs, at)) == 1 for at, _ in around
    )
    return (
        f"smoothing (a heat step with r = {ratios.pop()})"
        if is_cross and len(ratios) == 1
        else "smoothing"
    )


def _readings(grid: Grid) -> list[Difference]:
    """At the stencil's middle if it is more accurate there, and at the node."""
    at_node = expand(grid.main, (0,) * len(grid.shape))
    middle = expand(grid.main, best_centre(grid.main))
    if not at_node or not middle or middle.order <= at_node.order:
        return [at_node] if at_node else []
    touches_node = any((0,) * len(grid.shape) in weights for weights in grid.main.values())
    is_one_sided = touches_node and at_node.degree > 0 and len(grid.shape) == 1
    return [middle, at_node] if is_one_sided else [middle]


def _steps(grid: Grid, found: Difference) -> tuple[Expr, ...]:
    def strangeness(steps: tuple[Expr, ...]) -> tuple[int, int]:
        coefficients = found.coefficients(spacings.at_size(grid, steps))
        left = sum(len(c.free_symbols) for c in coefficients.values())
        return misfit(coefficients, spacings.parameters_of(grid, steps)), left

    return min(spacings.spacings(grid), key=strangeness)


def _ghost_steps(grid: Grid, sheet: Sheet) -> tuple[Expr, ...]:
    return (sheet.constant("h"),) * len(grid.shape)


def _point(indices: Sequence[Expr], steps: Sequence[Expr]) -> list[Expr]:
    return [index * step for index, step in zip(indices, steps, strict=True)]


def _ends(
    grid: Grid, claims: Claims, inside: Difference
) -> tuple[list[Goal], list[str], list[str]]:
    """Goals and words for the ends that compute what the interior does; caveats for the others."""
    goals, caveats, orders = [], [], {}
    if len(grid.shape) > 1:
        return [], ["no claim on the edges"] if grid.ends else [], []
    for point in grid.ends:
        [place], stencil = grid.place(point), grid.stencils[point]
        cell = grid.cell(grid.output, [place])
        found = expand(stencil, inside.centre)
        if found and found.operator == inside.operator:
            name = f"left{point[0]}" if place == point[0] else f"right{grid.box[0].stop - point[0]}"
            at = _point([place + inside.centre[0]], claims.steps)
            goals.append(claims.goal(name.replace("-", ""), cell, at, found))
            orders[cell] = found.order
        else:
            caveats.append(grid.exception(point))
    return goals, list(_end_words(orders, is_all=not caveats)), caveats


def _end_words(orders: dict[str, int], is_all: bool) -> Iterator[str]:
    if is_all and len(orders) > 1 and len(set(orders.values())) == 1:
        yield f"order {min(orders.values())} at the ends"
    else:
        yield from (f"order {order} at {cell}" for cell, order in orders.items())


def at_point(value: str, form: Form, sheet: Sheet) -> Proposal | None:
    """`form` has samples of one callback, at `x + offset*step`."""
    [source] = {sample.source for sample in form.weights}
    points = [sample.at for sample in form.weights]
    x = points[0].as_independent(*(points[0] - points[1]).free_symbols, as_Add=True)[0]
    x = x.as_coeff_Add()[1]
    distances = [sympy.factor(point - x) for point in points]
    number, step = next(filter(None, distances)).as_coeff_Mul()
    step = step if step.free_symbols else abs(number)
    offsets = [sympy.cancel(distance / step) for distance in distances]
    if not all(offset.is_Rational for offset in offsets):
        return None
    weights = {(o,): w for o, w in sorted(zip(offsets, form.weights.values(), strict=True))}
    found = expand({source: weights}, (0,))
    if not found:
        return None
    functions = {source: sheet.function(source, "x", source)}
    terms = ((sympy.factor(w), f"{source}({show(x + o * step)})") for (o,), w in weights.items())
    notes = (f"{value} = {signed_sum(terms)}",)
    coefficients = found.coefficients([step])
    if misfit(coefficients, step.free_symbols):
        name, caveat = nearest(coefficients, functions)
        return Proposal(name, caveats=(caveat,), notes=notes) if found.degree else None
    sheet.require_positive(step)
    goal = Claims(sheet, functions, coefficients, [step], [step]).goal("error", value, [x], found)
    accuracy = found.accuracy([step]) if step.free_symbols else f"order {found.order}"
    words = f"{name_of(coefficients, functions)} of {source} at {show(x)}, {accuracy}"
    return Proposal(f"{words}; step {show(step)}", (goal,), notes=notes)
