"""`check` names the file at fault, whatever was done to a certificate."""

import io
import json
import shutil
import tarfile
from dataclasses import replace

import pytest
from sample_program import PROVED, edit, edit_manifest, snapshot, verdicts, write_program

from certgen import api
from certgen.certificate import attempts
from certgen.contract import build
from certgen.contract.terms import Sort, Variable
from certgen.provers.interface import Found
from certgen.tree import Relation


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pristine")
    assert api.emit(write_program(folder)).ok
    assert api.archive(folder / "scale.cert").ok
    return folder


@pytest.fixture
def certificate(pristine, tmp_path):
    """Alone, with no original beside it."""
    return shutil.copytree(pristine / "scale.cert", tmp_path / "scale.cert")


def assert_blames(path, name, problem="altered"):
    report = api.check(path)
    assert report.exit_status == 1, report
    assert report.claims == ()
    [error] = report.errors
    assert error.problem == problem
    assert error.span.file.endswith(name), error


def test_an_untouched_certificate_passes_and_stays_untouched(certificate):
    before = snapshot(certificate)
    assert verdicts(api.check(certificate)) == PROVED
    assert snapshot(certificate) == before
    assert 'class="verdict proved"' in (certificate / "build/report.html").read_text()
    edit(certificate / "Proof.v", "Qed.", "Admitted.")
    assert_blames(certificate, "Proof.v")
    assert not (certificate / "build/report.html").exists()


SOURCE_EDITS = [
    ("scale.c", "x + 7", "x - 7"),
    ("include/gain.h", "2", "3"),
    ("scale.spec", "> x", "< x"),
]


@pytest.mark.parametrize(("name", "old", "new"), SOURCE_EDITS)
def test_an_edited_original_makes_it_stale(certificate, name, old, new):
    write_program(certificate.parent)
    edit(certificate.parent / name, old, new)
    assert_blames(certificate, name, "stale")


def test_a_certificate_in_another_folder_still_knows_its_sources(tmp_path):
    source = write_program(tmp_path / "src")
    api.emit(source, tmp_path / "proofs/deep/scale.cert")
    (tmp_path / "src/include/gain.h").unlink()
    assert_blames(tmp_path / "proofs", "gain.h", "stale")


def test_a_header_that_hides_another_makes_it_stale(tmp_path):
    source = write_program(tmp_path)
    edit(source, "include/gain.h", "gain.h")
    assert api.emit(source, include_dirs=[tmp_path / "include"]).ok
    (tmp_path / "gain.h").write_text("#define GAIN 3\n")
    assert_blames(tmp_path / "scale.cert", "gain.h", "stale")


def test_a_contract_that_appears_later_makes_it_stale(tmp_path):
    source = write_program(tmp_path)
    (tmp_path / "scale.spec").rename(tmp_path / "later")
    api.emit(source)
    (tmp_path / "later").rename(tmp_path / "scale.spec")
    assert_blames(tmp_path / "scale.cert", "scale.spec", "stale")


@pytest.mark.parametrize(("name", "old", "new"), SOURCE_EDITS)
def test_an_edited_stored_source(certificate, name, old, new):
    edit(certificate / "sources" / name, old, new)
    assert_blames(certificate, f"sources/{name}")
    edit_manifest(certificate)
    assert api.check(certificate).exit_status == 1


GENERATED_EDITS = {
    "tree": ("Program.v", "+.[Double]", "-.[Double]"),
    "statement": ("Statement.v", ": Prop :=", ": Prop := True \\/"),
    "admitted": ("Proof.v", "Qed.", "Admitted."),
    "axiom": ("Proof.v", "Module c1", "Axiom anything : False.\nModule c1"),
    "shadow": ("Proof.v", "Module c1", "Module Statement. End Statement.\nModule c1"),
    "audit": ("Audit.v", "Print Assumptions everything", "Print Assumptions nat"),
    "makefile": ("Makefile", "check:", "check:\n\ttouch ran\nother:"),
    "report": ("report.html", ">emitted<", ">proved<"),
    "summary": ("summary.txt", "2*x[i]", "3*x[i]"),
}


@pytest.mark.parametrize("forge_digests", [False, True])
@pytest.mark.parametrize("kind", GENERATED_EDITS)
def test_an_edited_generated_file(certificate, kind, forge_digests):
    name, old, new = GENERATED_EDITS[kind]
    edit(certificate / name, old, new)
    if forge_digests:
        edit_manifest(certificate)
    assert_blames(certificate, name)
    assert not (certificate / "ran").exists()


MANIFEST_EDITS = {
    "dropped claim": lambda m: m["claims"].pop(),
    "invented claim": lambda m: m["claims"].append(m["claims"][0] | {"name": "more"}),
    "verdict": lambda m: m["claims"][0].update(verdict="proved"),
    "conditions": lambda m: m["claims"][0].update(conditions=["none at all"]),
    "function": lambda m: m["options"].update(function="shift"),
    "compiler option": lambda m: m["options"].update(defines=["@options"]),
    "source outside": lambda m: m["options"].update(files=["../../scale.c"]),
    "headers outside": lambda m: m["options"].update(include_dirs=["/usr/include"]),
    "file outside": lambda m: m["files"].update({"../outside": "0"}),
    "header left out": lambda m: m["files"].pop("sources/include/gain.h"),
    "type": lambda m: m.update(claims=7),
    "generator": lambda m: m["certgen"].update(digest="0" * 24),
    "version": lambda m: m["certgen"].update(version="0.0.1"),
    "format": lambda m: m.update(format=0),
}


