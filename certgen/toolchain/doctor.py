"""Says which of the things that certgen needs are there."""

import shutil
import sys
from collections.abc import Iterator

from certgen import __version__
from certgen.results import Diagnostic, Problem, Report
from certgen.toolchain.compiled_library import CompiledLibrary
from certgen.toolchain.coq import LIBRARIES, find_coq
from certgen.toolchain.library import Library
from certgen.toolchain.process import ToolError, run
from certgen.toolchain.smt import find_z3
from certgen.toolchain.workers import Progress
from certgen.user_cache import cache_folder


def examine(build: bool, progress: Progress) -> Report:
    found = [f"certgen {__version__}, on Python {sys.version.split()[0]}"]
    missing = []
    for findings in (_program("cc", "gcc"), _program("make", "make"), _z3(), _coq(build, progress)):
        try:
            for finding in findings:
                found.append(finding)
        except ToolError as error:
            missing.append(Diagnostic(error.message, None, error.help, Problem.TOOL))
    return Report(errors=tuple(missing), notes=tuple(found))


def _version(program: str) -> str:
    return run([program, "--version"], timeout=60).output.partition("\n")[0]


def _program(name: str, package: str) -> Iterator[str]:
    program = shutil.which(name)
    if program is None:
        raise ToolError(f"found no `{name}`", help=f"sudo apt-get install {package}")
    yield f"found {_version(program)}: {program}"


def _z3() -> Iterator[str]:
    yield f"found {_version(str(find_z3()))}: {find_z3()}"


def _coq(build: bool, progress: Progress) -> Iterator[str]:
    coq = find_coq()
    yield f"found Coq {coq.version.split()[0]}: {' '.join(coq.command)}"
    yield from (f"found {n}: {folder}" for n in LIBRARIES if (folder := coq.library_folder(n)))
    coq.require_libraries()
    library = Library()
    compiled = CompiledLibrary(coq, library, library.sources)
    if build:
        compiled.build(progress)
    count = len(library.sources)
    ready = count - len(compiled.missing())
    yield f"{ready} of {count} library files are compiled: {cache_folder()}"
