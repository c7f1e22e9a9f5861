"""The quantities that may be a grid's steps, from how its weights scale."""

import itertools
from collections.abc import Iterator

import sympy

from certgen.inference.stencils.forms import Expr
from certgen.inference.stencils.grids import Grid
from certgen.inference.stencils.sheet import show

_MOST_DIVISORS = 4


def spacings(grid: Grid) -> Iterator[tuple[Expr, ...]]:
    """A divisor of the weights is a step, or a length that the cells share.

    Where there is none, the length is 1 or a parameter is the step's inverse.
    """
    weights = {weight for weights in grid.main.values() for weight in weights.values()}
    divisors = {
        factor if factor.xreplace(grid.seen.typical) > 0 else -factor
        for weight in weights
        for factor, _ in sympy.factor_list(sympy.denom(weight))[1]
    }
    lengths = sorted((2 * d if d == sympy.pi else d for d in divisors), key=str)
    if not lengths:
        parameters = sorted(set().union(*(weight.free_symbols for weight in weights)), key=str)
        lengths = [sympy.S.One, *(1 / parameter for parameter in parameters)]
    choices = list(itertools.product(lengths[:_MOST_DIVISORS], repeat=len(grid.shape)))
    yield from choices
    for extra, choice in itertools.product((0, -1, 1), choices):
        yield tuple(length / (n + extra) for length, n in zip(choice, grid.shape, strict=True))


def parameters_of(grid: Grid, steps: tuple[Expr, ...]) -> set[Expr]:
    return set().union(*(step.free_symbols for step in steps)) - grid.seen.sizes.keys()


def at_size(grid: Grid, steps: tuple[Expr, ...]) -> list[Expr]:
    """As they are in the run."""
    return [step.xreplace(grid.seen.actual_sizes or grid.seen.sizes) for step in steps]


def positive_parts(grid: Grid, steps: tuple[Expr, ...]) -> Iterator[Expr]:
    """What must be positive for the steps to be."""
    for step in steps:
        top, bottom = sympy.fraction(step)
        yield from (part for part in (top, bottom) if part.free_symbols - grid.seen.sizes.keys())


def describe(grid: Grid, steps: tuple[Expr, ...]) -> str:
    if len(set(steps)) == 1:
        return f"spacing {show(steps[0])}"
    pairs = zip(steps, grid.shape, strict=True)
    return "spacing " + ", ".join(f"{show(h)} along the {show(n)} points" for h, n in pairs)


def crossed(grid: Grid, steps: tuple[Expr, ...]) -> Iterator[str]:
    """A caveat if the steps and the sizes pair up otherwise than they are declared."""
    declared = [h for h in grid.seen.typical if h in steps]
    sizes = [n for n in grid.seen.sizes if n in grid.shape]
    if len(declared) == len(sizes) == len(steps):
        used = dict(zip(grid.shape, steps, strict=True))
        swapped = [str(h) for h, n in zip(declared, sizes, strict=True) if used[n] != h]
        if swapped:
            yield f"{' and '.join(swapped)} are swapped, going by the order of the parameters"
