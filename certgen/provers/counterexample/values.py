"""Chooses scalars and cells that meet the hypotheses, one after another.

Each gets a preferred value if that will do, or else one at or near the edge of what is allowed.
"""

import itertools
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from certgen import tree
from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.terms import Operator, Sort, Term, Variable
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.scene import Bound, Scene
from certgen.provers.counterexample.facts import Fact, signed
from certgen.provers.counterexample.functions import Scalar
from certgen.statement.entry import Entry
from certgen.tree import Relation

CellKey = tuple[str, tuple[int, ...]]
_MOST_ATTEMPTS = 1500


def holds(scene: Scene, term: Term, bound: Bound) -> bool:
    try:
        return bool(scene.value(term, bound))
    except UnsupportedError:
        return False


def _edges(scene: Scene, term: Term, bound: Callable[[Scalar], Bound]) -> Iterator[Scalar]:
    """Where the sides of a comparison would meet, if they were linear in one unknown."""
    for comparison in [term] if isinstance(term, t.Compare) else walk.find(t.Compare, term):
        for left, right in itertools.product(signed(comparison.left), signed(comparison.right)):
            try:
                one, two = (
                    scene.value(t.Binary(Operator.SUB, left, right), bound(x)) for x in (1, 2)
                )
            except (UnsupportedError, KeyError):
                continue
            if one != two and not one.imag and not two.imag:
                yield PRECISE.subtract(
                    PRECISE.number(1), PRECISE.number(one.real) / (two - one).real
                )


def _is_equation(term: Term) -> bool:
    return isinstance(term, t.Compare) and term.relation is Relation.EQ


def _defines(equation: Term, is_wanted: Callable[[Term], bool]) -> bool:
    return (
        isinstance(equation, t.Compare)
        and _is_equation(equation)
        and any(map(is_wanted, (equation.left, equation.right)))
    )


class ScalarChooser:
    """No real is zero unless it has to be: a divisor that is a parameter is assumed not to be."""

    def __init__(self, scene: Scene, entry: Entry, facts: Sequence[Term]) -> None:
        self._scene, self._types = scene, entry.types
        self._facts = [(fact, {v.name for v in walk.free_variables(fact)}) for fact in facts]
        curved = [b.right for b in walk.find(t.Binary, *facts) if b.operator is Operator.DIV]
        curved += [power.base for power in walk.find(t.Power, *facts)]
        early = walk.find(Variable, *curved)
        self.variables = sorted(
            (v for v in entry.variables if v.name not in entry.fixed),
            key=lambda v: (
                any(_defines(f, partial(operator.eq, v)) for f in facts),
                v.sort is Sort.REAL,
                v not in early,
            ),
        )
        self._attempts = 0

    def choose(
        self, preferred: Bound, at_edges: bool = False, pinned: Sequence[str] = ()
    ) -> Bound | None:
        """`pinned` variables get their preferred values, or there is no choice."""
        self._attempts = 0
        first = {name: preferred[name] for name in pinned}
        if not all(
            holds(self._scene, fact, first) for fact, names in self._facts if names <= set(first)
        ):
            return None
        rest = [variable for variable in self.variables if variable.name not in first]
        return self._extend(first, rest, preferred, at_edges)

    def allow(self, values: Bound) -> bool:
        return all(holds(self._scene, fact, values) for fact, _ in self._facts)

    def _extend(
        self, chosen: Bound, rest: Sequence[Variable], preferred: Bound, at_edges: bool
    ) -> Bound | None:
        if not rest:
            return chosen
        name = rest[0].name
        due = [fact for fact, names in self._facts if name in names and names <= {*chosen, name}]
        for value in self._candidates(rest[0], preferred[name], due, chosen, at_edges):
            self._attempts += 1
            if self._attempts > _MOST_ATTEMPTS:
                return None
            values = {**chosen, name: value}
            if all(holds(self._scene, fact, values) for fact in due):
                found = self._extend(values, rest[1:], preferred, at_edges)
                if found is not None:
                    return found
        return None

    def _candidates(
        self,
        variable: Variable,
        preferred: Scalar,
        due: Sequence[Term],
        chosen: Bound,
        at_edges: bool,
    ) -> list[Scalar]:
        edges = [
            e
            for fact in due
            for e in _edges(self._scene, fact, lambda x: {**chosen, variable.name: x})
        ]
        if variable.sort is Sort.INT:
            type = self._types.get(variable.name)
            near = [math.floor(edge) + step for edge in edges for step in (0, 1, 2, 3, -1)]
            near.sort(key=lambda n: abs(n - preferred))
            options = [*range(preferred, preferred + 12), *near, *(2**k for k in range(3, 11))]
            return [
                n
                for n in dict.fromkeys(options)
                if not isinstance(type, tree.IntType) or type.min <= n <= type.max
            ]
        if not preferred:
            return [preferred, *edges]
        ends = [edge for edge in edges if edge]
        scaled = [preferred * PRECISE.number(2) ** k for k in (-1, -2, 1, -4, 3, -7, -10, 6)]
        between = [(a + b) / 2 for a, b in itertools.combinations(edges, 2)]
        beyond = [edge + sign * preferred for edge in edges for sign in (1, -1)]
        options = [*ends * at_edges, preferred, *scaled, *between, *beyond, *ends, -preferred]
        return list(dict.fromkeys([*filter(None, options), *edges]))


