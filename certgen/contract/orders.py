"""`E == O(dt) + O(dx^2)`: how it is read, and the inequality that it stands for. Trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from typing import TYPE_CHECKING

from certgen.contract import build, operators, walk
from certgen.contract import terms as t
from certgen.contract.context import Context
from certgen.contract.syntax import Syntax, ungrouped
from certgen.contract.terms import Operator, Sort, Term
from certgen.errors import InputError, Span, UnsupportedError
from certgen.tree import RealFn, Relation

if TYPE_CHECKING:
    from certgen.contract.expressions import Elaborator


def big_o(elaborator: Elaborator, comparison: Syntax, context: Context) -> t.BigO | None:
    """Also reads `a == b + O(h)`. None for a comparison that has no `O(...)` on its right."""
    if len(comparison.parts) != 3 or comparison.parts[1].text != "==" or "O" in context.names:
        return None
    addends = list(_addends(comparison.parts[2]))
    bounds = [a for _, a in addends if a.kind == "call" and a.parts[0].text == "O"]
    if not bounds:
        return None
    error = elaborator.real(comparison.parts[0], context)
    for sign, addend in addends:
        if addend not in bounds:
            opposite = Operator.SUB if sign == "+" else Operator.ADD
            error = t.Binary(opposite, error, elaborator.real(addend, context))
    if any(len(bound.parts) != 2 for bound in bounds):
        raise comparison.error("`O` takes 1 argument")
    products = [product for bound in bounds for _, product in _addends(bound.parts[1])]
    sizes = context.for_sizes()
    terms = (
        t.OrderTerm(p.text.replace("@", ""), tuple(_steps(elaborator, p, 1, sizes)))
        for p in products
    )
    return t.BigO(error, tuple(dict.fromkeys(terms)))


def _addends(node: Syntax) -> Iterator[tuple[str, Syntax]]:
    if node.kind == "arithmetic" and node.parts[1].text in ("+", "-"):
        yield from _addends(node.parts[0])
        yield node.parts[1].text, node.parts[2]
    else:
        yield "+", node


def _steps(
    elaborator: Elaborator, node: Syntax, exponent: int, context: Context
) -> Iterator[tuple[Term, int]]:
    """A parenthesised expression is one step. The step of `1/n^2` is `1/n`."""
    if node.kind == "arithmetic" and (sign := node.parts[1].text) in ("*", "/"):
        yield from _steps(elaborator, node.parts[0], exponent, context)
        yield from _steps(
            elaborator, node.parts[2], exponent if sign == "*" else -exponent, context
        )
    elif node.kind == "power":
        exponent *= elaborator.constant(ungrouped(node.parts[1]), context)
        if abs(exponent) > operators.LARGEST_POWER:
            raise node.error(f"an exponent may be at most {operators.LARGEST_POWER}")
        yield from _steps(elaborator, node.parts[0], exponent, context)
    elif (
        build.rational_value(step := operators.ordered(elaborator.number(node, context), node), {})
        != 1
    ):
        if walk.is_constant(step):
            raise node.error(f"`{node.text}` is a constant, so it is no step", "leave it out")
        if build.sort_of(step) is not Sort.INT:
            yield step, exponent
        elif exponent < 0:
            yield build.binary(Operator.DIV, build.real(1), step), -exponent
        else:
            raise node.error(f"`{node.text}` is an integer, so it is no step", "write `O(1/n^2)`")


def steps_of(big_o: t.BigO) -> list[Term]:
    return list(dict.fromkeys(step for order in big_o.terms for step, _ in order.steps))


def inequality(big_o: t.BigO, factor_of: Callable[[t.OrderTerm], Term]) -> Term:
    """`0 < h && h <= 1 ==> fabs(E) <= K*h^2`, with a given factor for each term."""
    small = build.all_of(
        limit
        for step in steps_of(big_o)
        for limit in (
            t.Compare(Relation.LT, build.real(0), step),
            t.Compare(Relation.LE, step, build.real(1)),
        )
    )
    products = [
        reduce(
            lambda product, power: t.Binary(Operator.MUL, product, power),
            (step if n == 1 else t.Power(step, build.integer(n)) for step, n in order.steps),
            factor_of(order),
        )
        for order in big_o.terms
    ]
    bound = reduce(lambda a, b: t.Binary(Operator.ADD, a, b), products)
    return build.implies(small, t.Compare(Relation.LE, t.Unary(RealFn.ABS, big_o.error), bound))


def with_factors(term: Term, factor_of: Callable[[t.OrderTerm], Term]) -> Term:
    """`term` with each `BigO` as its `inequality`."""
    return walk.rewrite(term, lambda n: inequality(n, factor_of) if isinstance(n, t.BigO) else n)


def check_positions(term: Term, span: Span) -> None:
    """Factors are quantified outside the term, which is right only where it is asserted."""
    match term:
        case t.Forall(_, body):
            check_positions(body, span)
        case t.Logic(t.Connective.AND, left, right):
            check_positions(left, span)
            check_positions(right, span)
        case t.Logic(t.Connective.IMPLIES, guard, body) if not walk.find(t.BigO, guard):
            check_positions(body, span)
        case t.BigO(error) if not walk.find(t.BigO, error):
            steps = steps_of(term)
            if any(isinstance(n, t.Local) for step in steps for n in walk.descendants(step)):
                raise UnsupportedError("a step that is a local variable", span)
        case _ if walk.find(t.BigO, term):
            raise InputError("`O(...)` can stand only under `forall`, `&&` and after `==>`", span)
