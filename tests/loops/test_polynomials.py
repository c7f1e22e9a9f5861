"""The normal form of integers agrees with plain arithmetic."""

import operator

from hypothesis import given, settings
from hypothesis import strategies as st

from certgen.provers.loops.conditions import relate
from certgen.provers.polynomial import ZERO, lift, polynomial, quotient, variable
from certgen.tree import Relation

NUMBERS = st.integers(-9, 9)
POLYNOMIALS = st.recursive(
    NUMBERS.map(lift) | st.sampled_from("in").map(variable),
    lambda parts: st.builds(operator.add, parts, parts) | st.builds(operator.mul, parts, parts),
    max_leaves=6,
)
POINTS = st.fixed_dictionaries({"i": NUMBERS.map(lift), "n": NUMBERS.map(lift)})
QUICK = settings(max_examples=60, derandomize=True, deadline=None)


@QUICK
@given(POLYNOMIALS, POLYNOMIALS.filter(lambda p: p != ZERO and p.terms[0][1] > 0))
def test_division_loses_nothing(dividend, divisor):
    whole, rest = dividend.divide(divisor)
    assert whole * divisor + rest == dividend


@QUICK
@given(POLYNOMIALS, st.integers(1, 5), POINTS)
def test_a_remainder_is_as_in_c_and_survives_printing(dividend, divisor, point):
    remainder = dividend - quotient(dividend, divisor) * divisor
    value = dividend.substitute(point).value
    assert (
        polynomial(remainder.term).substitute(point).value == value - int(value / divisor) * divisor
    )


@QUICK
@given(st.sampled_from(Relation), POLYNOMIALS, POLYNOMIALS, POINTS)
def test_a_condition_keeps_its_meaning(relation, left, right, point):
    compare = getattr(operator, relation.name.lower())
    expected = compare(left.substitute(point).value, right.substitute(point).value)
    condition = relate(relation, left, right)
    assert condition.substitute(point).truth == expected
    assert condition.negation.substitute(point).truth != expected
