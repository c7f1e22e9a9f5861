"""Which roots of unity the checker needs. Call inside `PRECISE.arithmetic()`."""

from collections import defaultdict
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
_RADICALS = (RealFn.SQRT, RealOp.POW, RealOp.HYPOT)
_IRRATIONAL = frozenset((*_OF_ANGLES, *_TO_ANGLES, *_RADICALS))
_COSINE_FACTORS = (Fraction(1), Fraction(2), Fraction(1, 2), Fraction(4))
_SMALL_PRIMES = [p for p in range(2, 128) if gmpy2.is_prime(p)]


def _has_rational_square(value: Mpfr) -> bool:
    """Where such a root only steers, as in `p > floor(sqrt(n))`, its whole part is enough."""
    return recognition.rational(value * value) is not None


class Remembering:
    """The precise domain. It keeps each result that may need a root, and computes it once only."""

    def __init__(self) -> None:
        self.literals: list[tree.Real] = []
        self.results: dict[RealFn | RealOp, dict[tuple[Mpfr, ...], Mpfr]] = defaultdict(dict)

    def __getattr__(self, name: str) -> Any:
        return getattr(PRECISE, name)

    def literal(self, node: tree.Real) -> Mpfr:
        self.literals.append(node)
        return PRECISE.literal(node)

    def unary(self, function: RealFn, precision: Precision) -> Callable[..., Mpfr]:
        return self._remembered(function, PRECISE.unary(function))

    def binary(self, op: RealOp, precision: Precision) -> Callable[..., Mpfr]:
        return self._remembered(op, PRECISE.binary(op))

    def _remembered(self, name: RealFn | RealOp, apply: Callable[..., Mpfr]) -> Callable[..., Mpfr]:
        if name not in _IRRATIONAL:
            return apply
        results = self.results[name]

        def remembered(*operands: Mpfr) -> Mpfr:
            if (result := results.get(operands)) is None:
                result = results[operands] = apply(*operands)
            return result

        return remembered


class Roots:
    def __init__(self) -> None:
        self.order = 4
        self.square_roots: set[tuple[Fraction, Fraction]] = set()
        self._seen: set[Mpfr] = set()

    @staticmethod
    def of(trace: Trace) -> "Roots":
        """Those that matter to the output or to the run's course."""
        roots = Roots()
        for node in trace.feeding | trace.decisive:
            if isinstance(node.source, tree.Real):
                roots.add_constant(node.source.meant)
            elif node.operation in _IRRATIONAL and not node.is_data:
                operand, feeds = node.operands[0].value, node in trace.feeding
                roots._add_result(node.operation, operand, node.value, feeds)
        return roots

    @staticmethod
    def of_run(run: Remembering, pilot: Trace | None) -> "Roots":
        """A `pilot` says which literals and functions matter. Without one, all do."""
        roots = Roots()
        literals, feeding, used = run.literals, set(run.results), set(run.results)
        if pilot:
            nodes = pilot.feeding | pilot.decisive
            literals = [node.source for node in nodes if isinstance(node.source, tree.Real)]
            feeding &= {node.operation for node in pilot.feeding if not node.is_data}
            used &= {node.operation for node in nodes if not node.is_data}
        for literal in literals:
            roots.add_constant(literal.meant)
        for name in used:
            for operands, result in run.results[name].items():
                roots._add_result(name, operands[0], result, name in feeding)
        return roots

    def _add_result(self, name: RealFn | RealOp, operand: Mpfr, result: Mpfr, feeds: bool) -> None:
        if name not in _RADICALS:
            self.add_angle(operand if name in _OF_ANGLES else result)
        elif feeds or not _has_rational_square(result):
            self.add_square_root(result)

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
