"""Reads the JSON of a witness, which docs/commands.md describes."""

from collections.abc import Mapping
from fractions import Fraction

from certgen.errors import UnsupportedError

Witness = Mapping[str, object]

_FURTHEST_SEARCH = 1 << 20


def part(witness: Witness, *keys: str) -> dict[str, object]:
    groups = (group for key in keys if isinstance(group := witness.get(key), Mapping))
    return {name: value for group in groups for name, value in group.items()}


def cells_of(given: object) -> list[object]:
    """Expands a witness's compact form of an object."""
    if not isinstance(given, Mapping):
        return list(given) if isinstance(given, list) else []
    return [
        given.get("cells", {}).get(str(i), given.get("fill", 0)) for i in range(given["length"])
    ]


def reach(witness: Witness) -> int:
    """How far an index may go."""
    sizes = [value for value in part(witness, "arguments").values() if isinstance(value, int)]
    lengths = [len(cells_of(given)) for given in part(witness, "objects", "inputs").values()]
    return min(_FURTHEST_SEARCH, max([8, *sizes, *lengths]))


def fraction(text: str) -> Fraction:
    top, _, bottom = text.partition("/")
    return Fraction(int(top), int(bottom or 1))


def approximately(value: object) -> complex:
    match value:
        case int() | float():
            return complex(value)
        case str():
            return complex(fraction(value))
        case [real, imaginary]:
            return approximately(real) + 1j * approximately(imaginary)
    raise UnsupportedError(f"a witness holds {value!r:.40} where a number should be")
