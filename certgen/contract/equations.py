"""Reads a `solves` clause as two differential operators. Trusted."""

from dataclasses import dataclass, replace

from certgen.contract import build, calls, operators, walk
from certgen.contract import terms as t
from certgen.contract.context import Context
from certgen.contract.expressions import Elaborator
from certgen.contract.syntax import Syntax, descendants
from certgen.contract.terms import Term
from certgen.errors import UnsupportedError
from certgen.tree import Relation

_LINEAR = "the equation must be linear, with constant coefficients"
_ONE = build.real(1)


@dataclass(frozen=True, slots=True)
class _Addend:
    vector: t.View | t.Stream
    derivative: t.Derivative

    def scaled(self, coefficient: Term) -> "_Addend":
        return replace(self, derivative=replace(self.derivative, coefficient=coefficient))

    def negated(self) -> "_Addend":
        return self.scaled(operators.negative(self.derivative.coefficient))

    @property
    def is_output(self) -> bool:
        return isinstance(self.vector, t.View) and self.vector.moment is t.Moment.CLAIM


def equation(elaborator: Elaborator, parts: tuple[Syntax, ...], context: Context) -> t.Solves:
    """`parts` are the two sides, the axes and perhaps the order."""
    left_side, right_side, axes_node, *order = parts
    axes = tuple(_axis(elaborator, node, context) for node in axes_node.parts)
    reader = _Reader(elaborator, tuple(axis.name for axis in axes), context)
    if len(set(reader.axes)) != len(axes):
        raise axes_node.error("two axes have the same name")
    left, right = reader.addends(left_side), reader.addends(right_side)
    if not any(addend.is_output for addend in left):
        left, right = right, left
    on_output = [a for a in left if a.is_output] + [a.negated() for a in right if a.is_output]
    on_input = [a for a in right if not a.is_output] + [
        a.negated() for a in left if not a.is_output
    ]
    if any(len({addend.vector for addend in side}) != 1 for side in (on_output, on_input)):
        raise left_side.error("the equation must have one input and one output")
    output, input = on_output[0].vector, on_input[0].vector
    if not len(output.shape) == len(input.shape) == len(axes):
        raise axes_node.error("the equation needs one axis for each index of its vectors")
    accuracy = elaborator.constant(order[0], context) if order else None
    if accuracy is not None and not 1 <= accuracy <= calls.HIGHEST_DERIVATIVE:
        raise order[0].error(f"the order is from 1 to {calls.HIGHEST_DERIVATIVE}")
    assert isinstance(output, t.View)
    sides = (tuple(addend.derivative for addend in side) for side in (on_output, on_input))
    return t.Solves(output, input, next(sides), next(sides), axes, accuracy)


def positive_lengths(solves: t.Solves) -> list[Term]:
    """What the axes imply, for lengths that are known on entry and are not constants."""
    lengths = dict.fromkeys(axis.length for axis in solves.axes)
    return [
        t.Compare(Relation.GT, length, build.real(0))
        for length in lengths
        if walk.is_on_entry(length) and not walk.is_constant(length)
    ]


def _axis(elaborator: Elaborator, node: Syntax, context: Context) -> t.Axis:
    name, kind, length_node = node.parts
    if kind.text not in [boundary.value for boundary in t.Boundary]:
        raise kind.error(f"an axis is `periodic`, `dirichlet` or `neumann`, not `{kind.text}`")
    length = elaborator.real(length_node, context.for_sizes())
    if (value := build.rational_value(length, {})) is not None and value <= 0:
        raise length_node.error("the length of an axis must be positive")
    return t.Axis(name.text, t.Boundary(kind.text), length)


@dataclass(frozen=True, slots=True)
class _Reader:
    elaborator: Elaborator
    axes: tuple[str, ...]
    context: Context

    def addends(self, node: Syntax) -> list[_Addend]:
        if not self._has_vector(node):
            if build.rational_value(self._coefficient(node), {}) == 0:
                return []
            raise node.error(f"`{node.text}` is neither the input nor the output", _LINEAR)
        match node.kind:
            case "name":
                return [self._addend(node, (0,) * len(self.axes))]
            case "derivative":
                orders = calls.derivative_orders(self.elaborator, node, self.axes, self.context)
                return [self._addend(replace(node.parts[0], kind="name"), orders)]
            case "group":
                return self.addends(node.parts[0])
            case "negate":
                return [addend.negated() for addend in self.addends(node.parts[0])]
            case "arithmetic":
                return self._combination(*node.parts)
            case "call" if node.parts[0].text == "\\mean":
                raise node.error("leave out the mean: modes that have no solution are dropped")
        raise node.error(_LINEAR, "write derivatives without arguments, as in `\\D[u,{x,2}]`")

    def _addend(self, name: Syntax, orders: tuple[int, ...]) -> _Addend:
        vector = self.elaborator.vector(name, self.context)
        if not isinstance(vector, t.View | t.Stream):
            raise name.error(f"`{name.text}` is neither the input nor the output")
        return _Addend(vector, t.Derivative(_ONE, orders))

    def _combination(self, left: Syntax, sign: Syntax, right: Syntax) -> list[_Addend]:
        if sign.text in ("+", "-"):
            second = self.addends(right)
            return self.addends(left) + [a.negated() if sign.text == "-" else a for a in second]
        if sign.text == "*" and self._has_vector(right):
            left, right = right, left
        if sign.text not in ("*", "/", "@/") or self._has_vector(right):
            raise sign.error(_LINEAR)
        factor = self._coefficient(right)

        def times(own: Term) -> Term:
            if own == _ONE and sign.text == "*":
                return factor
            product = operators.arithmetic(sign, own, factor, in_subscript=False)
            assert isinstance(product, t.Term)
            return product

        return [a.scaled(times(a.derivative.coefficient)) for a in self.addends(left)]

    def _coefficient(self, node: Syntax) -> Term:
        return self.elaborator.real(node, self.context.for_sizes())

    def _has_vector(self, node: Syntax) -> bool:
        return any(
            inner.kind == "derivative"
            or isinstance(self.context.names.get(inner.text), t.View | t.Stream | UnsupportedError)
            for inner in descendants(node)
            if inner.kind in ("name", "derivative")
        )
