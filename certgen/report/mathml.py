"""A claim in mathematical notation, as MathML, which browsers draw with no script or font."""

import re
from collections.abc import Iterable
from fractions import Fraction

from markupsafe import Markup

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.printing import show, spelling
from certgen.frontend.model import Subject
from certgen.tree import RealFn, Relation

_LOGIC, _COMPARE, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_RELATIONS = dict(zip(Relation, "=≠<≤>≥", strict=True))
_CONNECTIVES = {t.Connective.AND: "and", t.Connective.OR: "or", t.Connective.IMPLIES: "⇒"}
_MINUS = "\N{MINUS SIGN}"
_LETTERS = "alpha beta gamma delta epsilon eta theta kappa lambda mu nu rho sigma tau phi psi omega"
_GREEK = dict(zip(_LETTERS.split(), "αβγδεηθκλμνρστφψω", strict=True))


def mathml(term: t.Term, subject: Subject) -> Markup:
    """Browsers break no line inside a `math` element, so a long formula is several."""
    element = Markup('<math displaystyle="true">{}</math>')
    return Markup("<wbr>").join(map(element.format, _Printer(subject).pieces(term)))


def _tag(name: str, *children: object) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(name, Markup().join(map(Markup.escape, children)))


def _row(*parts: str) -> Markup:
    """Plain strings are operators."""
    is_tall = any("<mfrac>" in part for part in parts)
    operator = Markup("<mo>{}</mo>" if is_tall else '<mo stretchy="false">{}</mo>')
    return _tag("mrow", *(p if isinstance(p, Markup) else operator.format(p) for p in parts))


def _name(name: str) -> Markup:
    return _tag("mi", _GREEK.get(spelling(name), spelling(name)))


def _words(text: str) -> Markup:
    return _tag("mtext", text.replace(" ", "\N{NO-BREAK SPACE}"))


def _separated(separator: str, parts: Iterable[Markup]) -> Markup:
    return _row(*[piece for part in parts for piece in (separator, part)][1:])


def _call(head: Markup, *arguments: Markup) -> Markup:
    return _row(head, _row("(", _separated(",", arguments), ")"))


def _raised(base: Markup, power: int) -> Markup:
    return base if power == 1 else _tag("msup", base, _tag("mn", str(power).replace("-", _MINUS)))


def _derivative(name: str, arguments: tuple[str, ...], orders: tuple[int, ...]) -> Markup:
    if not any(orders):
        return _name(name)
    d = Markup('<mi mathvariant="normal">{}</mi>').format("d" if len(arguments) == 1 else "∂")
    by = (_row(d, _raised(_name(a), n)) for a, n in zip(arguments, orders, strict=True) if n)
    return _tag("mfrac", _row(_raised(d, sum(orders)), _name(name)), _row(*by))


def _number(value: Fraction) -> tuple[Markup, int]:
    if value < 0:
        return _row(_MINUS, _number(-value)[0]), _SUM
    if value.denominator == 1:
        return _tag("mn", value), _ATOM
    looks_decimal = value.denominator > 100 or value.denominator % 5 == 0
    if looks_decimal and Fraction(short := f"{float(value):.12g}") == value:
        digits, _, exponent = short.partition("e")
        if not exponent:
            return _tag("mn", digits), _ATOM
        scale = _raised(_tag("mn", 10), int(exponent))
        return (
            (scale, _POWER) if digits == "1" else (_row(_tag("mn", digits), "·", scale), _PRODUCT)
        )
    return _tag("mfrac", _tag("mn", value.numerator), _tag("mn", value.denominator)), _POWER


