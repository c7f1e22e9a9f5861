"""The geometry of the report's plots. The template turns it into SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from certgen.provers.figures import BudgetFigure, PlotFigure, StencilFigure

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 620, 15, 255
_STENCIL_STEP = (90, 60)
_LARGEST = 1e300


@dataclass(frozen=True, slots=True)
class _Scale:
    low: float
    high: float
    logarithmic: bool
    pixels: tuple[int, int]

    @staticmethod
    def over(values: Sequence[float], logarithmic: bool, pixels: tuple[int, int]) -> "_Scale":
        plain = [math.log10(value) if logarithmic else value for value in values]
        low, high = min(plain, default=0), max(plain, default=1)
        margin = 0.04 * (high - low) if high - low > 1e-9 * abs(high) + 1 / _LARGEST else 0
        margin = margin or (0.5 if logarithmic else max(0.5, abs(high) / 2))
        return _Scale(low - margin, high + margin, logarithmic, pixels)

    def pixel(self, value: float) -> int:
        return self._pixel(math.log10(value) if self.logarithmic else value)

    def _pixel(self, plain: float) -> int:
        start, end = self.pixels
        return round(start + (end - start) * ((plain - self.low) / (self.high - self.low)))

    def ticks(self) -> list[tuple[int, str]]:
        rough = (self.high - self.low) / 6
        decade = 10.0 ** math.floor(math.log10(rough))
        step = next(decade * m for m in (1, 2, 5, 10, 20) if decade * m >= rough)
        if self.logarithmic and self.high - self.low >= 2:
            step = max(step, 1)
        marks = [n * step for n in range(math.ceil(self.low / step), int(self.high // step) + 1)]
        return [(self._pixel(m), f"{10**m if self.logarithmic else m:.3g}") for m in marks]


@dataclass(frozen=True, slots=True)
class DrawnPlot:
    x_ticks: list[tuple[int, str]]
    y_ticks: list[tuple[int, str]]
    curves: list[list[tuple[int, int]]]
    box: tuple[int, int, int, int] = (_LEFT, _RIGHT, _TOP, _BOTTOM)


def draw_plot(figure: PlotFigure) -> DrawnPlot:
    """Leaves out the points that its axes cannot show."""

    def fits(value: float, logarithmic: bool) -> bool:
        return 1 / _LARGEST < value < 1e250 if logarithmic else abs(value) < _LARGEST

    curves = [
        [(x, y) for x, y in series.points if fits(x, figure.log_x) and fits(y, figure.log_y)]
        for series in figure.series
    ]
    across = _Scale.over([x for c in curves for x, _ in c], figure.log_x, (_LEFT, _RIGHT))
    up = _Scale.over([y for c in curves for _, y in c], figure.log_y, (_BOTTOM, _TOP))
    pixels = [[(across.pixel(x), up.pixel(y)) for x, y in curve] for curve in curves]
    return DrawnPlot(across.ticks(), up.ticks(), pixels)


@dataclass(frozen=True, slots=True)
class DrawnStencil:
    width: int
    height: int
    centre: tuple[int, int]
    nodes: list[tuple[int, int, str, str]]
    """Position, weight and offset."""


def draw_stencil(figure: StencilFigure) -> DrawnStencil:
    """The axes along which it extends go across, up, and then slanting."""
    count = max((len(offset) for offset, _ in figure.weights), default=0)
    used = [a for a in reversed(range(count)) if any(any(o[a : a + 1]) for o, _ in figure.weights)]
    longest = max((len(weight) for _, weight in figure.weights), default=0)
    wide, tall = max(_STENCIL_STEP[0], 9 * longest), _STENCIL_STEP[1]

    def position(offset: tuple[float, ...]) -> tuple[int, int]:
        x, y, z, *_ = (*(sum(offset[axis : axis + 1]) for axis in used), 0, 0, 0)
        return round(wide * (x + 0.55 * z)), round(-tall * (1 + (len(used) > 2)) * (y + 0.5 * z))

    places = [position(offset) for offset, _ in figure.weights]
    xs, ys = zip((0, 0), *places, strict=True)
    left, top = min(xs) - wide // 2, min(ys) - tall // 2
    nodes = [
        (x - left, y - top, weight, ", ".join(f"{step:g}" for step in offset))
        for (x, y), (offset, weight) in zip(places, figure.weights, strict=True)
    ]
    size = (max(xs) - left + wide // 2, max(ys) - top + tall // 2)
    return DrawnStencil(*size, (-left, -top), nodes)


def draw_budget(figure: BudgetFigure) -> list[tuple[str, str, int]]:
    """Each share's label, its value, and its percentage of the largest."""
    largest = max((abs(value) for _, value in figure.shares if math.isfinite(value)), default=0)
    return [
        (label, f"{value:.3g}", round(100 * min(1, abs(value) / (largest or 1))))
        for label, value in figure.shares
    ]
