"""C's integer operators on polynomials: the twin of `check_int_op` in `Loops/Operations.v`."""

from certgen.contract.terms import Sort
from certgen.provers.loops.bounds import upper_bound
from certgen.provers.loops.conditions import Condition, at_most, below, equal, every
from certgen.provers.loops.path import Mode, Path, is_opaque
from certgen.provers.loops.script import Hint
from certgen.provers.polynomial import (
    ZERO,
    Monomial,
    Polynomial,
    collect,
    lift,
    of_atom,
    polynomial,
    product,
    quotient,
)
from certgen.tree import IntOp, IntType

_MOST_TURNS = 4
"""A remainder by a size is followed while the dividend lies within so many multiples of it."""
_ORDINARY_LENGTH = 2**16
"""Linear arithmetic that overflows sooner is a fault, as a 16-bit counter is."""
_ORDINARY_SIZE = 100


def operate(op: IntOp, type: IntType, x: Polynomial, y: Polynomial, path: Path) -> Polynomial:
    match op:
        case IntOp.ADD:
            return _result(type, x + y, path)
        case IntOp.SUB:
            return _result(type, x - y, path)
        case IntOp.MUL:
            return _result(type, x * y, path)
    if path.mode is Mode.GLANCE and (is_opaque(x) or is_opaque(y)):
        return polynomial(path.fresh(Sort.INT))
    if op not in (IntOp.DIV, IntOp.REM):
        return _on_bits(op, type, x, y, path)
    whole = divide(x, y, path)
    _require_range(type, whole, path)
    path.hint(Hint("Is", (whole,)))
    return whole if op is IntOp.DIV else x - whole * y


def divide(x: Polynomial, y: Polynomial, path: Path) -> Polynomial:
    """A dividend that stays near the divisor, as in a wrap-around, gives one case per quotient."""
    if y.value is not None and y.value > 0:
        is_near = y.value > 2 and path.evident(every([below(-y, x), below(x, y * 3)]))
        if x.value is not None or not is_near:
            return quotient(x, y.value)
    if not path.proves(below(0, y)) and (y.value is not None or not path.test(below(0, y))):
        raise path.failure(below(0, y), "an integer divisor may not be positive", True)
    rows, column = x.divide(y)
    if path.evident(every([at_most(0, column), below(column, y)])) and path.proves(at_most(0, x)):
        return rows
    if not path.evident(below(x, y * _MOST_TURNS)):
        path.learn_rows(x, y)
    sign = 1 if path.test(at_most(0, x)) else -1
    for turns in range(_MOST_TURNS):
        if path.test(below(x * sign, y * (turns + 1))):
            return lift(turns * sign)
    raise path.stuck("a quotient by a size that is not just a wrap-around")


def by_residue(value: Polynomial, path: Path) -> Polynomial:
    """A weight such as `2 + 2*(i % 2)` is a constant in each case."""
    for atom in value.atoms if path.mode is not Mode.GLANCE else ():
        dividend, divisor = atom.division or (ZERO, _MOST_TURNS + 1)
        residue = dividend - of_atom(atom) * divisor
        scale = -dict(value.terms).get((atom,), 0) // divisor
        is_weight = divisor <= _MOST_TURNS and (value - residue * scale).value is not None
        if is_weight and path.evident(at_most(0, dividend)):
            found = next(r for r in range(divisor) if path.test(equal(residue, r)))
            return value + (-residue + found) * scale
    return value


def _on_bits(op: IntOp, type: IntType, x: Polynomial, y: Polynomial, path: Path) -> Polynomial:
    if op in (IntOp.SHL, IntOp.SHR) and y.value is not None and 0 <= y.value < 8 * type.size:
        path.hint(Hint("Bits", (y, lift(1 << y.value))))
        path.require(at_most(0, x), "a negative number may be shifted")
        if op is IntOp.SHL:
            return _result(type, x * (1 << y.value), path)
        path.hint(Hint("Is", (whole := divide(x, lift(1 << y.value), path),)))
        return whole
    if op in (IntOp.AND, IntOp.OR, IntOp.XOR) and x.value is not None and y.value is not None:
        result = {"AND": x.value & y.value, "OR": x.value | y.value, "XOR": x.value ^ y.value}
        path.hint(Hint("Constants", (x, y, lift(result[op.name]))))
        return lift(result[op.name])
    if op is IntOp.AND and y.value and 0 < y.value < type.max and not y.value & (y.value + 1):
        path.hint(Hint("Bits", (lift(y.value.bit_length()), y + 1)))
        lent = 0 if path.test(at_most(0, x)) else 1
        path.require(at_most(-y - 1, x), "a mask is applied to a negative number")
        path.hint(Hint("Is", (whole := divide(x + (y + 1) * lent, y + 1, path) - lent,)))
        return x - whole * (y + 1)
    raise path.stuck("an operation on the bits of a number that is not constant")


