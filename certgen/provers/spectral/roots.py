"""Which roots of unity the checker needs. Call inside `PRECISE.arithmetic()`."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import lcm
from typing import Any

import gmpy2

from certgen import tree
from certgen.evaluator.domains import PRECISE, Mpfr
from certgen.provers.spectral import recognition
from certgen.provers.spectral.trace import Trace
from certgen.tree import Precision, RealFn, RealOp

_OF_ANGLES = (RealFn.SIN, RealFn.COS, RealFn.TAN)
_TO_ANGLES = (RealFn.ASIN, RealFn.ACOS, RealFn.ATAN, RealOp.ATAN2)
_COSINE_FACTORS = (Fraction(1), Fraction(2), Fraction(1, 2), Fraction(4))
_SMALL_PRIMES = [p for p in range(2, 128) if gmpy2.is_prime(p)]


def _has_rational_square(value: Mpfr) -> bool:
    """Where such a root only steers, as in `p > floor(sqrt(n))`, its whole part is enough."""
    return recognition.rational(value * value) is not None


class Roots:
    """Gathers from a trace, or else from a whole run in which it is the domain."""

    def __init__(self) -> None:
        self.order = 4
        self.square_roots: set[tuple[Fraction, Fraction]] = set()
        self._seen: set[Mpfr] = set()

    @staticmethod
    def of(trace: Trace) -> "Roots":
        roots = Roots()
        for node in trace.feeding | trace.decisive:
            if isinstance(node.source, tree.Real):
                roots.add_constant(node.source.meant)
            elif not node.is_data and node.operation in _OF_ANGLES:
                roots.add_angle(node.operands[0].value)
            elif not node.is_data and node.operation in _TO_ANGLES:
                roots.add_angle(node.value)
            elif not node.is_data and node.operation in (RealFn.SQRT, RealOp.POW, RealOp.HYPOT):
                only_steers = node not in trace.feeding
                if not (only_steers and _has_rational_square(node.value)):
                    roots.add_square_root(node.value)
        return roots

    def include(self, orders: Iterable[int]) -> None:
        self.order = lcm(self.order, *orders)

    def add_constant(self, constant: tree.Constant) -> None:
        if isinstance(constant, tree.Cosine):
            self._add_half_turns(constant.half_turns)
        elif isinstance(constant, tree.Root):
            self.add_square_root(abs(PRECISE.constant(tree.Root(Fraction(1), constant.radicand))))

    def add_square_root(self, value: Mpfr) -> None:
        if recognition.rational(value) is not None:
            return
        if square := recognition.rational(value * value):
            whole = square.numerator * square.denominator
            self.include(4 * p for p in _SMALL_PRIMES if gmpy2.remove(whole, p)[1] % 2)
        for factor in _COSINE_FACTORS:
            if abs(value) < factor and (
                turns := recognition.half_turns(gmpy2.acos(value / factor))
            ):
                self.square_roots.add((factor, turns))
                self._add_half_turns(turns)
                return

    def add_angle(self, angle: Mpfr) -> None:
        if angle not in self._seen:
            self._seen.add(angle)
            steps = angle * self.order / (2 * PRECISE.pi)
            if PRECISE.subtract(steps, gmpy2.rint(steps)) and (
                turns := recognition.half_turns(angle)
            ):
                self._add_half_turns(turns)

    def _add_half_turns(self, half_turns: Fraction) -> None:
        self.include([(half_turns / 2).denominator])

    def __getattr__(self, name: str) -> Any:
        return getattr(PRECISE, name)

    def literal(self, node: tree.Real) -> Mpfr:
        self.add_constant(node.meant)
        return PRECISE.literal(node)

    def unary(self, function: RealFn, precision: Precision) -> Callable[[Mpfr], Mpfr]:
        apply = PRECISE.unary(function)

        def noted(operand: Mpfr) -> Mpfr:
            result = apply(operand)
            if function is RealFn.SQRT:
                self.add_square_root(result)
            else:
                self.add_angle(operand if function in _OF_ANGLES else result)
            return result

        return noted if function in (*_OF_ANGLES, *_TO_ANGLES, RealFn.SQRT) else apply
