"""Literals that nearly give a well-known constant, as `3.14159` does."""

from collections.abc import Collection
from fractions import Fraction
from functools import cache
from typing import Any

from certgen import tree
from certgen.evaluator.domains import PRECISE, Mpfr

_NEAR = 1e-3


@cache
def _known() -> dict[str, Mpfr]:
    one = Fraction(1)
    constants: dict[str, tree.Constant] = {
        **{f"{k} pi": tree.PiPower(Fraction(k), 1) for k in (2, 4)},
        **{f"pi/{k}": tree.PiPower(one / k, 1) for k in (2, 3, 4)},
        "pi": tree.PiPower(one, 1),
        "pi^2": tree.PiPower(one, 2),
        "4 pi^2": tree.PiPower(4 * one, 2),
        "1/pi": tree.PiPower(one, -1),
        "1/(2 pi)": tree.PiPower(one / 2, -1),
        **{f"sqrt({k})": tree.Root(one, Fraction(k)) for k in (2, 3)},
        **{f"sqrt({k})/2": tree.Root(one / 2, Fraction(k)) for k in (2, 3)},
        **{f"{q}": tree.Rational(q) for q in (one / 3, 2 * one / 3, one / 6, one / 12)},
    }
    angles = (Fraction(k, m) for m in (8, 10, 14, 16) for k in range(1, m // 2))
    cosines = {f"cos({q} pi)": tree.Cosine(q) for q in angles if q.denominator > 4}
    return {name: PRECISE.constant(constant) for name, constant in (constants | cosines).items()}


class Repaired:
    """The precise domain, with each near miss read as the constant that it is near."""

    def __init__(self, suspects: Collection[tree.Real] | None) -> None:
        self._suspects = suspects
        self.repairs: list[tuple[tree.Real, str]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(PRECISE, name)

    def literal(self, node: tree.Real) -> Mpfr:
        value = PRECISE.literal(node)
        is_suspect = self._suspects is None or node in self._suspects
        for name, constant in _known().items() if is_suspect else ():
            if 1e-40 < abs(abs(value) / constant - 1) < _NEAR:
                self.repairs.append((node, name))
                return constant if value > 0 else -constant
        return value
