"""The slow and the undefined cases of `coq/C/Integers.v`. Compiled code inlines the rest."""

from typing import NoReturn

from certgen.arithmetic import truncated_quotient, wrap
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.tree import IntType


def describe(type: IntType) -> str:
    return f"a {8 * type.size}-bit {'signed' if type.signed else 'unsigned'} integer"


def result(type: IntType, left: int, symbol: str, right: int, exact: int) -> int:
    wrapped = wrap(type, exact)
    if wrapped != exact and type.signed:
        raise UndefinedBehaviour(
            f"signed overflow: {left} {symbol} {right} is {exact}, "
            f"which does not fit {describe(type)}"
        )
    return wrapped


def quotient(type: IntType, left: int, right: int) -> int:
    if right == 0:
        raise UndefinedBehaviour(f"integer division of {left} by zero")
    return result(type, left, "/", right, truncated_quotient(left, right))


def remainder(type: IntType, left: int, right: int) -> int:
    return left - right * quotient(type, left, right)


def bad_shift(type: IntType, left: int, symbol: str, right: int) -> NoReturn:
    raise UndefinedBehaviour(f"the shift {left} {symbol} {right} is undefined for {describe(type)}")


def require_fit(type: IntType, value: int) -> None:
    if wrap(type, value) != value:
        shown = value if abs(value) < 10**30 else "a huge number"
        raise UndefinedBehaviour(
            f"conversion of {shown} to {describe(type)}, which it does not fit"
        )
