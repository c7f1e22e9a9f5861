"""What only Python can withhold a proof for: stray accesses, and decisions that rounding turns."""

import pytest

VECTOR = "ensures claim: forall {int i | 0 <= i < n} b[i] == 2*a[i];"
GRID = "ensures claim: forall {int i, j | 0 <= i < nx && 0 <= j < ny} b[i][j] == 2*a[i][j];"
DOUBLE = "for (int i = 0; i < {}; i++) b[i] = 2 * a[i];"
FILL = "for (int i = 0; i < {}; i++) for (int j = 0; j < {}; j++) b[i][j] = {};"
COUNTED = "for (int j = 0; j < n; j++)"


@pytest.fixture
def claim(emit):
    def claim(contract, parameters, body):
        head = "#include <math.h>\n#include <string.h>\n"
        return emit(f"{head}/*@ {contract} */\nvoid f({parameters})\n{{\n{body}\n}}\n").claim(
            "claim"
        )

    return claim


@pytest.fixture
def transform(claim):
    """A direct sum over `j`, which `loop` counts."""

    def transform(n, loop=COUNTED, before=""):
        contract = f"""instance n = {n}; requires L > 0; input g[i < n] = x[i];
            output u[i < n] = z[2*i] + I*z[2*i + 1]; ensures claim: u == dft(g);"""
        body = f"""double dx = L / n; {before}
            for (int k = 0; k < n; k++) {{
                double at = 0, left = L;
                z[2*k] = z[2*k + 1] = 0;
                {loop} {{
                    z[2*k] += x[j] * cos(2 * M_PI * j * k / n);
                    z[2*k + 1] -= x[j] * sin(2 * M_PI * j * k / n);
                }}
            }}"""
        return claim(contract, "int n, double L, double *x, double *z", body)

    return transform


@pytest.mark.parametrize(
    ("hypothesis", "first", "verdict"),
    [
        ("requires n >= 1;", "memset(b, 0, n * sizeof(float));", "emitted"),
        ("requires n >= 1;", "memset(b, 0, n * sizeof(double));", "conditional"),
        ("requires n >= 1 && m >= 1;", DOUBLE.format("m"), "conditional"),
        ("requires 1 <= n <= m;", DOUBLE.format("m"), "emitted"),
        ("instance n = 8, m = 100;", DOUBLE.format("n + 1"), "conditional"),
        ("instance n = 8, m = 4;", "", "emitted"),
    ],
)
def test_a_stray_access_by_any_distance(claim, hypothesis, first, verdict):
    parameters = "int n, int m, float *a, float *b"
    assert claim(hypothesis + VECTOR, parameters, first + DOUBLE.format("n")).verdict == verdict


@pytest.mark.parametrize(
    ("sizes", "rows", "columns", "verdict"),
    [
        ("requires nx >= 1 && ny >= 1;", "nx", "nx", "conditional"),
        ("instance nx = 3, ny = 4;", "nx + 1", "ny", "conditional"),
        ("instance nx = 4, ny = 3;", "nx", "ny + 1", "conditional"),
        ("instance nx = 4, ny = 3;", "nx", "ny", "emitted"),
    ],
)
def test_a_table_and_its_rows_have_a_size_each(claim, sizes, rows, columns, verdict):
    body = FILL.format(rows, columns, 0) + FILL.format("nx", "ny", "2 * a[i][j]")
    assert claim(sizes + GRID, "int nx, int ny, double **a, double **b", body).verdict == verdict


@pytest.mark.parametrize(("rows", "verdict"), [("nx", "emitted"), ("ny", "conditional")])
def test_a_stray_row_in_a_transform(claim, rows, verdict):
    contract = """instance nx = 1, ny = 2; input g[i < nx, j < ny] = a[i][j];
        output u[i < nx, j < ny] = b[i][j]; ensures claim: u == dft(g);"""
    body = FILL.format(rows, "ny", 0) + "b[0][0] = a[0][0] + a[0][1]; b[0][1] = a[0][0] - a[0][1];"
    assert claim(contract, "int nx, int ny, double **a, double **b", body).verdict == verdict


@pytest.mark.parametrize(("text", "is_assumed"), [('"done"', False), ("label", True)])
def test_printing_a_pointer_as_text_is_a_printed_assumption(emit, text, is_assumed):
    source = f"""#include <stdio.h>
        //@ ensures claim: \\result == 0;
        int f(const char *label) {{ printf("%s", {text}); return 0; }}"""
    conditions = emit(source).claim("claim").conditions
    assert any("is a string" in condition for condition in conditions) == is_assumed


def test_one_cell_too_many_beside_a_longer_array(transform):
    assert transform(4, before="double last = x[n];").requires == ("\\valid(x + (0..4))",)


@pytest.mark.parametrize(
    ("n", "loop"),
    [
        (8, "for (int j = 0; at < L; at += dx, j++)"),
        (8, "for (int j = 0; left > 0; left -= dx, j++)"),
        (14, "for (int j = 0; j < (int)(L / dx); j++)"),
    ],
)
def test_a_count_that_rounding_turns_for_some_lengths(transform, n, loop):
    result = transform(n, loop)
    assert result.verdict == "unknown"
    assert "hinges on rounding" in result.reason


