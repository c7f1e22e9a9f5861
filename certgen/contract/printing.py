"""Terms in the syntax of contracts, for messages, conditions and `requires` lines to paste."""

from copy import copy
from fractions import Fraction
from typing import assert_never

from certgen import ctype
from certgen.contract import build, layout
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort
from certgen.frontend.model import InRegisters, Subject
from certgen.tree import RealFn, Relation

RELATIONS = {
    Relation.EQ: "==",
    Relation.NE: "!=",
    Relation.LT: "<",
    Relation.LE: "<=",
    Relation.GT: ">",
    Relation.GE: ">=",
}
_QUANTIFIER, _CHOICE, _IMPLIES, _OR, _AND, _COMPARE, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(
    11
)
_CONNECTIVES = {t.Connective.IMPLIES: _IMPLIES, t.Connective.OR: _OR, t.Connective.AND: _AND}


def show(term: t.Term, subject: Subject | None = None, in_claim: bool = False) -> str:
    """`subject` gives the types by which members are spelt. A claim reads the entry by `\\old`."""
    return _Printer(subject, in_claim).at(term, _QUANTIFIER)


def show_pointer(place: t.Place, subject: Subject | None = None) -> str:
    return _Printer(subject).pointer(place)[0]


def spelling(name: str) -> str:
    """A variable's name as the user wrote it."""
    return name.partition("#")[0]


def _aliases(subject: Subject) -> dict[str, str]:
    """A contract on a prototype knows the parameters by the prototype's names."""
    scope = next((a.scope for a in subject.annotations if a.label is None), {})
    written = {b.registers: name for name, b in scope.items() if isinstance(b, InRegisters)}
    return {p.name: written.get(p.registers, p.name) for p in subject.parameters}


