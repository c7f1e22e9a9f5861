"""The acceptance cases of tests/cases, whose README.md gives the format."""

import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "cases"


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
