"""The sources of the Coq library, and which of them a Coq text needs. Runs no Coq."""

import re
from collections.abc import Iterable
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import Path

from certgen.templating import data_folder

_REQUIRE = re.compile(
    r"^\s*(?:From\s+(\S+)\s+)?Require\s+(?:Import\s+|Export\s+)?(.*?)\.(?:\s|$)",
    re.MULTILINE | re.DOTALL,
)


class Library:
    """A module such as `C.Syntax` is the file `C/Syntax.v`, and `Certgen.C.Syntax` to Coq."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or data_folder("coq")

    @cached_property
    def sources(self) -> dict[str, bytes]:
        files = sorted(self._folder.rglob("*.v"))
        names = (".".join(file.relative_to(self._folder).with_suffix("").parts) for file in files)
        return {name: file.read_bytes() for name, file in zip(names, files, strict=True)}

    def required_by(self, text: bytes) -> list[str]:
        names = [
            f"{root}.{name}" if root else name
            for root, listed in _REQUIRE.findall(text.decode(errors="replace"))
            for name in listed.split()
        ]
        suffixes = [name.removeprefix("Certgen") for name in names if name.startswith("Certgen.")]
        return [module for module in self.sources if f".{module}".endswith(tuple(suffixes))]

    def closure(self, modules: Iterable[str]) -> dict[str, list[str]]:
        """Each module that these need, with its direct dependencies, which come before it."""
        graph: dict[str, list[str]] = {}
        waiting = sorted(modules)
        while waiting:
            module = waiting.pop()
            if module not in graph:
                graph[module] = self.required_by(self.sources[module])
                waiting += graph[module]
        return {module: graph[module] for module in TopologicalSorter(graph).static_order()}


def module_path(module: str, suffix: str) -> str:
    return module.replace(".", "/") + suffix
