"""A claim's terms as C expressions, in `long double`, with the definitions that they need."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.printing import RELATIONS, spelling
from certgen.errors import UnsupportedError
from certgen.reproducer import c_text
from certgen.reproducer.witness import Witness, part, reach

SORTS = {t.Sort.INT: "long", t.Sort.REAL: "long double", t.Sort.COMPLEX: "long double _Complex"}
_OPERATORS = {t.Operator.QUOT: "/"}
_BASES = {
    t.Boundary.PERIODIC: ("dft", "idft", "2 * (2 * {k} > {n} ? {k} - {n} : {k})"),
    t.Boundary.DIRICHLET: ("dst1", "idst1", "({k} + 1)"),
    t.Boundary.NEUMANN: ("dct2", "idct2", "{k}"),
}
"""The transform to modes, the one back, and a mode's half-waves along the axis."""


class Goal:
    """Printing a term records the variables, registers, objects and functions that it uses."""

    def __init__(self) -> None:
        self._witness: Witness = {}
        self._at: dict[str, object] = {}
        self.has_order = False
        self.variables: dict[t.Variable, str] = {}
        self.registers: dict[tree.Register, str] = {}
        self.derivatives: dict[tuple[t.SmoothFunction, tuple[int, ...]], str] = {}
        self.vectors: list[str] = []
        self.streams: set[int] = set()
        self.kernels: set[str] = set()
        self.roots: dict[t.Start, str] = {}

    def check(self, goal: t.Term, witness: Witness) -> str:
        """Whether the goal holds, at the place where the witness says that it fails."""
        self._witness, self._at = witness, part(witness, "at")
        return self.term(goal)

    def making(self, view: t.View, stream: t.Stream) -> str:
        """A loop that gives the cells of an `input` inside a body the witness's values."""
        indices = [self.variable(index) for index in view.indices]
        sizes = zip(indices, map(self.term, view.shape), strict=True)
        loops = "".join(f"for ({i} = 0; {i} < {n}; {i}++)\n        " for i, n in sizes)
        stores = zip(self._cells(view), self._stream_parts(stream, indices), strict=True)
        return loops + ", ".join(f"{cell} = {value}" for cell, value in stores) + ";"

    def _cells(self, view: t.View) -> list[str]:
        places = filter(None, (view.real, view.imaginary))
        return [c_text.cell(view.precision, self.address(place, view.moment)) for place in places]

    def variable(self, variable: t.Variable) -> str:
        return self.variables.setdefault(variable, _fresh(variable.name, self.variables))

    def root(self, start: t.Start) -> str:
        """An array of two addresses: a copy of the object on entry, and the object itself."""
        return self.roots.setdefault(start, _fresh(f"{start.name}_at", self.roots))

    def derivative(self, function: t.SmoothFunction, orders: tuple[int, ...]) -> str:
        name = "_".join([f"certgen_{function.name}", *map(str, orders)])
        return self.derivatives.setdefault((function, orders), name)

    def _register(self, register: tree.Register) -> str:
        return self.registers.setdefault(register, _fresh(f"{register.name}_now", self.registers))

    def address(self, place: t.Place, moment: t.Moment) -> str:
        match place:
            case t.Start():
                return f"{self.root(place)}[{int(moment is t.Moment.CLAIM)}]"
            case t.Held(register):
                return self._register(register)
            case t.Plus(base, unit, count):
                return f"{self.address(base, moment)} + {unit} * {self.term(count)}"
            case t.Follow(base):
                return f"*(char **)({self.address(base, moment)})"

    def term(self, term: t.Term) -> str:
        match term:
            case t.Number(value, sort):
                literal = c_text.number(int(value) if sort is t.Sort.INT else value)
                return f"({literal})" if value < 0 else literal
            case t.Pi():
                return "CERTGEN_PI"
            case t.ImaginaryUnit():
                return "1.0iL"
            case t.Truth(holds):
                return str(int(holds))
            case t.Variable():
                return self.variable(term)
            case t.Local(register):
                return self._register(register)
            case t.Read(type, place, moment):
                read = c_text.cell(type, self.address(place, moment))
                return f"({SORTS[build.sort_of(term)]}){read}"
            case t.Promote(operand, sort):
                return f"({SORTS[sort]}){self.term(operand)}"
            case t.Binary(t.Operator.MIN | t.Operator.MAX as operator, left, right):
                call = f"__builtin_f{operator.value}l({self.term(left)}, {self.term(right)})"
                return f"({SORTS[build.sort_of(term)]}){call}"
            case t.Binary(operator, left, right):
                sign = _OPERATORS.get(operator, operator.value)
                return f"({self.term(left)} {sign} {self.term(right)})"
            case t.Power(base, exponent):
                name = "cpowl" if build.sort_of(base) is t.Sort.COMPLEX else "powl"
                call = f"__builtin_{name}({self.term(base)}, {self.term(exponent)})"
                return f"({SORTS[build.sort_of(term)]}){call}"
            case t.Unary(tree.RealFn.NEG, operand):
                return f"(-{self.term(operand)})"
            case t.Unary(function, operand):
                name = "cabs" if function is tree.RealFn.ABS else function.name.lower()
                return f"({SORTS[build.sort_of(term)]})__builtin_{name}l({self.term(operand)})"
            case t.Cond(test, yes, no):
                return f"({self.term(test)} ? {self.term(yes)} : {self.term(no)})"
            case t.Apply(function, orders, arguments):
                return f"{self.derivative(function, orders)}({self._list(arguments)})"
            case t.Integral(function, low, high):
                integrand = self.derivative(function, (0,))
                return f"certgen_integral({integrand}, {self._list([low, high])})"
            case t.Element(name, (position,)):
                number = int(name.rpartition("#input")[2])
                self.streams.add(number)
                return f"certgen_input{number}[{self.term(position)}]"
            case t.Entry(vector, index):
                return f"{self.vector(vector)}({self._list(index)})"
            case t.Measure():
                return self._measure(term)
        return self._proposition(term)

    def _list(self, terms: Sequence[t.Term]) -> str:
        return ", ".join(map(self.term, terms))

    def _proposition(self, term: t.Term) -> str:
        match term:
            case t.Compare(relation, left, right):
                sides, sign = (self.term(left), self.term(right)), RELATIONS[relation]
                reads = any(walk.find(kind, term) for kind in (t.Read, t.Local))
                if build.sort_of(left) is t.Sort.INT and not reads:
                    return f"({sides[0]} {sign} {sides[1]})"
                return f"(certgen_compare({sides[0]}, {sides[1]}) {sign} 0)"
            case t.Not(operand):
                return f"!{self.term(operand)}"
            case t.Logic(t.Connective.IMPLIES, left, right):
                return f"(!{self.term(left)}\n        || {self.term(right)})"
            case t.Logic(connective, left, right):
                return f"({self.term(left)} {connective.value} {self.term(right)})"
            case t.Forall(variables, body):
                return self._forall(variables, self.term(body))
            case t.BigO(error, orders):
                self.has_order = True
                powers = [[t.Power(s, build.integer(n)) for s, n in o.steps] for o in orders]
                scale = " + ".join(" * ".join(map(self.term, product)) for product in powers)
                return f"certgen_order({self.term(error)}, {scale})"
            case t.VectorsEqual(first, second):
                sides = self.vector(first), self.vector(second)
                compare = f"certgen_compare({sides[0]}({{0}}), {sides[1]}({{0}})) == 0".format
                if len(self._at) == len(build.shape_of(first)):
                    return f"({compare(self._index())})"
                return self._over(first, "int", "1", lambda i: f"total && {compare(i)}")
            case t.Solves(output, order=None) if "expected" not in self._witness:
                first_point = ", ".join("0" * len(term.axes))
                found, wanted = self.vector(output), self._solution(term)
                return f"(certgen_compare({found}({first_point}), {wanted}({first_point})) == 0)"
            case t.Solves(output):
                return f"(certgen_compare({self._observed(output)}, {self._expected()}) == 0)"
        raise UnsupportedError("a claim that a reproducer cannot evaluate")

    def _forall(self, variables: Sequence[t.Variable], body: str) -> str:
        """At the witness's values. An integer that it leaves open is searched for."""
        for variable in reversed(variables):
            name = self.variable(variable)
            value = self._at.get(variable.name, self._at.get(spelling(variable.name)))
            if value is not None or variable.sort is not t.Sort.INT:
                body = f"({name} = {c_text.number(value or 0)},\n      {body})"
            else:
                limit = reach(self._witness) + 2
                scan = f"for ({name} = -2; all && {name} <= {limit}; {name}++)"
                body = f"({{ int all = 1; {scan}\n      all = {body}; all; }})"
        return body

    def _index(self) -> str:
        return ", ".join(map(c_text.number, self._at.values()))

    def _expected(self) -> str:
        """What only certgen can compute: an equation's solution, or an exact result."""
        return c_text.number(self._witness.get("expected"))

    def _observed(self, vector: t.Vector) -> str:
        if len(self._at) != len(build.shape_of(vector)):
            raise UnsupportedError("a witness that does not say which entry is wrong")
        return f"{self.vector(vector)}({self._index()})"

    def _measure(self, measure: t.Measure) -> str:
        vector = measure.operand
        if not isinstance(vector, t.Vector):
            return f"__builtin_cabsl({self.term(vector)} - {self._expected()})"
        match measure.kind:
            case t.MeasureKind.MAX_ABS:
                size = f"__builtin_fmaxl(total, __builtin_cabsl({self.vector(vector)}({{}})))"
                return self._over(vector, "long double", "0", size.format)
            case t.MeasureKind.MEAN:
                count = " * ".join(map(self.term, build.shape_of(vector)))
                share = f"total + {self.vector(vector)}({{}}) / ({count})"
                return self._over(vector, SORTS[build.sort_of(measure)], "0", share.format)
        return f"__builtin_cabsl({self._observed(vector)} - {self._expected()})"

    def _over(self, vector: t.Vector, type: str, start: str, step: Callable[[str], str]) -> str:
        """Folds `step`, which is given the indices, into `total`."""
        sizes = [self.term(size) for size in build.shape_of(vector)]
        loops = "".join(f"for (long j{a} = 0; j{a} < {n}; j{a}++) " for a, n in enumerate(sizes))
        index = ", ".join(f"j{axis}" for axis in range(len(sizes)))
        return f"({{ {type} total = {start}; {loops}\n      total = {step(index)}; total; }})"

    def vector(self, vector: t.Vector) -> str:
        """Defines a function that gives the entries, and names it."""
        indices = [f"k{axis}" for axis in range(len(build.shape_of(vector)))]
        return self._define(len(indices), self._entry(vector, indices))

    def _define(self, axes: int, entry: str) -> str:
        name = f"certgen_vector{len(self.vectors)}"
        parameters = ", ".join(f"long k{axis}" for axis in range(axes))
        self.vectors.append(f"{name}({parameters})\n{{\n    return {entry};\n}}")
        return name

    def _entry(self, vector: t.Vector, indices: list[str]) -> str:
        match vector:
            case t.View(_, variables):
                pairs = zip(variables, indices, strict=True)
                setting = "".join(f"{self.variable(v)} = {index}, " for v, index in pairs)
                return setting + " + 1.0iL * ".join(self._cells(vector))
            case t.Stream():
                return " + 1.0iL * ".join(self._stream_parts(vector, indices))
            case t.Scaled(factor, operand):
                return f"{self.term(factor)} * {self.vector(operand)}({', '.join(indices)})"
            case t.Transform(kind, operand):
                return self._transform([kind.value] * len(indices), self.vector(operand), operand)

    def _transform(self, kernels: Sequence[str], entries: str, shaped: t.Vector) -> str:
        self.kernels.update(kernels)
        axes = enumerate(zip(kernels, map(self.term, build.shape_of(shaped)), strict=True))
        weights = "".join(f" * certgen_{kernel}({n}, j{a}, k{a})" for a, (kernel, n) in axes)
        complex_type = SORTS[t.Sort.COMPLEX]
        return self._over(shaped, complex_type, "0", lambda j: f"total + {entries}({j}){weights}")

    def _solution(self, equation: t.Solves) -> str:
        """Defines the equation's solution, mode by mode."""
        given, count = equation.input, len(equation.axes)
        forward, backward, wavenumbers = zip(
            *(_BASES[a.boundary] for a in equation.axes), strict=True
        )
        sizes = zip(wavenumbers, build.shape_of(given), equation.axes, strict=True)
        slopes = [
            f"1.0iL * CERTGEN_PI * {wave.format(k=f'k{a}', n=self.term(n))}"
            f" / {self.term(axis.length)}"
            for a, (wave, n, axis) in enumerate(sizes)
        ]

        def symbol(operator: Sequence[t.Derivative]) -> str:
            products = (
                [
                    self.term(d.coefficient),
                    *(s for s, n in zip(slopes, d.orders, strict=True) for _ in range(n)),
                ]
                for d in operator
            )
            return "(" + " + ".join(" * ".join(product) for product in products) + ")"

        left, right = symbol(equation.on_output), symbol(equation.on_input)
        spectrum = self._transform(forward, self.vector(given), given)
        modes = self._define(count, f"{left} == 0 ? 0 : {right} / {left}\n        * {spectrum}")
        real_part = "__real__ " * build.is_real(equation.output)
        return self._define(count, real_part + self._transform(backward, modes, given))

    def _stream_parts(self, stream: t.Stream, indices: Sequence[str]) -> list[str]:
        position = indices[0]
        for index, size in zip(indices[1:], stream.shape[1:], strict=True):
            position = f"({position}) * {self.term(size)} + {index}"
        numbers = [number for number in (stream.real, stream.imaginary) if number is not None]
        self.streams.update(numbers)
        return [f"certgen_input{number}[{position}]" for number in numbers]


def _fresh(wanted: str, taken: Mapping[Any, str]) -> str:
    name = "certgen_v_" + re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")
    return name if name not in taken.values() else f"{name}{len(taken)}"
