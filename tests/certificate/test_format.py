"""`format1` was written by certgen 0.1.0, and must never be emitted again."""

import shutil
from pathlib import Path

import pytest
from sample_program import edit, edit_manifest, verdicts

from certgen import api


@pytest.fixture
def frozen(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format1", tmp_path / "old.cert")


def test_an_old_certificate_is_derived_again_and_says_so(frozen):
    (frozen / "Proof.v").write_text("Text that this Coq cannot read.")
    (frozen / "hints/c1_scale_doubled.json").write_text('{"prover": "long gone"}')
    edit_manifest(frozen)
    report = api.check(frozen)
    assert verdicts(report) == {"doubled": "proved", "larger": "proved"}
    assert any("the stored Coq text was not checked" in note for note in report.notes)


def test_make_is_told_when_stored_proofs_meet_another_library(frozen):
    [warning] = api.prepare(frozen).warnings
    assert "another build of certgen" in warning.message
    assert api.emit(frozen / "sources/scale.c", frozen.with_name("new.cert")).ok
    assert api.prepare(frozen.with_name("new.cert")) == api.Report()


def test_an_old_certificate_must_still_match_its_digests(frozen):
    edit(frozen / "Proof.v", "Qed.", "Admitted.")
    report = api.check(frozen)
    assert (report.exit_status, report.errors[0].span.file) == (1, str(frozen / "Proof.v"))


def test_age_does_not_excuse_a_false_claim(frozen):
    edit(frozen / "sources/scale.c", "x + 7", "x - 7")
    edit_manifest(frozen)
    assert api.check(frozen).claim("larger").verdict == "refuted"


def test_age_does_not_excuse_a_dropped_claim(frozen):
    edit_manifest(frozen, lambda manifest: manifest["claims"].pop())
    report = api.check(frozen)
    assert report.exit_status == 1
    assert "`larger` of `shift` is left out" in report.errors[0].message


def test_a_newer_format_gets_a_clear_message(frozen):
    edit_manifest(frozen, lambda manifest: manifest.update(format=2, claims="a new shape"))
    for report in (api.check(frozen), api.emit(frozen / "sources/scale.c", frozen)):
        assert report.exit_status == 2
        assert "has format 2" in report.errors[0].message
        assert report.errors[0].help == "upgrade certgen"
