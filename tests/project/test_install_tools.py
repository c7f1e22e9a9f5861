"""`scripts/install-tools.sh`, where it cannot install."""

import shutil
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/install-tools.sh"


def test_where_it_cannot_install_it_prints_the_commands(tmp_path):
    for tool in ("cat", "tr"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    command = [shutil.which("sh"), SCRIPT, "check"]
    run = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert run.returncode == 1
    assert "apt-get install gcc coq libcoq-coquelicot libcoq-flocq libcoq-interval" in run.stderr
    assert "opam install coq coq-coquelicot coq-flocq coq-interval" in run.stderr
