"""The butterflies of `programs/radix2.h`, unrolled as a Gappa script."""

import math
from collections.abc import Iterator

_TWIDDLE_ERROR = "1b-51"
"""Of a sine or cosine: the rounding of its angle, and libm's own error."""


def fft_script(n: int) -> str:
    """Asks for the rounding error of every output. Twiddles of 1 are left out."""
    inputs = [f"{part}{i}" for i in range(n) for part in "xy"]
    lines = ["@rnd = float<ieee_64, ne>;", *(f"{name} = rnd({name}_);" for name in inputs)]
    rounded = list(zip(inputs[::2], inputs[1::2], strict=True))
    exact = list(rounded)
    for half in (1 << stage for stage in range(n.bit_length() - 1)):
        lines += _stage(rounded, half, "r", "rnd=")
        lines += _stage(exact, half, "e", "=")
    hypotheses = [*(f"{name} in [-1, 1]" for name in inputs), *_twiddles(n)]
    goals = [
        f"|{one} - {other}| in ?"
        for pair in zip(rounded, exact, strict=True)
        for one, other in zip(*pair, strict=True)
    ]
    both = "\n  /\\ ".join
    return "\n".join([*lines, f"{{ {both(hypotheses)}\n  -> {both(goals)} }}", ""])


def _stage(points: list[tuple[str, str]], half: int, run: str, defined: str) -> Iterator[str]:
    """Defines the points after one stage, and puts their names in `points`."""
    n = len(points)
    for i in (i for i in range(n) if not i & half):
        (pr, pi), (qr, qi), k = points[i], points[i + half], i % half * n // (2 * half)
        name = f"{run}{half}_{i}"
        if k:
            yield f"{name}tr {defined} {run}c{k} * {qr} - {run}s{k} * {qi};"
            yield f"{name}ti {defined} {run}c{k} * {qi} + {run}s{k} * {qr};"
            qr, qi = f"{name}tr", f"{name}ti"
        for place, sign, tag in ((i, "+", "p"), (i + half, "-", "q")):
            points[place] = f"{name}{tag}r", f"{name}{tag}i"
            yield f"{name}{tag}r {defined} {pr} {sign} {qr};"
            yield f"{name}{tag}i {defined} {pi} {sign} {qi};"


def _twiddles(n: int) -> Iterator[str]:
    """Gappa has no cosine, so each is any number in a short interval."""
    for k in range(1, n // 2):
        angle = 2 * math.pi * k / n
        for name, value in ((f"c{k}", math.cos(angle)), (f"s{k}", -math.sin(angle))):
            nearest = round(value * 2**20)
            yield f"e{name} in [{nearest - 1}b-20, {nearest + 1}b-20]"
            yield f"|r{name} - e{name}| <= {_TWIDDLE_ERROR}"
