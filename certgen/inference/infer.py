"""Tries each finder on each function."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from certgen.errors import CertgenError, InputError
from certgen.frontend.load import Loaded
from certgen.inference import spectral
from certgen.inference.model import Finding
from certgen.inference.stencils import finder as stencils
from certgen.inference.stencils import inside

Finder = Callable[[Loaded, str, Mapping[str, int]], Finding | None]

FINDERS: list[Finder] = [spectral.find, stencils.find, inside.find]


def infer(
    loaded: Loaded, function: str | None, overrides: Mapping[str, int]
) -> tuple[Finding, ...]:
    """At most one finding for each function, in the order of the source."""
    if function is not None and function not in loaded.functions:
        raise InputError(f"these files define no function `{function}`")
    names = loaded.functions if function is None else (function,)
    return tuple(filter(None, (_best(loaded, name, overrides) for name in names)))


def _best(loaded: Loaded, name: str, overrides: Mapping[str, int]) -> Finding | None:
    """The first that has a contract, or else the first of all."""
    nearest = None
    for finder in FINDERS:
        if nearest and finder is inside.find:  # To follow a transform there would take long.
            break
        try:
            finding = finder(loaded, name, overrides)
        except CertgenError:
            continue
        if finding and finding.has_contract:
            return replace(finding, span=loaded.start_of(name))
        nearest = nearest or finding
    return nearest
