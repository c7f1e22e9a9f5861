"""What `lift` says of stencils and time steps that stand inside `main`."""

from pathlib import Path

import pytest

from certgen.frontend.load import load
from certgen.inference.infer import infer

SLOPE = """#include <math.h>
#include <stdio.h>
#define N 100
int main(void) {
    double f[N], df[N], h = 2 * M_PI / N, squares = 0;
    for (int i = 0; i < N; i++) f[i] = sin(i * h);
    for (int i = 1; i < N - 1; i++) df[i] = (f[i + 1] - f[i - 1]) / (2 * h);
    for (int i = 1; i < N - 1; i++) squares += pow(df[i] - cos(i * h), 2);
    printf("%g", sqrt(squares / N));
}
"""
HEAT = """#include <stdio.h>
#include <stdlib.h>
#define ALPHA 0.01
int main(int argc, char **argv) {
    const int n = 41;
    double dx = 1.0 / (n - 1), dt = 0.4 * dx * dx / ALPHA;
    double r = ALPHA * dt / (dx * dx);
    double *u = calloc(n, sizeof *u), *next = calloc(n, sizeof *u);
    u[n / 2] = 1;
    for (int step = 0; step < 5000; step++) {
        for (int i = 1; i < n - 1; i++) next[i] = u[i] + r * (u[i + 1] - 2 * u[i] + u[i - 1]);
        double *old = u; u = next; next = old;
    }
    fprintf(stderr, "%g", u[n / 2]);
}
"""
PLANE = """#include <stdlib.h>
int main(void) {
    int n = 20, i, j;
    double h, **u = malloc(n * sizeof *u), lap[20][20];
    h = 1.0 / n;
    for (i = 0; i < n; i++) u[i] = calloc(n, sizeof **u);
    for (i = 1; i < n - 1; i++)
        for (j = 1; j < n - 1; j++)
            lap[i][j] = (u[i+1][j] + u[i-1][j] + u[i][j+1] + u[i][j-1] - 4*u[i][j]) / (h*h);
    return 0;
}
"""


@pytest.fixture
def lift(tmp_path):
    def lift(source):
        (tmp_path / "f.c").write_text(source)
        return infer(load([Path("f.c")], root=tmp_path), None, {})[0]

    return lift


def test_the_printed_contract_is_proved_when_pasted(lift, verify):
    finding = lift(SLOPE)
    assert finding.meaning == "first derivative, order 2, constant 1/6; spacing h"
    lines = SLOPE.split("\n")
    for line, clauses in finding.inside.items():
        lines[line - 1] = f"/*@ {clauses} */\n{lines[line - 1]}"
    assert verify("\n".join(lines)).claim("interior").verdict == "proved"


@pytest.mark.parametrize(
    ("source", "meaning", "clause"),
    [
        (HEAT, "heat step, O(dt) + O(dx^2), stable for r <= 1/2, where r = ALPHA*dt", "step == 0"),
        (
            PLANE,
            "Laplacian in 2D, order 2, constant 1/12; spacing h",
            "j < n] = u[i][j]",
        ),
    ],
    ids=["time loop", "rows"],
)
def test_a_kernel_gets_its_meaning_and_a_contract(lift, source, meaning, clause):
    finding = lift(source)
    assert finding.meaning.startswith(meaning)
    assert "but" not in finding.meaning
    assert clause in "".join(finding.inside.values())


def test_a_wrong_kernel_is_told_how_it_differs(lift):
    finding = lift(SLOPE.replace("(2 * h)", "h"))
    assert finding.meaning == "nearest meaning: first derivative; but the result is 2 times that"
    assert not finding.has_contract


def test_a_function_with_a_time_loop_gets_the_contract_of_one_step(lift):
    finding = lift("""void f(int n, int steps, double r, double *u, double *v) {
        for (int k = 0; k < steps; k++) {
            for (int i = 1; i < n - 1; i++) v[i] = u[i] + r * (u[i + 1] - 2 * u[i] + u[i - 1]);
            for (int i = 1; i < n - 1; i++) u[i] = v[i];
        } }""")
    assert finding.meaning.startswith("heat step")
    assert finding.meaning.endswith("repeated steps times")
    assert "requires steps == 1;" in finding.before


def test_a_kernel_may_end_the_time_loop(lift):
    finding = lift("""int main(void) {
        double u[40] = {1}, old[40], dx = 0.1, dt = 0.05;
        for (int step = 0; step < 100; step++) {
            for (int i = 0; i < 40; i++) old[i] = u[i];
            for (int i = 1; i < 40; i++) u[i] -= dt / dx * (old[i] - old[i - 1]);
        }
    }""")
    assert finding.meaning.startswith("advection step")
    assert sorted(finding.inside) == [3, 6]


def test_constants_that_make_a_step_unstable_are_pointed_out(lift):
    assert lift(HEAT.replace("0.4 *", "0.6 *")).meaning.endswith(
        "but r is 0.6 here, so the step is unstable"
    )


def test_a_kernel_after_what_cannot_be_followed_still_gets_its_meaning(lift):
    source = HEAT.replace("5000", "steps").replace("    u[n / 2] = 1;", "    int steps = 1 / dt;")
    finding = lift(source)
    assert finding.meaning.startswith("nearest meaning: heat step")
    assert finding.meaning.endswith("a floating-point number is converted to an integer")


def test_a_search_for_the_greatest_error_is_not_unrolled(lift):
    greatest = "if (fabs(df[i]) > squares) squares = fabs(df[i]);"
    source = SLOPE.replace("N 100", "N 24").replace(
        "squares += pow(df[i] - cos(i * h), 2);", greatest
    )
    assert lift(source.replace("sqrt", "")).has_contract


def test_sizes_and_spacings_pair_up_in_the_order_of_their_declarations(lift):
    source = """int main(void) {
        int nx = 20, ny = 16;
        double dx = 0.1, dy = 0.2, u[320] = {1}, d[320];
        for (int j = 1; j < ny - 1; j++)
            for (int i = 1; i < nx - 1; i++) {
                int k = j*nx + i;
                d[k] = (u[k+1] - 2*u[k] + u[k-1])/(dx*dx) + (u[k+nx] - 2*u[k] + u[k-nx])/(dy*dy);
            }
        return 0;
    }"""
    assert lift(source).meaning.endswith("dy along the ny points, dx along the nx points")
    assert "swapped" in lift(source.replace("dx = 0.1, dy = 0.2", "dy = 0.1, dx = 0.2")).meaning
