"""Between terms and rational functions. An atom is any term that is not field arithmetic."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import StuckError
from certgen.provers.accuracy.algebra.ratios import Monomial, Ratio, Symbol
from certgen.tree import RealFn

_FIELD = (Operator.ADD, Operator.SUB, Operator.MUL, Operator.DIV)
_PRIMITIVE = "#primitive"


def primitive_of(function: t.SmoothFunction) -> t.SmoothFunction:
    return replace(function, name=function.name + _PRIMITIVE, smoothness=function.smoothness + 1)


def integrand_of(function: t.SmoothFunction) -> t.SmoothFunction | None:
    """The inverse of `primitive_of`."""
    if not function.name.endswith(_PRIMITIVE):
        return None
    name = function.name.removesuffix(_PRIMITIVE)
    return replace(function, name=name, smoothness=function.smoothness - 1)


def operands(term: Term) -> tuple[Term, ...] | None:
    """None for an atom."""
    match term:
        case t.Number():
            return ()
        case t.Promote(operand) | t.Unary(RealFn.NEG, operand):
            return (operand,)
        case t.Binary(operator, left, right) if operator in _FIELD:
            return left, right
        case t.Power(base, t.Number(exponent)) if exponent >= 0:
            return (base,)
    return None


def arithmetic_nodes(term: Term) -> Iterator[Term]:
    """The term's nodes, down to its atoms and not into them."""
    yield term
    for operand in operands(term) or ():
        yield from arithmetic_nodes(operand)


def atoms_of(term: Term) -> list[Term]:
    return [node for node in arithmetic_nodes(term) if operands(node) is None]


def arguments_of(atom: Term) -> tuple[Term, ...]:
    """A `Sum` and a `Cond` have none: they are equal only where they are spelt alike."""
    match atom:
        case t.Apply(arguments=arguments) | t.Element(indices=arguments):
            return arguments
        case t.Unary(_, operand):
            return (operand,)
        case t.Binary(_, left, right) | t.Power(left, right):
            return left, right
    return ()


def with_arguments(atom: Term, arguments: Sequence[Term]) -> Term:
    match atom:
        case t.Apply():
            return replace(atom, arguments=tuple(arguments))
        case t.Element():
            return replace(atom, indices=tuple(arguments))
        case t.Unary(head, _):
            return t.Unary(head, *arguments)
        case t.Binary(operator):
            return t.Binary(operator, *arguments)
        case t.Power():
            return t.Power(*arguments)
    return atom


def evaluate(term: Term, of_atom: Callable[[Term], Ratio]) -> Ratio:
    if (parts := operands(term)) is None:
        return of_atom(term)
    values = [evaluate(part, of_atom) for part in parts]
    match term:
        case t.Number(value):
            return Ratio.number(value)
        case t.Unary():
            return -values[0]
        case t.Power(_, t.Number(exponent)):
            return values[0] ** int(exponent)
        case t.Binary(Operator.ADD):
            return values[0] + values[1]
        case t.Binary(Operator.SUB):
            return values[0] - values[1]
        case t.Binary(Operator.MUL):
            return values[0] * values[1]
        case t.Binary():
            if not values[1]:
                raise StuckError("a divisor is zero")
            return values[0] / values[1]
    return values[0]


@dataclass(frozen=True, slots=True)
class Sample:
    """A derivative of a smooth function at a point."""

    function: t.SmoothFunction
    orders: tuple[int, ...]
    point: tuple[Ratio, ...]


class Symbols:
    """Numbers the atoms in normal form, in the order in which they are met."""

    def __init__(self) -> None:
        self.atoms: list[Term] = []
        self.samples: dict[Symbol, Sample] = {}
        self.arguments: dict[Symbol, tuple[Ratio, ...]] = {}
        self._numbers: dict[Term, Symbol] = {}
        self._fresh = 0

    def number(self, atom: Term, arguments: tuple[Ratio, ...] = ()) -> Symbol:
        symbol = self._numbers.setdefault(atom, len(self.atoms))
        if symbol == len(self.atoms):
            self.atoms.append(atom)
            self.arguments[symbol] = arguments
            if isinstance(atom, t.Apply):
                self.samples[symbol] = Sample(atom.function, atom.orders, arguments)
        return symbol

    def fresh(self, name: str, sort: Sort = Sort.REAL) -> t.Variable:
        """No user's name ends so."""
        self._fresh += 1
        return t.Variable(f"{name}#_{self._fresh}", sort)

    def is_integer(self, symbol: Symbol) -> bool:
        return build.sort_of(self.atoms[symbol]) is Sort.INT

    def is_integer_polynomial(self, ratio: Ratio) -> bool:
        return (
            ratio.collect(ratio.symbols) is not None
            and all(map(self.is_integer, ratio.symbols))
            and all(value.denominator == 1 for value in ratio.terms.values())
        )

    def within(self, ratio: Ratio) -> set[Symbol]:
        """Its symbols, and those in their arguments."""
        inner = (self.within(a) for symbol in ratio.symbols for a in self.arguments[symbol])
        return set(ratio.symbols).union(*inner)

    def has_samples(self, ratio: Ratio) -> bool:
        return any(symbol in self.samples for symbol in self.within(ratio))

    def sample_term(self, sample: Sample) -> t.Apply:
        return t.Apply(sample.function, sample.orders, tuple(map(self.term, sample.point)))

    def term(self, ratio: Ratio, sort: Sort = Sort.REAL) -> Term:
        """Expanded, with a positive term first if there is one."""
        parts = sorted(ratio.terms.items(), key=lambda part: (part[1] < 0, not part[0]))
        if not parts:
            return t.Number(Fraction(0), sort)
        result = self._monomial(parts[0][0], abs(parts[0][1]), sort)
        result = facts.negate(result) if parts[0][1] < 0 else result
        for monomial, value in parts[1:]:
            join = facts.add if value > 0 else facts.subtract
            result = join(result, self._monomial(monomial, abs(value), sort))
        below = [_raised(self.term(divisor), k) for divisor, k in ratio.divisors.items()]
        return reduce(facts.divide, below, result)

    def factored(self, ratio: Ratio) -> Term:
        coefficient, factors = ratio.whole_factors
        powers = []
        for factor, exponent in factors.items():
            if sum(1 if value > 0 else -1 for value in factor.terms.values()) < 0 or (
                coefficient < 0 and exponent % 2 and min(factor.terms.values()) < 0
            ):
                factor, coefficient = -factor, coefficient * (-1) ** (exponent % 2)
            powers.append((self.term(factor), exponent))
        result = _fraction(abs(coefficient), powers, Sort.REAL)
        return facts.negate(result) if coefficient < 0 else result

    def _monomial(self, monomial: Monomial, value: Fraction, sort: Sort) -> Term:
        powers = [(build.promote(self.atoms[symbol], sort), k) for symbol, k in monomial]
        if sort is Sort.INT:
            powers = [(atom, 1) for atom, k in powers for _ in range(k)]
        return _fraction(value, powers, sort)


def _raised(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else facts.power(base, exponent)


def _fraction(value: Fraction, powers: Sequence[tuple[Term, int]], sort: Sort) -> Term:
    def side(number: int, sign: int) -> list[Term]:
        lead: list[Term] = [] if number == 1 else [t.Number(Fraction(number), sort)]
        return lead + [_raised(base, k * sign) for base, k in powers if k * sign > 0]

    above, below = side(value.numerator, 1), side(value.denominator, -1)
    top = facts.product(above or [t.Number(Fraction(1), sort)])
    return facts.divide(top, facts.product(below)) if below else top
