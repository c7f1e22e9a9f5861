"""What `lift` says of finite differences, quadrature rules and time steps."""

from pathlib import Path

import pytest
from test_inferred_spectral import stripped

from certgen.frontend.load import load
from certgen.inference.infer import infer

ARRAYS = "const double *u, double *v"
STEP = f"int n, double k, double dt, double dx, {ARRAYS}"
INSIDE = "for (int i = 1; i < n - 1; i++)"
SECOND = "(u[i-1] - 2*u[i] + u[i+1])"
CALLBACK = "double (*f)(double)"


@pytest.fixture
def lift(tmp_path):
    def lift(source, function):
        (tmp_path / "f.c").write_text(source)
        return next(iter(infer(load([Path("f.c")], root=tmp_path), function, {})), None)

    return lift


@pytest.mark.parametrize(
    ("name", "function", "meaning"),
    [
        ("gradient", "gradient", "first derivative, order 2, constant 1/6; order 1 at the ends"),
        ("seismic_dx", "pressure_dx", "first derivative, order 8, constant 1/630"),
        ("faces", "face_gradient", "first derivative, order 2 at i + 1/2, constant 1/24"),
        ("faces", "face_average", "interpolation, order 2 at i + 1/2, constant 1/8"),
        ("ring", "ring_curvature", "second derivative, order 2, constant 1/12; spacing len/m; per"),
        (
            "richardson",
            "richardson_derivative",
            "first derivative of f at x, order 4, constant 1/480",
        ),
        (
            "postprocess",
            "postprocess",
            "d1: first derivative, order 2, constant 1/6; spacing h; and d2",
        ),
        ("quadrature", "midpoint", "integral of f over [a, b]: composite midpoint rule, order 2"),
        ("simpson", "simpson", "integral of f over [a, b]: composite Simpson's rule, order 4"),
        ("laplacian2d", "laplacian2d", "Laplacian in 2D, order 2, constant 1/12; spacing dx along"),
        ("plate", "twist", "mixed derivative u_xy, order 2"),
        ("rod_step", "rod_step", "heat step, O(dt) + O(dx^2), stable for r <= 1/2"),
        ("tracer", "advect_tracer", "advection step, O(dt) + O(dx), stable for 0 <= r <= 1"),
        (
            "lax_wendroff",
            "lax_wendroff",
            "advection step, O(dt^2) + O(dx^2), stable for -1 <= r <= 1",
        ),
        (
            "string_leapfrog",
            "string_advance",
            "wave step, O((p->dt)^2) + O((p->dx)^2), stable for r <= 1,",
        ),
    ],
)
def test_right_programs_get_their_meaning_and_a_contract(lift, name, function, meaning):
    finding = lift(stripped(f"order/{name}.c"), function)
    assert finding.meaning.startswith(meaning)
    assert "but" not in finding.meaning
    assert finding.has_contract


@pytest.mark.parametrize(
    ("name", "function", "difference", "has_contract"),
    [
        ("beam", "beam_curvature", "but the result is h times that", False),
        ("sixth_order", "ddx6", "but the result is 16/15 times that", False),
        ("bulk_slope", "bulk_slope", "but at n = 1001 the result is 2 times that", False),
        ("cooling", "cool", "the update is in place", False),
        ("energy", "totalEnergy", "returns 0 whatever", False),
        ("efield", "compute_efield", "but pot[0] is not used and ex[1] not written", True),
        ("forward", "forward_difference", "but fx[n] is read, and no result needs it", True),
        ("vorticity", "vorticity", "but dx and dy are swapped", True),
    ],
)
def test_wrong_programs_are_told_how_they_differ(lift, name, function, difference, has_contract):
    finding = lift(stripped(f"order/{name}.c"), function)
    assert difference in finding.meaning
    assert finding.has_contract == has_contract