@dataclass(frozen=True, slots=True)
class _Instance:
    """A fact at one point of its range. Its `Element`s are variables, which `cells` locates."""

    body: Term
    bound: Bound
    cells: Mapping[str, CellKey]


def choose_cells(
    scene: Scene, facts: Sequence[Fact], preferred: Callable[[CellKey], Scalar], at_edges: bool
) -> dict[CellKey, Scalar]:
    """The cells that the facts speak of. The caller confirms that the facts then hold."""
    speaking: dict[CellKey, list[_Instance]] = {}
    for instance in (one for fact in facts for one in _instances(scene, fact)):
        for key in instance.cells.values():
            speaking.setdefault(key, []).append(instance)

    def is_defined(array: str) -> bool:
        return any(
            _defines(f.body, lambda e: isinstance(e, t.Element) and e.name == array) for f in facts
        )

    late = {array: is_defined(array) for array in {key[0] for key in speaking}}
    chosen: dict[CellKey, Scalar] = {}
    for key in sorted(speaking, key=lambda key: late[key[0]]):
        due = [i for i in speaking[key] if all(k == key or k in chosen for k in i.cells.values())]
        chosen[key] = _cell_value(scene, key, due, chosen, preferred(key), at_edges)
    return chosen


def _instances(scene: Scene, fact: Fact) -> Iterator[_Instance]:
    elements = walk.find(t.Element, fact.body)
    indices = [index for element in elements for index in element.indices]
    is_indirect = bool(walk.find(t.Element, *fact.guards, *indices))
    is_nested = bool(walk.find(t.Forall, fact.body))
    if is_indirect or is_nested:
        return
    names: dict[walk.Node, Variable] = {
        e: Variable(f"#{i}", e.sort) for i, e in enumerate(elements)
    }
    body = walk.rewrite(
        fact.body, lambda node: names[node] if isinstance(node, t.Element) else node
    )
    for point in scene.points(fact.variables, fact.guards, {}):
        cells = {
            names[e].name: (e.name, tuple(scene.value(i, point) for i in e.indices))
            for e in elements
        }
        yield _Instance(body, point, cells)


def _cell_value(
    scene: Scene,
    key: CellKey,
    due: Sequence[_Instance],
    chosen: Mapping[CellKey, Scalar],
    preferred: Scalar,
    at_edges: bool,
) -> Scalar:
    def bound(instance: _Instance) -> Callable[[Scalar], Bound]:
        return lambda x: {
            **instance.bound,
            **{n: x if k == key else chosen[k] for n, k in instance.cells.items()},
        }

    edges = [edge for instance in due for edge in _edges(scene, instance.body, bound(instance))]
    edges.sort(reverse=bool(preferred > 0))
    share = abs(preferred) % 1
    options = [*edges * at_edges, preferred]
    options += [a + share * (b - a) for a, b in itertools.combinations(edges[:4], 2)]
    options += [
        edge + step for edge in edges for step in (0, abs(preferred) or 1, -abs(preferred) or -1)
    ]
    if isinstance(preferred, int):
        options = [math.floor(option) for option in options]
    allowed = (x for x in options if all(holds(scene, i.body, bound(i)(x)) for i in due))
    return next(allowed, preferred)
