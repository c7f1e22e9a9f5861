"""The algebra under the accuracy analysis: rational functions and Peano kernels."""

from collections import Counter
from fractions import Fraction
from math import factorial, prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certgen.provers.accuracy.algebra import kernels
from certgen.provers.accuracy.algebra.ratios import ONE, Ratio, total

quick = settings(max_examples=40, derandomize=True, deadline=None)
monomials = st.tuples(st.integers(-3, 3), st.integers(0, 2), st.integers(-1, 1)).map(
    lambda m: Ratio.symbol(0) ** m[1] * Ratio.symbol(1) ** m[2] * m[0]
)
polynomials = st.lists(monomials, min_size=1, max_size=3).map(total).filter(bool)
weights = st.dictionaries(
    st.tuples(st.integers(-3, 3).filter(bool).map(Fraction), st.just(0)),
    st.integers(-4, 4).filter(bool).map(Fraction),
    min_size=1,
)


@quick
@given(polynomials, polynomials, polynomials)
def test_equal_rational_functions_have_one_normal_form(a, b, c):
    assert a / b + c / a == (a * a + b * c) / (b * a)
    assert a * c / (b * c) == a / b


@quick
@given(polynomials, polynomials)
def test_the_factors_multiply_back(a, b):
    coefficient, factors = (a * a / b).factors
    assert prod((f**k for f, k in factors.items()), start=ONE) * coefficient == a * a / b


@quick
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 3), st.integers(1, 2)), max_size=4))
def test_a_product_of_linear_factors_is_taken_apart(chosen):
    parts = [Ratio.symbol(a) - Ratio.symbol(a + b) * c for a, b, c in chosen]
    assert prod(parts, start=ONE).factors == (1, Counter(parts))


@quick
@given(weights, st.integers(1, 5))
def test_a_peano_constant_lies_between_the_error_on_a_power_and_lagranges(own, degree):
    rule = kernels.remainder(own, degree)
    least, most = abs(kernels.moment(own, degree)), kernels.lagrange_constant(rule)
    assert least <= kernels.constant(rule) <= most * Fraction(100_001, 100_000)


@pytest.mark.parametrize("radius", range(1, 9))
def test_central_differences_have_the_textbook_constants(radius):
    def weight(k):
        size = Fraction(factorial(radius) ** 2, factorial(radius - k) * factorial(radius + k))
        return size / k * (1 if k % 2 else -1)

    own = {(Fraction(k), 0): weight(k) for k in range(-radius, radius + 1) if k}
    expected = Fraction(factorial(radius) ** 2, factorial(2 * radius + 1))
    assert kernels.constant(kernels.remainder(own, 2 * radius + 1)) == expected