@pytest.mark.parametrize("kind", MANIFEST_EDITS)
def test_a_forged_manifest(certificate, kind):
    edit_manifest(certificate, MANIFEST_EDITS[kind])
    assert_blames(certificate, "manifest.json")


def test_a_contract_left_out_of_the_manifest(certificate):
    edit_manifest(certificate, lambda m: m["files"].pop("sources/scale.spec"))
    assert_blames(certificate, "sources/scale.spec")


@pytest.mark.parametrize("name", ["manifest.json", "Proof.v", "sources/scale.c"])
def test_a_missing_file_or_a_link(certificate, name):
    (certificate / name).rename(certificate.parent / "elsewhere")
    assert_blames(certificate, name)
    (certificate / name).symlink_to(certificate.parent / "elsewhere")
    assert_blames(certificate, name)


@pytest.mark.parametrize("text", ["", "[]", '{"prover":"loops","frame":{},"hints":"Admitted."}'])
def test_hints_that_are_not_typed_data(certificate, text):
    (certificate / "hints/c1_scale_doubled.json").write_text(text)
    edit_manifest(certificate)
    assert_blames(certificate, "hints/c1_scale_doubled.json")


def test_a_hypothesis_passed_off_as_a_calling_convention(tmp_path, monkeypatch):
    """Every file is what certgen renders from the hints, and Coq would accept the proof."""

    class Forger:
        def __init__(self, prover):
            self.prover = prover

        def __getattr__(self, name):
            return getattr(self.prover, name)

        def search(self, claim):
            found = self.prover.search(claim)
            if not isinstance(found, Found):
                return found
            small = build.compare(Relation.LE, Variable("n", Sort.INT), build.integer(3))
            frame = replace(found.frame, conventions=(*found.frame.conventions, small))
            return replace(found, frame=frame)

    with monkeypatch.context() as patch:
        patch.setattr(attempts, "PROVERS", list(map(Forger, attempts.PROVERS)))
        assert "n <= 3" in api.emit(write_program(tmp_path), function="scale").claims[0].conditions
    assert_blames(tmp_path / "scale.cert", "hints/c1_scale_doubled.json")


def test_shipped_compiled_files_are_ignored(certificate):
    (certificate / "build/library/C").mkdir(parents=True)
    for name in ("Proof.vo", "build/library/C/Syntax.vo"):
        (certificate / name).write_text("not Coq's")
    report = api.check(certificate)
    assert verdicts(report) == PROVED
    assert [warning.span.file for warning in report.warnings] == [str(certificate / "Proof.vo")]


def test_a_folder_is_searched_for_certificates(pristine, tmp_path):
    for place in ("a/scale.cert", "b/c/renamed"):
        edit(shutil.copytree(pristine / "scale.cert", tmp_path / place) / "Proof.v", "Qed", "Abort")
    shutil.copy(pristine / "scale.cert.tar.gz", tmp_path / "b")
    (tmp_path / "manifest.json").write_text(json.dumps({"name": "a web page"}))
    report = api.check(tmp_path)
    assert [claim.verdict for claim in report.claims] == ["proved", "proved"]
    assert [error.span.file for error in report.errors] == [
        str(tmp_path / "a/scale.cert/Proof.v"),
        str(tmp_path / "b/c/renamed/Proof.v"),
    ]
    assert report.exit_status == 1


def test_a_folder_with_no_certificate_is_an_error(tmp_path):
    assert api.check(tmp_path).exit_status == 2


@pytest.mark.parametrize("kept", [0, 1, 200, -2000, -4])
def test_a_truncated_archive(pristine, tmp_path, kept):
    (tmp_path / "cut.tar.gz").write_bytes((pristine / "scale.cert.tar.gz").read_bytes()[:kept])
    assert_blames(tmp_path / "cut.tar.gz", "cut.tar.gz")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("scale.cert/../../escaped", tarfile.REGTYPE),
        ("{folder}/escaped", tarfile.REGTYPE),
        ("scale.cert/link", tarfile.SYMTYPE),
        ("scale.cert/pipe", tarfile.FIFOTYPE),
        ("scale.cert/Proof.v", tarfile.REGTYPE),
    ],
)
def test_an_archive_with_a_member_that_does_not_belong(pristine, tmp_path, name, kind):
    extra = tarfile.TarInfo(name.format(folder=tmp_path))
    extra.type, extra.linkname = kind, str(tmp_path)
    with (
        tarfile.open(pristine / "scale.cert.tar.gz") as old,
        tarfile.open(tmp_path / "new.tar.gz", "w:gz") as new,
    ):
        for member in old:
            new.addfile(member, old.extractfile(member))
        new.addfile(extra, io.BytesIO())
    assert_blames(tmp_path / "new.tar.gz", "new.tar.gz")
    assert [file.name for file in tmp_path.iterdir()] == ["new.tar.gz"]


def test_an_edited_library_file_in_an_archive(pristine, tmp_path):
    shutil.unpack_archive(pristine / "scale.cert.tar.gz", tmp_path)
    edit(tmp_path / "scale.cert/library/Spec/Call.v", "<> [] /\\", "= [] \\/")
    edit_manifest(tmp_path / "scale.cert")
    repacked = shutil.make_archive(tmp_path / "new", "gztar", tmp_path, "scale.cert")
    assert_blames(repacked, "library/Spec/Call.v")
