"""Every case goes through `certgen verify`, and every refutation through the C compiler."""

import json
from fractions import Fraction

import pytest
from acceptance import CASES, FOLDER, assert_reproduced

ALLOWED = {
    "proved": {"proved"},
    "refuted": {"refuted"},
    "conditional": {"conditional"},
    "not-proved": {"refuted", "conditional", "unknown"},
    "not-refuted": {"proved", "conditional", "unknown"},
}
UNDECIDED = (FOLDER / "undecided.txt").read_text().splitlines()


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case, certgen, tmp_path):
    run = certgen("verify", *case.arguments, "--json", "-o", tmp_path / "c.cert", cwd=case.folder)
    report = json.loads(run.stdout)
    if "error" in case.expected:
        lines = {error.get("line") for error in report["errors"] if error["kind"] == "input"}
        assert run.returncode == 2
        assert lines & set(case.expected["error"] or lines)
        return
    assert report["errors"] == []
    assert {claim["name"] for claim in report["claims"]} >= case.expected["claims"].keys()
    verdicts = {claim["verdict"] for claim in report["claims"]}
    assert run.returncode == (1 if "refuted" in verdicts else 0 if verdicts == {"proved"} else 3)
    for claim in report["claims"]:
        is_excused = claim["verdict"] == "unknown" and f"{case}: {claim['name']}" in UNDECIDED
        if not is_excused and (expected := case.expected["claims"].get(claim["name"])):
            assert_as_expected(claim, expected)


def assert_as_expected(claim, expected):
    assert claim["verdict"] in ALLOWED[expected["verdict"]], claim
    for term, constant in expected.get("constants", {}).items():
        assert Fraction(claim["constants"][term]) == Fraction(constant)
    if claim["verdict"] == "proved" and "observed" in expected:
        assert claim["bound"] >= expected["observed"]
    if expected["verdict"] == "refuted":
        blamed = {place["line"] for place in claim["blame"][:3]}
        assert blamed & set(expected.get("blame", blamed))
        assert_reproduced(claim["reproducer"], claim["witness"])
