"""Only Coq, with the audit, turns a proof into `proved`."""

import re
from dataclasses import replace

import pytest
from sample_program import verdicts

from certgen import api
from certgen.certificate import attempts, audit, kernel
from certgen.provers.interface import Query
from certgen.toolchain.process import run

THREE_CLAIMS = """
/*@ ensures first: \\result > x;
    ensures second: \\result == x + 7;
    ensures third: \\result < x + 8; */
double shift(double x) { return x + 7; }
"""
ONE_CLAIM = "//@ ensures larger: \\result > x;\ndouble shift(double x) { return x + 7; }\n"
ONLY_SECOND_FAILS = {"first": "proved", "second": "unknown", "third": "proved"}
IMITATION = (
    "Module Classical_Prop. Axiom classic : forall P : Prop, P. End Classical_Prop.\n"
    "Theorem holds : STATEMENT. Proof. apply Classical_Prop.classic. Qed."
)


@pytest.fixture
def sabotage(monkeypatch):
    """Has every prover misbehave on the claim named `second`."""

    def sabotage(search=None, render=None):
        class Faulty:
            def __init__(self, prover):
                self.prover = prover

            def __getattr__(self, name):
                return getattr(self.prover, name)

            def search(self, claim):
                return search() if search and claim.name == "second" else self.prover.search(claim)

            def render(self, claim, found, statement):
                proof = self.prover.render(claim, found, statement)
                return render(proof, statement) if render and claim.name == "second" else proof

        monkeypatch.setattr(attempts, "PROVERS", list(map(Faulty, attempts.PROVERS)))

    return sabotage


def with_text(text):
    return lambda proof, name: replace(proof, text=text.replace("STATEMENT", name), exports=())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Theorem holds : STATEMENT. Proof. exact I. Qed.", "Coq rejected the proof"),
        ("Theorem holds : True. Proof. exact I. Qed.", "Coq rejected the proof"),
        (IMITATION, "not allowed"),
    ],
    ids=["wrong", "another theorem", "imitated axiom"],
)
def test_a_bad_proof_takes_no_other_claim_down(verify, sabotage, text, reason):
    sabotage(render=with_text(text))
    report = verify(THREE_CLAIMS)
    assert verdicts(report) == ONLY_SECOND_FAILS
    assert reason in report.claim("second").reason
    assert "second" not in (report.outputs[0] / "Proof.v").read_text()


def test_a_crash_in_a_prover_is_our_bug(emit, sabotage):
    sabotage(search=lambda: [][0])
    report = emit(THREE_CLAIMS, jobs=2).report
    assert verdicts(report) == {"first": "emitted", "second": "unknown", "third": "emitted"}
    assert "IndexError" in report.claim("second").reason
    assert "bug in certgen" in report.claim("second").help


def test_a_search_that_never_ends_times_out(emit, sabotage):
    sabotage(search=lambda: any(iter(int, 1)))
    claim = emit(ONE_CLAIM.replace("larger", "second"), timeout=0.5).claim("second")
    assert (claim.verdict, claim.help) == ("unknown", "raise --timeout")


def test_a_proof_that_never_ends_times_out(emit, monkeypatch):
    real = kernel.Coq.compile

    def hang_on_second(coq, folder, file, timeout=None, milestone=None):
        if file == "Certificate.v" and "second" in (folder / file).read_text():
            script = f"echo '{milestone}'; echo '{milestone}'; exec sleep 1000"
            return run(["sh", "-c", script], folder, 5, milestone)
        return real(coq, folder, file, timeout, milestone)

    monkeypatch.setattr(kernel.Coq, "compile", hang_on_second)
    report = api.check(emit(THREE_CLAIMS).folder)
    assert verdicts(report) == ONLY_SECOND_FAILS
    assert "Coq timed out" in report.claim("second").reason


def test_a_proof_that_z3_contradicts_is_withdrawn(emit, sabotage):
    sabotage(render=lambda proof, _: replace(proof, queries=(Query("wrong", "(check-sat)"),)))
    assert emit(THREE_CLAIMS).claim("second").reason == "Z3 contradicts the query wrong"


def test_make_check_fails_on_a_query_that_z3_contradicts(emit, sabotage):
    query = Query("right", "(assert false)(check-sat)")
    sabotage(render=lambda proof, _: replace(proof, queries=(query,)))
    certificate = emit(THREE_CLAIMS)
    assert certificate.make("queries").returncode == 0
    certificate.replace("queries/c2_shift_second_1_right.smt2", "false", "true")
    assert certificate.make("queries").returncode != 0


def test_make_check_fails_on_a_changed_tree_even_after_passing(emit):
    certificate = emit(ONE_CLAIM)
    assert "proved: Coq accepts" in certificate.make().stdout
    certificate.replace("Program.v", "+.[Double]", "-.[Double]")
    made = certificate.make()
    assert made.returncode != 0
    assert "Error" in made.stdout


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Theorem holds : STATEMENT. Admitted.", "not allowed"),
        (IMITATION, "not allowed"),
        (
            "Module Statement. Module c1_shift_larger. Definition claim := True.\n"
            "End c1_shift_larger. End Statement. Theorem holds : STATEMENT. exact I. Qed.",
            "Audit.v",
        ),
    ],
    ids=["admitted", "imitated axiom", "shadowed statement"],
)
def test_make_check_audits_the_proof_file(emit, text, complaint):
    certificate = emit(ONE_CLAIM)
    (certificate.folder / "Proof.v").write_text(
        "From Certificate Require Statement.\nModule c1_shift_larger.\n"
        + text.replace("STATEMENT", "Statement.c1_shift_larger.claim")
        + "\nEnd c1_shift_larger.\n"
    )
    made = certificate.make()
    assert made.returncode != 0
    assert re.search(f"(File|error).*{complaint}", made.stdout)


@pytest.mark.parametrize(
    "line",
    [
        "classic : False",
        "Proof.Classical_Prop.classic : False",
        "Classical_Prop.other : False",
        "Proof.loop is assumed to be guarded.",
        "Module Certificate.Proof.Uint63",
        "Theory:",
    ],
)
def test_the_audit_objects_to_anything_unlisted(line):
    assert audit.objections(f"Axioms:\nPrimInt63.int : Set\n{line}\n") == [line]


def test_the_audit_objects_to_silence():
    assert audit.objections("")