@pytest.mark.parametrize(
    ("parameters", "body", "meaning"),
    [
        (
            f"int n, double r, {ARRAYS}",
            f"{INSIDE} v[i] = u[i] + r*{SECOND};",
            "stable for r <= 1/2",
        ),
        (
            STEP,
            f"{INSIDE} v[i] = u[i] + k*dt/dx*{SECOND};",
            "its coefficient is dx*k, which varies",
        ),
        (
            "int n, double a, double b, double u[n][n], double v[n][n]",
            f"{INSIDE} for (int j = 1; j < n - 1; j++) v[i][j] = (1 - 2*a - 2*b)*u[i][j]"
            " + a*(u[i][j-1] + u[i][j+1]) + b*(u[i-1][j] + u[i+1][j]);",
            "heat step, O(dt) + O(dx^2) + O(dy^2)",
        ),
        (STEP, f"{INSIDE} v[i] = u[i] - k*dt/dx/dx*{SECOND};", "backward heat step"),
        (
            STEP,
            f"{INSIDE} v[i] = u[i] - k*dt/dx/2*(u[i+1] - u[i-1]);",
            "unstable for every time step",
        ),
        (STEP, f"{INSIDE} v[i] = 0.333*(u[i-1] + u[i] + u[i+1]);", "the result is 999/1000 times"),
        (STEP, f"{INSIDE} v[i] = u[i-1] + k*u[i] + 3*u[i+1];", "a stencil that is no derivative"),
        (
            f"int n, double a, double b, {ARRAYS}",
            f"double h = (b - a)/(n - 1); {INSIDE} v[i] = {SECOND}/h/h;",
            "second derivative, order 2, constant 1/12",
        ),
        (
            f"int n, double h, {ARRAYS}",
            f"v[0] = u[1]/h; {INSIDE} v[i] = (u[i+1] - u[i-1])/(2*h);",
            "but v[0] = (1/h)*u[1]",
        ),
        (
            f"int n, double h, {ARRAYS}",
            f"double s = u[0] + u[n-1]; {INSIDE} s += (i % 2 ? 4 : 2)*u[i]; *v = s*h/3;",
            "over [0, h*(n - 1)]: composite Simpson's rule",
        ),
        (
            f"{CALLBACK}, double a, double b, int n, double *v",
            f"double h = (b - a)/n, s = (f(a) + f(b))/2; {INSIDE} s += f(a + i*h); *v = s*h;",
            "the weights add up to 23 steps, not 24",
        ),
    ],
)
def test_meanings_follow_from_the_weights(lift, parameters, body, meaning):
    assert meaning in lift(f"void run({parameters}) {{ {body} }}", "run").meaning


@pytest.mark.parametrize("statement", ["v[i] += k*u[i];", "v[i] = u[i]*u[i+1];", "v[i] += v[i-1];"])
def test_other_loops_get_no_meaning(lift, statement):
    assert lift(f"void run({STEP}) {{ {INSIDE} {statement} }}", "run") is None


def test_a_pasted_contract_holds_whatever_names_the_file_uses(lift, emit):
    macros = "#define M3 3\n#define x 1\n"
    function = f"void run(int n, double h, {ARRAYS}) {{ {INSIDE} v[i] = (u[i+1] - u[i-1])/h/2; }}"
    contract = lift(macros + function, "run").before
    certificate = emit(f"{macros}/*@ {contract} */\n{function}")
    assert certificate.claim("interior").verdict == "emitted"


def test_a_contract_goes_above_a_type_on_a_line_of_its_own(lift):
    body = f"{INSIDE} v[i] = {SECOND};"
    assert lift(f"\nstatic void\nrun(int n, {ARRAYS}) {{ {body} }}", "run").span.line == 2


PLANE = f"{INSIDE} for (int j = 1; j < m - 1; j++)"


@pytest.mark.parametrize(
    ("source", "meaning"),
    [
        (
            "#define DX (1.0/50)\n#define DT 1e-4\n"
            f"void run(int n, {ARRAYS}) {{ {INSIDE} v[i] = u[i] + DT/(DX*DX)*{SECOND}; }}",
            "heat step, O(DT) + O(DX^2), stable for r <= 1/2, where r = DT/DX^2;",
        ),
        (
            "void run(int n, int m, double a, double b, double dt, double **u, double **v) {"
            f"{PLANE} v[i][j] = u[i][j] + dt*((u[i-1][j] - 2*u[i][j] + u[i+1][j])/(a*a)"
            " + (u[i][j-1] - 2*u[i][j] + u[i][j+1])/(b*b)); }",
            "stable for r <= 1/2, where r = dt/b^2 + dt/a^2;",
        ),
        (
            "#include <stdlib.h>\ndouble *run(int n, double h, const double *u) {"
            f"double *v = malloc(n * sizeof *v); {INSIDE} v[i] = {SECOND}/h/h; return v; }}",
            "second derivative, order 2",
        ),
        (
            f"void run({STEP}, double *q) {{ {INSIDE}"
            f" v[i] = u[i] + dt*({SECOND}/dx/dx - k*u[i] + q[i]); }}",
            "w_t = -k*w + w_xx + f",
        ),
        (
            f"void run(int n, {ARRAYS}) {{ {INSIDE} v[i] = (u[i-1] + 2*u[i] + u[i+1])/4; }}",
            "smoothing (a heat step with r = 1/4)",
        ),
        (
            f"void run({CALLBACK}, int n, double t, double r, {ARRAYS}) {{"
            f"v[0] = f(t); {INSIDE} v[i] = u[i] + r*{SECOND}; }}",
            "w_t = (dx^2*r/dt)*w_xx",
        ),
    ],
    ids=["macros", "rows", "result", "source", "numbers", "callback"],
)
def test_other_ways_to_hold_data_and_constants(lift, source, meaning):
    finding = lift(source, "run")
    assert meaning in finding.meaning
    assert finding.has_contract


def test_a_step_that_does_not_keep_constants_is_told_so(lift):
    body = f"{INSIDE} v[i] = u[i] + k*dt/dx/dx*(u[i-1] - u[i] + u[i+1]);"
    meaning = lift(f"void run({STEP}) {{ {body} }}", "run").meaning
    assert meaning == "nearest meaning: heat step; but its weights add up to 1 + dt*k/dx^2, not 1"
