"""The discretisation and interpolation bounds of `coq/Error/Budget.v`, formula for formula."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.printing import show
from certgen.errors import UnsupportedError
from certgen.provers.ranges import Range
from certgen.statement.continuum import Smoothness

RangeOf = Callable[[t.Term], Range | None]


@dataclass(frozen=True, slots=True)
class Limits:
    """Upper bounds, for the equation in the form `u'' = decay u + gain g`."""

    curvature_sign: int
    period: Fraction
    spacing: Fraction
    gain: Fraction
    is_damped: bool
    constant_gain: Fraction
    derivatives: int
    derivative_limit: Fraction
    order: int
    order_constant: Fraction

    @property
    def _input_slope(self) -> Fraction:
        return self.derivative_limit * (self.period / 2) ** (self.derivatives - 1)

    @property
    def _curvature_slope(self) -> Fraction:
        return (1 + self.is_damped) * self.gain * self._input_slope

    @property
    def sampling(self) -> Fraction:
        """Of the spectral solution, over all the functions that the input may sample."""
        p, h = self.period, self.spacing
        if self.derivatives == 1:
            return self._curvature_slope * (h * (p**2 / 78 + self.constant_gain / 3) + h**2 * p / 4)
        response = (p**2 / 26 + self.constant_gain) * self.gain
        return 2 * response * self.derivative_limit * (5 * h / 14) ** self.derivatives

    @property
    def scheme(self) -> Fraction:
        """What a solver adds that is right only to an order."""
        on_each_mode = self.order_constant * self.gain * self.spacing**2
        on_each_mode *= Fraction("3.2") ** (self.order - 2)
        return on_each_mode * 5 * self._input_slope * self.period / 9

    @property
    def discretisation(self) -> Fraction:
        return self.sampling + self.scheme

    @property
    def interpolation(self) -> Fraction:
        return self._curvature_slope * self.period * self.spacing**2 / 16

    @property
    def solution_slope(self) -> Fraction:
        return self._curvature_slope * self.period**2 / 26


def proportions(solves: t.Solves, points: int) -> tuple[int, int]:
    """The axis's lengths in a period, and its spacings in a length."""
    boundary = solves.axes[0].boundary
    return 1 + (boundary is not t.Boundary.PERIODIC), points + (boundary is t.Boundary.DIRICHLET)


def limits_of(
    solves: t.Solves, points: int, constant: Fraction, smooth: Smoothness, range_of: RangeOf
) -> Limits:
    """`constant` is that of `to order p`. Raises `UnsupportedError` if there are none."""

    def ends(term: t.Term) -> Range:
        if (found := range_of(term)) is None:
            help = "give it one in a `requires`, with bounds that are numbers"
            raise UnsupportedError(f"an error bound needs a range for `{show(term)}`", help=help)
        return found

    require_second_order(solves)
    curvature, damping = (ends(_weight(solves.on_output, order)) for order in (2, 0))
    if curvature[0] <= 0 <= curvature[1]:
        raise UnsupportedError("an error bound needs the factor of the derivative kept from 0")
    sign = 1 if curvature[0] > 0 else -1
    least, most = sorted(map(abs, curvature))
    weakest = min(-sign * end for end in damping)
    has_constants = any(damping) and solves.axes[0].boundary is not t.Boundary.DIRICHLET
    if weakest < 0 or (has_constants and weakest == 0):
        raise UnsupportedError("an error bound needs the equation kept from resonance")
    lengths, spacings = proportions(solves, points)
    length = ends(solves.axes[0].length)[1]
    return Limits(
        curvature_sign=sign,
        period=lengths * length,
        spacing=length / spacings,
        gain=max(map(abs, ends(_weight(solves.on_input, 0)))) / least,
        is_damped=any(damping),
        constant_gain=most / weakest if has_constants else Fraction(0),
        derivatives=smooth.order,
        derivative_limit=ends(smooth.limit)[1],
        order=solves.order or 2,
        order_constant=constant,
    )


def require_second_order(solves: t.Solves) -> None:
    on_output, on_input = ({d.orders for d in side} for side in (solves.on_output, solves.on_input))
    if on_output - {(0,)} != {(2,)} or on_input != {(0,)} or solves.order == 1:
        raise UnsupportedError(
            "the error against the true solution of this equation",
            help="it is bounded for `a*\\D[u,{x,2}] + b*u == c*g`, exact or to order 2 or more",
        )


def _weight(derivatives: tuple[t.Derivative, ...], order: int) -> t.Term:
    terms = [d.coefficient for d in derivatives if d.orders == (order,)]
    return reduce(partial(build.binary, t.Operator.ADD), terms) if terms else build.real(0)
