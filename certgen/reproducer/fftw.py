"""The functions of FFTW that a reproducer wraps, so that valgrind sees what they overwrite."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_PLANNER = re.compile(r"fftw([fl]?)_plan_(dft|dft_r2c|dft_c2r|r2r)(?:_([123])d)?")
_EXECUTOR = re.compile(r"fftw[fl]?_execute(_dft|_dft_r2c|_dft_c2r|_r2r)?")
_REALS = {"": "double", "f": "float", "l": "long double"}


@dataclass(frozen=True, slots=True)
class Wrapped:
    planners: list[tuple[str, str, str, int]]
    """Each one's name, real type, family and rank. A rank of 0 is a parameter."""
    executors: list[str]

    @property
    def flags(self) -> str:
        """For the C compiler. Empty if there is nothing to wrap."""
        names = [*(name for name, *_ in self.planners), *self.executors]
        wraps = ",".join(f"--wrap={name}" for name in names)
        return f"-DCERTGEN_WRAP_FFTW -Wl,{wraps}" if self.planners else ""


def wrapped(functions: Iterable[str]) -> Wrapped:
    names = sorted(functions)
    planners = filter(None, map(_PLANNER.fullmatch, names))
    return Wrapped(
        [(found[0], _REALS[found[1]], found[2], int(found[3] or 0)) for found in planners],
        list(filter(_EXECUTOR.fullmatch, names)),
    )
