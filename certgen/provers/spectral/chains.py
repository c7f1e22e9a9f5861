"""Builds the chain that a run was seen to compute. Call inside `PRECISE.arithmetic()`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod

import sympy

from certgen.contract.terms import TransformKind
from certgen.errors import Span
from certgen.evaluator import transforms
from certgen.evaluator.scene import differing, indices
from certgen.evaluator.transforms import Mpc
from certgen.provers.spectral import formulas
from certgen.provers.spectral import hints as h
from certgen.provers.spectral.formulas import Expr
from certgen.provers.spectral.goals import Observation
from certgen.provers.spectral.links import Links
from certgen.provers.spectral.modes import Grid
from certgen.provers.spectral.reader import Reader

_DFT_SIGNS = {TransformKind.DFT: -1, TransformKind.DFT_PLUS: 1}
_DOUBLED_POWERS = (-2, 0, -1, -4, -6, 2)


@dataclass(frozen=True)
class Chain:
    links: tuple[h.Link, ...]
    lines: tuple[tuple[Span, ...], ...] = ()


def identify(
    observation: Observation, likeliest: TransformKind
) -> tuple[TransformKind, Mpc] | None:
    """The transform of the input, and the factor, that give the output."""
    shape, output = observation.shape, observation.output
    first = TransformKind.DFT_PLUS if likeliest is TransformKind.IDFT else likeliest
    is_real = all(value.imag == 0 for value in output.values())
    others = [*_DFT_SIGNS, *(transforms.TRIGONOMETRIC if is_real and min(shape) > 1 else ())]
    positions = {index: position for position, index in enumerate(indices(shape))}
    if not output or not output.keys() <= positions.keys():
        return None
    found = list(output.values())
    for kind in dict.fromkeys([first, *others]):
        whole = observation.transformed(kind)
        spectrum = [whole[positions[index]] for index in output]
        top = max(range(len(found)), key=lambda i: abs(spectrum[i]))
        if spectrum[top] != 0 and found[top] != 0:
            factor = found[top] / spectrum[top]
            if not differing(found, [factor * value for value in spectrum], abs(found[top])):
                return kind, factor
    return None


def transform_chain(kind: TransformKind, axes: int, factor: Expr, links: Links | None) -> Chain:
    link = h.Dft(_DFT_SIGNS[kind]) if kind in _DFT_SIGNS else h.Transforms((kind,) * axes)
    lines = (links.lines(links.forward), links.lines(links.scale)) if links else ()
    return Chain((link, h.Scale(formulas.to_formula(factor))), lines)


def solver_chain(
    grid: Grid, multiplier: Expr, zeros: Sequence[Expr], links: Links | None, reader: Reader
) -> Chain:
    """It multiplies each wave by `multiplier`, or by 0 where one of `zeros` is 0."""
    round_trip = prod(grid.periods)
    scale = _scale(links, round_trip, reader) if links and links.diagonal else None
    scale = scale or sympy.Rational(1, round_trip)
    sign = links.sign if links and grid.is_periodic else -1
    turned = {k: -sign * k for k in map(formulas.mode, range(len(grid.shape)))}
    entry = formulas.to_formula(formulas.tidy(multiplier.subs(turned) / (scale * round_trip)))
    for test in reversed(zeros):
        is_index = sympy.degree(test, formulas.mode(0)) <= 1 and not test.has(sympy.I)
        test = test if is_index else test.subs(turned)
        entry = h.IfZero(formulas.to_formula(test), formulas.to_formula(sympy.Integer(0)), entry)
    into: h.Link = h.Dft(sign) if grid.is_periodic else h.Transforms(grid.into_modes)
    back: h.Link = h.Dft(-sign) if grid.is_periodic else h.Transforms(grid.out_of_modes)
    chain = into, h.Diag(entry), back, h.Scale(formulas.to_formula(scale))
    if links is None:
        return Chain(chain)
    if not links.diagonal:
        return Chain(chain, ((), links.lines(links.forward + links.scale), (), ()))
    groups = links.forward, links.diagonal, links.backward, links.scale
    return Chain(chain, tuple(map(links.lines, groups)))


def _scale(links: Links, round_trip: int, reader: Reader) -> Expr | None:
    """If the trace was at another size, it is taken to follow the power that explains it best."""
    traced = reader.number(links.factor)
    if traced is None or links.round_trip == round_trip:
        return traced

    def complexity(power: Expr) -> int:
        square, _ = ((traced / sympy.Integer(links.round_trip) ** power) ** 2).as_coeff_Mul()
        return int(abs(square.p) * square.q)

    power = min((sympy.Rational(twice, 2) for twice in _DOUBLED_POWERS), key=complexity)
    return traced * sympy.Rational(round_trip, links.round_trip) ** power


def mean_test(grid: Grid) -> Expr:
    """It is 0 just at the constant mode."""
    modes = [formulas.mode(axis) for axis in range(len(grid.shape))]
    return modes[0] if len(modes) == 1 else sympy.Add(*(k**2 for k in modes))


def zero_tests(grid: Grid, positions: Iterable[int], measured: Sequence[Mpc]) -> list[Expr] | None:
    """Tests that pick out these modes, if they are the mean or the highest, and all set to 0."""
    left = {grid.modes[position] for position in positions}
    zeroed = {mode for mode, value in zip(grid.modes, measured, strict=True) if value == 0}
    groups = [(mean_test(grid), {mode for mode in grid.modes if not any(mode)})]
    groups += [
        (formulas.mode(axis) - n // 2, {m for m in grid.modes if grid.is_highest(m, axis)})
        for axis, n in enumerate(grid.shape)
    ]
    chosen = [(test, modes) for test, modes in groups if modes & left and modes <= zeroed]
    return None if left.difference(*(modes for _, modes in chosen)) else [t for t, _ in chosen]
