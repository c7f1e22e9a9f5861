"""Symbolic evaluation of expressions: the twin of `Loops/Expressions.v`.

Hints are left on the path in the order in which Coq takes them.
"""

from dataclasses import replace
from typing import assert_never

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.provers.loops import clauses, integers, memory, reals
from certgen.provers.loops.conditions import at_most, below, relate
from certgen.provers.loops.obligations import establish, follows
from certgen.provers.loops.path import Mode, Path, is_opaque, nonzero
from certgen.provers.loops.rounded import values
from certgen.provers.loops.script import Equate, Hint
from certgen.provers.loops.state import Function, Null, Pointer, Unknown, Value
from certgen.provers.polynomial import ZERO, Polynomial, lift, polynomial
from certgen.tree import RealFn, RealOp, Relation

_TOTAL = {
    RealFn[name] for name in ["NEG", "ABS", "SIN", "COS", "ATAN", "SINH", "COSH", "TANH", "EXP"]
}
_DOMAINS = {RealFn.SQRT: Relation.LE, RealFn.LOG: Relation.LT}
_LARGEST_EXPONENT = 64


def evaluate(e: tree.Expr, path: Path) -> Value:
    match e:
        case tree.Int(value):
            return lift(value)
        case tree.Real() | tree.RealBinary() | tree.RealUnary() if path.run.is_rounded:
            return values.result_of(e, lambda operand: real(operand, path), path)
        case tree.Real(meant=meant):
            if (term := reals.literal(meant)) is None:
                raise path.stuck("a literal that is a high power of pi")
            return term
        case tree.Null():
            return Null()
        case tree.GlobalAddress(name):
            return Pointer(list(path.run.claim.subject.program.globals).index(name) + 1, ZERO)
        case tree.FunctionAddress(name):
            return Function(name)
        case tree.Var(register):
            return path.known(path.state.registers.get(register, Unknown()), f"`{register.name}`")
        case tree.Load(type, address):
            return memory.load(type, evaluate(address, path), path)
        case tree.IntBinary(op, type, left, right):
            return integers.operate(op, type, integer(left, path), integer(right, path), path)
        case tree.RealBinary(op, _, left, right):
            return _real_operation(op, real(left, path), real(right, path), path)
        case tree.RealUnary(function, _, operand):
            return _real_function(function, real(operand, path), path)
        case tree.Compare(relation, left, right):
            return lift(int(_compare(relation, evaluate(left, path), evaluate(right, path), path)))
        case tree.Cond(condition, yes, no):
            return evaluate(yes if test(condition, path) else no, path)
        case tree.ToInt(type, operand):
            return integers.wrap(type, integer(operand, path), path)
        case tree.ToReal(precision, operand):
            converted = integers.by_residue(integer(operand, path), path)
            path.hint(Hint("Is", (converted,)))
            term = reals.of_integer(converted)
            return values.received(precision, term) if path.run.is_rounded else term
        case tree.Shift(base, unit, count):
            pointer = memory.as_pointer(evaluate(base, path), path)
            return replace(pointer, offset=pointer.offset + integer(count, path) * unit)
        case tree.Distance(unit, left, right):
            return _distance(unit, evaluate(left, path), evaluate(right, path), path)
        case tree.Input(stream, index):
            return _input(stream, integer(index, path), path)
    assert_never(e)


def _input(stream: int, position: Polynomial, path: Path) -> Term:
    """An entry of an `input` inside a body, as a sample if a hypothesis says that it is one."""
    if path.mode is Mode.GLANCE:
        return path.fresh(Sort.REAL)
    if path.run.is_rounded:
        raise path.stuck("the rounding of an `input` inside a body, for all sizes")
    entry = t.Element(path.run.entry.streams[stream].name, (position.term,), Sort.REAL)
    value: Term = entry
    if sample := clauses.by_equation(entry, path):
        value = sample.new
        path.steps.append(Equate(sample))
    path.hint(Hint("Gives", value=value))
    return value


def integer(e: tree.Expr, path: Path) -> Polynomial:
    if not isinstance(value := evaluate(e, path), Polynomial):
        raise path.stuck("a floating-point number is converted to an integer")
    return value


def real(e: tree.Expr, path: Path) -> Term:
    return as_real(evaluate(e, path), path)


def as_real(value: Value, path: Path) -> Term:
    if isinstance(value, Polynomial | Pointer | Null | Function):
        raise path.stuck("a value that is not a floating-point number is used as one")
    return value


def test(e: tree.Expr, path: Path) -> bool:
    value = integer(e, path)
    if isinstance(e, tree.Compare):
        return value != ZERO
    return _decided(path.test(relate(Relation.NE, value, 0)), path)


def _decided(holds: bool, path: Path) -> bool:
    path.hint(Hint("Yes" if holds else "No"))
    return holds


