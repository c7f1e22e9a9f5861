"""Runs Z3 on a stand-alone query."""

import os
import shutil
import sysconfig
import tempfile
from enum import Enum
from pathlib import Path

from certgen.toolchain.process import ToolError, run

QUERY_SECONDS = 60


class Answer(Enum):
    UNSAT = "unsat"
    SAT = "sat"
    UNDECIDED = "undecided"
    FAILED = "failed"


def find_z3() -> Path:
    """The one that was installed with certgen, whether or not that is on `PATH`."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [*(sysconfig.get_path("scripts", scheme) for scheme in schemes), *os.get_exec_path()]
    program = shutil.which("z3", path=os.pathsep.join(folders))
    if program is None:
        raise ToolError("Z3 is not installed: found no `z3`", help="pip install z3-solver")
    return Path(program).absolute()


def ask_z3(query: str, timeout: float) -> Answer:
    """`UNSAT` only if every `check-sat` in the query answers so."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".smt2") as file:
        file.write(query)
        file.flush()
        finished = run([str(find_z3()), file.name], timeout=min(timeout, QUERY_SECONDS))
    answers = set(finished.output.splitlines())
    if "sat" in answers:
        return Answer.SAT
    if any(answer.startswith("(error") for answer in answers):
        return Answer.FAILED
    if finished.status is None or "unknown" in answers:
        return Answer.UNDECIDED
    return Answer.UNSAT if finished.status == 0 and "unsat" in answers else Answer.FAILED
