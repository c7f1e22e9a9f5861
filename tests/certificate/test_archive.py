"""`certgen archive`, and checking what it writes."""

import os
import shutil
import subprocess

from sample_program import PROVED, verdicts, write_program

from certgen import api
from certgen.toolchain.smt import find_z3


def test_archives_made_in_different_folders_are_identical(tmp_path):
    api.emit(write_program(tmp_path / "here"))
    api.emit(write_program(tmp_path / "there/src"), tmp_path / "there/proofs/other name")
    (tmp_path / "there/proofs/other name/mine.txt").write_text("mine")
    [first] = api.archive(tmp_path / "here/scale.cert").outputs
    [second] = api.archive(tmp_path / "there/proofs/other name", tmp_path / "b.tar.gz").outputs
    assert first.read_bytes() == second.read_bytes()


def test_a_stale_certificate_is_not_archived(tmp_path):
    source = write_program(tmp_path)
    api.emit(source)
    source.write_text("")
    assert api.archive(tmp_path / "scale.cert").exit_status == 1
    assert not list(tmp_path.glob("*.gz"))


def test_an_archive_is_checked_without_certgen(tmp_path):
    api.emit(write_program(tmp_path / "author"))
    [archive] = api.archive(tmp_path / "author/scale.cert").outputs
    shutil.unpack_archive(archive, tmp_path / "referee")
    folder = tmp_path / "referee/scale.cert"
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/z3").symlink_to(find_z3())
    path = [folder for folder in os.get_exec_path() if not shutil.which("certgen", path=folder)]
    made = subprocess.run(
        ["make", "-C", folder, "recheck"],
        env=os.environ
        | {"PATH": os.pathsep.join([str(tmp_path / "bin"), *path]), "CERTGEN_CACHE": "/nowhere"},
        capture_output=True,
        text=True,
    )
    assert made.returncode == 0, made.stdout + made.stderr
    assert "theorem: scale: doubled" in made.stdout
    assert "rechecked" in made.stdout
    assert verdicts(api.check(folder)) == PROVED
