"""The provers, in the order in which they are tried. The first proof or refutation wins."""

from typing import Any

from certgen.provers.accuracy.analyst import ANALYST, AccuracyHints
from certgen.provers.budget.prover import Budget
from certgen.provers.counterexample.prover import Counterexample
from certgen.provers.counterexample.races import RaceChecked
from certgen.provers.interface import Prover
from certgen.provers.loops.prover import Loops
from certgen.provers.rounding.prover import Rounding
from certgen.provers.spectral.prover import Spectral

PROVERS: list[Prover[Any]] = [
    Budget(),
    RaceChecked(Rounding()),
    Spectral(),
    RaceChecked(Loops(ANALYST, AccuracyHints())),
    Counterexample(),
]
"""`Counterexample` stays last, so that `conditional` wins over `refuted`."""
