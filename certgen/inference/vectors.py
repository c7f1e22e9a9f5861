"""Ways to read lanes of cells as a vector, and how a contract spells each."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from certgen.evaluator.scene import indices
from certgen.inference.recording import Lane
from certgen.inference.settings import LOGARITHM

_FEWEST_ENTRIES = 8
_SHORTEST_SIDE = 4


class Size(NamedTuple):
    """`text` can be a factor as it is."""

    text: str
    value: int


Shape = tuple[Size, ...]


@dataclass(frozen=True)
class Vector:
    parts: tuple[Lane, ...]
    """The real part, and maybe the imaginary one."""

    def __len__(self) -> int:
        return len(self.parts[0].nodes)

    def declaration(self, name: str, letters: Sequence[str], shape: Shape) -> str | None:
        """Such as `a[j < n] = z[2*j] + I*z[2*j + 1]`. None if the subscripts are not affine."""
        cells = [_cell(lane, letters, shape) for lane in self.parts]
        if None in cells:
            return None
        text = " + I*".join(filter(None, cells))
        whole = text.partition(" + I*")[0].removeprefix("creal(")[:-1]
        text = whole if text == f"creal({whole}) + I*cimag({whole})" else text
        bounds = (
            f"{letter} < {bare(size.text)}" for letter, size in zip(letters, shape, strict=False)
        )
        return f"{name}[{', '.join(bounds)}] = {text}"


def bare(text: str) -> str:
    return text[1:-1] if text.startswith("(") and "<<" not in text else text


def vectors(changed: Sequence[Lane], others: Sequence[Lane] = ()) -> Iterator[Vector]:
    """Each has a lane of `changed`. The plainest come first."""
    lanes = [lane for lane in (*changed, *others) if len(lane.nodes) >= _FEWEST_ENTRIES]
    for first, second in itertools.combinations(lanes, 2):
        if len(first.nodes) == len(second.nodes) and first in changed:
            yield Vector((first, second))
    for lane in (lane for lane in lanes if lane in changed):
        yield Vector((lane,))
        half, is_odd = divmod(len(lane.nodes), 2)
        if not is_odd and half >= _FEWEST_ENTRIES:
            yield from map(
                Vector, [(lane[::2], lane[1::2]), (lane[::2],), (lane[:half], lane[half:])]
            )


def shapes(count: int, sizes: Mapping[str, int], lane: Lane) -> list[Shape]:
    """Those of `count` entries that use each of `sizes`."""
    named = [Size(name, value) for name, value in sizes.items()]
    if not named:
        return [tuple(Size(str(n), n) for n in shape) for shape in _plain_shapes(count, lane)]
    if list(sizes.values()) == [LOGARITHM]:
        power = Size(f"(1 << {named[0].text})", 1 << LOGARITHM)
        return [(power,) * axes for axes in (1, 2) if power.value**axes == count]
    found = [
        shape
        for axes in (1, 2, 3)
        for shape in itertools.product(named, repeat=axes)
        if set(shape) == set(named)
    ]
    if len(named) == 1:
        name, n = named[0]
        near = [Size(f"({name} {'+-'[d < 0]} {abs(d)})", n + d) for d in (-1, 1, -2)]
        near += [
            Size(f"({name}/2)", n // 2),
            Size(f"(2*{name})", 2 * n),
        ]
        found += [(size,) * axes for size in near for axes in (1, 2)]
    return [shape for shape in found if prod(size.value for size in shape) == count]


def halved(shape: Shape) -> Shape:
    """What a transform of real input need keep."""
    last = shape[-1]
    count = last.value // 2 + 1
    return (*shape[:-1], Size(str(count) if last.text.isdigit() else f"({last.text}/2 + 1)", count))


def _plain_shapes(count: int, lane: Lane) -> list[tuple[int, ...]]:
    extents = tuple(
        n for column in zip(*lane.subscripts, strict=True) if (n := len(set(column))) > 1
    )
    if len(extents) > 1 and prod(extents) == count:
        return [extents]
    sides = [n for n in range(_SHORTEST_SIDE, count // _SHORTEST_SIDE + 1) if count % n == 0]
    cubes = [(n, n, n) for n in sides if n**3 == count]
    return [
        (count,),
        *((n, count // n) for n in sorted(sides, key=lambda n: abs(n * n - count))[:7]),
        *cubes,
    ]


def _cell(lane: Lane, letters: Sequence[str], shape: Shape) -> str | None:
    lengths = [size.value for size in shape]
    strides = [prod(lengths[axis + 1 :]) for axis in range(len(shape))]
    subscripts = []
    for column in zip(*lane.subscripts, strict=True):
        steps = [column[stride] - column[0] for stride in strides]
        for index, subscript in zip(indices(lengths), column, strict=True):
            if subscript != column[0] + sum(i * step for i, step in zip(index, steps, strict=True)):
                return None
        terms = [
            _times(step, shape[axis + 1 :], letters[axis])
            for axis, step in enumerate(steps)
            if step
        ]
        terms += [_times(column[0], shape, "")] if column[0] or not terms else []
        subscripts.append(" + ".join(terms))
    return lane.template.format(*subscripts)


def _times(number: int, sizes: Shape, letter: str) -> str:
    """`number` times `letter`, in terms of `sizes` if it is a multiple of them all."""
    whole = prod(size.value for size in sizes)
    names = [size.text for size in sizes] if number and number % whole == 0 else []
    rest = number // whole if names else number
    factors = [*filter(None, [letter]), *names]
    return "*".join([str(rest), *factors] if rest != 1 or not factors else factors)
