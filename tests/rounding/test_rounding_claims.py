"""Verdicts on `\\round_error`, and what Coq makes of a certificate that is wrong."""

import re
from pathlib import Path

import pytest

SUM = r"""
/*@ instance n = 8;
    input g[i < n] = x[i];
    requires \max_abs(g) <= 1;
    ensures sum: \round_error(\result) <= 1e-14; */
double sum(int n, const double *x)
{
    double total = 0;
    for (int i = 0; i < n; i++)
        total += 0.1 * x[i];
    return total;
}
"""


def function(body, requires="fabs(x) <= 1", bound="1e-10"):
    return (
        "#include <complex.h>\n#include <math.h>\n"
        f"//@ requires {requires};\n//@ ensures error: \\round_error(\\result) <= {bound};\n"
        f"double f(double x, int k) {{\n{body}\n}}\n"
    )


def test_every_feature_is_proved(verify):
    report = verify(Path(__file__).with_name("features.c"))
    assert [claim.verdict for claim in report.claims] == ["proved"] * 9
    assert all(any("libm_within" in line for line in c.conditions) for c in report.claims)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (function("return x > 0.5 ? x : 0;"), "this comparison may depend"),
        (function("return (int)(4 * x);"), "rounding to an integer may depend"),
        (function("return (int)(0.1 * 30);"), "rounding to an integer may depend"),
        (function("return 1 / x;", bound="1"), "this division"),
        (function("return sqrt(x * x);"), "`sqrt`"),
        (function("return x / 3;", requires="x > 0"), "do not bound `x`"),
        (function("return k * x;"), "one value of `k`"),
        (function("return expm1(x);"), "how the library rounds in `expm1`"),
        (function("return creal(1 / (2 + x + I));"), "complex division"),
        (function("return x / 3;", bound="5e-17"), "the best bound that certgen can prove"),
        (function("return x / 1e23;"), "halfway"),
        (function("return x * 8e307 * 2;", bound="1e300"), "overflow"),
    ],
)
def test_unknown(source, reason, emit):
    claim = emit(source).claim("error")
    assert claim.verdict == "unknown"
    assert reason in claim.reason


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (function("return (x + 1e9) - 1e9;"), "is off by"),
        (function("float y = x; return y;"), "is off by"),
        (function("return x * 1e200 * 1e200 / 1e200 / 1e200;"), "overflows"),
        (function("double a[2] = {x, x}; return a[2];"), "past the end"),
    ],
)
def test_refuted(source, reason, emit):
    claim = emit(source).claim("error")
    assert claim.verdict == "refuted"
    assert reason in claim.reason
    assert abs(claim.witness["arguments"]["x"]) <= 1


def test_a_stray_access_is_conditional(emit):
    source = SUM.replace("i < n; i++", "i <= n; i++").replace("0.1 * x[i]", "0 * x[i]")
    assert emit(source).claim("sum").verdict == "conditional"


@pytest.mark.parametrize(
    ("name", "pattern", "new"),
    [
        ("Program.v", r"\*\.\[Double\]", "*.[Single]"),
        ("Proof.v", r"\(1\s+#\s+1\)\]", "(1 # 2)]"),
        ("Proof.v", r"Q2R\s+\((\d+)\s+#", r"Q2R ((\1 * 9 / 10) #"),
    ],
    ids=["precision", "range of the input", "bound"],
)
def test_coq_rejects_a_change(name, pattern, new, emit):
    certificate = emit(SUM)
    found = re.search(pattern, certificate.text(name))
    certificate.replace(name, found[0], found.expand(new))
    result = certificate.make()
    assert result.returncode != 0
    assert re.search(r'Proof.v", line.*\nError:\s+(?!Syntax)', result.stdout)