def test_a_count_with_room_to_spare_is_steady(transform):
    assert transform(14, "for (int j = 0; j < (int)(L / dx + 0.5); j++)").verdict == "emitted"


@pytest.mark.parametrize(
    ("count", "verdict"),
    [
        ("double dt = 0.1; int m = 3 * dt <= 0.3 ? n : n - 1;", "unknown"),
        ("double dt = 0.1; int m = n; if (3 * dt > 0.3) m--;", "unknown"),
        ("double dt = 0.1; int m = n; if (3 * dt > 0.4) m--;", "emitted"),
    ],
)
def test_a_count_that_a_comparison_sets(claim, count, verdict):
    contract, parameters = "requires n >= 1;" + VECTOR, "int n, double *a, double *b"
    result = claim(contract, parameters, count + DOUBLE.format("m"))
    assert result.verdict == verdict
    assert ("hinges on rounding" in result.reason) == (verdict == "unknown")


def each(body, guard="0 <= i < n"):
    return f"forall {{int i | {guard}}} {body};"


SAME, ONE_MORE = "b[i] == 2*a[i]", DOUBLE.format("n + 1")


@pytest.mark.parametrize("sizes", ["requires n >= 1;", "instance n = 8;"])
@pytest.mark.parametrize(
    ("goals", "body", "verdict"),
    [
        (f"{each(SAME)} ensures b[n] == 2*a[n];", ONE_MORE, "emitted"),
        (f"{each(SAME)} ensures {each(SAME, 'n <= i < 2*n')}", DOUBLE.format("2 * n"), "emitted"),
        (f"b[0] == 2*a[0]; ensures {each(SAME)}", ONE_MORE, "conditional"),
        (each(SAME, "0 <= i < 2*n"), DOUBLE.format("2 * n + 2"), "conditional"),
        (
            each("b[2*i + 1] == a[i+1]"),
            "for (int i = 0; i < n; i++) b[2*i + 1] = a[i+1]; b[2*n] = 0;",
            "emitted",
        ),
        (each(SAME, "0 <= i < 8"), DOUBLE.format("9"), "conditional"),
        (each(SAME, "0 <= i < 8 - 1"), DOUBLE.format("8"), "emitted"),
        (each("b[i] == a[i+1]"), "for (int i = 0; i <= n; i++) b[i] = a[i+1];", "conditional"),
        (each("b[i] == a[i+1]"), "for (int i = 0; i < n; i++) b[i] = a[i+1]; b[n] = 0;", "emitted"),
    ],
)
def test_the_whole_contract_tells_the_size(claim, sizes, goals, body, verdict):
    result = claim(f"{sizes} ensures claim: {goals}", "int n, double *a, double *b", body)
    assert result.verdict == verdict


def test_a_divisor_that_is_no_product_needs_a_requires(claim):
    result = claim(
        "requires n >= 1; ensures claim: *b == 1/(n - 1);",
        "int n, double *b",
        "*b = 1.0 / (n - 1);",
    )
    assert (result.verdict, result.requires) == ("conditional", ("n >= 2",))


@pytest.mark.parametrize(("rate", "verdict"), [(1000, "emitted"), (96000, "unknown")])
def test_an_overflow_at_ordinary_lengths_is_not_assumed_away(claim, rate, verdict):
    contract = f"requires n >= 1; ensures claim: {each(f'b[i] == i*{rate}')}"
    body = f"for (int i = 0; i < n; i++) b[i] = i * {rate};"
    assert claim(contract, "int n, double *b", body).verdict == verdict


@pytest.mark.parametrize(
    ("before", "between", "verdict"),
    [("x[0] = 3 * dx <= 0.3 ? 1 : 0;", "", "emitted"), ("", "if (3 * dx > 0.3) w = 2;", "unknown")],
)
def test_an_edge_on_the_grid_counts_only_after_the_input(claim, before, between, verdict):
    body = f"""double x[2], z[2], w = 1, dx = 0.1; {before}
        //@ input g[i < 2] = x[i];
        {between} z[0] = w * (x[0] + x[1]); z[1] = x[0] - x[1];
        //@ output u[i < 2] = z[i]; ensures claim: u == dft(g);"""
    assert claim("", "void", body).verdict == verdict


@pytest.mark.parametrize("test", ["fabs(z[0]) < 1e-12", "z[0] * z[0] > 1e24"])
def test_a_transform_that_is_wrong_only_at_extreme_scales(claim, test):
    contract = """instance n = 2; input g[i < n] = x[i]; output u[i < n] = z[i];
        ensures claim: u == dft(g);"""
    body = f"z[0] = x[0] + x[1]; z[1] = x[0] - x[1]; if ({test}) z[0] = 0;"
    assert claim(contract, "int n, double *x, double *z", body).verdict == "refuted"


def test_a_claim_that_a_run_may_not_reach_is_not_refuted(claim):
    body = "if (count > 1) return;\n//@ ensures claim: count <= 1;"
    assert claim("", "int count", body).verdict == "unknown"


