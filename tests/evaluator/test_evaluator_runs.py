"""Whole runs: faults and their lines, limits, extents, races and the rounding guard."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.evaluator.extents import extents_of, strays_of
from certgen.evaluator.faults import LimitReached, Limits, UndefinedBehaviour
from certgen.evaluator.races import DataRace
from certgen.evaluator.rounding import HingesOnRounding
from certgen.evaluator.run import Runner
from certgen.evaluator.start import Inputs
from certgen.evaluator.witness import witness_of
from certgen.frontend.load import load

HEAD = "#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n"
FIRST_LINE = 6


@pytest.fixture
def start(tmp_path):
    """A run of `body`, which starts on `FIRST_LINE`, at n = 4."""

    def start(body, goal="1 == 1", parameters="double *x", limits=None):
        contract = f"/*@ instance n = 4; ensures {goal}; */"
        (tmp_path / "f.c").write_text(
            f"{HEAD}{contract}\nint f(int n, {parameters}) {{\n{body}\n}}"
        )
        (claim,) = claims_of(load([Path("f.c")], root=tmp_path).subjects[0], {})
        return Runner(claim, limits=limits).start(Inputs.random({}, seed=0))

    return start


def failures(run):
    return run.execute_guarded(lambda scene: scene.failure(run.runner.claim.goal))


@pytest.mark.parametrize(
    ("body", "message", "lines"),
    [
        ("int k = 46341;\nreturn k * k;", "46341 * 46341 is 2147488281", [1]),
        ("int k;\nreturn k;", "uninitialised `k`", [1]),
        ("return 1 << (8 * n);", "shift 1 << 32", [0]),
        ("return n % (n - 4);", "by zero", [0]),
        ("return 1e10 * n;", "does not fit", [0]),
        ("x[0] = 1 / sin(n * M_PI);", "division by zero", [0]),
        ("x[0] = sqrt(3.0 - n);", "sqrt(-1)", [0]),
        ("x[0] = x[n - 5];", "before the start of `x`: the index is -1", [0]),
        ("double *p = malloc(8 * n);\np[n] = 0;", "the index is 4, and it has 4 cells", [1, 0]),
        ("double *p = malloc(8);\nx[0] = *p;", "uninitialised memory", [1, 0]),
        ("double *p = calloc(1, 8);\nfree(p);\nx[0] = *p;", "after it was freed", [2, 1, 0]),
        ("double *p = malloc(8);\nfree(p);\nfree(p);", "freed after its end", [2, 1, 0]),
        ("double *p = malloc(8);\nmemcpy(x, p, 8);\nx[1] = *x;", "uninitialised", [2, 1, 0]),
        ("double *p;\n{ double a[1] = {0}; p = a; }\nx[0] = *p;", "lifetime ended", [2, 1, 1]),
        ("memcpy(x + 1, x, 16);", "overlapping", [0]),
    ],
)
def test_undefined_behaviour_is_named_with_its_lines(start, body, message, lines):
    with pytest.raises(UndefinedBehaviour) as caught:
        failures(start(body + " return 0;"))
    assert message in caught.value.message
    assert [span.line - FIRST_LINE for span in caught.value.blame] == lines


def test_a_fault_shows_the_locals(start):
    with pytest.raises(UndefinedBehaviour) as caught:
        failures(start("double a[3]; for (int i = 0; i < n; i++) a[i] = 0; return 0;"))
    assert caught.value.values == {"i": 3, "n": 4}


@pytest.mark.parametrize(
    "body", ["return *(long *)x;", "void g(void); g(); return 0;", "free(x); return 0;"]
)
def test_leaving_the_dialect_refutes_nothing(start, body):
    with pytest.raises(UnsupportedError) as caught:
        failures(start(body))
    assert caught.value.span.line == FIRST_LINE


@pytest.mark.parametrize(
    ("body", "limits"),
    [
        ("for (;;) n = -n;", Limits(steps=1000)),
        ("return f(n, x);", Limits(steps=100)),
        ("return f(n, x);", Limits()),
        ("for (int i = 0;; i++) x[i] = 0;", Limits(cells=1000)),
        ("return *(char *)calloc(1L << 40, 1);", Limits()),
    ],
)
def test_limits_end_a_run(start, body, limits):
    with pytest.raises(LimitReached):
        failures(start(body, limits=limits))


def test_endless_recursion_needs_little_of_the_machine_stack(start):
    before = threading.stack_size(1 << 20)
    try:
        with ThreadPoolExecutor(1) as thread, pytest.raises(LimitReached):
            thread.submit(failures, start("return f(n, x);")).result()
    finally:
        threading.stack_size(before)


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("return sin(M_PI) == 0;", None),
        ("int k = 0; for (double t = 0; t < 1; t += 0.1) k++; return k;", None),
        ("return log2(2 * n);", 3),
        ("int k = 0; for (double t = 0; t < 1; t += 0.25) k++; return k;", 4),
        ("return 1e-300 > 0;", 1),
    ],
)
def test_control_flow_must_not_hinge_on_rounding(start, body, result):
    if result is None:
        with pytest.raises(HingesOnRounding):
            failures(start(body))
    else:
        assert failures(start(body, f"\\result == {result}")) == [None]


@pytest.mark.parametrize(
    ("clauses", "body", "races"),
    [
        ("", "x[i] = 2 * x[i];", False),
        ("", "{ double own[2] = {x[i], 1}; x[i] = own[0] + own[1]; }", False),
        ("", "x[i] = x[i + 1];", True),
        ("", "x[0] += i;", True),
        ("", "{ s = x[i]; x[i] = s * s; }", True),
        ("private(s)", "{ s = x[i]; x[i] = s * s; }", False),
        ("", "s += x[i];", True),
        ("reduction(+:s)", "s += x[i];", False),
        ("", "{ if (i == 2) s = 1; x[i] = s; }", True),
        ("", "{ a[0] = x[i]; x[i] = a[0]; }", True),
        ("private(a)", "{ a[0] = x[i]; x[i] = a[0]; }", False),
    ],
)
def test_races_between_iterations(start, clauses, body, races):
    loop = f"#pragma omp parallel for {clauses}\nfor (int i = 0; i < n; i++) {body}"
    run = start(f"double s = 0, a[1];\n{loop}\nreturn 0;")
    if races:
        with pytest.raises(DataRace):
            failures(run)
    else:
        assert failures(run) == [None]


DOUBLED = "forall {int i | 0 <= i < n} x[i] == 2 * \\old(x[i])"


@pytest.mark.parametrize(("last", "cells", "strays"), [("n - 1", 4, 0), ("n", 5, 1)])
def test_objects_grow_to_the_cells_touched(start, last, cells, strays):
    run = start(f"for (int i = 0; i <= {last}; i++) x[i] *= 2; return 0;", DOUBLED)
    assert failures(run) == [None]
    assert [extent.count.value for extent in extents_of([run])] == [cells]
    assert len(strays_of(run, [4])) == strays
    assert len(witness_of(run)["objects"]["x"]) == cells


def test_a_false_goal_gives_the_index(start):
    run = start("for (int i = 0; i < n; i++) x[i] *= i == 2 ? 3 : 2; return 0;", DOUBLED)
    assert failures(run) == [{"i": 2}]


def test_rows_of_a_table_grow_too(start):
    run = start("for (int i = 0; i < n; i++) t[i][i] = 0; return 0;", parameters="double **t")
    failures(run)
    assert [extent.count.value for extent in extents_of([run])] == [4, 4]
