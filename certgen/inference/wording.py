"""A meaning in words, and as the clause of a contract."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod

import sympy

from certgen.contract.terms import Boundary, TransformKind
from certgen.inference.equations import Equation, Operator
from certgen.inference.vectors import Shape, bare
from certgen.provers.spectral.formulas import Expr, Notation

AXES = "xyz"
_ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth"}
_DOMAINS = {
    Boundary.PERIODIC: "periodic on [0, {length}]",
    Boundary.DIRICHLET: "{u} = 0 at both ends of [0, {length}]",
    Boundary.NEUMANN: "{u}' = 0 at both ends of [0, {length}]",
}


@dataclass(frozen=True)
class Meaning:
    words: str
    clause: str


@dataclass(frozen=True)
class Names:
    input: str
    output: str
    letters: Sequence[str]
    claim: str


def transform(
    kind: TransformKind, factor: Expr, shape: Shape, is_half: bool, names: Names, notation: Notation
) -> Meaning:
    a, b, count = names.input, names.output, prod(size.value for size in shape)
    scale = "unscaled" if factor == 1 else f"scaled by {notation.show(factor)}"
    if kind is TransformKind.DFT_PLUS and factor == sympy.Rational(1, count):
        words, right, factor = f"inverse DFT: sign +, {scale}", f"idft({a})", sympy.Integer(1)
    elif kind is TransformKind.DFT_PLUS:
        words, right = f"DFT, sign +, {scale}", f"dft({a}, +1)"
    elif kind is TransformKind.DFT:
        words, right = f"DFT, sign -, {scale}", f"dft({a})"
    else:
        words, right = f"{kind.name}, {scale}", f"{kind.value}({a})"
    right = right if factor == 1 else f"({notation.in_contract(factor)})*{right}"
    words += f", over {len(shape)} axes" if len(shape) > 1 else ""
    if not is_half:
        return Meaning(words, f"ensures {names.claim}: {b} == {right};")
    letters = names.letters[: len(shape)]
    bounds = [f"0 <= {k} < {bare(size.text)}" for k, size in zip(letters[:-1], shape, strict=False)]
    bounds.append(f"0 <= {letters[-1]} <= {shape[-1].text}/2")
    index = ", ".join(letters)
    quantifier = f"forall {{int {index} | {' && '.join(bounds)}}}"
    clause = f"ensures {names.claim}: {quantifier} {b}[{index}] == {right}[{index}];"
    return Meaning(f"{words}: the lower half of a real input's spectrum", clause)


def solver(
    equation: Equation, boundaries: Sequence[Boundary], names: Names, notation: Notation
) -> Meaning:
    def primed(name: str, orders: Sequence[int]) -> str:
        if len(orders) == 1 or not any(orders):
            return name + "'" * orders[0]
        return f"{name}_{''.join(axis * order for axis, order in zip(AXES, orders, strict=False))}"

    def spelt(name: str, orders: Sequence[int]) -> str:
        parts = "".join(f",{{{axis},{p}}}" for axis, p in zip(AXES, orders, strict=False) if p)
        return f"\\D[{name}{parts}]" if parts else name

    sides = (equation.on_output, names.output), (equation.on_input, names.input)
    words = " = ".join(_side(*side, primed, notation.show, " ") for side in sides)
    clause = " == ".join(_side(*side, spelt, notation.in_contract, "*") for side in sides)
    axes = list(zip(AXES, boundaries, equation.lengths, strict=False))
    domains = [
        _DOMAINS[b].format(u=names.output, length=alone(length, notation.show))
        for _, b, length in axes
    ]
    where = (
        domains[0]
        if len(axes) == 1
        else "; ".join(f"{x}: {d}" for x, d in zip(AXES, domains, strict=False))
    )
    on = ", ".join(
        f"{x}: {b.value}({alone(length, notation.in_contract)})" for x, b, length in axes
    )
    order = f" to order {equation.order}" if equation.order else ""
    return Meaning(
        f"{_verb(equation)} {words}{_less_mean(equation, boundaries, names)}{order}, {where}",
        f"solves {names.claim}: {clause} on {on}{order};",
    )


def _verb(equation: Equation) -> str:
    if any(map(any, equation.on_output)):
        return "solves"
    order = max(map(sum, equation.on_input))
    is_one = len(equation.on_input) == 1 and order in _ORDINALS
    return f"{_ORDINALS[order]} derivative:" if is_one else "computes"


def _less_mean(equation: Equation, boundaries: Sequence[Boundary], names: Names) -> str:
    constant = (0,) * len(boundaries)
    if (
        Boundary.DIRICHLET in boundaries
        or constant in equation.on_output
        or constant not in equation.on_input
    ):
        return ""
    factor = equation.on_input[constant]
    signs = {1: " - ", -1: " + "}
    return f"{signs[factor]}mean({names.input})" if factor in signs else ", less its mean"


def _side(
    operator: Operator,
    name: str,
    derivative: Callable[[str, Sequence[int]], str],
    show: Callable[[Expr], str],
    times: str,
) -> str:
    text = ""
    for orders in sorted(operator, key=lambda orders: (sum(orders), orders), reverse=True):
        is_negative = operator[orders].could_extract_minus_sign()
        size = -operator[orders] if is_negative else operator[orders]
        factor = (
            ""
            if size == 1
            else f"{show(size)}{times}"
            if size.is_Symbol or size.is_Integer
            else f"({show(size)}){times}"
        )
        sign = (" - " if is_negative else " + ") if text else "-" * is_negative
        text += f"{sign}{factor}{derivative(name, orders)}"
    return text


def alone(expr: Expr, spell: Callable[[Expr], str]) -> str:
    """Where it is no factor, `b - a` needs no brackets."""
    return bare(spell(expr)) if expr.is_Symbol else spell(expr)
