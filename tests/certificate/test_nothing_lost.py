"""No fault costs the user a file, or leaves a certificate that misleads."""

import multiprocessing
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from sample_program import PROVED, edit, snapshot, verdicts, write_program

from certgen import api
from certgen.certificate import store


@pytest.fixture
def source(tmp_path):
    assert api.emit(write_program(tmp_path / "project")).ok
    return tmp_path / "project/scale.c"


@pytest.fixture
def certificate(source):
    return source.with_suffix(".cert")


def started(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


def exit_code(process):
    process.join()
    return process.exitcode


def leftovers(certificate):
    return list(certificate.parent.glob(".*"))


def test_the_users_files_are_kept_and_old_generated_ones_go(source, certificate):
    (certificate / "notes").mkdir()
    (certificate / "empty").mkdir()
    for name in ("notes/referee.txt", "hints/mine.txt"):
        (certificate / name).write_text("mine")
    (certificate / "link").symlink_to("nowhere")
    assert api.emit(source, function="shift").ok
    assert (certificate / "notes/referee.txt").read_text() == "mine"
    assert (certificate / "link").readlink() == Path("nowhere")
    assert (certificate / "empty").is_dir()
    assert snapshot(certificate / "hints").keys() == {"c1_shift_larger.json", "mine.txt"}


def test_a_users_file_is_not_overwritten(source, certificate):
    (certificate / "hints/c1_shift_larger.json").write_text("mine")
    before = snapshot(certificate)
    assert api.emit(source, function="shift").exit_status == 2
    assert snapshot(certificate) == before


@pytest.mark.parametrize("target", [".", "scale.c", "include", "web"])
def test_only_a_certificate_is_replaced(source, target):
    (source.parent / "web").mkdir()
    (source.parent / "web/manifest.json").write_text('{"files": {"manifest.json": ""}}')
    before = snapshot(source.parent)
    assert api.emit(source, source.parent / target).exit_status == 2
    assert snapshot(source.parent) == before


def test_an_archive_replaces_no_other_file(source, certificate):
    before = snapshot(source.parent)
    assert api.archive(certificate, source).exit_status == 2
    assert snapshot(source.parent) == before


def test_a_full_disk_leaves_the_old_certificate(source, certificate):
    before = snapshot(certificate)

    def emit_with_little_room():
        write = store.write_files

        def cramped(folder, files):
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
            write(folder, files)

        store.write_files = cramped
        os._exit(api.emit(source, function="shift").exit_status)

    assert exit_code(started(emit_with_little_room)) == 2
    assert snapshot(certificate) == before
    assert leftovers(certificate) == []


@pytest.mark.parametrize("step", ["_flush", "_carry_over", "_exchange", "_discard"])
def test_a_kill_leaves_the_old_certificate_or_the_new(source, certificate, step):
    (certificate / "mine.txt").write_text("mine")
    old = snapshot(certificate)

    def emit_and_die():
        setattr(store, step, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        api.emit(source, function="shift")

    assert exit_code(started(emit_and_die)) == -signal.SIGKILL
    after_kill = snapshot(certificate)
    assert api.emit(source, function="shift").ok
    assert after_kill == (snapshot(certificate) if step == "_discard" else old)
    assert leftovers(certificate) == []


def test_a_kill_between_two_renames_is_recovered_from(source, certificate):
    """On a system that cannot exchange two folders."""
    (certificate / "mine.txt").write_text("mine")

    def emit_and_die():
        rename = Path.rename
        store._exchange = lambda *_: False
        Path.rename = lambda *paths: rename(*paths) and os.kill(os.getpid(), signal.SIGKILL)
        api.emit(source)

    assert exit_code(started(emit_and_die)) == -signal.SIGKILL
    assert api.emit(source).ok
    assert (certificate / "mine.txt").read_text() == "mine"


def test_runs_at_once_leave_one_whole_certificate(source, certificate):
    versions = [snapshot(certificate)]
    api.emit(source, function="shift")
    versions.append(snapshot(certificate))
    (certificate / "mine.txt").write_text("mine")

    def keep_storing(files):
        return started(lambda: [store.store(certificate, files) for _ in range(5)])

    assert [exit_code(run) for run in list(map(keep_storing, versions * 2))] == [0] * 4
    assert snapshot(certificate) in [files | {"mine.txt": b"mine"} for files in versions]
    assert leftovers(certificate) == []


def test_a_refuted_run_leaves_nothing_that_passes(source, certificate):
    assert api.check(certificate).ok
    edit(source, "x + 7", "x - 7")
    assert api.emit(source).exit_status == 1
    assert not (certificate / "build").exists()
    assert verdicts(api.check(certificate)) == {"doubled": "proved", "larger": "refuted"}
    made = subprocess.run(["make", "-C", certificate, "check"], capture_output=True, text=True)
    assert made.returncode != 0
    assert "REFUTED: shift: larger" in made.stdout


def test_a_malformed_source_leaves_the_old_certificate_stale(source, certificate):
    edit(source, "x + 7", "x +")
    assert api.emit(source).exit_status == 2
    assert api.check(certificate).errors[0].problem == "stale"
    made = subprocess.run(["make", "-C", certificate, "check"], capture_output=True, text=True)
    assert "scale.c has changed" in made.stderr


def test_the_bytes_depend_on_neither_folder_nor_process(source, certificate, tmp_path, certgen):
    other = write_program(tmp_path / "some/other place")
    run = certgen("emit", "some/other place/scale.c", cwd=tmp_path, PYTHONHASHSEED="7", TZ="UTC+11")
    assert run.returncode == 0
    assert snapshot(other.with_suffix(".cert")) == snapshot(certificate)
    for content in snapshot(certificate).values():
        assert tmp_path.name.encode() not in content
        assert os.fsencode(Path(api.__file__).parent) not in content


def test_headers_from_afar_leave_no_absolute_path(tmp_path):
    far = Path(__file__).parent / "far"
    (tmp_path / "near.c").write_text(
        "#include <offset.h>\n//@ ensures \\result > x;\ndouble f(double x) {return x+OFFSET;}\n"
    )
    assert api.emit(tmp_path / "near.c", include_dirs=[far]).ok
    for name, content in snapshot(tmp_path / "near.cert").items():
        assert os.fsencode(far)[1:] not in name.encode() + content


def test_it_survives_a_move_and_a_checkout_with_crlf(source, certificate, tmp_path):
    (certificate / ".gitattributes").rename(tmp_path / "attributes")
    git = ["git", "-c", "core.autocrlf=true", "-c", "core.safecrlf=false", "-C", source.parent]
    moved = tmp_path / "checked out"
    for command in (["init", "-q"], ["add", "."], ["checkout-index", "-a", f"--prefix={moved}/"]):
        subprocess.run([*git, *command], check=True)
    shutil.rmtree(source.parent)
    (tmp_path / "attributes").rename(moved / "scale.cert/.gitattributes")
    assert b"\r\n" in (moved / "scale.cert/Makefile").read_bytes()
    assert verdicts(api.check(moved)) == PROVED
    subprocess.run(["make", "-C", moved / "scale.cert", "check"], check=True)
