"""The model of FFTW against the library itself, and against its manual."""

import itertools
import math

import pytest

from tests.frontend.harness import FAULT, Refused, both_results, evaluate, functions_of, subjects_of

PRELUDE = """
#include <fftw3.h>
#include <math.h>
#define ESTIMATE FFTW_ESTIMATE
#define TOOLS(R, s) \\
    static void *filled##s(int n) { \\
        R *x = fftw##s##_alloc_real(n); \\
        for (int j = 0; j < n; j++) x[j] = sin(1 + j * j); \\
        return x; \\
    } \\
    static double digest##s(void *cells, int rows, int used, int row) { \\
        double sum = 0; \\
        for (int r = 0; r < rows; r++) \\
            for (int j = 0; j < used; j++) sum += cos(3 + r + j * j) * ((R *)cells)[r * row + j]; \\
        return sum; \\
    }
TOOLS(double, )
TOOLS(float, f)
"""
SHAPES = [(1,), (2,), (7,), (11,), (12,), (45,), (4, 6), (3, 5), (2, 3, 4)]
KINDS = ["R2HC", "HC2R", "DHT"] + [
    f"R{parity}DFT{variant}" for parity in "EO" for variant in ("00", "01", "10", "11")
]


def transform(planner, shape, last_arguments, inputs, outputs, in_place, s=""):
    """`outputs` is the number of rows, of cells that count in each, and of cells in each."""
    rows, used, row = outputs
    sizes = ", ".join(map(str, shape))
    return f"""
        void *in = filled{s}({max(inputs, rows * row)});
        void *out = {"in" if in_place else f"fftw{s}_alloc_real({rows * row})"};
        fftw{s}_plan p = fftw{s}_plan_{planner}_{len(shape)}d({sizes}, in, out, {last_arguments});
        fftw{s}_execute(p);
        fftw{s}_destroy_plan(p);
        return digest{s}(out, {rows}, {used}, {row});"""


def transforms(s, shapes):
    for shape, in_place in itertools.product(shapes, (False, True)):
        size, last = math.prod(shape), shape[-1]
        rows, half = size // last, 2 * (last // 2 + 1)
        real_row = half if in_place else last
        for sign in (-1, 1):
            cells = (1, 2 * size, 2 * size)
            yield transform("dft", shape, f"{sign}, ESTIMATE", 2 * size, cells, in_place, s)
        yield transform("dft_r2c", shape, "ESTIMATE", size, (rows, half, half), in_place, s)
        yield transform(
            "dft_c2r", shape, "ESTIMATE", rows * half, (rows, last, real_row), in_place, s
        )
        for first in range(len(KINDS) if size > 1 and in_place else 0):
            kinds = [f"FFTW_{KINDS[(first + 4 * axis) % 11]}" for axis in range(len(shape))]
            last_arguments = ", ".join([*kinds, "ESTIMATE"])
            yield transform("r2r", shape, last_arguments, size, (1, size, size), in_place, s)


@pytest.mark.parametrize(("s", "shapes", "error"), [("", SHAPES, 1e-11), ("f", [(6, 5)], 1e-3)])
def test_every_transform_agrees_with_the_library(tmp_path, s, shapes, error):
    results = both_results(tmp_path, list(transforms(s, shapes)), PRELUDE, ["-lfftw3", "-lfftw3f"])
    for body, (ours, theirs) in results.items():
        assert ours == pytest.approx(theirs, abs=error), body


def test_planners_of_any_rank_and_new_arrays_agree_with_the_library(tmp_path):
    arrays = "void *a = filled(48), *b = filled(48), *c = filled(48), *d = filled(48);"
    bodies = [
        f"""{arrays} int n[] = {{2, 2, 3, 2}}; fftw_r2r_kind k[] = {{5, 7, 0, 10}};
            fftw_execute_{name}(fftw_plan_{name}(4, n, a, b, {extra} ESTIMATE), c, d);
            return digest(d, 1, 24, 0) + digest(b, 1, 48, 0);"""
        for name, extra in [("dft", "1,"), ("dft_r2c", ""), ("dft_c2r", ""), ("r2r", "k,")]
    ]
    for body, (ours, theirs) in both_results(
        tmp_path, bodies, PRELUDE, ["-lfftw3", "-lfftw3f"]
    ).items():
        assert ours == pytest.approx(theirs, abs=1e-11), body


