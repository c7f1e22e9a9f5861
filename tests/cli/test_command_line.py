"""What the commands print, and their exit statuses."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sample_program import edit, write_program

from certgen import api
from certgen.errors import Span
from certgen.results import ClaimResult, Diagnostic, Problem, Report, Verdict

WRONG = """\
/*@ requires \\valid_read(x + (0..n-1));
    ensures last: n > 0 ==> \\result == x[n-1]; */
double last(int n, const double *x)
{
\treturn n > 0 ? x[n] : 0;
}
"""


def test_help_imports_nothing_heavy():
    script = "import sys, certgen.cli; print(*sys.modules)"
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).split()
    assert [name for name in loaded if name.startswith("certgen")] == ["certgen", "certgen.cli"]


def test_json_is_one_object_and_nothing_else(certgen, tmp_path):
    write_program(tmp_path)
    run = certgen("verify", "scale.c", "--json", "--set", "n=5", cwd=tmp_path)
    report = json.loads(run.stdout)
    assert (run.returncode, report["format"], report["errors"]) == (0, 1, [])
    doubled, larger = report["claims"]
    assert doubled.items() >= {"function": "scale", "name": "doubled", "verdict": "proved"}.items()
    assert doubled["instance"] == {"n": 5}
    assert "x, y do not overlap" in doubled["conditions"]
    assert not larger.keys() & {"instance", "reason", "witness", "bound"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["emit"],
        ["emit", "missing.c"],
        ["emit", "include"],
        ["emit", "scale.c", "--set", "n"],
        ["emit", "scale.c", "--set", "typo=3"],
        ["emit", "scale.c", "-j", "0"],
        ["emit", "scale.c", "--timeout", "nan"],
        ["emit", "scale.c", "-D", "1=2"],
        ["emit", "scale.c", "--function", "missing"],
        ["emit", "scale.c", "-o", "scale.c/inside"],
        ["check", "missing.cert"],
        ["check", "scale.c"],
        ["archive", "include"],
    ],
    ids=" ".join,
)
def test_bad_usage_exits_2_with_a_message(certgen, tmp_path, arguments):
    write_program(tmp_path)
    run = certgen(*arguments, "--json", cwd=tmp_path)
    [error] = json.loads(run.stdout)["errors"]
    assert (run.returncode, error["kind"]) == (2, "input")
    assert not list(tmp_path.glob("*.cert*"))


@pytest.mark.parametrize(
    ("causes", "status"),
    [
        ([Verdict.PROVED, Verdict.EMITTED], 0),
        ([Verdict.PROVED, Verdict.CONDITIONAL], 3),
        ([Verdict.UNKNOWN, Verdict.REFUTED], 1),
        ([Verdict.UNKNOWN, Problem.STALE], 1),
        ([Verdict.REFUTED, Problem.INPUT, Problem.ALTERED], 2),
    ],
)
def test_the_worst_cause_gives_the_exit_status(causes, status):
    claims = [ClaimResult("f", "c", {}, c, "", Span(""), ()) for c in causes if c in list(Verdict)]
    errors = [Diagnostic("", problem=cause) for cause in causes if cause in list(Problem)]
    assert Report(tuple(claims), tuple(errors)).exit_status == status


def test_a_refutation_reads_like_a_compilers_error(certgen, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/last.c").write_text(WRONG)
    run = certgen("emit", "src/last.c", cwd=tmp_path)
    assert run.returncode == 1
    assert run.stdout.startswith("refuted: last: last\n")
    heading, excerpt, marks, *notes = run.stderr.splitlines()
    assert heading.startswith("src/last.c:5: error[refuted]: ")
    assert excerpt == "    5 |     return n > 0 ? x[n] : 0;"
    assert marks == "      |     ^^^^^^^^^^^^^^^^^^^^^^^^"
    assert "note: src/last.cert/reproducers/c1_last_last.c shows the failure" in notes


def test_a_malformed_contract_is_shown_with_its_line(certgen, tmp_path):
    (tmp_path / "last.c").write_text(WRONG.replace("x[n-1]", "y[n-1]") + "// \x1b[2J\n")
    run = certgen("verify", "last.c", cwd=tmp_path)
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.startswith("last.c:2:40: error[input]: ")
    assert f"      | {' ' * 39}^^^^^^\n" in run.stderr


def test_control_characters_do_not_reach_the_terminal(certgen, tmp_path):
    (tmp_path / "last.c").write_text(WRONG.replace(": 0;", ": 0; // \x1b[2J"))
    assert "// \\x1b[2J" in certgen("emit", "last.c", cwd=tmp_path).stderr


def test_emit_needs_no_coq_and_check_says_how_to_install_it(certgen, tmp_path):
    write_program(tmp_path)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cc").symlink_to(shutil.which("cc"))
    bare = {"cwd": tmp_path, "PATH": str(tmp_path / "bin"), "COQC": ""}
    assert certgen("emit", "scale.c", **bare).returncode == 0
    for command in (["check", "scale.cert"], ["verify", "scale.c"], ["doctor"]):
        run = certgen(*command, **bare)
        assert run.returncode == 2
        assert "apt-get install coq libcoq-coquelicot" in run.stderr
        assert "proved" not in run.stdout


def test_doctor_lists_what_it_finds(certgen):
    run = certgen("doctor")
    assert run.returncode == 0
    assert all(f"found {name}" in run.stdout for name in ("Coq", "Z3", "Flocq", "Interval"))


def test_sarif_points_at_the_fault(certgen, tmp_path):
    (tmp_path / "my code.c").write_text(WRONG)
    run = certgen("emit", "my code.c", "--sarif", cwd=tmp_path)
    log = json.loads(run.stdout)
    [result] = log["runs"][0]["results"]
    assert (run.returncode, log["version"], result["level"]) == (1, "2.1.0", "error")
    assert result["ruleId"] in [rule["id"] for rule in log["runs"][0]["tool"]["driver"]["rules"]]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20code.c"},
        "region": {"startLine": 5},
    }


def test_jobs_change_no_byte(tmp_path):
    source = write_program(tmp_path)
    assert api.verify(source, tmp_path / "two.cert", jobs=2).ok
    api.emit(source, tmp_path / "one.cert")
    manifests = [(tmp_path / f"{n}.cert/manifest.json").read_text() for n in ("one", "two")]
    assert manifests[0] == manifests[1]


def test_the_make_snippet_emits_only_what_changed(tmp_path):
    root = Path(__file__).parents[2]
    write_program(tmp_path)
    (tmp_path / "other.c").write_text("//@ ensures \\result > 0;\nint one(void) { return 1; }\n")
    (tmp_path / "Makefile").write_text(
        f"CERTIFIED := scale.c other.c\nCERTGEN := {sys.executable} -m certgen\n"
        f"include {root}/integration/certgen.mk\n"
    )

    def make(goal="certificates"):
        environment = os.environ | {"PYTHONPATH": str(root)}
        command = ["make", "-j2", "-C", tmp_path, goal]
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
        commands = [line.split() for line in run.stdout.splitlines() if " -m certgen " in line]
        return run.returncode == 0, sorted(" ".join(words[3:5]) for words in commands)

    assert make("check-certificates") == (
        True,
        ["check other.cert", "check scale.cert", "emit other.c", "emit scale.c"],
    )
    assert make("check-certificates") == (True, [])
    edit(tmp_path / "scale.spec", "> x", ">= x")
    assert make() == (True, ["emit scale.c"])
    edit(tmp_path / "include/gain.h", "2", "3")
    assert make() == make() == (False, ["emit scale.c"])
