"""Mangled programs end in a tree or a diagnostic, and never in a traceback.

`CERTGEN_SEEDS=1000:1500` runs other seeds.
"""

import os
import random
import re
from pathlib import Path

import pytest

from certgen.errors import CertgenError
from certgen.frontend.load import load
from tests.frontend import test_c_constructs as constructs
from tests.frontend.harness import functions_of

SEEDS = range(*map(int, os.environ.get("CERTGEN_SEEDS", "0:40").split(":")))
CASES = sorted((Path(__file__).parents[1] / "cases").glob("*/*.c"))
BODIES = constructs.lines(constructs.DEFINED) + constructs.lines(constructs.REFUSED)
KINDS = [
    "int|long|char|double|float|unsigned|void|pair|_Bool|double complex|struct three|union either",
    "const|static|extern|volatile|register|typedef|__thread",
    r"+|-|*|/|&|<|==|&&|,|=|+=|<<",
    r"0|1|2|0.5|1u|I|NULL|\"s\"|twice|table|counter|(void)0|sizeof(void)|(pair){1}|(int[]){1}".replace(
        "\\", ""
    ),
    r"++|--|!|~|-|*|&|sizeof|(void)|__real__",
]
KINDS = [kind.split("|") for kind in KINDS]
INSERTIONS = [*"(){}[];#\\\"'@", "/*", "*/", "/*@ a; */", "//@ a;\n", "\n#if 0\n", "\udcff"]


def mangled(source, rng):
    """Mostly swaps a token for one of its kind, so that much of the result is still C."""
    tokens = re.findall(r"\s+|[\w.]+|\+\+|--|&&|<<|[-+=]=|.", source)
    while True:
        at = rng.randrange(len(tokens))
        kinds = [kind for kind in KINDS if tokens[at] in kind]
        if kinds:
            tokens[at] = rng.choice(rng.choice(kinds))
        elif tokens[at].isidentifier() and rng.random() < 0.3:
            tokens[at] = rng.choice([rng.choice(KINDS[3]), f"{rng.choice(KINDS[4])} {tokens[at]}"])
        elif rng.random() < 0.02:
            tokens[at] = rng.choice(INSERTIONS)
        else:
            continue
        return "".join(tokens)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mangled_program_gives_a_tree_or_a_diagnostic(tmp_path, seed):
    rng = random.Random(seed)
    if seed % 4:
        source = functions_of([mangled(rng.choice(BODIES), rng)], constructs.PRELUDE)
    else:
        source = mangled(rng.choice(CASES).read_text(errors="surrogateescape") or "0", rng)
    (tmp_path / "a.c").write_text(source, errors="surrogateescape")
    try:
        loaded = load([Path("a.c")], root=tmp_path)
    except CertgenError as error:
        assert error.span.file == "a.c"
    else:
        assert all(subject.name in subject.program.functions for subject in loaded.subjects)
