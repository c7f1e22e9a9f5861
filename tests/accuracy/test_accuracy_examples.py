"""From the C of the two examples to their verdicts."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
CENTRAL = (EXAMPLES / "central_difference.c").read_text()
DIFFUSION = (EXAMPLES / "diffusion_step.c").read_text()
SIGNS = "requires level >= 0 && dt > 0 && kappa >= 0;"


def test_coq_accepts_the_central_difference_and_rejects_a_changed_weight(emit):
    certificate = emit(CENTRAL)
    assert certificate.claim("inside").verdict == "emitted"
    assert certificate.make().returncode == 0
    changed = emit(
        CENTRAL.replace("(2 * step)", "(3 * step)").replace("slope[k] - ", "1.5*slope[k] - ")
    )
    assert changed.claim("inside").verdict == "emitted"
    (certificate.folder / "Program.v").write_text(changed.text("Program.v"))
    assert certificate.make().returncode != 0


@pytest.mark.parametrize(
    "old, new",
    [
        ("value[k - 1]) / (2 * step)", "value[k]) / step"),
        ("0 < k < count - 1", "0 <= k < count"),
        ("M/6 *", "0.1666 * M *"),
    ],
)
def test_a_forward_difference_the_ends_and_a_smaller_constant_are_refuted(emit, old, new):
    assert old in CENTRAL
    assert emit(CENTRAL.replace(old, new)).claim("inside").verdict == "refuted"


def test_the_truncation_bound_is_proved_once_its_printed_signs_are_pasted_in(emit, verify):
    claim = emit(DIFFUSION.replace(SIGNS, "")).claim("truncation")
    assert claim.verdict == "conditional"
    signs = ["level >= 0", "dt > 0", "kappa >= 0"]
    assert all(any(sign in line for line in claim.requires) for sign in signs)
    pasted = " ".join(
        f"requires {line.removeprefix('requires ').rstrip(';')};" for line in claim.requires
    )
    assert verify(DIFFUSION.replace(SIGNS, pasted)).claim("truncation").verdict == "proved"
