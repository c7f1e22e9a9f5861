"""Which literals stand for pi, a root, a cosine or a fraction."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certgen import tree
from certgen.frontend.literals import real_literal
from certgen.frontend.readings import describe
from tests.frontend.harness import functions_of, subjects_of


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("3.14159265358979323846", "pi"),
        ("3.141592653589793", "pi"),
        ("3.1415926535897", "pi"),
        ("3.14159265358979311599796346854", "pi"),
        ("3.141592653589793238462643383279502884L", "pi"),
        ("0x1.921fb54442d18p+1", "pi"),
        ("6.28318530717959", "2*pi"),
        ("3.14159265f", "pi"),
        ("3.141593f", "pi"),
        ("6.28318531F", "2*pi"),
        ("1.57079632679489661923", "pi/2"),
        ("0.017453292519943295", "pi/180"),
        ("39.47841760435743", "4*pi^2"),
        ("0.15915494309189535", "1/(2*pi)"),
        ("0.70710678f", "sqrt(2)/2"),
        ("7.071067811865475244e-1", "sqrt(2)/2"),
        ("0.86602540378443864676", "sqrt(3)/2"),
        ("0.577350269189626", "sqrt(3)/3"),
        ("0.559016994374947424", "sqrt(5)/4"),
        ("0.92387953251128674", "cos(pi/8)"),
        ("0.38268343f", "cos(3*pi/8)"),
        ("0.309016994374947", "cos(2*pi/5)"),
        ("0.00153398018628476550", "cos(1023*pi/2048)"),
        ("0.33333333333333", "1/3"),
        ("0.6666666666666666", "2/3"),
        ("0.16666667f", "1/6"),
        ("1.984126984126984e-4", "1/5040"),
        ("0.10000000000000001", "1/10"),
    ],
)
def test_a_literal_that_gives_a_constant_is_read_as_it(text, meaning):
    assert describe(real_literal(text).meant) == meaning


@pytest.mark.parametrize(
    "text",
    [
        *("3.14159", "3.14159265", "3.141592653590", "3.14159f", "3.1415926535899", "0.70710678"),
        *("0.33333", "0.333333f", "0.5", "0.5000000000000000", "0.1f", "1e-300", "0.0", "1e22"),
        *("1.00000000000001", "0.99999999999999", "1.0000001f", "2.7182818284590452354"),
    ],
)
def test_any_other_literal_is_just_that_number(text):
    assert real_literal(text).meant == tree.Rational(Fraction(text.rstrip("f")))


def value_of(constant):
    match constant:
        case tree.PiPower(factor, power):
            return factor * math.pi**power
        case tree.Root(factor, radicand):
            return factor * math.sqrt(radicand)
        case tree.Cosine(half_turns):
            return math.sin((Fraction(1, 2) - half_turns) * math.pi)
    return constant.value


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.floats(1e-30, 1e30), st.integers(0, 20), st.sampled_from(["", "f"]))
def test_a_reading_is_within_the_precision_of_its_literal(x, decimals, suffix):
    literal = real_literal(f"{x:.{decimals}e}{suffix}")
    error = 1e-6 if suffix else 1e-13
    assert value_of(literal.meant) == pytest.approx(float(literal.written), rel=error, abs=0)


def test_the_readings_that_a_function_reaches_are_listed(tmp_path):
    prelude = "static const double tau = 6.28318530717959, unused = 1.4142135623730951;"
    (subject,) = subjects_of(tmp_path, functions_of(["return 0.5 * tau;"], prelude))
    assert subject.assumptions == ("the literal 6.28318530717959 is read as 2*pi",)
