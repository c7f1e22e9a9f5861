"""Tries each finder on each function."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from certgen import tree
from certgen.errors import CertgenError, InputError, Span
from certgen.frontend.load import Loaded
from certgen.frontend.traverse import walk_bodies
from certgen.inference import spectral
from certgen.inference.model import Finding
from certgen.inference.stencils import finder as stencils
from certgen.inference.stencils import inside

Finder = Callable[[Loaded, str, Mapping[str, int]], Finding | None]

FINDERS: list[Finder] = [spectral.find, stencils.find, inside.find]
_MOST_OBSTACLES = 3


def infer(
    loaded: Loaded, function: str | None, overrides: Mapping[str, int]
) -> tuple[Finding, ...]:
    """At most one finding for each function, in the order of the source."""
    if function is not None and function not in loaded.functions:
        raise InputError(f"these files define no function `{function}`")
    names = (
        name
        for name, nodes in _reached(loaded, function)
        if any(isinstance(node, tree.RealBinary) for node in nodes)
    )
    return tuple(filter(None, (_best(loaded, name, overrides) for name in names)))


def obstacles(loaded: Loaded, function: str | None) -> list[str]:
    """The first few things in the code that certgen cannot follow, which may hide a kernel."""
    places: dict[str, Span] = {}
    for node in (node for _, nodes in _reached(loaded, function) for node in nodes):
        if isinstance(node, tree.Abort) and not node.is_fault and node.span.line:
            places.setdefault(node.reason, node.span)
    return [f"{span}: {reason}" for reason, span in islice(places.items(), _MOST_OBSTACLES)]


def _reached(loaded: Loaded, function: str | None) -> Iterator[tuple[str, Iterator[tree.Node]]]:
    """Each function to look at, with the nodes of all that it calls."""
    for name in loaded.functions if function is None else (function,):
        with suppress(CertgenError):
            yield name, walk_bodies(loaded.subject(name).program)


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
