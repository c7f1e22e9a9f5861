"""Prints a contract's terms as Coq, word for word. Trusted.

`&&`, `||`, `==>` and `forall` are Coq's own, and no `let` is used. A conditional is
`if test then a else b`, where the test of one comparison of reals is a `sumbool`, and any other
test is a `bool`.
"""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import assert_never

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.errors import UnsupportedError
from certgen.statement import calculus, repeatable, rounding
from certgen.statement.entry import Entry
from certgen.statement.names import coq_name
from certgen.tree import RealFn, Relation

TYPES = {Sort.INT: "Z", Sort.REAL: "R", Sort.COMPLEX: "C", Sort.BOOL: "Prop"}
SCENES = {t.Moment.ENTRY: "entry", t.Moment.CLAIM: "exit"}
ATOM, _APPLY, _POWER, _PRODUCT, _SUM, _COMPARE = 0, 10, 30, 40, 50, 70
NOT, _AND, _OR, _IMPLIES, ANY = 75, 80, 85, 99, 200
_CONNECTIVES = {
    t.Connective.AND: ("/\\", _AND),
    t.Connective.OR: ("\\/", _OR),
    t.Connective.IMPLIES: ("->", _IMPLIES),
}
_INFIX = {Operator.ADD: _SUM, Operator.SUB: _SUM, Operator.MUL: _PRODUCT, Operator.DIV: _PRODUCT}
_PREFIX = {
    (Operator.QUOT, Sort.INT): "Z.quot",
    (Operator.REM, Sort.INT): "Z.rem",
    (Operator.MIN, Sort.INT): "Z.min",
    (Operator.MAX, Sort.INT): "Z.max",
    (Operator.MIN, Sort.REAL): "Rmin",
    (Operator.MAX, Sort.REAL): "Rmax",
}
_RELATIONS = {
    Relation.EQ: ("=", "Z.eqb", "Req_EM_T"),
    Relation.NE: ("<>", "", ""),
    Relation.LT: ("<", "Z.ltb", "Rlt_dec"),
    Relation.LE: ("<=", "Z.leb", "Rle_dec"),
    Relation.GT: (">", "Z.gtb", "Rgt_dec"),
    Relation.GE: (">=", "Z.geb", "Rge_dec"),
}
_ABSOLUTE = {Sort.INT: "Z.abs", Sort.REAL: "Rabs", Sort.COMPLEX: "Cmod"}
_FUNCTIONS = {
    **{
        f: f"{f.name.lower()} {{}}"
        for f in RealFn
        if f.name.lstrip("A")[:3] in ("SIN", "COS", "TAN")
    },
    RealFn.SQRT: "sqrt {}",
    RealFn.EXP: "exp {}",
    RealFn.LOG: "ln {}",
    RealFn.LOG2: "Rdiv (ln {}) (ln 2)",
    RealFn.LOG10: "Rdiv (ln {}) (ln 10)",
    RealFn.FLOOR: "IZR (Int_part {})",
    RealFn.CEIL: "Ropp (IZR (Int_part (- {})))",
}
_TRANSFORMS = {"dft": "dft (-1)", "dft_plus": "dft 1", "idft": "idft"}


def coq_term(term: Term) -> str:
    """A term that reads no state, as text that means the same in any scope and position."""
    return TermPrinter(None).text(term, ATOM, None)


def coq_list(items: Iterable[str]) -> str:
    return f"[{'; '.join(items)}]"


