"""Loops for all sizes: what is proved, what is assumed, and what is not."""

import re
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings, strategies

from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.frontend.load import load
from certgen.provers.accuracy.analyst import ANALYST
from certgen.provers.loops.search import search
from certgen.statement.conditions import conditions_of, requires_of

DOUBLED = "ensures doubled: forall {int i | 0 <= i < n} y[i] == 2*x[i];"


def program(body, contract=DOUBLED, parameters="int n, const double *x, double *y"):
    return f"/*@ {contract} */\nvoid f({parameters})\n{{\n    {body}\n}}\n"


@pytest.fixture
def assumed(tmp_path):
    """The conditions of a proof, and the `requires` that the contract lacks."""

    def assumed(source):
        (tmp_path / "f.c").write_text(source)
        (claim,) = claims_of(load([tmp_path / "f.c"]).subjects[0], {})
        frame, _ = search(claim, ANALYST)
        return conditions_of(claim, frame), requires_of(claim, frame)

    return assumed


@pytest.mark.parametrize(("file", "count"), [("shapes.c", 11), ("rows.c", 4), ("in_main.c", 4)])
def test_every_shape_of_loop_is_proved(verify, file, count):
    report = verify(Path(__file__).with_name(file))
    assert [claim.verdict for claim in report.claims] == ["proved"] * count


def test_coq_rejects_a_changed_tree(emit):
    certificate = emit(program("for (int i = 0; i < n; i++) y[i] = 2 * x[i];"))
    certificate.replace("Program.v", "*.[Double]", "+.[Double]")
    result = certificate.make()
    assert result.returncode != 0
    assert "Proof.v" in result.stdout


def test_coq_rejects_a_wrong_count_of_trips(emit):
    certificate = emit(program("for (int i = 0; i < n; i++) y[i] = 2 * x[i];"))
    certificate.replace("Proof.v", "summarise 0%Z n'", "summarise 0%Z (n' + 1)%Z")
    result = certificate.make()
    assert result.returncode != 0
    assert "Proof.v" in result.stdout


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("for (int i = 1; i < n; i++) y[i] = y[i - 1] * x[i];", "earlier trips"),
        ("for (int i = 0; i < n; i++) y[i] = 2 * x[i - 1];", "outside `x`"),
        ("for (short i = 0; i < n; i++) y[i] = 2 * x[i];", "overflow"),
        ("double s; for (int i = 0; i < n; i++) y[i] = s * x[i];", "before it is set"),
        ("for (double t = 0; t < 1; t += 0.1) y[0] = t;", "hinges"),
        ("double t = 0; for (int i = 0; i < 20; i++) if ((t += 0.1) >= 1) break;", "hinges"),
    ],
)
def test_a_wrong_program_is_not_proved(assumed, body, reason):
    with pytest.raises(UnsupportedError, match=reason) as error:
        assumed(program(body))
    assert error.value.span.line == 4


ROWS = "double **a = malloc(n * 8); for (int i = 0; i < n; i++) a[i] = calloc(%s, 8);"


@pytest.mark.parametrize(
    ("length", "body", "reason"),
    [
        ("n", "for (int i = 0; i < n; i++) y[i] = a[i][i + 1];", "outside"),
        ("n", "for (int i = 0; i < n; i++) free(a[i]); y[0] = a[0][0];", "after it is freed"),
        ("n", "for (int i = 0; i < n; i++) free(a[i]); free(a[n - 1]);", "after it is freed"),
        ("i + 1", "y[0] = a[0][0];", "differ in length"),
    ],
)
def test_a_wrong_use_of_rows_is_not_proved(assumed, length, body, reason):
    source = program(ROWS % length + body, "requires n >= 1; ensures y[0] == 0;")
    with pytest.raises(UnsupportedError, match=reason):
        assumed("#include <stdlib.h>\n" + source)


def test_coq_rejects_a_row_in_the_wrong_place(emit):
    source = program(ROWS % "n" + "y[0] = a[n - 1][0];", "requires n >= 1; ensures y[0] == 0;")
    certificate = emit("#include <stdlib.h>\n" + source)
    adoption = re.search(r"(adopt \S+ \S+) \S+\.", certificate.text("Proof.v"))
    certificate.replace("Proof.v", adoption[0], f"{adoption[1]} 0%Z.")
    result = certificate.make()
    assert result.returncode != 0
    assert "Proof.v" in result.stdout


def test_a_stray_access_to_a_row_needs_a_valid(assumed):
    source = program(
        "for (int i = 0; i < n; i++) for (int j = 0; j <= n; j++) u[i][j] = 0;",
        "ensures forall {int i, j | 0 <= i < n && 0 <= j < n} u[i][j] == 0;",
        "int n, double **u",
    )
    assert assumed(source)[1] == ("forall {int r | 0 <= r < n} \\valid(u[r] + (0..n))",)


def test_a_wrong_stencil_inside_main_is_refuted(emit):
    source = Path(__file__).with_name("in_main.c").read_text().replace("(2 * dx)", "dx")
    certificate = emit(source, function="main")
    assert certificate.claim("slope").verdict == "refuted"
    assert "certgen_input1[" in certificate.text("reproducers/c1_main_slope.c")


def test_a_claim_is_not_about_a_real_that_has_no_closed_form(assumed):
    body = "double p = 1; for (int i = 0; i < n; i++) p *= x[i]; y[0] = p;"
    with pytest.raises(UnsupportedError, match="gives `p` no closed form"):
        assumed(program(body, "requires n >= 1; ensures y[0] >= 0;"))


@settings(
    max_examples=4,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(tile=strategies.integers(5, 100), gap=strategies.integers(0, 1))
def test_tiles_are_proved_only_if_they_leave_no_gap(assumed, tile, gap):
    body = f"""for (int k = 0; k < n; k += {tile + gap})
        for (int i = k; i < k + {tile} && i < n; i++) y[i] = 2 * x[i];"""
    with pytest.raises(UnsupportedError) if gap else nullcontext():
        assert assumed(program(body))[1] == ()


def test_extents_divisors_and_least_sizes_are_conventions(assumed):
    conditions, lacking = assumed(
        program(
            "y[0] = x[1]; for (int i = 1; i < n; i++) y[i] = x[i] / h;",
            "ensures forall {int i | 0 < i < n} y[i] == x[i] / h;",
            "int n, double h, const double *x, double *y",
        )
    )
    assert {"n >= 2", "h != 0", "\\valid(y + (0..n - 1))"} <= set(conditions)
    assert lacking == ()


def test_a_stray_access_needs_a_valid(assumed):
    _, lacking = assumed(program("for (int i = 0; i <= n; i++) y[i] = 2 * x[i];"))
    assert lacking == ("\\valid(x + (0..n))", "\\valid(y + (0..n))")


def test_an_unsigned_size_that_may_wrap_needs_a_least_value(assumed):
    source = program(
        "for (unsigned long i = 0; i < n - 1; i++) y[i] = x[i];",
        "ensures forall {int i | 0 <= i < n - 1} y[i] == x[i];",
        "unsigned long n, const double *x, double *y",
    )
    assert assumed(source)[1] == ("n >= 1",)


def test_only_sizes_are_assumed_not_to_overflow(assumed):
    _, lacking = assumed("/*@ ensures \\result == a + b; */ int f(int a, int b) { return a + b; }")
    assert "a + b <= 2147483647" in lacking
