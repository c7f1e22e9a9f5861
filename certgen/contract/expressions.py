"""Elaborates a contract's expressions into typed terms. Trusted."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise

from certgen import ctype
from certgen.contract import access, build, calls, layout, numbers, operators, orders
from certgen.contract import terms as t
from certgen.contract.context import Abbreviation, Context
from certgen.contract.syntax import DEEPEST_NESTING, Syntax
from certgen.contract.terms import Connective, Sort, Term
from certgen.errors import UnsupportedError
from certgen.frontend.model import InMemory, InRegisters
from certgen.tree import Relation

Value = access.CValue | t.Vector
MOST_OPERATORS = 20_000
SORTS = {"real": Sort.REAL, "double": Sort.REAL, "int": Sort.INT, "integer": Sort.INT}
NULL = access.Address(ctype.Void(), t.Start("NULL", is_global=True))
_BUILT_IN: dict[str, Value] = {
    "\\pi": t.Pi(),
    "I": t.ImaginaryUnit(),
    "\\true": t.Truth(True),
    "\\false": t.Truth(False),
    "\\null": NULL,
    "NULL": NULL,
}
PROTECTED = frozenset({*_BUILT_IN, *calls.NAMES})
"""Names that are never expanded as macros."""


class Elaborator:
    """For one function's contract. No variable that it binds has the name of another in scope."""

    def __init__(self, taken: set[str]) -> None:
        self.taken = taken
        self.literal_limits: set[int] = set()
        """The 8 of `i < 8` or `i < N`, but not the 7 of `i < N - 1`, though that is folded."""
        self._depth = 0
        self._operators = 0

    def value(self, node: Syntax, context: Context) -> Value:
        self._operators += 1
        if self._depth > DEEPEST_NESTING or self._operators > MOST_OPERATORS:
            raise node.error("the contract is too large once its `let`s are expanded")
        method: Callable[[Syntax, Context], Value] = getattr(self, f"_{node.kind}")
        self._depth += 1
        try:
            return method(node, context)
        finally:
            self._depth -= 1

    def term(self, node: Syntax, context: Context) -> Term:
        return access.number(self.value(node, context), context.moment, node)

    def number(self, node: Syntax, context: Context) -> Term:
        return operators.as_number(self.term(node, context))

    def real(self, node: Syntax, context: Context) -> Term:
        return build.promote(operators.ordered(self.number(node, context), node), Sort.REAL)

    def integer(self, node: Syntax, context: Context) -> Term:
        """As inside `[...]`."""
        term = self.number(node, replace(context, in_subscript=True))
        if build.sort_of(term) is not Sort.INT:
            raise node.error(f"`{node.text}` is not an integer")
        return term

    def constant(self, node: Syntax, context: Context) -> int:
        value = None
        with suppress(UnsupportedError):
            value = build.integer_value(self.integer(node, context), {})
        if value is None:
            raise node.error(f"`{node.text}` is not an integer constant")
        return value

    def truth(self, node: Syntax, context: Context) -> Term:
        term = self.term(node, context)
        if build.sort_of(term) is Sort.BOOL:
            return term
        if build.sort_of(term) is not Sort.INT:
            raise node.error(f"`{node.text}` is a number, where a condition is needed")
        return t.Compare(Relation.NE, term, build.integer(0))

    def vector(self, node: Syntax, context: Context) -> t.Vector:
        value = self.value(node, context)
        if not isinstance(value, t.Vector):
            raise node.error(f"`{node.text}` is not a vector", "name one with `input` or `output`")
        return value

    def bind(self, name: str, sort: Sort, context: Context) -> tuple[t.Variable, Context]:
        """Names that are in use further out stay reachable through `let`s, so they are avoided."""
        unique, copy = name, 1
        while unique in self.taken:
            copy += 1
            unique = f"{name}#{copy}"
        self.taken.add(unique)
        variable = t.Variable(unique, sort)
        return variable, context.with_names({name: variable})

    def quantified(
        self, node: Syntax, context: Context, body_of: Callable[[Syntax, Context], Term]
    ) -> t.Forall:
        binders, *guards, body = node.parts
        variables: list[t.Variable] = []
        signs: list[Term] = []
        for word in binders.parts:
            if word.kind != "NAME":
                sort, is_natural = SORTS.get(word.text, Sort.INT), word.kind == "natural"
                continue
            variable, context = self.bind(word.text, sort, context)
            variables.append(variable)
            signs += [t.Compare(Relation.LE, build.integer(0), variable)] * is_natural
        try:
            inner = body_of(body, context)
            for guard in guards:
                inner = build.implies(self.truth(guard, context), inner)
        finally:
            self.taken -= {variable.name for variable in variables}
        return t.Forall(
            tuple(variables), build.implies(build.all_of(signs), inner) if signs else inner
        )

    def _forall(self, node: Syntax, context: Context) -> Value:
        return self.quantified(node, context, self.truth)

    def _exists(self, node: Syntax, context: Context) -> Value:
        return t.Not(self.quantified(node, context, lambda *body: t.Not(self.truth(*body))))

    def _name(self, node: Syntax, context: Context) -> Value:
        name = node.text
        if name in context.names:
            return self._declared(node, context)
        if name in context.scope:
            return context.access.bound(context.scope[name], node)
        if name == access.RESULT:
            if not context.has_result:
                raise node.error("`\\result` has a value only on exit")
            return context.access.result(node)
        if name in _BUILT_IN:
            return _BUILT_IN[name]
        close = get_close_matches(name, [*context.names, *context.scope, *_BUILT_IN], n=1)
        help = f"did you mean `{close[0]}`?" if close else f"declare a constant as `real {name};`"
        raise node.error(f"`{name}` is not declared", help)

    def _declared(self, node: Syntax, context: Context) -> Value:
        match declared := context.names[node.text]:
            case Abbreviation(body, home):
                return self.value(
                    body,
                    replace(
                        context,
                        access=home.access,
                        scope=home.scope,
                        names=home.names,
                        in_subscript=False,
                    ),
                )
            case t.View(moment=t.Moment.CLAIM) if context.moment is t.Moment.ENTRY:
                raise node.error("an output has no value on entry", "name those cells with `input`")
            case t.View() if declared in context.elsewhere:
                help = "put the `output` and its claims in one comment"
                raise UnsupportedError(
                    f"the output `{node.text}` stands elsewhere", node.span, help
                )
            case t.SmoothFunction():
                raise node.error(f"the function `{node.text}` needs arguments")
            case UnsupportedError():
                raise declared
        return declared

    def _number(self, node: Syntax, context: Context) -> Value:
        return numbers.literal(node)

    def _unreadable(self, node: Syntax, context: Context) -> Value:
        raise UnsupportedError(f"the macro `{node.text[2:]}` is no contract expression", node.span)

    def _range(self, node: Syntax, context: Context) -> Value:
        raise node.error("a range can stand only in `\\valid`, `\\separated` and `assigns`")

    def _group(self, node: Syntax, context: Context) -> Value:
        return self.value(node.parts[0], context)

    def _cast(self, node: Syntax, context: Context) -> Value:
        spelling, operand = node.parts
        return numbers.cast(spelling, operators.ordered(self.number(operand, context), operand))

    def _size(self, node: Syntax, context: Context) -> Value:
        value = self.value(node.parts[0], context.without_vectors())
        if isinstance(value, access.Stored) and (size := layout.fixed_size(value.type)):
            return build.integer(size)
        raise UnsupportedError(
            "`sizeof` of anything but an object of fixed size in memory", node.span
        )

    def _index(self, node: Syntax, context: Context) -> Value:
        subscripts: list[Syntax] = []
        base = node
        while base.kind == "index":
            base, *own = base.parts
            subscripts[:0] = own
        value = self.value(base, context)
        index = tuple(self.integer(subscript, context) for subscript in subscripts)
        if isinstance(value, t.Vector):
            self._refuse_ambiguity(base, value, context)
            if len(index) != (axes := len(build.shape_of(value))):
                raise node.error(f"`{base.text}` takes {axes} subscript{'s' * (axes != 1)}")
            return t.Entry(value, index)
        if len(node.parts) > 2:
            raise node.error("an array takes one subscript in each `[...]`")
        for one in index:
            value = context.access.element(value, one, node)
        return value

    def _refuse_ambiguity(self, name: Syntax, vector: t.Vector, context: Context) -> None:
        """An input with the name of its array would silently mean the values on entry."""
        binding = context.scope.get(name.text)
        if not isinstance(binding, InMemory | InRegisters):
            return
        is_const = isinstance(binding.type, ctype.Pointer) and binding.type.to_const
        is_earlier = not isinstance(vector, t.View) or vector.moment is not context.moment
        if is_earlier and not is_const and access.is_pointer(context.access.bound(binding, name)):
            raise name.error(f"`{name.text}` names both a vector and an array", "rename the vector")

    def _member(self, node: Syntax, context: Context) -> Value:
        return access.member(self.value(node.parts[0], context), node.parts[1])

    def _arrow(self, node: Syntax, context: Context) -> Value:
        return access.member(self._dereference(node, context), node.parts[1])

    def _dereference(self, node: Syntax, context: Context) -> Value:
        address = access.pointer(self.value(node.parts[0], context), node)
        return access.Stored(address.target, address.place)

    def _address(self, node: Syntax, context: Context) -> Value:
        value = self.value(node.parts[0], context)
        if not isinstance(value, access.Stored):
            raise node.error(f"`{node.parts[0].text}` has no address")
        return access.Address(value.type, value.place)

    def _call(self, node: Syntax, context: Context) -> Value:
        return calls.call(self, node, context)

    def _derivative_at(self, node: Syntax, context: Context) -> Value:
        return calls.derivative_at(self, node, context)

    def _derivative(self, node: Syntax, context: Context) -> Value:
        raise node.error("outside `solves`, a derivative needs arguments, as in `\\D[f,{x,1}](x)`")

    def operand(self, node: Syntax, context: Context) -> operators.Operand:
        value = self.value(node, context)
        if isinstance(value, t.Vector):
            return value
        if access.is_pointer(value):
            return access.pointer(value, node)
        return access.number(value, context.moment, node)

    def _negate(self, node: Syntax, context: Context) -> Value:
        return operators.negated(self.operand(node.parts[0], context), node)

    def _arithmetic(self, node: Syntax, context: Context) -> Value:
        left_node, sign, right_node = node.parts
        left = self.operand(left_node, context)
        if isinstance(left, access.Address) and sign.text in ("+", "-"):
            count = self.integer(right_node, context)
            count = count if sign.text == "+" else operators.negative(count)
            return context.access.shifted(left, count, node)
        right = self.operand(right_node, context)
        return operators.arithmetic(sign, left, right, context.in_subscript)

    def _power(self, node: Syntax, context: Context) -> Value:
        base, exponent = (self.number(part, context) for part in node.parts[:2])
        return operators.power(base, exponent, context.in_subscript, node)

    def _comparison(self, node: Syntax, context: Context) -> Value:
        signs, sides = node.parts[1::2], node.parts[::2]
        if big_o := orders.big_o(self, node, context):
            return big_o
        operators.check_chain(signs)
        links = zip(signs, pairwise(sides), strict=True)
        return build.all_of(self._link(sign, *pair, context) for sign, pair in links)

    def _link(self, sign: Syntax, left: Syntax, right: Syntax, context: Context) -> Term:
        operands = self.operand(left, context), self.operand(right, context)
        if NULL in operands:
            return operators.null_test(sign, operands[1] if operands[0] == NULL else operands[0])
        is_limit = sign.text == "<" and not re.search("[-+/]", right.text)
        if is_limit and isinstance(limit := operands[1], t.Number) and limit.sort is Sort.INT:
            self.literal_limits.add(int(limit.value))
        return operators.compared(sign, *operands)

    def _deny(self, node: Syntax, context: Context) -> Value:
        return t.Not(self.truth(node.parts[0], context))

    def _logic(self, connective: Connective, node: Syntax, context: Context) -> Term:
        return t.Logic(connective, *(self.truth(part, context) for part in node.parts))

    def _both(self, node: Syntax, context: Context) -> Value:
        return self._logic(Connective.AND, node, context)

    def _either(self, node: Syntax, context: Context) -> Value:
        return self._logic(Connective.OR, node, context)

    def _implies(self, node: Syntax, context: Context) -> Value:
        return self._logic(Connective.IMPLIES, node, context)

    def _equivalent(self, node: Syntax, context: Context) -> Value:
        forwards = self._logic(Connective.IMPLIES, node, context)
        backwards = self._logic(Connective.IMPLIES, replace(node, parts=node.parts[::-1]), context)
        return build.all_of([forwards, backwards])

    def _choice(self, node: Syntax, context: Context) -> Value:
        test = self.truth(node.parts[0], context)
        yes, no = (self.term(part, context) for part in node.parts[1:])
        if build.sort_of(yes) is Sort.BOOL and build.sort_of(no) is Sort.BOOL:
            otherwise = t.Not(self.truth(node.parts[0], context))
            return build.all_of([build.implies(test, yes), build.implies(otherwise, no)])
        return t.Cond(test, *build.balance(operators.as_number(yes), operators.as_number(no)))