class TermPrinter:
    """States are named `entry` and `exit`, and the world `w`."""

    def __init__(self, entry: Entry | None) -> None:
        self.entry = entry
        self.modules: dict[str, None] = {}
        """The modules of the library that the text so far needs, beyond `Spec.Call`."""

    def needs(self, *modules: str) -> None:
        self.modules.update(dict.fromkeys(modules))

    def text(self, term: Term, level: int = ANY, scope: Sort | None = Sort.REAL) -> str:
        """For a position of at most Coq's precedence `level`, where `scope` is the open one."""
        if self.entry and isinstance(term, t.Read):
            term = self.entry.direct(term)
        sort = build.sort_of(term.left if isinstance(term, t.Compare) else term)
        if sort is Sort.COMPLEX:
            self.needs("Coquelicot.Complex")
        inner = (scope or Sort.REAL) if sort in (Sort.BOOL, Sort.MACHINE) else sort
        text, own = self._text(term, inner)
        if inner is not scope and not isinstance(term, t.Variable):
            return f"{text}%{TYPES[inner]}" if text.isdigit() else f"({text})%{TYPES[inner]}"
        return text if own <= level else f"({text})"

    def _call(self, function: str, scope: Sort, *arguments: Term) -> tuple[str, int]:
        return " ".join([function, *(self.text(a, ATOM, scope) for a in arguments)]), _APPLY

    def integers(self, terms: Iterable[Term]) -> str:
        return coq_list(self.text(term, ANY, Sort.INT) for term in terms) + "%Z"

    def _text(self, term: Term, scope: Sort) -> tuple[str, int]:
        match term:
            case t.Number(value):
                return _number(value)
            case t.Pi():
                return "PI", ATOM
            case t.ImaginaryUnit():
                return "Ci", ATOM
            case t.Truth(holds):
                return str(holds), ATOM
            case t.Variable(name):
                return coq_name(name), ATOM
            case t.Element(name, indices):
                return self._call(coq_name(name), scope, *indices)
            case t.Read(type, place, moment):
                reader = "int_at" if isinstance(type, tree.IntType) else "real_at"
                return (
                    f"{reader} {SCENES[moment]} {type.value} ({self.place(place, moment)})",
                    _APPLY,
                )
            case t.Local(register):
                reader = "int_in" if scope is Sort.INT else "real_in"
                return f"{reader} exit {register.number}%positive", _APPLY
            case t.Promote(operand, sort):
                return self._call("IZR" if sort is Sort.REAL else "RtoC", scope, operand)
            case t.Binary(operator, left, right) if operator in _INFIX:
                level = _INFIX[operator]
                sides = self.text(left, level, scope), self.text(right, level - 1, scope)
                return f" {operator.value} ".join(sides), level
            case t.Binary(operator, left, right):
                return self._call(_PREFIX[operator, scope], scope, left, right)
            case t.Power():
                return self._power(term, scope)
            case t.Unary():
                return self._unary(term, scope)
            case t.Compare(relation, left, right):
                sides = self.text(left, _SUM, scope), self.text(right, _SUM, scope)
                return f" {_RELATIONS[relation][0]} ".join(sides), _COMPARE
            case t.Not(operand):
                return f"~ {self.text(operand, _APPLY, scope)}", NOT
            case t.Logic(connective, left, right):
                sign, level = _CONNECTIVES[connective]
                sides = self.text(left, level - 1, scope), self.text(right, level, scope)
                return f" {sign} ".join(sides), level
            case t.Cond(test, yes, no):
                branches = " else ".join(self.text(branch, _SUM, scope) for branch in (yes, no))
                return f"if {self._test(test, scope)} then {branches}", ANY
            case t.Forall(variables, body):
                binders = " ".join(f"({coq_name(v.name)} : {TYPES[v.sort]})" for v in variables)
                return f"forall {binders}, {self.text(body, ANY, scope)}", ANY
            case t.Apply(function, _, arguments):
                self.needs(calculus.MODULE)
                points = [self.text(argument) for argument in arguments]
                return calculus.apply(term, coq_name(function.name), points), _APPLY
            case t.Integral(function, low, high):
                self.needs(calculus.MODULE)
                limits = self.text(low, ATOM), self.text(high, ATOM)
                return calculus.integral(coq_name(function.name), *limits), _APPLY
            case t.Sum(index, low, high, body):
                head, _ = self._call("Sum.sum", scope, low, high)
                return f"{head} (fun {coq_name(index.name)} => {self.text(body)})", _APPLY
            case t.Entry(vector, position):
                return f"{self.vector(vector)} {self.integers(position)}", _APPLY
            case t.VectorsEqual(first, second):
                equal = f"equal_on {self.shape(first)} {self.vector(first)} {self.vector(second)}"
                return self.with_equal_shapes(first, second, equal)
            case t.Solves():
                return self.with_equal_shapes(term.output, term.input, self._solves(term))
            case t.Measure():
                return self._measure(term), _APPLY
            case t.Rounded():
                return repeatable.result(term, lambda operand: self.text(operand, ATOM)), _APPLY
            case t.BigO():
                raise AssertionError("`orders.with_factors` must replace it first")
        assert_never(term)

    def _power(self, term: t.Power, scope: Sort) -> tuple[str, int]:
        is_natural = isinstance(term.exponent, t.Number) and term.exponent.value >= 0
        if scope is Sort.REAL and not is_natural:
            return self._call("powerRZ", scope, term.base, term.exponent)
        exponent = self.text(term.exponent, ATOM, Sort.INT)
        return f"{self.text(term.base, _APPLY, scope)} ^ {exponent}", _POWER

    def _unary(self, term: t.Unary, scope: Sort) -> tuple[str, int]:
        if term.function is RealFn.NEG:
            return f"- {self.text(term.operand, _POWER, scope)}", _SUM
        if term.function is RealFn.ABS:
            return self._call(_ABSOLUTE[build.sort_of(term.operand)], scope, term.operand)
        if term.function not in _FUNCTIONS:
            raise UnsupportedError(f"`{term.function.name.lower()}` in a contract")
        return _FUNCTIONS[term.function].format(self.text(term.operand, ATOM)), _APPLY

    def _test(self, test: Term, scope: Sort) -> str:
        match test:
            case t.Compare(Relation.NE, left, right):
                return self._test(t.Not(t.Compare(Relation.EQ, left, right)), scope)
            case t.Compare(relation, left, right) if build.sort_of(left) is not Sort.COMPLEX:
                _, of_integers, of_reals = _RELATIONS[relation]
                decider = of_integers if build.sort_of(left) is Sort.INT else of_reals
                return " ".join(
                    [decider, *(self.text(s, ATOM, build.sort_of(s)) for s in (left, right))]
                )
            case t.Truth(holds):
                return str(holds).lower()
            case t.Not(operand):
                return f"negb {self._boolean(operand, scope)}"
            case t.Logic(connective, left, right):
                function = {"AND": "andb", "OR": "orb", "IMPLIES": "implb"}[connective.name]
                return f"{function} {self._boolean(left, scope)} {self._boolean(right, scope)}"
        raise UnsupportedError("a `?:` whose test is not made of comparisons of numbers")

    def _boolean(self, test: Term, scope: Sort) -> str:
        text = self._test(test, scope)
        return f"(if {text} then true else false)" if text.startswith("R") else f"({text})"

    def place(self, place: t.Place, moment: t.Moment) -> str:
        match place:
            case t.Start(name):
                position = self.entry.object_at(place) if self.entry else None
                if self.entry is None or position is None:
                    raise UnsupportedError(f"what `{name}` points to")
                if self.entry.objects[position].initialised and moment is t.Moment.ENTRY:
                    help = "speak of it in a claim, or inside the body"
                    raise UnsupportedError(f"the initialised global `{name}` on entry", help=help)
                return f"Start {position + 1}"
            case t.Held(register):
                return f"Held {register.number}%positive"
            case t.Plus(base, unit, count):
                bytes = count if unit == 1 else t.Binary(Operator.MUL, build.integer(unit), count)
                return f"Plus ({self.place(base, moment)}) {self.text(bytes, ATOM, Sort.INT)}"
            case t.Follow(base):
                return f"Follow ({self.place(base, moment)})"

    def shape(self, vector: t.Vector) -> str:
        return self.integers(build.shape_of(vector))

    def vector(self, vector: t.Vector) -> str:
        """In parentheses."""
        self.needs("Spec.Fourier")
        match vector:
            case t.View(moment=moment):
                return f"(vector_at {SCENES[moment]} {self.view(vector)})"
            case t.Stream(real=real, imaginary=imaginary):
                second = f"(Some {imaginary}%positive)" if imaginary else "None"
                return f"(vector_from (input w) {self.shape(vector)} {real}%positive {second})"
            case t.Transform(kind, operand):
                if kind.value not in _TRANSFORMS:
                    self.needs("Spec.Trigonometric")
                function = _TRANSFORMS.get(kind.value, f"transform {kind.name}")
                return f"({function} {self.shape(vector)} {self.vector(operand)})"
            case t.Scaled(factor, operand):
                self.needs("Spec.Vectors")
                scale = self.text(build.promote(factor, Sort.COMPLEX), ATOM, None)
                return f"(scaled {scale} {self.vector(operand)})"

    def view(self, view: t.View) -> str:
        def locator(place: t.Place) -> str:
            text = self.place(place, view.moment)
            for axis, index in enumerate(view.indices):
                text = re.sub(
                    rf"(?<![\w']){coq_name(index.name)}(?![\w'])", f"(nth {axis} index 0%Z)", text
                )
            return f"(fun index => {text})"

        imaginary = f"(Some {locator(view.imaginary)})" if view.imaginary else "None"
        return f"(View {view.precision.value} {locator(view.real)} {imaginary})"

    def with_equal_shapes(self, first: t.Vector, second: t.Vector, text: str) -> tuple[str, int]:
        resolve = self.entry.resolve if self.entry else lambda term: term
        if [*map(resolve, build.shape_of(first))] == [*map(resolve, build.shape_of(second))]:
            return text, _APPLY
        return f"{self.shape(first)} = {self.shape(second)} /\\ {text}", _AND

    def operators(self, solves: t.Solves) -> str:
        return " ".join(
            coq_list(
                f"({self.text(d.coefficient)}, {coq_list(map(str, d.orders))}%nat)" for d in side
            )
            + "%R"
            for side in (solves.on_output, solves.on_input)
        )

    def axes(self, solves: t.Solves) -> list[str]:
        self.needs("Spec.Equation")
        lengths = (self.text(axis.length, ATOM) for axis in solves.axes)
        return [
            f"Axis {axis.boundary.value.title()} {self.text(n, ATOM, Sort.INT)} {length}"
            for axis, n, length in zip(solves.axes, solves.output.shape, lengths, strict=True)
        ]

    def _solves(self, solves: t.Solves) -> str:
        head = f"solves_to_order {solves.order} 1" if solves.order else "solves"
        vectors = f"{self.vector(solves.input)} {self.vector(solves.output)}"
        return f"{head} {self.operators(solves)} {coq_list(self.axes(solves))} {vectors}"

    def _measure(self, measure: t.Measure) -> str:
        vector = measure.operand
        if measure.kind in repeatable.SIDES and not isinstance(vector, t.Vector):
            return f"{repeatable.SIDES[measure.kind]} {self.text(vector, ATOM)}"
        if isinstance(vector, t.Vector) and measure.kind.value in ("mean", "max_abs"):
            self.needs("Coquelicot.Complex", "Spec.Vectors", rounding.MODULE)
            text = f"{measure.kind.value} {self.shape(vector)} {self.vector(vector)}"
            is_real_mean = measure.kind is t.MeasureKind.MEAN and build.is_real(vector)
            return f"Re ({text})" if is_real_mean else text
        raise UnsupportedError(f"`\\{measure.kind.value}` in this position")


def _number(value: Fraction) -> tuple[str, int]:
    if value.denominator != 1:
        return f"{value.numerator} / {value.denominator}", _SUM if value < 0 else _PRODUCT
    return str(value), _SUM if value < 0 else ATOM
