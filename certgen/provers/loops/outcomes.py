"""How a statement ends: the twin of `outcome` in `C/Semantics.v`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from certgen import tree
from certgen.provers.loops.path import Path
from certgen.provers.loops.state import Value


class Flow(Enum):
    NORMAL = "normal"
    BREAK = "break"
    CONTINUE = "continue"


@dataclass(frozen=True, slots=True)
class Jump:
    label: int


@dataclass(frozen=True, slots=True)
class Returned:
    values: tuple[Value, ...]


Outcome = Flow | Jump | Returned
Endings = list[tuple[Outcome, Path]]
Trip = Callable[[tree.Loop, Path], tuple[list[Path], Endings]]
"""Runs one trip of a loop. Gives the paths that come back to its head, and those that leave."""
