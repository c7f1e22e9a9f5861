"""The cache of the compiled Coq library."""

import dataclasses
import multiprocessing

import pytest

from certgen.toolchain.compiled_library import CompiledLibrary, LibraryError
from certgen.toolchain.coq import find_coq
from certgen.toolchain.library import Library
from certgen.toolchain.process import ToolError

SOURCES = {
    "A/Base.v": "Definition base := 1.",
    "A/Middle.v": "From Certgen Require Import\n  A.Base.\nDefinition middle := base.",
    "Top.v": "Require Import Certgen.A.Middle.\nDefinition top := middle.",
    "Unused.v": "This does not compile.",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CERTGEN_CACHE", str(tmp_path / "cache"))
    (tmp_path / "coq/A").mkdir(parents=True)
    for name, text in SOURCES.items():
        (tmp_path / "coq" / name).write_text(text)
    return tmp_path / "coq"


def compiled(folder, module="Top", coq=None):
    return CompiledLibrary(coq or find_coq(), Library(folder), [module])


def wrapped_coq(script):
    """Coq behind a shell script, in which `"$@"` is the real command and `$file` its input."""
    coq = find_coq()
    wrapper = ("sh", "-c", f"for file; do :; done; {script}", "sh")
    return dataclasses.replace(coq, command=(*wrapper, *coq.command))


def assert_usable(folder):
    library = compiled(folder)
    library.build(print)
    library.link_into(folder.parent / "use")
    (folder.parent / "use/certificate/Use.v").write_text("From Certgen Require Top.")
    assert find_coq().compile(folder.parent / "use", "certificate/Use.v").status == 0


def test_an_edit_recompiles_only_what_depends_on_it(folder):
    assert compiled(folder).missing() == ["A.Base", "A.Middle", "Top"]
    assert_usable(folder)
    assert compiled(folder).missing() == []
    (folder / "A/Middle.v").write_text(SOURCES["A/Middle.v"] + "\n")
    assert compiled(folder).missing() == ["A.Middle", "Top"]
    assert len(compiled(folder, coq=dataclasses.replace(find_coq(), version="0")).missing()) == 3


def test_a_file_that_does_not_compile_is_named(folder):
    with pytest.raises(LibraryError, match=r"Unused\.v"):
        compiled(folder, "Unused").build(print)


def test_runs_at_once_compile_each_file_once(folder):
    log = folder.parent / "log"
    library = compiled(folder, coq=wrapped_coq(f'echo "$file" >> "{log}"; "$@"'))
    fork = multiprocessing.get_context("fork")
    runs = [fork.Process(target=library.build, args=(print,)) for _ in range(3)]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    assert [run.exitcode for run in runs] == [0, 0, 0]
    assert len(log.read_text().splitlines()) == 3
    assert_usable(folder)


@pytest.mark.parametrize(
    "fault",
    ['echo half > "$file"o; kill -9 $PPID', 'ln -s /dev/full "$file"o; echo half > "$file"o'],
    ids=["killed", "disk full"],
)
def test_an_interrupted_compilation_leaves_nothing_behind(folder, fault):
    with pytest.raises(LibraryError):
        compiled(folder, coq=wrapped_coq(fault)).build(print)
    assert len(compiled(folder).missing()) == 3
    assert_usable(folder)


def test_without_coq_the_error_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("COQC", raising=False)
    with pytest.raises(ToolError) as raised:
        find_coq()
    assert "apt-get install coq" in raised.value.help
    assert "opam install" in raised.value.help


def test_rocq_stands_in_for_coqc(monkeypatch, tmp_path):
    real = find_coq()
    (tmp_path / "rocq").write_text(f'#!/bin/sh\nshift\nexec {" ".join(real.command)} "$@"\n')
    (tmp_path / "rocq").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("COQC", raising=False)
    assert find_coq() == dataclasses.replace(real, command=(str(tmp_path / "rocq"), "compile"))
