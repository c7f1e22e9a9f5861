"""Finds the stage at which an FFT goes wrong.

Each value that a Cooley-Tukey FFT stores is one Fourier coefficient of one coset of the input. A
linear form is that exactly when its support and its spectrum's have sizes whose product is n.
"""

from collections import Counter
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from certgen.errors import Span
from certgen.provers.spectral.trace import Node, Point, Trace, ancestors
from certgen.tree import RealFn, RealOp

LARGEST_SIZE = 2048
_NEGLIGIBLE = 1e-9


def first_bad_store(trace: Trace, shape: Sequence[int]) -> Node | None:
    """Or the first operation that is not linear."""
    points = {n: n.source for n in trace.feeding if isinstance(n.source, Point)}
    most = prod(shape) * (1 if any(point.part for point in points.values()) else 2)
    forms = {node: _unit(point, prod(shape)) for node, point in points.items()}
    uses = Counter(operand for node in trace.steps for operand in node.operands)
    for node in trace.steps:
        form = forms[node] = _form(node, [forms.get(operand) for operand in node.operands])
        if form is None:
            return node
        if node.offset is not None:
            spectrum = np.fft.fftn(form.reshape(shape))
            if _support(form) * _support(spectrum) > most:
                return node
        uses.subtract(node.operands)
        for operand in node.operands:
            if not uses[operand]:
                forms.pop(operand, None)
    return None


def blame_for(store: Node) -> list[Span]:
    """Its own line, then those that stored its operands, made its factors, or combined them."""
    stored: list[Node] = []
    factors: list[Node] = []
    between, waiting = [], list(store.operands)
    while waiting:
        node = waiting.pop()
        if not node.is_data:
            factors.append(node)
        elif node.offset is not None or not node.operands:
            stored.append(node)
        elif node not in between:
            between.append(node)
            waiting += node.operands
    own = _lines([store])
    operands = [line for line in _lines(stored) if line not in own]
    twiddles = _lines(factors) + sorted(_lines(list(ancestors(factors))), reverse=True)
    return list(
        dict.fromkeys([*own, *operands[:1], *twiddles[:1], *_lines(between), *operands, *twiddles])
    )


def _lines(nodes: Sequence[Node]) -> list[Span]:
    return list(dict.fromkeys(node.site.line for node in nodes if node.site))


def _unit(point: Point, size: int) -> Any:
    form = np.zeros(size, complex)
    form[point.position] = -1j if point.part else 1
    return form


def _form(node: Node, operands: list[Any]) -> Any:
    """The `w` for which the value is the real part of `w . input`. Constants have None."""
    first, last = operands[0], operands[-1]
    if node.operation is RealFn.NEG:
        return -first
    if node.operation in (RealOp.ADD, RealOp.SUB):
        sign = 1 if node.operation is RealOp.ADD else -1
        return (0 if first is None else first) + (0 if last is None else sign * last)
    if node.operation is RealOp.MUL and (first is None or last is None):
        return (first if last is None else last) * float(node.operands[last is None].value)
    if node.operation is RealOp.DIV and last is None:
        return first / float(node.operands[1].value)
    return None


def _support(values: Any) -> int:
    sizes = np.abs(values)
    return int(np.count_nonzero(sizes > _NEGLIGIBLE * sizes.max()))
