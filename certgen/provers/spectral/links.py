"""Finds the lines of each link of a chain in a trace. Call inside `PRECISE.arithmetic()`.

A line *scales* if each value that it computes is a multiple of one that it reads. One that scales
modes is the diagonal, and one that scales points of the input or output is the scale factor. The
other lines are the transforms.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import gmpy2

from certgen.contract import terms as t
from certgen.errors import Span
from certgen.evaluator.domains import Mpfr
from certgen.evaluator.scene import close
from certgen.evaluator.start import noise
from certgen.provers.spectral.modes import Grid, Mode
from certgen.provers.spectral.trace import SEEDS, Node, Point, Site, Trace, ancestors, ratio
from certgen.tree import RealFn, RealOp

_MOST_FACTORS = 2
"""On a line such as `u[i] = z[i] * h / n`."""


@dataclass(frozen=True, slots=True)
class _Coefficient:
    """The real (0) or imaginary (1) part of a mode of the input, and its first value."""

    mode: Mode
    part: int
    value: Mpfr


class Links:
    """With no `grid`, the chain is a transform and has no diagonal."""

    def __init__(self, trace: Trace, grid: Grid | None) -> None:
        self._trace = trace
        self.round_trip = prod(grid.periods) if grid else 1
        """What the two transforms multiply by, at the size that was traced."""
        self._by_site: dict[Site, list[Node]] = defaultdict(list)
        for node in trace.steps:
            assert node.site
            self._by_site[node.site].append(node)
        points = [node for node in trace.feeding if isinstance(node.source, Point)]
        self._outputs = [part for parts in trace.output.values() for part in parts]
        self._coefficients = _coefficients(grid, points) if grid else {}
        scaling = self._scaling(self._coefficients)
        self.diagonal = [s for s in self._by_site if s in scaling or self._turns_modes(s)]
        self._before = self._uniform(points, self.diagonal)
        self._after = self._uniform(self._outputs, self.diagonal + self._before)
        self.scale = self._before + self._after
        self.forward, self.backward = self._transforms()

    @property
    def factor(self) -> Mpfr:
        """What the lines of `scale` multiply by."""
        ends = (self._by_site[site][-1] for site in self._before[-1:])
        outputs = [node for node in self._outputs if node.other]
        return prod(
            (
                *(node.value / _unscaled(node, self._before).value for node in ends if node.value),
                *(node.value / _unscaled(node, self._after).value for node in outputs[:1]),
            ),
            start=gmpy2.mpfr(1),
        )

    @property
    def sign(self) -> int:
        """Of the first transform's exponent, going by the first cell to hold mode 1 or -1."""
        first: dict[int, tuple[int, bool]] = {}
        for node in self._entering:
            found = self._coefficients.get(node.ratio)
            if (
                found
                and node.offset is not None
                and found.mode[-1] == 1
                and not any(found.mode[:-1])
            ):
                seen = node.offset, node.value / found.value > 0
                first[found.part] = min(first.get(found.part, seen), seen)
        return 1 if len(first) == 2 and first[0][1] != first[1][1] else -1

    def lines(self, sites: Iterable[Site]) -> tuple[Span, ...]:
        """In the innermost function that holds the whole chain."""
        depth = self._common_depth
        return tuple(sorted({(*site.calls, site.line)[depth] for site in sites}))

    def factor_lines(self, modes: Sequence[Mode] | None = None) -> list[Span]:
        """Where the diagonal's factors are computed, nearest first: for these modes, or for all."""
        sizes = {tuple(map(abs, mode)) for mode in modes or ()}
        level = [
            factor
            for site in self.diagonal
            for node in self._by_site[site]
            if modes is None or self._sizes_of(node) in sizes
            for factor in node.operands
            if not factor.is_data
        ]
        lines: dict[Span, None] = {}
        while level:
            lines |= dict.fromkeys(node.site.line for node in level if node.site)
            level = list(dict.fromkeys(operand for node in level for operand in node.operands))
        return list(lines)

    def _sizes_of(self, node: Node) -> tuple[int, ...] | None:
        found = self._coefficients.get(_unscaled(node, self.diagonal).ratio)
        return tuple(map(abs, found.mode)) if found else None

    @cached_property
    def _common_depth(self) -> int:
        levels = zip(*(site.calls for site in self._by_site), strict=False)
        differing = (depth for depth, calls in enumerate(levels) if len(set(calls)) > 1)
        return next(differing, min((len(site.calls) for site in self._by_site), default=0))

    @property
    def _entering(self) -> list[Node]:
        operands = (o for site in self.diagonal for n in self._by_site[site] for o in n.operands)
        return [node for node in operands if node.other and node.site not in self.diagonal]

    def _scaling(self, ratios: Iterable[float | None]) -> list[Site]:
        known = set(ratios) - {None}
        return [
            site
            for site, nodes in self._by_site.items()
            if all(_scales(node, known) for node in nodes) and self._factors(site)
        ]

    def _turns_modes(self, site: Site) -> bool:
        """Whether it reads only modes, and multiplies them by factors that are no twiddles."""
        nodes = self._by_site[site]
        read = (o for node in nodes for o in node.operands if o.other and o.site != site)
        if not self._coefficients or not all(o.ratio in self._coefficients for o in read):
            return False
        factors = (o for node in nodes for o in node.operands if _is_factor(o, node))
        sources = ancestors(factors)
        has_parameter = any(isinstance(node.source, t.Variable | t.Read) for node in sources)
        is_plain = len(self._factors(site)) > _MOST_FACTORS and not any(
            node.operation in (RealFn.SIN, RealFn.COS) for node in sources
        )
        return has_parameter or is_plain

    def _uniform(self, points: Sequence[Node], taken: Sequence[Site]) -> list[Site]:
        """The lines that scale these points, all alike."""
        sites = (site for site in self._scaling(n.ratio for n in points) if site not in taken)
        return [site for site in sites if len(self._factors(site)) <= _MOST_FACTORS]

    def _factors(self, site: Site) -> set[Mpfr]:
        products = (n for n in self._by_site[site] if n.operation in (RealOp.MUL, RealOp.DIV))
        return {o.value for node in products for o in node.operands if _is_factor(o, node)}

    def _transforms(self) -> tuple[list[Site], list[Site]]:
        """The other lines, before and after the diagonal."""
        later = {node for site in self.diagonal for node in self._by_site[site]}
        sides: tuple[dict[Site, None], dict[Site, None]] = {}, {}
        for node in self._trace.steps:
            if is_later := not later.isdisjoint(node.operands):
                later.add(node)
            assert node.site
            sides[is_later][node.site] = None
        scaling = {*self.diagonal, *self.scale}
        forward, backward = ([site for site in side if site not in scaling] for side in sides)
        return forward, backward


