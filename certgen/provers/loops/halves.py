"""Time loops that take two steps in a trip: from one buffer to another, and back."""

from fractions import Fraction
from itertools import combinations

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.frontend import traverse
from certgen.provers.loops import reals
from certgen.provers.polynomial import polynomial


def second_step(loop: tree.Loop) -> tree.Stmt | None:
    """The sweep of the body that is an earlier one with two arrays exchanged."""
    sweeps = [s for s in traverse.outermost(loop.body) if isinstance(s, tree.Loop | tree.Call)]
    return next((b for a, b in combinations(sweeps, 2) if _is_mirrored(a, b)), None)


def _is_mirrored(first: tree.Stmt, second: tree.Stmt) -> bool:
    one, other = (list(traverse.walk(sweep)) for sweep in (first, second))
    computes = any(isinstance(node, tree.RealBinary | tree.Call) for node in one)
    if not computes or list(map(type, one)) != list(map(type, other)):
        return False
    moves = {(a, b) for a, b in zip(one, other, strict=True) if _is_address(a) and a != b}
    return len(moves) == 2 and all((b, a) in moves for a, b in moves)


def _is_address(node: tree.Node) -> bool:
    is_pointer = isinstance(node, tree.Var) and isinstance(node.register.type, tree.PointerType)
    return is_pointer or isinstance(node, tree.GlobalAddress | tree.FunctionAddress)


def half_a_trip_on(term: Term, trip: str) -> Term:
    if not isinstance(term, t.Promote) or build.sort_of(term.operand) is not Sort.INT:
        return reals.map_parts(term, lambda part: half_a_trip_on(part, trip))
    line = polynomial(term.operand).linear_in(trip)
    if not line or not line[0].value:
        return term
    return t.Binary(Operator.ADD, term, build.real(Fraction(line[0].value, 2)))
