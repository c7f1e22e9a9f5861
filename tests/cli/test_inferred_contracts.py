"""The commands on code with no contract."""

import json
import re
from pathlib import Path

import pytest

from certgen import api

ANNOTATED = (Path(__file__).parents[2] / "examples/poisson.c").read_text()
BARE = re.sub(r"/\*@.*?\*/\n", "", ANNOTATED, flags=re.DOTALL)
ONLY_THE_SOLVER = {"function": "solve", "instance": {"n": 16}}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "bare.c").write_text(BARE)
    return tmp_path / "bare.c"


def test_lift_prints_a_contract_that_can_be_pasted(source, certgen, emit):
    run = certgen("lift", source, "--json", "--function", "solve")
    [finding] = json.loads(run.stdout)["findings"]
    assert run.returncode == 0
    assert list(source.parent.iterdir()) == [source]
    lines = BARE.splitlines()
    for contract in reversed(finding["contracts"]):
        lines.insert(contract["line"] - 1, contract["text"])
    report = emit("\n".join(lines)).report
    assert report.findings == ()
    assert [claim.verdict for claim in report.claims] == ["emitted"]


def test_an_inferred_claim_is_announced_first_and_checks(source, certgen):
    run = certgen("emit", source, "--function", "solve", "--set", "n=16")
    assert "inferred" in run.stdout.splitlines()[0]
    assert (source.parent / "bare.cert/sources/bare.c").read_text() == BARE
    report = api.check(source.parent)
    assert [claim.verdict for claim in report.claims] == ["proved"]
    assert any("inferred" in note for note in report.notes)


def test_a_wrong_solver_gets_its_nearest_meaning_and_no_certificate(source):
    source.write_text(BARE.replace("(k <= n / 2 ? k : k - n)", "k"))
    [finding] = api.lift(source, **ONLY_THE_SOLVER).findings
    assert not finding.has_contract
    report = api.emit(source, **ONLY_THE_SOLVER)
    assert report.exit_status == 2
    assert finding.meaning in report.errors[0].help
