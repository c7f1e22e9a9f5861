"""Uneven panels, inexact samples, cell averages and running integrals, from C to verdict."""

from pathlib import Path

import pytest

from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.frontend.load import load
from certgen.provers.accuracy.analyst import ANALYST
from certgen.provers.loops.search import search

SCHEMES = Path(__file__).with_name("schemes.c").read_text()
FUNCTIONS = SCHEMES.split("\n\n")[1:]


def test_coq_accepts_every_scheme(verify):
    certificate = verify(SCHEMES)
    names = [
        "uneven",
        "inexact",
        "averages",
        "cumulative",
        "between_ends",
        "compensated",
        "refined",
    ]
    assert [certificate.claim(name).verdict for name in names] == ["proved"] * len(names)


@pytest.mark.parametrize(
    "old, new",
    [
        ("H^2/12", "H^2/13"),
        ("/12 + noise)", "/12 + noise/2)"),
        ("O(dt^2); */\nvoid from", "O(dt^3); */\nvoid from"),
        ("s <= x[n-1]}", "s <= x[n-2]}"),
    ],
)
def test_a_false_variant_is_not_certified(old, new, tmp_path):
    (text,) = (text for text in FUNCTIONS if old in text)
    (tmp_path / "false.c").write_text(text.replace(old, new))
    (claim,) = claims_of(load([tmp_path / "false.c"]).subjects[0], {})
    with pytest.raises(UnsupportedError):
        search(claim, ANALYST)