def test_a_short_row_is_not_given_the_length_of_another(claim):
    contract = r"instance nx = 2, ny = 3; requires \valid(b[0] + (0..2)) && \valid(b[1] + (0..0));"
    body = FILL.format("nx", "ny", "2 * a[i][j]")
    result = claim(contract + GRID, "int nx, int ny, double **a, double **b", body)
    assert (result.verdict, "different lengths" in result.reason) == ("unknown", True)


@pytest.mark.parametrize(
    ("divisor", "requires"), [("h", ("h != 0",)), ("count", ("count != 0",)), ("p->dx", ())]
)
def test_a_global_divisor_needs_a_requires(emit, divisor, requires):
    source = f"""double h; int count; struct grid {{ double dx; }};
        //@ ensures claim: \\result * {divisor} == x;
        double f(struct grid *p, double x) {{ return x / {divisor}; }}"""
    result = emit(source).claim("claim")
    assert (result.verdict, result.requires) == ("conditional" if requires else "emitted", requires)


@pytest.mark.parametrize(("sizes", "verdict"), [("n >= 1", "unknown"), ("n <= 1000", "emitted")])
def test_an_overflow_of_a_value_is_not_assumed_away(claim, sizes, verdict):
    contract = f"requires {sizes}; ensures claim: {each('b[i] == i^3')}"
    body = "for (int i = 0; i < n; i++) b[i] = i * i * i;"
    assert claim(contract, "int n, double *b", body).verdict == verdict


def test_a_limit_near_the_least_int_is_said_in_words(claim):
    contract = f"ensures claim: {each(SAME, '0 <= i < n - 2')}"
    result = claim(contract, "int n, double *a, double *b", DOUBLE.format("n - 2"))
    assert "n - 2 does not overflow" in result.conditions


def test_a_sign_that_is_all_that_a_claim_lacks(claim):
    result = claim("ensures claim: *b <= x;", "double x, double a, double *b", "*b = x + a;")
    assert (result.verdict, result.requires) == ("conditional", ("a <= 0",))


@pytest.mark.parametrize(
    ("test", "verdict"),
    [("argc >= 0", "unknown"), ("argv[argc] == 0", "unknown"), ("argv[argc] != 0", "conditional")],
)
def test_no_arguments_of_main_that_c_rules_out_decide_a_verdict(emit, test, verdict):
    source = f"int main(int argc, char **argv) {{ int k = {test};\n//@ ensures claim: k == 1;\n}}"
    assert emit(source).claim("claim").verdict == verdict


@pytest.mark.parametrize(
    ("goal", "verdict"), [("u == 2*g", "emitted"), ("u/2 == g", "emitted"), ("u == g", "refuted")]
)
def test_vectors_are_compared_with_no_transform(claim, goal, verdict):
    contract = f"input g[i < n] = a[i]; output u[i < n] = b[i]; ensures claim: {goal};"
    assert claim(contract, "int n, double *a, double *b", DOUBLE.format("n")).verdict == verdict


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ('snprintf(s, sizeof s, "u%d", n); fclose(fopen(s, "w"));', "emitted"),
        ('sprintf(s, "u%04d", n); puts(s);', "emitted"),
        ('sprintf(s, "u%d_%d", n, n);', "unknown"),
        ('snprintf(s, 17, "u%d", n);', "unknown"),
        ('snprintf(s, 16, "u%d", n); if (s[0]) return;', "unknown"),
        ('char *p = s; snprintf(s, 16, "u%d", n); if (*p) return;', "unknown"),
        ('FILE *log = 0; fputs("done", log);', "refuted"),
        ("double *t = alloca(2 * sizeof *t); t[1] = 0;", "emitted"),
        ("double *t; t = (double *)alloca(8); t[1] = 0;", "refuted"),
        ("double *t = alloca(8); free(t);", "refuted"),
        ("double *t; { t = alloca(8); } *t = 0;", "unknown"),
    ],
)
def test_output_and_blocks_on_the_stack(emit, code, verdict):
    source = f"""#include <stdio.h>\n#include <stdlib.h>\n//@ {VECTOR}
        void f(int n, double *a, double *b) {{ char s[16] = ""; {code} {DOUBLE.format("n")} }}"""
    assert emit(source).claim("claim").verdict == verdict


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ("plan run end clean", "emitted"),
        ("clean plan run", "emitted"),
        ("plan clean run", "refuted"),
        ("plan run clean end", "refuted"),
    ],
)
def test_no_fftw_plan_outlives_a_cleanup(emit, steps, verdict):
    code = {
        "plan": "fftw_plan p = fftw_plan_r2r_1d(n, a, b, FFTW_REDFT10, FFTW_ESTIMATE);",
        "run": "fftw_execute(p);",
        "end": "fftw_destroy_plan(p);",
        "clean": "fftw_cleanup();",
    }
    source = f"""#include <fftw3.h>
        //@ instance n = 2; input g[i < n] = a[i]; output u[i < n] = b[i]; ensures c: u == dct2(g);
        void f(int n, double *a, double *b) {{ {" ".join(map(code.get, steps.split()))} }}"""
    assert emit(source).claim("c").verdict == verdict
