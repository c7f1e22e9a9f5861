"""Von Neumann's test, on sampled modes and mesh ratios."""

import itertools

import numpy as np
import sympy

from certgen.inference.stencils.forms import Expr
from certgen.inference.stencils.taylor import Weights

_RESOLUTION = 48
_LARGEST_RATIO = 4
_MODES = 17
_TOLERANCE = 1e-6


def stable_range(weights: Weights, older: int, ratio: Expr) -> tuple[Expr, Expr]:
    """Of `ratio`, around 0, in which no mode of `new = weights(present) + older*past` grows."""
    offsets = np.array(list(weights), dtype=float)
    angles = np.linspace(0, np.pi, _MODES)
    modes = np.exp(
        1j * np.array(list(itertools.product(angles, repeat=offsets.shape[1]))) @ offsets.T
    )

    def is_stable(value: Expr) -> bool:
        symbol = modes @ np.array([complex(w.xreplace({ratio: value})) for w in weights.values()])
        root = np.sqrt(symbol**2 + 4 * older)
        return bool(max(abs(symbol + root).max(), abs(symbol - root).max()) <= 2 + _TOLERANCE)

    def furthest(sign: int) -> Expr:
        counts = range(1, _LARGEST_RATIO * _RESOLUTION + 1)
        values = (sympy.Rational(sign * count, _RESOLUTION) for count in counts)
        return [sympy.S.Zero, *itertools.takewhile(is_stable, values)][-1]

    return furthest(-1), furthest(1)
