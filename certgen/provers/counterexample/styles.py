"""The kinds of input that are tried, the most ordinary first.

They keep to the calling conventions: no divisor that is a parameter is zero, a size covers the
code's fixed indices, and no size is so large that plain index arithmetic overflows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from certgen import tree
from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.scene import Bound
from certgen.frontend import traverse
from certgen.statement.entry import Entry

_REALS = (0.5, 0.25, 0.75, 0.375, 0.625, 1.25, 0.875, 1.5, 0.125)
_LARGEST_SIZE = 100_000
_LARGEST_SAFE_SIZE = 1200
"""Its cube fits an `int`."""
_MOST_THRESHOLDS = 6
_CLAMPS = (tree.RealOp.MIN, tree.RealOp.MAX, tree.RealOp.MOD)


@dataclass(frozen=True, slots=True)
class Style:
    preferred: Bound
    """For each scalar."""
    amplitude: float = 1
    """Of the cells that no hypothesis decides."""
    at_edges: bool = False
    """Whether to meet inequalities with nothing to spare."""
    trusts_faults: bool = True
    """False where a calling convention might rule a fault out."""
    is_costly: bool = False


def styles(claim: Claim, entry: Entry, variables: Sequence[t.Variable]) -> Iterator[Style]:
    integers = [v.name for v in variables if v.sort is t.Sort.INT]
    reals = [v.name for v in variables if v.sort is t.Sort.REAL]
    code = list(traverse.walk(*claim.subject.program.functions.values()))
    sizes = _sizes(claim, entry)
    parameters = {parameter.name for parameter in claim.subject.parameters}
    least = _least_size(claim, code)

    def values(size: int, scale: float = 1, turn: int = 0) -> dict[str, object]:
        whole = {name: size + (i + turn) % 3 for i, name in enumerate(integers)}
        numbers = (
            PRECISE.number(scale * _REALS[(i + turn) % len(_REALS)]) for i in range(len(reals))
        )
        return {**whole, **dict(zip(reals, numbers, strict=True))}

    usual = max(4, 2 * least)
    yield Style(values(usual))
    yield Style(values(usual + 1, 1 / 8, turn=1), amplitude=8, at_edges=True)
    yield Style(values(usual + 2, 4, turn=2), amplitude=1 / 2)
    yield Style(values(usual + 9, 1 / 16), at_edges=True, is_costly=len(integers) > 2)
    for size in range(least, min(usual, least + 3)) if integers else ():
        yield Style({**values(size), **dict.fromkeys(integers, size)}, is_costly=True)
    for name in integers:
        yield Style({**values(usual), name: usual + 29}, at_edges=True, is_costly=len(integers) > 3)
    for name in reals:
        usual_values = values(usual)
        yield Style({**usual_values, name: -usual_values[name]}, is_costly=True)  # type: ignore[operator]
    for name in (name for name in integers if name not in sizes):
        for value in (0, 1, 2, 3, -1):
            yield Style({**values(usual), name: value}, trusts_faults=value > 0, is_costly=True)
    for name in (
        name for name in integers if name in parameters and name not in sizes | _counting(code)
    ):
        if isinstance(type := entry.types.get(name), tree.IntType):
            yield from (
                Style({**values(usual), name: n}, is_costly=True) for n in (type.max, type.min) if n
            )
    yield Style(values(usual), amplitude=0, is_costly=True)
    whole, fractional = _thresholds(code)
    for threshold in fractional:
        for sign in (1, -1):
            yield Style(values(usual), amplitude=sign * 32 * threshold, is_costly=True)
        yield Style(values(usual, 4 * threshold), is_costly=True)
    for size in (n + step for n in whole if least <= n <= _LARGEST_SIZE for step in (0, 1)):
        for name in integers:
            is_safe = size <= _LARGEST_SAFE_SIZE
            yield Style({**values(usual), name: size}, trusts_faults=is_safe, is_costly=True)


def _sizes(claim: Claim, entry: Entry) -> set[str]:
    """The integers that limit a range or take part in a subscript."""
    roots = [entry.direct(term) for term in (claim.goal, *(h.term for h in claim.hypotheses))]
    parts: list[walk.Node] = [g for q in walk.find(t.Forall, *roots) for g in walk.unquantify(q)[1]]
    parts += [*walk.find(t.Plus, *roots), *walk.find(t.Element, *roots), *walk.find(t.View, *roots)]
    parts += [o.count for o in entry.objects]
    return {variable.name for variable in walk.find(t.Variable, *parts)}


def _counting(code: Sequence[tree.Node]) -> set[str]:
    """The names of all registers that may reach a loop's test, an address, a size or a call."""

    def names(*roots: tree.Node) -> set[str]:
        return {node.register.name for node in traverse.walk(*roots) if isinstance(node, tree.Var)}

    found: set[str] = set()
    for node in code:
        match node:
            case tree.Loop() | tree.Shift() | tree.Call() | tree.Malloc():
                found |= names(node)
            case tree.Local(size=size) | tree.Zero(size=size) | tree.Copy(size=size):
                found |= names(size)
            case tree.Store(tree.IntType()):
                found |= names(node)
    settings = [(node.target.name, names(node)) for node in code if isinstance(node, tree.Set)]
    while more := {name for target, used in settings if target in found for name in used} - found:
        found |= more
    return found


def _least_size(claim: Claim, code: Sequence[tree.Node]) -> int:
    """One more than any literal that is added to make a subscript, in the code or the claim."""

    def addends(index: tree.Expr) -> Iterator[int]:
        match index:
            case tree.Int(value):
                yield value
            case tree.ToInt(_, operand):
                yield from addends(operand)
            case tree.IntBinary(tree.IntOp.ADD | tree.IntOp.SUB, _, left, right):
                yield from (*addends(left), *addends(right))
            case tree.IntBinary(tree.IntOp.MUL, _, left, right):
                sides = (side for side in (left, right) if not isinstance(side, tree.Int))
                yield from (addend for side in sides for addend in addends(side))

    literals = [
        n
        for s in code
        if isinstance(s, tree.Shift) and s.unit != 1 and s.span.line
        for n in addends(s.count)
    ]
    steps = [step.count for step in walk.find(t.Plus, claim.goal) if step.unit != 1]
    literals += [int(number.value) for number in walk.find(t.Number, *steps)]
    return 1 + max(map(abs, literals), default=0)


def _thresholds(code: Sequence[tree.Node]) -> tuple[list[int], list[float]]:
    """The numbers at which the code changes its ways: what it compares with, and narrow types."""
    whole: dict[int, None] = {}
    fractional: dict[float, None] = {}
    for node in code:
        is_clamp = isinstance(node, tree.RealBinary) and node.op in _CLAMPS
        sides = traverse.walk(node) if is_clamp or isinstance(node, tree.Compare) else ()
        for literal in sides:
            if isinstance(literal, tree.Int) and literal.value > 3:
                whole[literal.value] = None
            elif isinstance(literal, tree.Real) and 1e-200 < literal.written < 1e200:
                fractional[float(literal.written)] = None
        if isinstance(node, tree.ToInt) and node.type.size <= 2:
            whole[node.type.max + 2] = None
    return sorted(whole)[-_MOST_THRESHOLDS:], list(fractional)[:_MOST_THRESHOLDS]
