"""The transforms that contracts name, in O(n log n). Call inside `PRECISE.arithmetic()`."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from math import prod
from typing import Any, TypeAlias

import gmpy2

from certgen.contract.terms import TransformKind
from certgen.errors import UnsupportedError

Mpc: TypeAlias = Any
Line = Callable[[Sequence[Mpc]], list[Mpc]]

_LARGEST_DIRECT_PRIME = 61
_HALF = Fraction(1, 2)
_ZERO, _I = gmpy2.mpc(0), gmpy2.mpc(0, 1)


@dataclass(frozen=True, slots=True)
class Trigonometric:
    """Entry `(j, k)` is 2 sin or 2 cos of `pi (j + shift_j)(k + shift_k) / (n + extra)`."""

    is_sine: bool
    shift_j: Fraction | int
    shift_k: Fraction | int
    extra: int
    halved: tuple[int, ...] = ()
    """The inputs that count once, not twice."""

    def root_order(self, n: int) -> int:
        """Every angle is a multiple of `2 pi` over this."""
        return 2 * (n + self.extra) * self.shift_j.denominator * self.shift_k.denominator


TRIGONOMETRIC = {
    TransformKind.DCT1: Trigonometric(False, 0, 0, -1, (0, -1)),
    TransformKind.DCT2: Trigonometric(False, _HALF, 0, 0),
    TransformKind.DCT3: Trigonometric(False, 0, _HALF, 0, (0,)),
    TransformKind.DCT4: Trigonometric(False, _HALF, _HALF, 0),
    TransformKind.DST1: Trigonometric(True, 1, 1, 1),
    TransformKind.DST2: Trigonometric(True, _HALF, 1, 0),
    TransformKind.DST3: Trigonometric(True, 1, _HALF, 0, (-1,)),
    TransformKind.DST4: Trigonometric(True, _HALF, _HALF, 0),
}


def complex_numbers(real: Sequence[Mpc], imaginary: Sequence[Mpc] | None = None) -> list[Mpc]:
    """Sums are many times quicker than gmpy2's constructor."""
    if imaginary is None:
        return [_ZERO + x for x in real]
    return [x + _I * y for x, y in zip(real, imaginary, strict=True)]


def turn(fraction: Fraction) -> Mpc:
    """`e^(2 pi i fraction)`."""
    return gmpy2.root_of_unity(fraction.denominator, fraction.numerator % fraction.denominator)


@lru_cache(maxsize=64)
def _roots(n: int, sign: int) -> list[Mpc]:
    if sign < 0:
        return [root.conjugate() for root in _roots(n, 1)]
    if n % 2 or n < 16:
        return [gmpy2.root_of_unity(n, k) for k in range(n)]
    step = gmpy2.root_of_unity(n, 1)
    return [root for even in _roots(n // 2, 1) for root in (even, even * step)]


def dft(values: Sequence[Mpc], sign: int) -> list[Mpc]:
    n = len(values)
    if n <= 1:
        return list(values)
    if n & (n - 1) == 0:
        return _by_doubling(list(values), sign)
    roots = _roots(n, sign)
    radix = next((p for p in range(2, _LARGEST_DIRECT_PRIME + 1) if n % p == 0), None)
    if radix is None:
        return _chirp(values, sign)
    parts = [dft(values[r::radix], sign) for r in range(radix)]
    if radix == 2:
        odds = [root * odd for root, odd in zip(roots, parts[1], strict=False)]
        pairs = list(zip(parts[0], odds, strict=True))
        return [even + odd for even, odd in pairs] + [even - odd for even, odd in pairs]
    size = n // radix
    return [sum(roots[r * k % n] * parts[r][k % size] for r in range(radix)) for k in range(n)]


def _by_doubling(values: list[Mpc], sign: int) -> list[Mpc]:
    """For a power of two. Each pass merges the transforms of two cosets, of `size` entries each."""
    half, size = len(values) // 2, 1
    while size <= half:
        evens, odds = values[:half], values[half:]
        if size > 1:
            odds = list(map(operator.mul, odds, _roots(2 * size, sign)[:size] * (half // size)))
        low, high = (list(map(op, evens, odds)) for op in (operator.add, operator.sub))
        if size * size < half:
            for k in range(size):
                values[k :: 2 * size], values[k + size :: 2 * size] = low[k::size], high[k::size]
        else:
            for i in range(0, half, size):
                values[2 * i : 2 * (i + size)] = low[i : i + size] + high[i : i + size]
        size *= 2
    return values


def _chirp(values: Sequence[Mpc], sign: int) -> list[Mpc]:
    """Bluestein's algorithm, for a length with no small factor."""
    n = len(values)
    size = 1 << (2 * n).bit_length()
    chirp = [_roots(2 * n, sign)[j * j % (2 * n)] for j in range(n)]
    padding = [gmpy2.mpc(0)] * size
    signal = ([v * c for v, c in zip(values, chirp, strict=True)] + padding)[:size]
    kernel = [c.conjugate() for c in chirp + padding[: size - 2 * n + 1] + chirp[:0:-1]]
    product = [a * b for a, b in zip(dft(signal, -1), dft(kernel, -1), strict=True)]
    return [c * v / size for c, v in zip(chirp, dft(product, 1), strict=False)]


def _trigonometric(form: Trigonometric, values: Sequence[Mpc]) -> list[Mpc]:
    n, period = len(values), 2 * (len(values) + form.extra)
    if period <= 0:
        raise UnsupportedError("`dct1` needs at least two points")
    weighted = list(values)
    for j in form.halved:
        weighted[j] /= 2

    def waves(sign: int) -> list[Mpc]:
        roots = _roots(4 * period, sign)
        per_j, per_k = int(4 * form.shift_k), int(4 * form.shift_j)
        fixed = int(4 * form.shift_j * form.shift_k)
        turned = [value * roots[j * per_j] for j, value in enumerate(weighted)]
        sums = dft(turned + [gmpy2.mpc(0)] * (period - n), sign)
        return [sums[k] * roots[(k * per_k + fixed) % len(roots)] for k in range(n)]

    pairs = zip(waves(1), waves(-1), strict=True)
    return [(up - down) * -1j if form.is_sine else up + down for up, down in pairs]


def line_transform(kind: TransformKind) -> Line:
    if kind in TRIGONOMETRIC:
        return partial(_trigonometric, TRIGONOMETRIC[kind])
    if kind is TransformKind.IDFT:
        return lambda values: [value / len(values) for value in dft(values, 1)]
    return partial(dft, sign=-1 if kind is TransformKind.DFT else 1)


def along_axis(line: Line, axis: int, shape: Sequence[int], values: Sequence[Mpc]) -> list[Mpc]:
    """`values` are in row-major order."""
    result = list(values)
    stride = prod(shape[axis + 1 :])
    span = stride * shape[axis]
    for outer in range(0, len(result), span or 1):
        for first in range(outer, outer + stride):
            result[first : outer + span : stride] = line(result[first : outer + span : stride])
    return result


def transform(
    kinds: Sequence[TransformKind], shape: Sequence[int], values: Sequence[Mpc]
) -> list[Mpc]:
    """One kind of transform along each axis."""
    result = complex_numbers(values)
    for axis, kind in enumerate(kinds):
        result = along_axis(line_transform(kind), axis, shape, result)
    return result
