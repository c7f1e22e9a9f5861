"""The ranges that a claim's hypotheses give its real inputs.

Only steps that `from_ranges` in `coq/Numbers/Ranges.v` can repeat are taken.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.contract.terms import Operator, Term
from certgen.statement.entry import Entry
from certgen.tree import RealFn, Relation

Range = tuple[Fraction, Fraction]
Ends = tuple[Fraction | None, Fraction | None]
"""None where there is no bound."""

_PI = (Fraction(103993, 33102), Fraction(104348, 33215))
"""As in `coq/Numbers/Enclosure.v`."""
_AT_MOST = (Relation.LT, Relation.LE, Relation.EQ)
_AT_LEAST = (Relation.GT, Relation.GE, Relation.EQ)
_ROUNDS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Limit:
    term: t.Variable | t.Read | t.Measure
    """A parameter, a cell on entry, or `\\max_abs` of an input, whose scalars are then meant."""
    low: Fraction
    high: Fraction


class Ranges:
    def __init__(self, claim: Claim, entry: Entry) -> None:
        self._entry = entry
        self._facts = [fact for fact in claim.facts if isinstance(fact, t.Compare)]
        self._low: dict[Term, Fraction] = {}
        self._high: dict[Term, Fraction] = {}
        self._pinned: set[Term] = set()
        for fact in self._facts * _ROUNDS:
            self._learn(fact)

    def limits(self) -> Iterator[Limit]:
        """On the parameters and the memory, but not on the contract's own constants."""
        nodes = (node for fact in self._facts for node in walk.descendants(fact))
        for term in dict.fromkeys(nodes):
            if isinstance(term, t.Variable | t.Read | t.Measure) and _is_unknown(term):
                is_input = not isinstance(term, t.Variable) or term in self._entry.arguments
                low, high = self.ends(term)
                low = -high if isinstance(term, t.Measure) and high is not None else low
                if is_input and self._is_concrete(term) and low is not None and high is not None:
                    yield Limit(term, low, high)

    def of(self, term: Term) -> Range | None:
        """None if it has no bound on some side, or is of a degree above 2."""
        low, high = self.ends(term, products=True)
        return (low, high) if isinstance(low, Fraction) and isinstance(high, Fraction) else None

    def ends(self, term: Term, products: bool = False) -> Ends:
        ends = partial(self.ends, products=products)
        term = self._entry.resolve(term)
        if (value := build.rational_value(term, {})) is not None:
            return value, value
        match term:
            case t.Pi():
                return _PI
            case t.Unary(RealFn.NEG, operand):
                return _scaled(ends(operand), Fraction(-1))
            case t.Binary(Operator.ADD | Operator.SUB as operator, left, right):
                a = ends(left)
                b = _scaled(ends(right), Fraction(1 if operator is Operator.ADD else -1))
                return _sum(a[0], b[0]), _sum(a[1], b[1])
            case t.Binary(Operator.MUL, left, right):
                if (factor := self._constant(right)) is not None:
                    return _scaled(ends(left), factor)
                if (factor := self._constant(left)) is not None:
                    return _scaled(ends(right), factor)
                if products:
                    return _product(self.ends(left), self.ends(right))
            case t.Binary(Operator.DIV, left, right) if divisor := self._constant(right):
                return _scaled(ends(left), 1 / divisor)
            case t.Power(base, t.Number() as exponent) if value := self._constant(base):
                power = build.rational_value(t.Power(build.real(value), exponent), {})
                return power, power
            case t.Power(base, t.Number(2)) if products:
                return _product(self.ends(base), self.ends(base))
        return self._low.get(term), self._high.get(term)

    def _constant(self, term: Term) -> Fraction | None:
        """Its value, if Coq can find that by substituting the equations among the hypotheses."""
        unknowns = (node for node in walk.descendants(term) if _is_unknown(node))
        if not all(unknown in self._pinned for unknown in unknowns):
            return None
        low, high = self.ends(term)
        return low if low == high else None

    def _learn(self, fact: t.Compare) -> None:
        left, right = self._entry.resolve(fact.left), self._entry.resolve(fact.right)
        if fact.relation in _AT_MOST:
            self._order(left, right)
        if fact.relation in _AT_LEAST:
            self._order(right, left)
        for side, other in ((left, right), (right, left)) if fact.relation is Relation.EQ else ():
            if isinstance(side, t.Variable) and self._constant(other) is not None:
                self._pinned.add(side)

    def _order(self, lesser: Term, greater: Term) -> None:
        low, high = self.ends(lesser)[0], self.ends(greater)[1]
        self._narrow(greater, low, None)
        self._narrow(lesser, None, high)
        if isinstance(lesser, t.Unary) and lesser.function is RealFn.ABS and high is not None:
            self._narrow(lesser.operand, -high, high)

    def _narrow(self, term: Term, low: Fraction | None, high: Fraction | None) -> None:
        if _is_unknown(term) and low is not None:
            self._low[term] = max(low, self._low.get(term, low))
        if _is_unknown(term) and high is not None:
            self._high[term] = min(high, self._high.get(term, high))

    def _is_concrete(self, term: Term) -> bool:
        """Whether the instance decides where in memory it lies."""
        resolved = self._entry.resolve(term)
        return isinstance(resolved, t.Variable) or not walk.free_variables(resolved)


def _is_unknown(node: walk.Node) -> bool:
    if isinstance(node, t.Measure):
        return node.kind is t.MeasureKind.MAX_ABS and isinstance(node.operand, t.View | t.Stream)
    return isinstance(node, t.Variable | t.Read) and build.sort_of(node) is t.Sort.REAL


def _sum(a: Fraction | None, b: Fraction | None) -> Fraction | None:
    return None if a is None or b is None else a + b


def _product(a: Ends, b: Ends) -> Ends:
    corners = [x * y for x in a for y in b if x is not None and y is not None]
    return (min(corners), max(corners)) if len(corners) == 4 else (None, None)


def _scaled(ends: Ends, factor: Fraction) -> Ends:
    low, high = (None if end is None else end * factor for end in ends)
    return (low, high) if factor >= 0 else (high, low)
