"""The per-user cache of the compiled library.

A compiled file is stored under a key made from its source, the keys of its dependencies and the
Coq installation, so any number of certgen versions share one cache. It is compiled under a lock
in a scratch folder and renamed into place, so the cache never holds half a file.
"""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from certgen.errors import CertgenError
from certgen.toolchain.coq import Coq
from certgen.toolchain.library import Library, module_path
from certgen.toolchain.process import ToolError
from certgen.toolchain.workers import Crashed, Progress, default_jobs, run_tasks
from certgen.user_cache import cache_folder


class LibraryError(CertgenError):
    """A file of the library does not compile."""


class CompiledLibrary:
    """The given modules and all that they need."""

    def __init__(self, coq: Coq, library: Library, modules: Iterable[str]) -> None:
        self._coq = coq
        self._library = library
        self._graph = library.closure(modules)
        self._files: dict[str, Path] = {}
        installation = coq.fingerprint()
        folder = cache_folder() / "library"
        for module, needs in self._graph.items():
            keys = [self._files[need].name for need in needs]
            identity = repr((installation, module, keys, library.sources[module]))
            key = hashlib.sha256(identity.encode()).hexdigest()[:32]
            self._files[module] = folder / f"{module}-{key}.vo"

    def keys(self, modules: Iterable[str]) -> list[str]:
        """They change with these modules, and with all that those need."""
        return sorted(self._files[module].name for module in modules)

    def missing(self) -> list[str]:
        return [module for module, file in self._files.items() if not file.exists()]

    def build(self, progress: Progress) -> None:
        if missing := self.missing():
            progress(f"compiling {len(missing)} files of the Coq library; later runs reuse them")
        results = run_tasks(
            self._ensure,
            missing,
            jobs=default_jobs(),
            activity="compiling {}".format,
            progress=progress,
        )
        for module, result in zip(missing, results, strict=True):
            if isinstance(result, Crashed):
                raise LibraryError(f"compiling {module} failed: {result.description}")

    def link_into(self, folder: Path, modules: Iterable[str] | None = None) -> None:
        """Lays `folder` out for `Coq.compile`."""
        for part in ("library", "certificate"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        for module in self._files if modules is None else modules:
            link = folder / "library" / module_path(module, ".vo")
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(self._files[module])

    def _ensure(self, module: str) -> None:
        target = self._files[module]
        if target.exists():
            return
        for need in self._graph[module]:
            self._ensure(need)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not target.exists():
                    self._compile(module, target)
        except OSError as error:
            message = f"cannot write to the cache in {cache_folder()}: {error.strerror}"
            raise ToolError(message, help="set CERTGEN_CACHE to another folder") from error

    def _compile(self, module: str, target: Path) -> None:
        scratch = target.with_suffix(".scratch")
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            self.link_into(scratch, self._library.closure(self._graph[module]))
            name = f"library/{module_path(module, '.v')}"
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(self._library.sources[module])
            finished = self._coq.compile(scratch, name)
            if finished.status != 0:
                self._coq.require_libraries()
                raise LibraryError(f"Coq cannot compile {name}: {finished.output.strip()[-1000:]}")
            compiled = (scratch / name).with_suffix(".vo")
            with compiled.open("rb") as file:
                os.fsync(file.fileno())
            compiled.replace(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
