"""The provers, in the order in which they are tried. The first proof or refutation wins."""

from typing import Any

from certgen.provers.interface import Prover

PROVERS: list[Prover[Any]] = []
