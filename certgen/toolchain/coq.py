"""Finds Coq or Rocq, and compiles one file with it."""

import os
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from certgen.toolchain.process import Finished, ToolError, run

LIBRARIES = ("Coquelicot", "Flocq", "Interval")
FLAGS = ("-q", "-noglob", "-w", "-all")
TUNING = {"OCAMLRUNPARAM": "s=8M,h=32M,o=200", "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
"""A heap that holds the libraries from the start, on huge pages, saves a quarter of a short run."""
HOW_TO_INSTALL = (
    "on Debian or Ubuntu: sudo apt-get install coq libcoq-coquelicot libcoq-flocq libcoq-interval\n"
    "with opam: opam repo add coq-released https://coq.inria.fr/opam/released"
    " && opam install coq coq-coquelicot coq-flocq coq-interval"
)


@dataclass(frozen=True, slots=True)
class Coq:
    command: tuple[str, ...]
    version: str
    """Of Coq, then of the OCaml that built it."""
    home: Path

    def library_folder(self, name: str) -> Path | None:
        paths = [os.environ.get(variable, "") for variable in ("ROCQPATH", "COQPATH")]
        roots = [Path(root) for path in paths for root in path.split(os.pathsep) if root]
        folders = (root / name for root in [*roots, self.home / "user-contrib"])
        return next((folder for folder in folders if folder.is_dir()), None)

    def fingerprint(self) -> str:
        """Changes when Coq or a library is replaced, which invalidates compiled files."""
        folders = [self.home, *filter(None, map(self.library_folder, LIBRARIES))]
        return repr([self.version, *((str(f), f.stat().st_mtime_ns) for f in folders)])

    def require_libraries(self) -> None:
        if missing := [name for name in LIBRARIES if self.library_folder(name) is None]:
            raise ToolError(f"Coq cannot find {', '.join(missing)}", help=HOW_TO_INSTALL)

    def compile(
        self, folder: Path, file: str, timeout: float | None = None, milestone: str | None = None
    ) -> Finished:
        """In `folder`, `library` is `Certgen` and `certificate` is `Certificate`."""
        paths = ["-Q", "library", "Certgen", "-Q", "certificate", "Certificate"]
        return run([*self.command, *FLAGS, *paths, file], folder, timeout, milestone, TUNING)


def find_coq() -> Coq:
    """The command in `$COQC`, or else `coqc`, or else `rocq compile`."""
    chosen = shlex.split(os.environ.get("COQC", ""))
    for name, *arguments in [chosen] if chosen else [["coqc"], ["rocq", "compile"]]:
        if program := shutil.which(name):
            command = (str(Path(program).absolute()), *arguments)
            return Coq(command, _ask(command, "--print-version"), Path(_ask(command, "-where")))
    raise ToolError("Coq is not installed: found no `coqc` and no `rocq`", help=HOW_TO_INSTALL)


def _ask(command: tuple[str, ...], option: str) -> str:
    answer = run([*command, option], timeout=60)
    if answer.status != 0 or not answer.output.strip():
        message = f"`{shlex.join(command)} {option}` failed: {answer.output.strip()}"
        raise ToolError(message, help=HOW_TO_INSTALL)
    return answer.output.strip().splitlines()[-1]
