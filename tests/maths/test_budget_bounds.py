"""The discretisation bounds, against errors computed on a much finer grid."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certgen.provers.budget.bounds import Limits

FINE = 1 << 13


def limits(n, period, decay=0, derivatives=1, order_constant=0):
    return Limits(
        curvature_sign=1,
        period=Fraction(period),
        spacing=Fraction(period, n),
        gain=Fraction(1),
        is_damped=bool(decay),
        constant_gain=Fraction(1, decay) if decay else Fraction(0),
        derivatives=derivatives,
        derivative_limit=Fraction(1),
        order=2,
        order_constant=Fraction(order_constant),
    )


def solve(samples, period, decay=0, three_point=False):
    n = len(samples)
    angles = 2 * np.pi * np.fft.rfftfreq(n)
    symbol = -(((2 * np.sin(angles / 2) if three_point else angles) * n / period) ** 2) - decay
    inverse = np.divide(1, symbol, out=np.zeros_like(symbol), where=symbol != 0)
    return np.fft.irfft(np.fft.rfft(samples) * inverse, n)


def integrated(signs, period, times):
    """A periodic function whose derivative of order `times` is at most 1."""
    values = np.repeat(np.array(signs, float), FINE // len(signs))
    values -= values.mean()
    values /= max(1, np.abs(values).max())
    for _ in range(times):
        values = np.cumsum(values - values.mean()) * period / FINE
    return values


def errors(function, n, period, decay=0, three_point=False):
    """At the points, between them, and the true solution's slope."""
    true = solve(function, period, decay)
    computed = solve(function[:: FINE // n], period, decay, three_point)
    lines = np.interp(np.arange(FINE), np.arange(0, FINE, FINE // n), computed, period=FINE)
    distance = np.abs(lines - true)
    return distance[:: FINE // n].max(), distance.max(), np.abs(np.diff(true)).max() * FINE / period


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    signs=st.sampled_from([2, 8, 32, 64]).flatmap(
        lambda count: st.lists(st.sampled_from([-1, 1]), min_size=count, max_size=count)
    ),
    n=st.sampled_from([2, 4, 16, 32]),
    period=st.sampled_from([1, 20]),
    decay=st.sampled_from([0, 1, 50]),
    derivatives=st.integers(1, 4),
    three_point=st.booleans(),
)
def test_no_error_exceeds_its_bound(signs, n, period, decay, derivatives, three_point):
    bound = limits(n, period, decay, derivatives, "0.149" if three_point else 0)
    function = integrated(signs, period, derivatives)
    at_points, between, slope = errors(function, n, period, decay, three_point)
    assert at_points <= bound.discretisation
    assert between <= bound.discretisation + bound.interpolation
    assert slope <= bound.solution_slope


@pytest.mark.parametrize("period", [1, 20])
def test_the_lipschitz_bounds_are_nearly_attained(period):
    n, bound = 64, limits(64, period)
    hats = integrated([1, -1] * (n // 2) + [-1, 1] * (n // 2), period, 1)
    assert bound.discretisation < 2.3 * errors(hats, n, period)[0]
    triangle = integrated([1, -1], period, 1)
    assert bound.solution_slope < 1.25 * errors(triangle, n, period)[2]


@pytest.mark.parametrize("derivatives", [2, 3, 6])
def test_smoother_data_gives_the_higher_order(derivatives):
    coarse, fine = (limits(n, 1, derivatives=derivatives).discretisation for n in (32, 64))
    assert coarse / fine == 2**derivatives
