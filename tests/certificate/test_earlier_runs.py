"""Work is skipped only where this user's certgen has done exactly that work before."""

import dataclasses
import shutil

import pytest
from sample_program import PROVED, edit, verdicts, write_program

from certgen import api
from certgen.certificate import attempts, earlier_runs, kernel
from certgen.toolchain.coq import Coq, find_coq
from certgen.toolchain.process import Finished
from certgen.user_cache import Entry, cache_folder


@pytest.fixture
def coq_runs(tmp_path, monkeypatch):
    """Records of its own, and a Coq that logs each text and accepts any without `WRONG`."""
    library, log = cache_folder() / "library", tmp_path / "log"
    assert api.prepare(api.emit(write_program(tmp_path / "src")).outputs[0]).ok
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/library").symlink_to(library)
    monkeypatch.setenv("CERTGEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CERTGEN_NO_CACHE")

    def compile(coq, folder, file, timeout=None, milestone=None):
        text = (folder / file).read_text()
        with log.open("a") as opened:
            print(*(name for name in PROVED if f"_{name}_ok" in text), file=opened)
        return Finished(int("WRONG" in text), "Axioms:\n")

    def taken():
        lines = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return sorted(lines)

    monkeypatch.setattr(Coq, "compile", compile)
    return taken


def test_only_what_changed_is_checked_again(coq_runs, tmp_path):
    source, news = tmp_path / "src/scale.c", []
    assert verdicts(api.verify(source)) == PROVED
    assert coq_runs() == ["doubled", "larger"]
    assert verdicts(api.check(tmp_path / "src", progress=news.append)) == PROVED
    assert coq_runs() == []
    assert any("2 of 2 proofs" in line and "--no-cache" in line for line in news)
    edit(source, "x + 7", "x + 8")
    assert verdicts(api.verify(source)) == PROVED
    assert coq_runs() == ["larger"]
    assert verdicts(api.check(tmp_path / "src", cache=False)) == PROVED
    assert coq_runs() == ["doubled", "larger"]


def test_a_rejected_proof_is_not_remembered(coq_runs, tmp_path):
    source = tmp_path / "src/scale.c"
    edit(source, "x + 7;", "x + 7; // WRONG")
    for _ in range(2):
        assert verdicts(api.verify(source)) == {"doubled": "proved", "larger": "unknown"}
        assert "larger" in coq_runs()


def test_records_in_a_certificate_count_for_nothing(coq_runs, tmp_path):
    api.check(tmp_path / "src")
    coq_runs()
    shutil.move(tmp_path / "cache/accepted", tmp_path / "src/scale.cert/build")
    assert verdicts(api.check(tmp_path / "src")) == PROVED
    assert coq_runs() == ["doubled", "larger"]


def test_a_long_search_is_not_repeated(coq_runs, tmp_path, monkeypatch):
    source = tmp_path / "src/scale.c"
    monkeypatch.setattr(attempts, "_SECONDS_WORTH_REMEMBERING", 0)
    assert api.emit(source).ok
    monkeypatch.setattr(attempts, "_search", lambda *_: attempts.Unknown("searched"))
    assert verdicts(api.check(tmp_path / "src")) == PROVED
    assert api.emit(source, cache=False).claim("larger").reason == "searched"
    edit(tmp_path / "src/include/gain.h", "2", "3")
    assert api.emit(source).claim("doubled").reason == "searched"


def test_a_record_is_for_one_text_one_library_and_one_coq(tmp_path, monkeypatch):
    monkeypatch.setenv("CERTGEN_CACHE", str(tmp_path))
    coq = find_coq()
    earlier_runs.acceptance("text", coq, ["A-1"]).write(b"")
    assert earlier_runs.acceptance("text", coq, ["A-1"]).read() == b""
    others = [
        ("text ", coq, ["A-1"]),
        ("text", coq, ["A-2"]),
        ("text", dataclasses.replace(coq, version="0"), ["A-1"]),
        ("text", dataclasses.replace(coq, command=("true",)), ["A-1"]),
    ]
    assert [earlier_runs.acceptance(*inputs).read() for inputs in others] == [None] * len(others)


@pytest.mark.parametrize("kept", [0, 10, -1])
def test_a_damaged_entry_is_made_again(tmp_path, monkeypatch, kept):
    monkeypatch.setenv("CERTGEN_CACHE", str(tmp_path))
    Entry("kind", 1).write(b"content")
    [file] = (tmp_path / "kind").iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert Entry("kind", 1).read_or_make(lambda: b"again") == Entry("kind", 1).read() == b"again"


def test_emit_works_where_the_cache_cannot_be_written(certgen, tmp_path):
    source = write_program(tmp_path)
    assert certgen("emit", source, CERTGEN_CACHE=str(source / "below a file")).returncode == 0


@pytest.mark.parametrize(
    ("sizes", "jobs", "batches"),
    [
        ([1, 1], 4, [[1, 1]]),
        ([1] * 6, 2, [[1] * 3] * 2),
        ([4096, 8192, 4096], 2, [[8192], [4096, 4096]]),
        ([4096, 8192], 1, [[8192, 4096]]),
    ],
)
def test_coq_runs_in_parallel_where_that_pays(sizes, jobs, batches):
    claims = [dataclasses.make_dataclass("Claim", ["instance"])({"n": n}) for n in sizes]
    made = kernel._batches([attempts.Attempt("", claim, None) for claim in claims], jobs)
    assert [[attempt.claim.instance["n"] for attempt in batch] for batch in made] == batches
