"""Each way of installing gives a certgen that does the main job, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from sample_program import edit, write_program

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
    "PATH": os.pathsep.join(p for p in os.get_exec_path() if not shutil.which("certgen", path=p))
}


def run(*command, cwd=None, status=0, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def commit_all(folder):
    identity = ["-c", "user.name=certgen tests", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        run("git", *command, cwd=folder)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that edits in progress are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("certgen", "coq", "templates"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    commit_all(folder)
    return folder


@pytest.mark.parametrize("route", ["wheel", "sdist", "git"])
def test_the_main_job_runs(repository, tmp_path, route):
    target = f"git+file://{repository}"
    if route != "git":
        build = [sys.executable, "-m", "hatchling", "build", "-t", route, "-d", tmp_path / "dist"]
        run(*build, cwd=repository)
        [target] = (tmp_path / "dist").iterdir()
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python"]
    run(*pip, "install", "--no-compile", target)
    shutil.copy(ROOT / "examples/poisson.c", tmp_path)
    run(tmp_path / "venv/bin/certgen", "emit", "poisson.c", "--set", "n=8", cwd=tmp_path)
    assert "proved: Coq accepts" in run("make", "-C", "poisson.cert", "check", cwd=tmp_path)
    assert (tmp_path / "poisson.cert/build/z3").readlink() == tmp_path / "venv/bin/z3"


def test_the_pre_commit_hook_refuses_a_stale_certificate(repository, tmp_path, certgen):
    project = write_program(tmp_path / "project").parent
    certgen("emit", "scale.c", cwd=project)
    revision = run("git", "rev-parse", "HEAD", cwd=repository).strip()
    (project / ".pre-commit-config.yaml").write_text(
        f"repos:\n- repo: {repository}\n  rev: '{revision}'\n  hooks:\n  - id: certgen-check\n"
    )
    commit_all(project)
    hook = [Path(sysconfig.get_path("scripts"), "pre-commit"), "run"]
    home = str(tmp_path / "hooks")
    assert "Passed" in run(*hook, "--all-files", cwd=project, PRE_COMMIT_HOME=home)
    edit(project / "include/gain.h", "2", "3")
    run("git", "add", ".", cwd=project)
    assert "gain.h: error[stale]" in run(*hook, cwd=project, status=1, PRE_COMMIT_HOME=home)
