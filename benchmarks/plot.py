"""Time against n, on logarithmic axes, as SVG."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 520, 20, 340
_SIZES = (4, 16, 64, 256, 1024, 4096, 16384, 65536)
_SECONDS = (0.3, 1, 3, 10, 30, 100, 300, 1000)


def _placed(value: float, ticks: Sequence[float], start: int, end: int) -> float:
    share = math.log(value / ticks[0]) / math.log(ticks[-1] / ticks[0])
    return round(start + share * (end - start), 1)


def plot(series: Mapping[str, Sequence[tuple[int, float]]]) -> str:
    text = Path(__file__).with_suffix(".svg.j2").read_text()
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    return environment.from_string(text).render(
        series=series,
        sizes=_SIZES,
        seconds=_SECONDS,
        x=lambda n: _placed(n, _SIZES, _LEFT, _RIGHT),
        y=lambda time: _placed(time, _SECONDS, _BOTTOM, _TOP),
        left=_LEFT,
        right=_RIGHT,
        top=_TOP,
        bottom=_BOTTOM,
    )
