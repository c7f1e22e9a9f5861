"""A command loads only what its claims need."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from certgen.provers.registry import PROVERS

ROOT = Path(__file__).parents[2]
SCRIPT = """
import atexit, sys, certgen.cli
atexit.register(lambda: print(*sys.modules))
certgen.cli.main()
"""


@pytest.mark.parametrize(
    ("example", "unneeded"),
    [
        ("central_difference", {"sympy", "numpy", "certgen.provers.spectral"}),
        ("poisson", {"certgen.provers.loops", "certgen.provers.accuracy"}),
    ],
)
def test_other_provers_are_not_imported(tmp_path, example, unneeded):
    command = [sys.executable, "-c", SCRIPT, "emit", f"examples/{example}.c", "-o", tmp_path / "c"]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    loaded = subprocess.check_output(command, cwd=ROOT, env=environment, text=True).split()
    assert "certgen.api" in loaded
    assert unneeded.isdisjoint(loaded)


@pytest.mark.parametrize("prover", PROVERS, ids=lambda prover: prover.name)
def test_the_registry_names_what_exists(prover):
    prover.import_all()
    assert prover.load().name == prover.name
