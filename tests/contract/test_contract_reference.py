"""Each example in docs/contracts.md gets the verdicts that its last line shows, short of Coq."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "contracts.md").read_text()
EXAMPLES = re.findall(r"```c\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("source", EXAMPLES, ids=lambda source: source.splitlines()[-1][3:])
def test_example(emit, source):
    shown = dict(re.findall(r"(\w+): (\w+)", source.splitlines()[-1].replace("proved", "emitted")))
    assert {claim.name: claim.verdict for claim in emit(source).report.claims} == shown