def _compare(relation: Relation, a: Value, b: Value, path: Path) -> bool:
    match a, b:
        case Polynomial(), Polynomial():
            return _decided(path.test(relate(relation, a, b)), path)
        case Pointer(), Pointer() if (a.region, a.row) == (b.region, b.row):
            return _decided(path.test(relate(relation, a.offset, b.offset)), path)
        case Pointer(), Pointer() if relation in (Relation.EQ, Relation.NE) and not a.row + b.row:
            _require_apart(a, b, path)
            return relation is Relation.NE
        case (Null(), _) | (_, Null()) if relation in (Relation.EQ, Relation.NE):
            return (a == b) == (relation is Relation.EQ)
        case (Pointer() | Null() | Function(), _):
            raise path.stuck("pointers to different objects are compared")
    if path.run.is_rounded:
        raise path.stuck("a comparison of floating-point numbers, which rounding may turn")
    path.real_tests += 1
    comparison = t.Compare(relation, as_real(a, path), as_real(b, path))
    _settle_by_hypotheses(comparison, path)
    return _decided(path.decide(comparison), path)


def _settle_by_hypotheses(comparison: t.Compare, path: Path) -> None:
    """Such as a check of the CFL condition, which the contract spells in another way."""
    names = reals.names_in(comparison)
    is_plain = names and names <= path.run.parameters and not walk.find(t.Apply, comparison)
    if is_plain and path.real_facts and path.real_truth(comparison) is None:
        facts = (fact for fact in (t.Not(comparison), comparison) if follows(fact, path))
        if fact := next(facts, None):
            establish(fact, path)


def _require_apart(a: Pointer, b: Pointer, path: Path) -> None:
    for pointer in (a, b):
        memory.require_span(pointer, lift(1), path)
    path.hint(Hint("Apart", (a.region, b.region)))


def _distance(unit: int, a: Value, b: Value, path: Path) -> Polynomial:
    if not (isinstance(a, Pointer) and isinstance(b, Pointer) and replace(a, offset=b.offset) == b):
        raise path.stuck("pointers to different objects are subtracted")
    distance = (a.offset - b.offset).exact_quotient(unit)
    if distance is None and is_opaque(a.offset - b.offset):
        return polynomial(path.fresh(Sort.INT))
    if distance is None:
        raise path.stuck("pointers that are not whole cells apart are subtracted")
    for condition in (at_most(tree.IntType.I64.min, distance), below(distance, 1 << 63)):
        path.require(condition, "the difference of two pointers may overflow")
    path.hint(Hint("Is", (distance,)))
    return distance


def _real_operation(op: RealOp, x: Term, y: Term, path: Path) -> Term:
    if op is RealOp.DIV and path.mode is Mode.PROVE:
        for factor in reals.factors(y):
            _require_nonzero(factor, path)
    if op.name in Operator.__members__:
        return t.Binary(Operator[op.name], x, y)
    if op is RealOp.POW and path.mode is Mode.GLANCE:
        return path.fresh(Sort.REAL)
    if op is RealOp.POW and isinstance(y, t.Number) and 0 <= y.value <= _LARGEST_EXPONENT:
        path.hint(Hint("Exponent", (int(y.value),)))
        return t.Power(x, build.integer(int(y.value)))
    raise path.stuck(f"this use of `{op.name.lower()}`")


def _require_nonzero(factor: Term, path: Path) -> None:
    """That a parameter is not zero is a calling convention."""
    if isinstance(factor, t.Promote):
        _require_nonzero_integer(polynomial(factor.operand), path)
        return
    holds = path.real_truth(nonzero(factor))
    if holds is False:
        raise path.stuck("a division by zero")
    parts = list(reals.linear_form(factor))
    if not holds and len(parts) == 1 and parts[0] in path.run.entry.variables:
        assert parts[0] is not None
        path.run.conventions[nonzero(parts[0])] = None
        path.real_facts += (nonzero(parts[0]),)
    elif not holds:
        establish(nonzero(factor), path)


def _require_nonzero_integer(value: Polynomial, path: Path) -> None:
    condition = relate(Relation.NE, value, 0)
    if path.evident(condition) or path.proves(below(0, value)):
        return
    if len(value.terms) != 1 or not value.names or not value.names <= set(path.run.entry.types):
        raise path.failure(condition, "a divisor may be zero")
    if value.degree > 1:
        raise path.failure(below(0, polynomial(value.atoms[0].term)), "a divisor may be zero", True)
    path.run.conventions[condition.term] = None
    path.assume(condition)


def _for_sum_of_squares(sign: t.Compare) -> list[Term]:
    """Facts with no sum in them from which the sign follows, or else the sign itself."""
    indices = {total.index.name for total in walk.find(t.Sum, sign)}
    facts = reals.signs_needed(sign.right)
    is_plain = indices and all(indices.isdisjoint(reals.names_in(fact)) for fact in facts)
    return facts if is_plain else [sign]


def _real_function(function: RealFn, x: Term, path: Path) -> Term:
    if function is RealFn.CONVERT:
        return x
    if function not in _TOTAL and function not in _DOMAINS:
        raise path.stuck(f"`{function.name.lower()}` of a value that is not constant")
    if function in _DOMAINS and path.mode is Mode.PROVE:
        inside = t.Compare(_DOMAINS[function], build.real(0), x)
        for fact in _for_sum_of_squares(inside) if function is RealFn.SQRT else [inside]:
            if not path.real_truth(fact):
                establish(fact, path)
    return t.Unary(function, x)
