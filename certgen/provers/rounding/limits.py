"""The ranges that a claim's hypotheses give its real inputs.

Only linear steps are taken, so that Coq's `lra` can repeat them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.contract.terms import Operator, Term
from certgen.statement.entry import Entry
from certgen.tree import RealFn, Relation

Range = tuple[Fraction, Fraction]

_PI = (Fraction(103993, 33102), Fraction(104348, 33215))
"""As in `coq/Numbers/Enclosure.v`."""
_AT_MOST = (Relation.LT, Relation.LE, Relation.EQ)
_AT_LEAST = (Relation.GT, Relation.GE, Relation.EQ)
_ROUNDS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Limit:
    term: t.Variable | t.Read | t.Measure
    """A parameter, a cell on entry, or `\\max_abs` of an input."""
    low: Fraction
    high: Fraction


class Ranges:
    def __init__(self, claim: Claim, entry: Entry) -> None:
        self._entry = entry
        facts = [fact for h in claim.hypotheses for fact in walk.conjuncts(h.term)]
        self._facts = [fact for fact in facts if isinstance(fact, t.Compare)]
        self._low: dict[Term, Fraction] = {}
        self._high: dict[Term, Fraction] = {}
        self._pinned: set[Term] = set()
        for fact in self._facts * _ROUNDS:
            self._learn(fact.left, fact.right, fact.relation, _AT_MOST, _AT_LEAST)
            self._learn(fact.right, fact.left, fact.relation, _AT_LEAST, _AT_MOST)

    def limits(self) -> Iterator[Limit]:
        """On the parameters and the memory, but not on the contract's own constants."""
        nodes = (node for fact in self._facts for node in walk.descendants(fact))
        for term in dict.fromkeys(nodes):
            if isinstance(term, t.Variable | t.Read | t.Measure) and _is_unknown(term):
                is_input = not isinstance(term, t.Variable) or term in self._entry.arguments
                if is_input and self._is_concrete(term) and (ends := self.of(term)):
                    yield Limit(term, *ends)

    def of(self, term: Term) -> Range | None:
        """None if it has no bound on some side, or is not linear."""
        term = self._entry.resolve(term)
        if (value := build.rational_value(term, {})) is not None:
            return value, value
        match term:
            case t.Pi():
                return _PI
            case t.Unary(RealFn.NEG, operand):
                return _scaled(self.of(operand), Fraction(-1))
            case t.Binary(Operator.ADD | Operator.SUB as operator, left, right):
                a = self.of(left)
                b = _scaled(self.of(right), Fraction(1 if operator is Operator.ADD else -1))
                return (a[0] + b[0], a[1] + b[1]) if a and b else None
            case t.Binary(Operator.MUL, left, right):
                return _scaled(self.of(left), self._constant(right)) or _scaled(
                    self.of(right), self._constant(left)
                )
            case t.Binary(Operator.DIV, left, right) if divisor := self._constant(right):
                return _scaled(self.of(left), 1 / divisor)
            case t.Power(base, t.Number(exponent)) if value := self._constant(base):
                return self.of(t.Power(build.real(value), build.integer(int(exponent))))
        low = self._low.get(term, Fraction(0) if isinstance(term, t.Measure) else None)
        return (low, self._high[term]) if low is not None and term in self._high else None

    def _constant(self, term: Term) -> Fraction | None:
        """Its value, if Coq can find that by substituting the equations among the hypotheses."""
        unknowns = (node for node in walk.descendants(term) if _is_unknown(node))
        ends = self.of(term) if all(unknown in self._pinned for unknown in unknowns) else None
        return ends[0] if ends and ends[0] == ends[1] else None

    def _learn(
        self,
        side: Term,
        other: Term,
        relation: Relation,
        at_most: tuple[Relation, ...],
        at_least: tuple[Relation, ...],
    ) -> None:
        side, ends = self._entry.resolve(side), self.of(other)
        if ends is None:
            return
        if isinstance(side, t.Unary) and side.function is RealFn.ABS and relation in at_most:
            self._narrow(side.operand, -ends[1], ends[1])
        low = ends[0] if relation in at_least else None
        self._narrow(side, low, ends[1] if relation in at_most else None)
        is_fixed = (
            relation is Relation.EQ and self._constant(self._entry.resolve(other)) is not None
        )
        if is_fixed and isinstance(side, t.Variable):
            self._pinned.add(side)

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


def _scaled(ends: Range | None, factor: Fraction | None) -> Range | None:
    if ends is None or factor is None:
        return None
    low, high = sorted(end * factor for end in ends)
    return low, high
