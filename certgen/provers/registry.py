"""The provers, in the order in which they are tried. The first proof or refutation wins."""

from typing import Any

from certgen.provers.interface import Prover
from certgen.provers.spectral.prover import Spectral

PROVERS: list[Prover[Any]] = [Spectral()]