def test_batches_agree_with_the_library(tmp_path):
    layouts = [
        "1, n, 3, a, 0, 1, 4, b, 0, 1, 5",
        "1, n, 3, a, 0, 3, 1, b, 0, 2, 9",
        "2, n, 2, a, room, 1, 24, b, 0, 2, 1",
    ]
    planners = [("dft", "-1,"), ("dft_r2c", ""), ("dft_c2r", ""), ("r2r", "k,")]
    plans = [(name, layout, extra) for name, extra in planners for layout in layouts]
    plans += [("dft", "1, n, 3, b, 0, 3, 1, b, 0, 3, 1", "1,")]
    plans += [("dft_r2c", "2, n, 2, b, 0, 1, 16, b, 0, 1, 8", "")]
    bodies = [
        f"""void *a = filled(96), *b = filled(96); int n[] = {{4, 3}}, room[] = {{4, 5}};
            fftw_r2r_kind k[] = {{5, 7}};
            fftw_execute(fftw_plan_many_{name}({layout}, {extra} ESTIMATE));
            return digest(b, 1, 96, 0);"""
        for name, layout, extra in plans
    ]
    results = both_results(tmp_path, bodies, PRELUDE, ["-lfftw3", "-lfftw3f"])
    for body, (ours, theirs) in results.items():
        assert ours == pytest.approx(theirs, abs=1e-11), body


@pytest.mark.parametrize(
    ("steps", "is_fault"),
    [
        ("fftw_plan_dft_r2c_1d(8, x, z, FFTW_MEASURE); return x[7];", True),
        ("fftw_plan_dft_r2c_1d(8, x, z, FFTW_PATIENT); return z[4][1];", True),
        ("fftw_plan_dft_r2c_1d(8, x, z, ESTIMATE); return x[7] + z[4][1];", False),
        ("fftw_execute(fftw_plan_dft_r2c_1d(8, x, z, ESTIMATE)); return x[0];", False),
        ("fftw_execute(fftw_plan_dft_r2c_1d(8, x, z + 1, ESTIMATE)); return 0;", True),
        ("fftw_execute(fftw_plan_dft_c2r_1d(8, z, x, ESTIMATE)); return z[0][0];", True),
        (
            "fftw_execute(fftw_plan_dft_c2r_1d(8, z, x, ESTIMATE | FFTW_PRESERVE_INPUT));"
            "return z[0][0];",
            False,
        ),
        ("fftw_execute(fftw_plan_r2r_1d(8, x, *z, FFTW_HC2R, ESTIMATE)); return x[0];", True),
        ("fftw_execute(fftw_plan_dft_r2c_1d(8, x, (void *)x, ESTIMATE)); return 0;", True),
        ("fftw_execute(fftw_plan_dft_1d(4, z, z + 1, -1, ESTIMATE)); return 0;", True),
        ("fftw_plan_many_dft(1, (int[]){2}, 2, z, 0, 1, 3, z, 0, 1, 3, 1, 0); return *z[4];", True),
        (
            "fftw_plan_many_dft(1, (int[]){2}, 2, z, 0, 1, 3, z, 0, 1, 3, 1, 0); return *z[2];",
            False,
        ),
        ("fftw_plan_r2r_1d(1, x, x, FFTW_REDFT00, ESTIMATE); return 0;", True),
        (
            "fftw_plan p = fftw_plan_dft_1d(4, z, z, 1, ESTIMATE);"
            "fftw_destroy_plan(p); fftw_execute(p); return 0;",
            True,
        ),
    ],
)
def test_what_the_manual_forbids_is_a_fault(tmp_path, steps, is_fault):
    body = f"double *x = filled(8); fftw_complex *z = filled(10); {steps}"
    (subject,) = subjects_of(tmp_path, functions_of([body], PRELUDE))
    result = evaluate(subject)
    assert not isinstance(result, Refused)
    assert (result == FAULT) == is_fault
    assert any("FFTW" in assumption for assumption in subject.assumptions)


def test_a_refusal_inside_the_model_is_reported_at_the_call(tmp_path):
    body = "double x[4];\nfftw_plan_r2r_1d(4, x, x, FFTW_DHT, FFTW_WISDOM_ONLY); return 0;"
    (subject,) = subjects_of(tmp_path, functions_of([body], "#include <fftw3.h>"))
    assert evaluate(subject).line == 3
