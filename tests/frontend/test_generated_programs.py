"""gcc with its sanitizers, the Python evaluator and the Coq semantics agree on generated programs.

`CERTGEN_SEEDS=1000:1500` runs other seeds.
"""

import os
import re

import pytest

from certgen.contract.claims import claims_of
from certgen.contract.model import Frame
from certgen.statement.program import module_name
from certgen.statement.render import Stated, program_file
from certgen.toolchain.compiled_library import CompiledLibrary
from certgen.toolchain.coq import find_coq
from certgen.toolchain.library import Library
from tests.frontend import harness
from tests.frontend.programs import PRELUDE, generated_body

SEEDS = range(*map(int, os.environ.get("CERTGEN_SEEDS", "0:30").split(":")))
RUNNER = """
From Certgen Require Import Eval.Run Eval.Rational.
Definition result (p : Syntax.program) : option Z :=
  match run_call rational (prepare rational (Outline p Sskip 1%positive [] [])) with
  | [inl final] => held_int final 1%positive
  | _ => None
  end.
"""


@pytest.fixture(scope="module")
def source():
    return harness.functions_of(map(generated_body, SEEDS), PRELUDE, "unsigned long")


@pytest.fixture(scope="module")
def subjects(tmp_path_factory, source):
    return harness.subjects_of(tmp_path_factory.mktemp("subjects"), source)


@pytest.fixture(scope="module")
def expected(tmp_path_factory, source):
    folder = tmp_path_factory.mktemp("gcc")
    results = harness.compiled_results(folder, source, len(SEEDS), harness.SANITIZERS, True)
    return dict(zip(SEEDS, results, strict=True))


def coq_results(folder, subjects):
    claims = [claims_of(subject, {})[0] for subject in subjects]
    text = program_file([Stated("", claim, Frame()) for claim in claims]) + RUNNER
    text += "".join(f"Eval vm_compute in result {module_name(c)}.program.\n" for c in claims)
    coq, sources = find_coq(), Library()
    library = CompiledLibrary(coq, sources, sources.required_by(text.encode()))
    library.build(lambda _: None)
    library.link_into(folder)
    (folder / "certificate/Runs.v").write_text(text)
    finished = coq.compile(folder, "certificate/Runs.v")
    assert finished.status == 0, finished.output
    answers = re.findall(r"= (?:Some (\d+)|None)", finished.output)
    return [int(answer) if answer else harness.FAULT for answer in answers]


def test_some_programs_are_undefined_and_most_are_not(expected):
    assert 0.1 < list(expected.values()).count(harness.FAULT) / len(SEEDS) < 0.5


def test_the_python_evaluator_agrees_with_gcc(subjects, expected):
    assert dict(zip(SEEDS, map(harness.evaluate, subjects), strict=True)) == expected


def test_the_coq_semantics_agrees_with_gcc(tmp_path, subjects, expected):
    assert dict(zip(SEEDS, coq_results(tmp_path, subjects), strict=True)) == expected