def _is_factor(operand: Node, product: Node) -> bool:
    return not operand.is_data and any(other.other for other in product.operands)


def _scales(node: Node, known: set[float | None]) -> bool:
    ratios = {n.ratio for n in (node, *node.operands) if n.other}
    return len(ratios) <= 1 and ratios <= known


def _unscaled(node: Node, sites: Sequence[Site]) -> Node:
    """What these scaling lines made `node` from."""
    while node.site in sites:
        node = max((n for n in node.operands if n.is_data), key=lambda n: bool(n.other))
    return node


def _coefficients(grid: Grid, points: list[Node]) -> Mapping[float | None, _Coefficient]:
    """By ratio. A real input's modes `k` and `-k` share theirs, and the first is kept."""
    parts = range(1 + any(isinstance(n.source, Point) and n.source.part for n in points))
    first, second = (
        grid.spectrum(
            [complex(*(noise(seed, j, p) for p in parts)) for j in range(len(grid.modes))]
        )
        for seed in SEEDS
    )
    found: dict[float | None, _Coefficient] = {}
    for mode, a, b in zip(grid.modes, first, second, strict=True):
        for part, (value, other) in enumerate(((a.real, b.real), (a.imag, b.imag))):
            if not close(other, 0, 1):
                found.setdefault(ratio(value, other), _Coefficient(mode, part, value))
    return found