class _Printer:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    def at(self, term: t.Term, least: int = _LOGIC) -> Markup:
        text, level = self._arithmetic(term) or self._logic(term) or (self._atom(term), _ATOM)
        return text if level >= least else _row("(", text, ")")

    def pieces(self, term: t.Term) -> list[Markup]:
        """The parts of a formula between which a line may end."""
        match term:
            case t.Forall():
                scope, body = self._scope(term)
                return [scope, *self.pieces(body)]
            case t.Compare(relation, left, right):
                return [self.at(left, _SUM), _row(_RELATIONS[relation], self.at(right, _SUM))]
        return [self.at(term)]

    def _scope(self, term: t.Forall) -> tuple[Markup, t.Term]:
        """The words up to the colon, and what follows it."""
        start = _words("for all "), _separated(",", map(self.at, term.variables))
        match term.body:
            case t.Logic(t.Connective.IMPLIES, guard, body):
                return _row(*start, _words(" with "), self.at(guard), _words(":   ")), body
        return _row(*start, _words(":   ")), term.body

    def _arithmetic(self, term: t.Term) -> tuple[Markup, int] | None:
        match term:
            case t.Number(value):
                return _number(value)
            case t.Promote(operand):
                return self._arithmetic(operand) or (self.at(operand, _ATOM), _ATOM)
            case t.Binary(t.Operator.ADD, left, right):
                return _row(self.at(left, _SUM), "+", self.at(right, _PRODUCT)), _SUM
            case t.Binary(t.Operator.SUB, left, right):
                return _row(self.at(left, _SUM), _MINUS, self.at(right, _PRODUCT)), _SUM
            case t.Binary(t.Operator.MUL, left, right):
                return _row(self.at(left, _PRODUCT), "·", self.at(right, _PRODUCT)), _PRODUCT
            case t.Binary(t.Operator.DIV, left, right):
                return _tag("mfrac", self.at(left), self.at(right)), _POWER
            case t.Binary():
                return _words(show(term, self.subject)), _SUM
            case t.Power(base, exponent):
                return _tag("msup", self.at(base, _ATOM), self.at(exponent)), _POWER
            case t.Unary(RealFn.NEG, operand):
                return _row(_MINUS, self.at(operand, _PRODUCT)), _SUM
        return None

    def _logic(self, term: t.Term) -> tuple[Markup, int] | None:
        match term:
            case t.Compare(relation, left, right):
                sign = _RELATIONS[relation]
                return _row(self.at(left, _SUM), sign, self.at(right, _SUM)), _COMPARE
            case t.Logic(t.Connective.AND, t.Compare() as a, t.Compare() as b) if a.right == b.left:
                return _row(self.at(a), _RELATIONS[b.relation], self.at(b.right, _SUM)), _COMPARE
            case t.Logic(connective, left, right):
                parts = (self._operand(side, connective) for side in (left, right))
                return _separated(_words(f"  {_CONNECTIVES[connective]}  "), parts), _LOGIC
            case t.Forall():
                scope, body = self._scope(term)
                return _row(scope, self.at(body)), _LOGIC
            case t.BigO(error, orders):
                bound = _separated("+", (_call(_name("O"), self._steps(o)) for o in orders))
                return _row(self.at(error, _SUM), "=", bound), _COMPARE
            case t.VectorsEqual(first, second):
                return _row(self._vector(first), "=", self._vector(second)), _COMPARE
            case t.Solves():
                return self._equation(term), _LOGIC
        return None

    def _operand(self, term: t.Term, of: t.Connective) -> Markup:
        is_plain = isinstance(term, t.Logic) and term.connective is t.Connective.AND
        return self.at(term, _LOGIC if is_plain and of is not t.Connective.OR else _COMPARE)

    def _atom(self, term: t.Term) -> Markup:
        match term:
            case t.Pi():
                return _tag("mi", "π")
            case t.Variable(name):
                return _name(name)
            case t.Unary(RealFn.ABS, operand):
                return _row("|", self.at(operand), "|")
            case t.Unary(RealFn.SQRT, operand):
                return _tag("msqrt", self.at(operand))
            case t.Unary(function, operand):
                return _call(_name(function.name.lower()), self.at(operand))
            case t.Not(operand):
                return _row("¬", self.at(operand, _ATOM))
            case t.Apply(function, orders, arguments):
                head = _derivative(function.name, function.arguments, orders)
                return _call(head, *map(self.at, arguments))
            case t.Integral(function, low, high):
                sign = _tag("msubsup", _tag("mo", "∫"), self.at(low), self.at(high))
                return _row(sign, _name(function.name))
            case t.Element(name, index):
                return _tag("msub", _name(name), _separated(",", map(self.at, index)))
            case t.Entry(vector, index):
                return _tag("msub", self._vector(vector), _separated(",", map(self.at, index)))
            case t.Measure(kind, t.Read() | t.Local() as cell):
                return _call(_words(kind.value.replace("_", " ")), self.at(cell))
            case t.Measure(_, t.View() | t.Stream() as vector, order) if order > 1:
                return _call(_words(f"bound on derivative {order}"), self._vector(vector))
            case t.Measure(kind, t.View() | t.Stream() | t.Transform() | t.Scaled() as vector):
                return _call(_words(kind.value.replace("_", " ")), self._vector(vector))
            case t.Read() if cell_text := re.fullmatch(r"(\w+)\[(.*)\]", show(term, self.subject)):
                subscript = cell_text[2].replace("][", ", ").replace("-", _MINUS)
                return _tag("msub", _name(cell_text[1]), _words(subscript))
            case t.Cond():
                return _row("(", _words(show(term, self.subject)), ")")
        return _words(show(term, self.subject).removeprefix("\\"))

    def _steps(self, order: t.OrderTerm) -> Markup:
        """As written, since a step may be a name for a longer expression."""
        if simple := re.fullmatch(r"(\w+)(?:\^(\d+))?", order.text):
            return _raised(_name(simple[1]), int(simple[2] or 1))
        return _words(order.text)

    def _vector(self, vector: t.Vector) -> Markup:
        match vector:
            case t.Transform(t.TransformKind.DFT_PLUS, operand):
                head = _tag("msub", _name("DFT"), _tag("mo", "+"))
                return _call(head, self._vector(operand))
            case t.Transform(kind, operand):
                return _call(_name(kind.name), self._vector(operand))
            case t.Scaled(factor, operand):
                return _row(self.at(factor, _PRODUCT), "·", self._vector(operand))
        return _name(vector.name)

    def _equation(self, term: t.Solves) -> Markup:
        names = tuple(axis.name for axis in term.axes)

        def side(vector: str, operator: tuple[t.Derivative, ...]) -> Markup:
            pieces: list[str] = []
            for d in operator:
                negative, size = _split_sign(d.coefficient)
                factor = [] if size == build.real(1) else [self.at(size, _PRODUCT), "·"]
                pieces += [
                    _MINUS if negative else "+",
                    *factor,
                    _derivative(vector, names, d.orders),
                ]
            return _row(*pieces[pieces[:1] == ["+"] :])

        def domain(axis: t.Axis) -> Markup:
            interval = _row("[", _tag("mn", 0), ",", self.at(axis.length), "]")
            kind = axis.boundary.value.replace("dir", "Dir").replace("neu", "Neu")
            return _row(_words(f",   {kind} for "), _name(axis.name), "∈", interval)

        return _row(
            side(term.output.name, term.on_output),
            "=",
            side(term.input.name, term.on_input),
            *map(domain, term.axes),
            *([_words(f",   to order {term.order}")] if term.order else []),
        )


def _split_sign(term: t.Term) -> tuple[bool, t.Term]:
    match term:
        case t.Number(value, sort) if value < 0:
            return True, t.Number(-value, sort)
        case t.Unary(RealFn.NEG, operand):
            return True, operand
    return False, term
