"""Fixtures for tests that go from C text to a verdict.

def test_right(verify):
    assert verify(SOURCE, instance={"n": 16}).claim("poisson").verdict == "proved"

def test_coq_rejects_a_changed_tree(emit):
    certificate = emit(SOURCE)
    certificate.replace("Program.v", "+.[Double]", "-.[Double]")
    assert certificate.make().returncode != 0
"""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from certgen import api

ROOT = Path(__file__).parents[1]
os.environ["CERTGEN_NO_CACHE"] = "1"  # No test may depend on what another has checked.


@dataclass
class Certificate:
    folder: Path
    report: api.Report

    def claim(self, name):
        return self.report.claim(name)

    def text(self, name):
        return (self.folder / name).read_text()

    def replace(self, name, old, new):
        """Changes the first `old` in a file."""
        assert old in self.text(name)
        (self.folder / name).write_text(self.text(name).replace(old, new, 1))

    def make(self, *arguments):
        """Runs coqc and Z3 on the files as they are. `stdout` holds all the output."""
        return subprocess.run(
            ["make", "-C", self.folder, *(arguments or ["check"])],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1800,
        )


def run_on(command, source, folder, settings):
    if isinstance(source, str):
        (folder / "code.c").write_text(source)
        source = folder / "code.c"
    return command(source, folder / "code.cert", **settings)


@pytest.fixture
def verify(tmp_path_factory):
    """Verifies C text, or a `Path`, or a list of them. Takes the settings of `certgen.api`."""

    def verify(source, **settings):
        return run_on(api.verify, source, tmp_path_factory.mktemp("verify"), settings)

    return verify


@pytest.fixture
def emit(tmp_path_factory):
    """As `verify`, but runs no Coq, and returns a `Certificate`."""

    def emit(source, **settings):
        folder = tmp_path_factory.mktemp("emit")
        return Certificate(folder / "code.cert", run_on(api.emit, source, folder, settings))

    return emit


@pytest.fixture(scope="session")
def certgen():
    """Runs the command line."""

    def certgen(*arguments, cwd=None, **environment):
        return subprocess.run(
            [sys.executable, "-m", "certgen", *arguments],
            cwd=cwd,
            env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
            capture_output=True,
            text=True,
            timeout=1800,
        )

    return certgen
