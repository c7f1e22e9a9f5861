"""The acceptance cases of tests/cases, whose README.md gives the format."""

import re
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "cases"
SEEN_BY_A_TOOL = r"runtime error: |Sanitizer: |==\d+== (Invalid|Cond|Use of|Syscall|Source and)"
STOPS_BY_ITSELF = r"assert|abort\(\)|exit\(\)"


@dataclass(frozen=True)
class Case:
    folder: Path
    expected: dict

    @property
    def arguments(self):
        return [*self.expected["files"], *self.expected.get("args", [])]

    def __str__(self):
        return f"{self.folder.name}/{' '.join(self.arguments)}"


CASES = [
    Case(file.parent, expected)
    for file in sorted(FOLDER.glob("*/expected.toml"))
    for expected in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
]


def assert_reproduced(path, witness):
    """A wrong value is not enough to show undefined behaviour."""
    output, fault = run_reproducer(Path(path)), witness.get("fault")
    assert output
    if not fault:
        assert re.search(f"FAILED: |{SEEN_BY_A_TOOL}", output), output
    elif not re.search(STOPS_BY_ITSELF, fault):
        assert re.search(SEEN_BY_A_TOOL, output), (fault, output)


def run_reproducer(path):
    """Runs the commands at the top of the file. Gives the output of the one that fails."""
    commands = [line[2:] for line in path.read_text().splitlines()[:9] if line.startswith("//   ")]
    for command in commands:
        build, _, start = command.rpartition(" && ")
        shell = {"shell": True, "cwd": path.parents[1], "text": True, "errors": "replace"}
        subprocess.run(build, check=True, **shell)
        run = subprocess.run(
            start, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600, **shell
        )
        if run.returncode != 0:
            return run.stdout
    return None
