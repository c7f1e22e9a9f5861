"""Random expressions: the predicted errors hold on one machine, and Coq proves them."""

import random
from fractions import Fraction

import gmpy2
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE, Ieee
from certgen.provers.rounding.domain import FORMATS, Errors
from certgen.tree import Precision, RealFn, RealOp

SMALL = st.integers(-64, 64).map(lambda n: Fraction(n, 16))
PRECISIONS = st.sampled_from(Precision)
EXPRESSIONS = st.recursive(
    st.tuples(SMALL, st.sampled_from([0, Fraction(1, 8), 3]), st.floats(0, 1)),
    lambda inner: (
        st.tuples(st.sampled_from(RealFn), PRECISIONS, inner)
        | st.tuples(st.sampled_from(RealOp), PRECISIONS, inner, inner)
    ),
    max_leaves=6,
)


def evaluate(expression, domain, leaf):
    if isinstance(expression[0], Fraction):
        return leaf(*expression)
    operation, precision, *operands = expression
    apply = domain.unary if isinstance(operation, RealFn) else domain.binary
    return apply(operation, precision)(*(evaluate(operand, domain, leaf) for operand in operands))


def anywhere(low, width, _):
    return FORMATS[Precision.DOUBLE].stored(low, low + width)


def somewhere(low, width, share):
    return gmpy2.mpfr(float(low + width * Fraction(share)))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(EXPRESSIONS)
def test_estimates_hold(expression):
    try:
        estimate = evaluate(expression, Errors(), anywhere).estimate
    except UnsupportedError:
        assume(False)
    exact, rounded = (evaluate(expression, domain, somewhere) for domain in (PRECISE, Ieee()))
    assert estimate.low <= exact <= estimate.high
    assert abs(PRECISE.subtract(rounded, exact)) <= estimate.error


def random_expression(chance, depth):
    if depth == 0:
        return chance.choice(["x", "y", "x", "y", "2", "0", "1", "0.1", "0.7f", "3.0L", "M_PI"])
    a, b = (random_expression(chance, depth - 1) for _ in range(2))
    forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} / (fabs({b}) + y))", f"(-{a})"]
    forms += [f"sin({a})", f"cosf({a})", f"(float)({a} * y)", f"exp(atan({a}))", f"pow({a}, 2)"]
    return chance.choice(forms)


def test_coq_proves_what_python_predicts(verify):
    chance = random.Random(1)
    source = "#include <math.h>\n" + "".join(
        "//@ requires fabs(x) <= 1 && 0.5 <= y <= 2;\n//@ ensures \\round_error(\\result) <= 1;\n"
        f"double f{i}(double x, double y) {{ return {random_expression(chance, 4)}; }}\n"
        for i in range(8)
    )
    assert [claim.verdict for claim in verify(source).claims] == ["proved"] * 8
