"""The benchmark measures what it says, and its page is that of the stored results."""

import sys

from benchmarks import page
from benchmarks.measuring import ROOT, TIMED_OUT, Measurement, Results, measure
from benchmarks.rows import ROWS, Input


def test_the_page_shows_the_stored_results():
    text = (ROOT / "docs/performance.md").read_text()
    assert page.rewritten(text, Results.load()) == text


def test_a_slow_or_failed_run_does_not_meet_its_target():
    rows = {
        "verify poisson 64": Measurement(4.0, 4.0, 300),
        "verify poisson 1024": Measurement(9.0, 9.0, 300),
        "verify poisson 65536": Measurement(1.0, 1.0, 300, "exit status 3"),
    }
    table = page.rewritten("<!-- targets -->\n<!-- end -->", Results("", rows))
    assert "| Poisson solver, n = 64 | 5 s | 4.0 s, 300 MB | yes |" in table
    assert "| Poisson solver, n = 1,024 | 8 s | 9.0 s, 300 MB | **no** |" in table
    assert "| Poisson solver, n = 65,536 | 150 s | exit status 3 | **no** |" in table


def test_a_run_is_measured_and_stopped():
    large, output = measure([sys.executable, "-c", "print(len(b'x' * (200 << 20)))"], 60)
    assert (large.failure, output, large.megabytes >= 200) == ("", f"{200 << 20}\n", True)
    assert measure(["sh", "-c", "while :; do :; done"], 1)[0].failure == TIMED_OUT


def test_a_row_runs_certgen(tmp_path):
    [row] = [row for row in ROWS if row.name == "emit stencil"]
    assert row.measure(tmp_path)["emit stencil"].failure == ""
    assert (tmp_path / "timed.cert/Proof.v").exists()


def test_each_generated_stencil_has_a_proof(emit, tmp_path):
    report = emit(Input("stencils", 2).file(tmp_path)).report
    assert [claim.verdict for claim in report.claims] == ["emitted", "emitted"]
