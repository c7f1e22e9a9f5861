"""Complex arithmetic, part by part.

A part that is known to be 0 or 1 because it comes from `I` or from a real operand is not
multiplied out. That is exact for finite values, and it never drops a user's operand.
"""

from dataclasses import dataclass

from certgen import tree
from certgen.ctype import Complex
from certgen.frontend.code import Code, Value
from certgen.frontend.conversions import ONE, ZERO, real_constant
from certgen.tree import Expr, Precision, RealFn, RealOp

IMAGINARY_UNIT = Value(Complex(Precision.SINGLE), (ZERO[Precision.SINGLE], ONE[Precision.SINGLE]))


@dataclass(frozen=True)
class Parts:
    """Real operations on the parts of complex numbers of one precision."""

    code: Code
    precision: Precision

    def is_zero(self, a: Expr) -> bool:
        return a is ZERO[self.precision]

    def binary(self, op: RealOp, a: Expr, b: Expr) -> Expr:
        return tree.RealBinary(op, self.precision, a, b, span=self.code.span)

    def unary(self, function: RealFn, a: Expr) -> Expr:
        return tree.RealUnary(function, self.precision, a, span=self.code.span)

    def negative(self, a: Expr) -> Expr:
        return a if self.is_zero(a) else self.unary(RealFn.NEG, a)

    def add(self, a: Expr, b: Expr) -> Expr:
        if self.is_zero(a) or self.is_zero(b):
            return b if self.is_zero(a) else a
        return self.binary(RealOp.ADD, a, b)

    def subtract(self, a: Expr, b: Expr) -> Expr:
        if self.is_zero(a) or self.is_zero(b):
            return self.negative(b) if self.is_zero(a) else a
        return self.binary(RealOp.SUB, a, b)

    def multiply(self, a: Expr, b: Expr) -> Expr:
        if self.is_zero(a) or self.is_zero(b):
            return ZERO[self.precision]
        if a is ONE[self.precision] or b is ONE[self.precision]:
            return b if a is ONE[self.precision] else a
        return self.binary(RealOp.MUL, a, b)

    def divide(self, a: Expr, b: Expr) -> Expr:
        return a if self.is_zero(a) else self.binary(RealOp.DIV, a, b)

    def value(self, real: Expr, imaginary: Expr) -> Value:
        if self.is_zero(real) and self.is_zero(imaginary):
            real = real_constant(self.precision, 0)
        return Value(Complex(self.precision), (real, imaginary))

    def is_full(self, z: Value) -> bool:
        return not any(self.is_zero(part) for part in z.parts)

    def product(self, x: Value, y: Value) -> Value:
        a, b = self.code.shared(x).parts if self.is_full(y) else x.parts
        c, d = self.code.shared(y).parts if self.is_full(x) else y.parts
        return self.value(
            self.subtract(self.multiply(a, c), self.multiply(b, d)),
            self.add(self.multiply(a, d), self.multiply(b, c)),
        )

    def quotient(self, x: Value, y: Value) -> Value:
        c, d = self.code.shared(y).parts if self.is_full(x) or self.is_full(y) else y.parts
        if self.is_zero(d):
            return self.value(self.divide(x.parts[0], c), self.divide(x.parts[1], c))
        if self.is_zero(c):
            return self.value(self.divide(x.parts[1], d), self.negative(self.divide(x.parts[0], d)))
        self.code.assume("complex division is computed as z * conj(w) / |w|^2")
        scaled = self.product(x, self.value(c, self.negative(d)))
        norm = self.add(self.multiply(c, c), self.multiply(d, d))
        return self.quotient(scaled, self.value(norm, ZERO[self.precision]))

    def arithmetic(self, op: RealOp, x: Value, y: Value) -> Value:
        if op is RealOp.MUL:
            return self.product(x, y)
        if op is RealOp.DIV:
            return self.quotient(x, y)
        combine = self.add if op is RealOp.ADD else self.subtract
        return self.value(*map(combine, x.parts, y.parts))

    def exponential(self, z: Value) -> Value:
        real, angle = self.code.shared(z).parts
        turn = self.value(self.unary(RealFn.COS, angle), self.unary(RealFn.SIN, angle))
        if self.is_zero(real):
            return turn
        return self.product(self.value(self.unary(RealFn.EXP, real), ZERO[self.precision]), turn)
