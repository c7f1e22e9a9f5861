"""A stencil as a derivative or an interpolation: the operator, its error, and the claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy

from certgen.inference.stencils import taylor
from certgen.inference.stencils.forms import Expr
from certgen.inference.stencils.grids import Stencil
from certgen.inference.stencils.sheet import Function, Goal, Orders, Sheet, show, signed_sum

Terms = Mapping[tuple[str, Orders], Expr]
"""The coefficient of each derivative of each input."""

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


@dataclass(frozen=True)
class Difference:
    """The expansion of a stencil about `centre`, for steps of 1."""

    centre: tuple[Expr, ...]
    operator: Terms
    error: Terms
    order: int

    @property
    def degree(self) -> int:
        return max(sum(orders) for _, orders in self.operator)

    def coefficients(self, steps: Sequence[Expr]) -> Terms:
        terms = self.operator.items()
        return {key: sympy.factor(c * taylor.power(steps, key[1])) for key, c in terms}

    def error_term(self, source: str, orders: Orders, steps: Sequence[Expr]) -> tuple[Expr, Orders]:
        """Its constant, and the powers of the steps that it has beyond the operator's."""
        below = [o for s, o in self.operator if s == source]
        base = next((o for o in below if all(map(int.__le__, o, orders))), below[0])
        gained = tuple(high - low for high, low in zip(orders, base, strict=True))
        return sympy.factor(self.error[source, orders] * taylor.power(steps, base)), gained

    def accuracy(self, steps: Sequence[Expr], where: str = "") -> str:
        """Such as `order 4, constant 1/30`."""
        constants = {abs(self.error_term(*key, steps)[0].as_coeff_Mul()[0]) for key in self.error}
        constant = f", constant {constants.pop()}" if len(constants) == 1 else ""
        return f"order {self.order}{where}{constant}"


def expand(stencil: Stencil, centre: Sequence[Expr]) -> Difference | None:
    operator: dict[tuple[str, Orders], Expr] = {}
    error: dict[tuple[str, Orders], Expr] = {}
    orders_gained = []
    for source, weights in stencil.items():
        about = taylor.shifted(weights, centre)
        first = taylor.leading(about)
        rest = taylor.leading(about, taylor.degree_of(first) + 1)
        operator |= {(source, orders): c for orders, c in first.items()}
        error |= {(source, orders): c for orders, c in rest.items()}
        orders_gained += [taylor.degree_of(rest) - taylor.degree_of(first)] if rest else []
    return Difference(tuple(centre), operator, error, min(orders_gained)) if error else None


def best_centre(stencil: Stencil) -> tuple[Expr, ...]:
    """The middle of the points that are read."""
    offsets = [offset for weights in stencil.values() for offset in weights]
    return tuple(sympy.Rational(min(on) + max(on), 2) for on in zip(*offsets, strict=True))


def misfit(coefficients: Terms, step_parameters: set[Expr]) -> int:
    """How many coefficients have a stray number in them, or vary with the steps."""
    return sum(
        2 * bool(c.free_symbols & step_parameters) + (abs(c.as_coeff_Mul()[0]) != 1)
        for c in coefficients.values()
    )


def name_of(coefficients: Terms, functions: Mapping[str, Function]) -> str:
    """Such as `second derivative`, `Laplacian` or `u_x + u1_y`."""
    formula = signed_sum((c, functions[s].label(orders)) for (s, orders), c in coefficients.items())
    derivatives, factors = [orders for _, orders in coefficients], set(coefficients.values())
    if len(functions) > 1 or len(factors) > 1:
        return formula
    first, factor = derivatives[0], factors.pop()
    times = {1: "", -1: "minus the "}.get(factor, f"{show(factor)} times the ")
    if not any(first):
        return f"{times}interpolation"
    if len(first) == 1 and first[0] <= len(_ORDINALS):
        return f"{times}{_ORDINALS[first[0] - 1]} derivative"
    if len(derivatives) == len(first) and all(sum(o) == max(o) == 2 for o in derivatives):
        return f"{times}Laplacian in {len(first)}D"
    if len(derivatives) == 1:
        return f"{'mixed' if max(first) < sum(first) else 'partial'} derivative {formula}"
    return formula


def nearest(coefficients: Terms, functions: Mapping[str, Function]) -> tuple[str, str]:
    """The meaning with the stray factors left out, and how the code differs from it."""
    name = name_of(dict.fromkeys(coefficients, sympy.S.One), functions)
    factors = set(coefficients.values())
    if len(factors) == 1:
        return name, f"the result is {show(factors.pop())} times that"
    return name, f"the result is {name_of(coefficients, functions)}"


@dataclass(frozen=True)
class Claims:
    """Writes claims that a value is `coefficients` applied to `functions`."""

    sheet: Sheet
    functions: Mapping[str, Function]
    coefficients: Terms
    steps: Sequence[Expr]
    steps_in_run: Sequence[Expr]

    def goal(
        self, name: str, value: str, point: Sequence[Expr], found: Difference, forall: str = ""
    ) -> Goal:
        """With the leading error term as a bound, or else with the order alone."""
        exact = (
            (-c, self.functions[source].at(point, orders))
            for (source, orders), c in self.coefficients.items()
        )
        error = signed_sum([(sympy.S.One, value), *exact])
        bound = sum(self._bound(found, *key) for key in found.error)
        steps = dict.fromkeys(self.steps)
        order = " + ".join(f"O({show(step**found.order)})" for step in steps)
        texts = (f"fabs({error}) <= {show(bound)}", f"{error} == {order}")
        return Goal(name, tuple(f"{forall} {text}".lstrip() for text in texts))

    def _bound(self, found: Difference, source: str, orders: Orders) -> Expr:
        factor, gained = found.error_term(source, orders, self.steps_in_run)
        size = taylor.magnitude(factor, self.steps_in_run) * taylor.power(self.steps, gained)
        return size * self.sheet.bound(self.functions[source], orders)