class _Printer:
    def __init__(self, subject: Subject | None, in_claim: bool = False) -> None:
        self.subject = subject
        self.in_claim = in_claim
        self.in_subscript = False
        self.aliases = _aliases(subject) if subject else {}

    def _name(self, name: str) -> str:
        parameter, dot, member = spelling(name).partition(".")
        return (
            self.aliases.get(parameter, parameter) + dot + member
            if "#" not in name
            else spelling(name)
        )

    def _subscript(self, *items: t.Term) -> str:
        inner = copy(self)
        inner.in_subscript = True
        return f"[{inner._list(*items) or 0}]"

    def at(self, term: t.Term, least: int = _QUANTIFIER) -> str:
        text, level = self._term(term)
        return text if level >= least else f"({text})"

    def _list(self, *items: t.Term) -> str:
        return ", ".join(map(self.at, items))

    def _term(self, term: t.Term) -> tuple[str, int]:
        match term:
            case t.Number(value):
                return _number(value)
            case t.Promote(operand):
                return self._term(operand)
            case t.Binary(Operator.MIN | Operator.MAX as operator, left, right):
                return f"\\{operator.value}({self._list(left, right)})", _ATOM
            case t.Binary(Operator.ADD | Operator.SUB as operator, left, right):
                return f"{self.at(left, _SUM)} {operator.value} {self.at(right, _PRODUCT)}", _SUM
            case t.Binary(Operator.QUOT, left, right) if not self.in_subscript:
                return f"(int)({self.at(left, _PRODUCT)}/{self.at(right, _SIGN)})", _SIGN
            case t.Binary(operator, left, right):
                sign = {Operator.QUOT: "/", Operator.REM: " % "}.get(operator, operator.value)
                return f"{self.at(left, _PRODUCT)}{sign}{self.at(right, _SIGN)}", _PRODUCT
            case t.Power(base, exponent):
                return f"{self.at(base, _ATOM)}^{self.at(exponent, _ATOM)}", _POWER
            case t.Unary(RealFn.NEG, operand):
                return f"-{self.at(operand, _POWER)}", _SIGN
            case t.Unary(function, operand):
                name = "fabs" if function is RealFn.ABS else function.name.lower()
                return f"{name}({self.at(operand)})", _ATOM
            case t.Compare(relation, left, right):
                sign = RELATIONS[relation]
                return f"{self.at(left, _SUM)} {sign} {self.at(right, _SUM)}", _COMPARE
            case t.Not(operand):
                return f"!{self.at(operand, _ATOM)}", _SIGN
            case t.Logic(connective, left, right):
                level = _CONNECTIVES[connective]
                first = self.at(left, level + (connective is t.Connective.IMPLIES))
                return f"{first} {connective.value} {self.at(right, level)}", level
            case t.Cond(test, yes, no):
                return f"{self.at(test, _OR)} ? {self.at(yes)} : {self.at(no, _CHOICE)}", _CHOICE
            case t.Forall():
                return self._forall(term), _QUANTIFIER
            case t.BigO(error, orders):
                bound = " + ".join(f"O({order.text})" for order in orders)
                return f"{self.at(error, _SUM)} == {bound}", _COMPARE
            case t.VectorsEqual(left_vector, right_vector):
                return f"{self._vector(left_vector)} == {self._vector(right_vector)}", _COMPARE
            case t.Solves():
                return self._equation(term), _QUANTIFIER
            case t.Pi():
                return "\\pi", _ATOM
            case t.ImaginaryUnit():
                return "I", _ATOM
            case t.Truth(holds):
                return ("\\true" if holds else "\\false"), _ATOM
            case t.Variable(name):
                return self._name(name), _ATOM
            case t.Local(register):
                return register.name, _ATOM
            case t.Read(moment=t.Moment.ENTRY) if self.in_claim:
                return f"\\old({show(term, self.subject)})", _ATOM
            case t.Read(_, place):
                return self._cell(place)[0], _ATOM
            case t.Apply(function, orders, arguments):
                head = _derivative(function.name, function.arguments, orders)
                return f"{head}({self._list(*arguments)})", _ATOM
            case t.Integral(function, low, high):
                return f"\\int({function.name}, {self._list(low, high)})", _ATOM
            case t.Sum(index_variable, low, high, body):
                limits = f"{self.at(low)} <= {self.at(index_variable)} < {self.at(high)}"
                return f"sum({limits}, {self.at(body)})", _ATOM
            case t.Element(name, index):
                return self._name(name) + "".join(map(self._subscript, index)), _ATOM
            case t.Entry(vector, index):
                return self._vector(vector) + self._subscript(*index), _ATOM
            case t.Measure(_, measured, order):
                is_vector = isinstance(measured, t.Vector)
                inner = self._vector(measured) if is_vector else self.at(measured)  # type: ignore[arg-type]
                return f"\\{term.name}({inner}{f', {order}' * (order > 1)})", _ATOM
            case t.Rounded(operation, _, operands):
                return f"{operation.name.lower()}({self._list(*operands)})", _ATOM
        assert_never(term)

    def _forall(self, term: t.Forall) -> str:
        first, *rest = term.variables
        if any(variable.sort is not first.sort for variable in rest):
            return self._forall(t.Forall((first,), t.Forall(tuple(rest), term.body)))
        binders = f"{'int' if first.sort is Sort.INT else 'real'} {self._list(*term.variables)}"
        match term.body:
            case t.Logic(t.Connective.IMPLIES, guard, body):
                return f"forall {{{binders} | {self.at(guard)}}} {self.at(body)}"
        return f"forall {{{binders}}} {self.at(term.body)}"

    def _vector(self, vector: t.Vector) -> str:
        match vector:
            case t.Transform(t.TransformKind.DFT_PLUS, operand):
                return f"dft({self._vector(operand)}, +1)"
            case t.Transform(kind, operand):
                return f"{kind.value}({self._vector(operand)})"
            case t.Scaled(factor, operand):
                return f"({self.at(factor, _PRODUCT)}*{self._vector(operand)})"
        return vector.name

    def _equation(self, term: t.Solves) -> str:
        names = tuple(axis.name for axis in term.axes)

        def side(vector: str, operator: tuple[t.Derivative, ...]) -> str:
            return " + ".join(
                ("" if d.coefficient == build.real(1) else f"{self.at(d.coefficient, _PRODUCT)}*")
                + _derivative(vector, names, d.orders)
                for d in operator
            )

        axes = ", ".join(f"{a.name}: {a.boundary.value}({self.at(a.length)})" for a in term.axes)
        order = f" to order {term.order}" if term.order else ""
        left, right = side(term.output.name, term.on_output), side(term.input.name, term.on_input)
        return f"{left} == {right} on {axes}{order}"

    def pointer(self, place: t.Place) -> tuple[str, ctype.CType]:
        """The text of an address, and the type that it points to if that is known."""
        match place:
            case t.Start(name, True):
                type = self.subject.global_types.get(name) if self.subject else None
                return (name if isinstance(type, ctype.Array) else f"&{name}"), type or ctype.Void()
            case t.Start(name):
                parameters = self.subject.parameters if self.subject else ()
                groups = (layout.scalars(layout.decayed(p.type), p.name) for p in parameters)
                return self._name(name), _target(
                    dict(item for group in groups for item in group).get(name)
                )
            case t.Held(register):
                is_result = self.subject and register.name == "\\result"
                return register.name, _target(is_result and self.subject and self.subject.result)
            case t.Follow(base):
                text, type = self._cell(base)
                return text, _target(type)
        text, type = self._cell(place)
        return f"&{text}", type

    def _cell(self, place: t.Place) -> tuple[str, ctype.CType]:
        steps: list[t.Plus] = []
        while isinstance(place, t.Plus):
            steps.insert(0, place)
            place = place.base
        text, type = self.pointer(place)
        offset = sum(s.unit * int(s.count.value) for s in steps if isinstance(s.count, t.Number))
        moving = [step for step in steps if not isinstance(step.count, t.Number)]
        if isinstance(type, ctype.Void):
            return text + self._subscript(*(step.count for step in steps)), type
        if text.startswith("&"):
            return self._part(text[1:], type, offset, moving)
        return self._part(text, ctype.Array(type, None), offset, moving)

    def _part(
        self, text: str, type: ctype.CType, offset: int, moving: list[t.Plus]
    ) -> tuple[str, ctype.CType]:
        """Descends from the object `text` to the scalar at an offset in it."""
        if isinstance(type, ctype.Array):
            element = layout.innermost(type)
            unit = layout.fixed_size(element) or 1
            index: t.Term = build.integer(0)
            for step in (step for step in moving if step.unit % unit == 0):
                index = build.plus(index, build.times(build.integer(step.unit // unit), step.count))
            text += self._subscript(build.plus(index, build.integer(offset // unit)))
            return self._part(text, element, offset % unit, [s for s in moving if s.unit % unit])
        for member, inner, start in reversed(list(layout.parts(type))):
            if start <= offset:
                spelt = f"{text[:-3]}->{member}" if text.endswith("[0]") else f"{text}.{member}"
                return self._part(spelt, inner, offset - start, moving)
        return text, type


def _target(type: object) -> ctype.CType:
    return type.target if isinstance(type, ctype.Pointer) else ctype.Void()


def _number(value: Fraction) -> tuple[str, int]:
    if value.denominator != 1:
        return str(value), _PRODUCT
    return str(value), _SIGN if value < 0 else _ATOM


def _derivative(name: str, arguments: tuple[str, ...], orders: tuple[int, ...]) -> str:
    by = "".join(f",{{{a},{order}}}" for a, order in zip(arguments, orders, strict=True) if order)
    return f"\\D[{name}{by}]" if by else name
