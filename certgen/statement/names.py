"""Coq names for what users name. Each holds a prime, so none is a keyword or hides the library."""

import re


def coq_name(name: str) -> str:
    """`n` is `n'`, and `p->dx` is `p'dx'`. Use `Namer` where two names might meet."""
    words = re.findall(r"[A-Za-z0-9_]+", name.encode("ascii", "backslashreplace").decode())
    if not words or words[0][0].isdigit():
        words.insert(0, "_")
    return "".join(f"{word}'" for word in words)


class Namer:
    """Hands out names whose Coq names differ."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def reserve(self, name: str) -> None:
        self._taken.add(coq_name(name))

    def fresh(self, wanted: str) -> str:
        """`wanted`, or else `wanted#2`, `wanted#3`, ..."""
        name, copy = wanted, 1
        while coq_name(name) in self._taken:
            copy += 1
            name = f"{wanted}#{copy}"
        self.reserve(name)
        return name
