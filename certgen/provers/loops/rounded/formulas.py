"""A machine's value with a range for each leaf: the twin of `formula` in `Steps/Formula.v`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import MeasureKind, Operator, Sort, Term
from certgen.provers.loops import reals
from certgen.statement.repeatable import fraction
from certgen.tree import Precision, Rational, RealFn, RealOp


@dataclass(frozen=True, slots=True)
class Stored:
    """An open cell of a time loop."""

    precision: Precision
    cell: t.Element
    high: Fraction


@dataclass(frozen=True, slots=True)
class Leaf:
    """An argument or a converted integer, or with no `precision` a cell on entry."""

    precision: Precision | None
    value: Term
    size: Term
    """At least its absolute value. If that is `value`, then `low` is at most it."""
    low: Fraction
    high: Fraction


@dataclass(frozen=True, slots=True)
class Constant:
    precision: Precision
    written: Fraction | None
    """None for an integer that is converted."""
    meant: Fraction

    @property
    def term(self) -> Term:
        return number(self.meant)


@dataclass(frozen=True, slots=True)
class Operation:
    operation: RealOp | RealFn
    precision: Precision
    operands: tuple[Formula, ...]


Formula = Stored | Leaf | Constant | Operation


def number(value: Fraction) -> Term:
    """As Coq's `fraction` spells it."""
    return reals.literal(Rational(value)) or build.real(value)


def as_number(value: Term) -> Term:
    if build.sort_of(value) is Sort.MACHINE:
        return value
    return t.Rounded(t.Origin.GIVEN, Precision.DOUBLE, (value,))


def leaves(formula: Formula) -> Iterator[Stored | Leaf | Constant]:
    if isinstance(formula, Operation):
        yield from (leaf for operand in formula.operands for leaf in leaves(operand))
    else:
        yield formula


def stored_in(formula: Formula) -> list[Stored]:
    return list(dict.fromkeys(leaf for leaf in leaves(formula) if isinstance(leaf, Stored)))


def with_size(formula: Formula, high: Fraction) -> Formula:
    """With that bound on its open cells."""
    match formula:
        case Stored(precision, cell):
            return Stored(precision, cell, high)
        case Operation(operation, precision, operands):
            return Operation(operation, precision, tuple(with_size(o, high) for o in operands))
    return formula


def unrounded(formula: Formula, side: MeasureKind) -> Term:
    match formula:
        case Stored(cell=cell):
            return t.Measure(side, cell)
        case Leaf(value=value) | Constant(term=value):
            return value
    operands = [unrounded(operand, side) for operand in formula.operands]
    if isinstance(formula.operation, RealOp):
        return t.Binary(Operator[formula.operation.name], *operands)
    is_identity = formula.operation is RealFn.CONVERT
    return operands[0] if is_identity else t.Unary(formula.operation, operands[0])


def size_of(formula: Formula) -> Term:
    """With each sum made one of absolute values."""
    match formula:
        case Stored(high=high):
            return number(high)
        case Leaf(size=size):
            return size
        case Constant(meant=meant):
            return number(abs(meant))
        case Operation(RealOp() as op, _, (left, right)):
            operator = Operator[op.name] if op in (RealOp.MUL, RealOp.DIV) else Operator.ADD
            return t.Binary(operator, size_of(left), size_of(right))
    return size_of(formula.operands[0])


def source_of(formula: Formula) -> Term | None:
    """Its size if every open cell is 0, unless that is plainly 0."""
    if isinstance(formula, Stored) or size_of(formula) == build.real(0):
        return None
    if not isinstance(formula, Operation):
        return size_of(formula)
    parts = [part for part in map(source_of, formula.operands) if part]
    if formula.operation in (RealOp.MUL, RealOp.DIV):
        return t.Binary(Operator[formula.operation.name], *parts) if parts[1:] else None
    return t.Binary(Operator.ADD, *parts) if parts[1:] else next(iter(parts), None)


def spelled(formula: Formula, spell: Callable[[Term], str]) -> str:
    match formula:
        case Stored(precision, cell, high):
            return f"(Stored {precision.value} {spell(cell)} {fraction(high)})"
        case Leaf(rounding, value, size, low, high):
            head = f"Received {rounding.value}" if rounding else "Given"
            extent = f"Between {fraction(low)}" if size == value else f"Below {spell(size)}"
            return f"({head} {spell(value)} ({extent} {fraction(high)}))"
        case Constant(precision, None, meant):
            return f"(Integer {precision.value} ({meant}))"
        case Constant(precision, Fraction() as written, meant):
            return f"(Written {precision.value} {fraction(written)} {fraction(meant)})"
    assert isinstance(formula, Operation)
    head = "Combined" if isinstance(formula.operation, RealOp) else "Applied"
    operands = " ".join(spelled(operand, spell) for operand in formula.operands)
    return f"({head} {formula.operation.value} {formula.precision.value} {operands})"
