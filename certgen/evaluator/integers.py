"""The slow and the undefined cases of `coq/C/Integers.v`. Compiled code inlines the rest."""

from typing import NoReturn

from certgen.evaluator.faults import UndefinedBehaviour
from certgen.tree import IntType


def describe(type: IntType) -> str:
    return f"a {8 * type.size}-bit {'signed' if type.signed else 'unsigned'} integer"


def wrap(type: IntType, value: int) -> int:
    return type.min + (value - type.min) % (type.max - type.min + 1)


def out_of_range(type: IntType, left: int, symbol: str, right: int, result: int) -> int:
    if type.signed:
        raise UndefinedBehaviour(
            f"signed overflow: {left} {symbol} {right} is {result}, "
            f"which does not fit {describe(type)}"
        )
    return wrap(type, result)


def truncated_quotient(left: int, right: int) -> int:
    size = abs(left) // abs(right)
    return size if (left < 0) == (right < 0) else -size


def quotient(type: IntType, left: int, right: int) -> int:
    if right == 0:
        raise UndefinedBehaviour(f"integer division of {left} by zero")
    result = truncated_quotient(left, right)
    fits = type.min <= result <= type.max
    return result if fits else out_of_range(type, left, "/", right, result)


def remainder(type: IntType, left: int, right: int) -> int:
    return left - right * quotient(type, left, right)


def bad_shift(type: IntType, left: int, symbol: str, right: int) -> NoReturn:
    raise UndefinedBehaviour(f"the shift {left} {symbol} {right} is undefined for {describe(type)}")


def bad_conversion(type: IntType, value: int) -> NoReturn:
    shown = value if abs(value) < 10**30 else "a huge number"
    raise UndefinedBehaviour(f"conversion of {shown} to {describe(type)}, which it does not fit")