def _result(type: IntType, value: Polynomial, path: Path) -> Polynomial:
    if not type.signed:
        return wrap(type, value, path)
    _require_range(type, value, path)
    return value


def wrap(type: IntType, value: Polynomial, path: Path) -> Polynomial:
    """A number just below 0 wraps around. One that grows with a size is held not to."""
    modulus = type.max - type.min + 1
    if value.value is not None:
        wrapped = lift((value.value - type.min) % modulus + type.min)
    else:
        wrapped = value.divide(lift(modulus))[1] if type.size >= 4 else value
        if not type.signed and path.mode is not Mode.GLANCE and _is_negative(wrapped, path):
            wrapped += modulus
        _require_range(type, wrapped, path)
    times = quotient(value - wrapped, modulus)
    path.hint(Hint("Fits") if times == ZERO else Hint("Wraps", (times,)))
    return wrapped


def _is_negative(value: Polynomial, path: Path) -> bool:
    """Where a product may be negative, the fault lies with its factors."""
    return value.degree == 1 and not path.test(at_most(0, value))


def _require_range(type: IntType, value: Polynomial, path: Path) -> None:
    if path.mode is not Mode.PROVE or path.evident(
        every([at_most(type.min, value), at_most(value, type.max)])
    ):
        return
    for signed, limit in ((-value, -type.min), (value, type.max)):
        condition = at_most(signed, limit)
        if limit and path.branch().proves(at_most(signed, 0)):
            condition = at_most(signed, 0)
        if not path.proves(condition):
            convention = _small_enough(type, signed, limit, path)
            if convention is None:
                raise path.failure(condition, f"`{type.name.lower()}` arithmetic may overflow")
            path.run.limits.setdefault(convention, path.span)
            path.assume(convention)


def _small_enough(type: IntType, value: Polynomial, limit: int, path: Path) -> Condition | None:
    """That the sizes keep `value` within `limit`, if no size has a wider type."""
    bound = upper_bound(value, path)
    if bound is None or type.size < 4 or not limit:
        return None
    types = [path.run.entry.types.get(name) for name in bound.names]
    if not types or not all(isinstance(t, IntType) and t.size <= type.size for t in types):
        return None
    bound = _rounder(_without_quotients(bound), path)
    size = _ORDINARY_LENGTH if bound.degree == 1 else _ORDINARY_SIZE
    ordinary = bound.replace(dict.fromkeys(bound.atoms, lift(size))).constant
    convention = at_most(bound, limit)
    is_possible = ordinary <= limit and not path.evident(convention.negation)
    return convention if is_possible and convention not in path.facts else None


def _without_quotients(bound: Polynomial) -> Polynomial:
    """With `x` for each `c * (x / c)` that is added, as where a loop goes tile by tile."""
    total = ZERO
    for monomial, factor in bound.terms:
        parts = []
        for atom in monomial:
            dividend, divisor = atom.division or (of_atom(atom), 1)
            is_whole = factor > 0 and factor % divisor == 0
            parts.append(dividend if is_whole else of_atom(atom))
            factor //= divisor if is_whole else 1
        total += product(parts) * factor
    return total


def _rounder(bound: Polynomial, path: Path) -> Polynomial:
    """Without what is subtracted, so that one convention serves many indices."""

    def is_idle(monomial: Monomial, factor: int) -> bool:
        return factor < 0 and all(path.evident(at_most(0, of_atom(atom))) for atom in monomial)

    kept = collect(term for term in bound.terms if not is_idle(*term))
    return kept if kept.degree == bound.degree else bound
