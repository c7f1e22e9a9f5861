"""The values at which a function's integers are tried: each as a size, a sign or a flag."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

LOGARITHM = 4
"""A size's base-2 logarithm is tried at this value."""
SIZES = ((16, 8, 4), (15, 7, 3), (17, 9, 5), (LOGARITHM,), (64,), (27,), (25,))
"""For a first, a second and a third size."""
SMALL_SIZES = ((8,), (7,))
"""For the side of a cube, where the others take too long."""
LARGER = {16: 64, 15: 63, 17: 65, LOGARITHM: 6, 27: 81}
"""A contract is written at the larger size, if it holds there."""

_FLAGS = (1, -1, 0)
_STATES = (0, 1, -1)
_MOST_SETTINGS = 48


@dataclass(frozen=True)
class Setting:
    sizes: Mapping[str, int]
    flags: Mapping[str, int]
    units: tuple[str, ...] = ()
    """Real parameters that are 1. The others are generic."""

    @property
    def values(self) -> dict[str, int]:
        return {**self.sizes, **self.flags}


def settings(
    integers: Sequence[str],
    states: Collection[str],
    sizes: Sequence[int],
    overrides: Mapping[str, int],
) -> Iterator[Setting]:
    """With as many sizes as may be, so that a plane is not taken for a line.

    `states` are those that are no parameters, and so are most likely 0.
    """
    free = [name for name in integers if name not in overrides]
    forced = {name: overrides[name] for name in integers if name in overrides}
    large = {name: value for name, value in forced.items() if value > 1}
    small = {name: value for name, value in forced.items() if value <= 1}

    def with_sizes(count: int) -> Iterator[Setting]:
        for named in itertools.combinations(free, count):
            chosen = large | dict(zip(named, sizes[len(large) :], strict=False))
            others = [name for name in free if name not in named]
            for flags in itertools.product(*(_STATES if n in states else _FLAGS for n in others)):
                yield Setting(chosen, small | dict(zip(others, flags, strict=True)))

    most = max(0, min(len(free), len(sizes) - len(large)))
    for count in range(most, -1 if large or not free else 0, -1):
        yield from itertools.islice(with_sizes(count), _MOST_SETTINGS)
