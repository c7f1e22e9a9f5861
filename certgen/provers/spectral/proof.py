"""The Coq text of a spectral proof: the hints as data, and the theorems that check them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import lcm

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.provers.interface import Found
from certgen.provers.numerals import coq_rational
from certgen.provers.spectral import coq_formulas as formulas
from certgen.provers.spectral import hints as h
from certgen.provers.spectral.multiples import multiple_of, round_trip, sizes
from certgen.statement.coq_terms import ATOM, TermPrinter, coq_list, coq_term
from certgen.statement.model import Statement, statement_of
from certgen.templating import render

ProofText = tuple[tuple[str, ...], str, tuple[str, ...]]
"""Imports, text and exported theorems."""

_IMPORTS = ("C.Exact", "Spec.Call", "Spec.Fourier", "Spectral.Tactics")
_GAP_EXCESS = {t.TransformKind.DCT1: -1, t.TransformKind.DST1: 1}
"""The steps between a transform's two mirrors, less its length. Its phases are quarter steps."""


def proof_text(claim: Claim, found: Found[h.Hints], statement: str) -> ProofText:
    """Raises `UnsupportedError` for a goal that is in no form that the checker knows.

    With no `statement`, a solver's proof stops at `solves_sharply`.
    """
    job = _Job(statement_of(claim, found.frame), found.hints, statement)
    if isinstance(job.goal, t.Solves):
        imports, text, exports = _solver(job, job.goal)
    elif solves := round_trip(job.goal):
        imports, text, exports = _solver(job, solves)
    elif walk.find(t.Transform, job.goal):
        imports, text, exports = _transform(job)
    else:
        imports, text, exports = (*_IMPORTS, "Spectral.CheckTransform"), job.render("facts"), ()
    of_hypotheses = (name for name in job.statement.modules if name not in imports)
    return (*of_hypotheses, *imports), text, exports


@dataclass(frozen=True)
class _Job:
    """What every kind of spectral proof has in common."""

    statement: Statement
    hints: h.Hints
    claim: str

    def render(self, kind: str, **values: object) -> str:
        return render(f"spectral/{kind}.v.j2", job=self, **values)

    @cached_property
    def printer(self) -> TermPrinter:
        return TermPrinter(self.statement.entry)

    def concrete(self, node: walk.N) -> walk.N:
        """With known integers put in, and nothing folded, so that it reads as it is stated."""
        entry = self.statement.entry
        values: dict[walk.Node, t.Term] = {
            t.Variable(name, t.Sort.INT): build.integer(value)
            for name, value in entry.fixed.items()
        }
        for term, formula in self.hints.facts:
            if build.sort_of(term) is t.Sort.INT and isinstance(formula, h.Const):
                values[term] = build.integer(int(formula.value))
        return walk.rewrite(entry.direct(node), lambda part: values.get(part, part))

    @cached_property
    def goal(self) -> t.Term:
        return self.concrete(self.statement.goal)

    @cached_property
    def scalars(self) -> formulas.Scalars:
        named = [(p.term, h.Parameter(i)) for i, p in enumerate(self.hints.parameters)]
        return formulas.Scalars(
            {
                self.concrete(term): formulas.closed_form(f)
                for term, f in (*named, *self.hints.facts)
            }
        )

    @property
    def parameters(self) -> str:
        values = [self.printer.text(p.term, ATOM) for p in self.hints.parameters]
        return coq_list(values) if values else "(@nil R)"

    @property
    def given(self) -> list[str]:
        return [
            f"Given {self._origin(p.term)} {coq_list(self._cases(p))}"
            for p in self.hints.parameters
        ]

    @property
    def size_limits(self) -> list[str]:
        pairs = [
            (p.least, 1 / p.greatest if p.greatest else Fraction(0)) for p in self.hints.parameters
        ]
        while pairs and not any(pairs[-1]):
            pairs.pop()
        return [f"SizeLimit {coq_rational(a)} {coq_rational(b)}" for a, b in pairs]

    @property
    def radicals(self) -> list[str]:
        return [
            f"Radical {coq_rational(factor)} [] {coq_rational(half_turns)}"
            for factor, half_turns in self.hints.square_roots
        ]

    @property
    def facts(self) -> list[str]:
        return [self._fact(term, formula) for term, formula in self.hints.facts]

    def source(self, vector: t.View | t.Stream) -> str:
        if isinstance(vector, t.View):
            return f"OnEntry {self.printer.view(vector)}"
        imaginary = f"(Some {vector.imaginary}%positive)" if vector.imaginary else "None"
        return f"InBody {vector.real}%positive {imaginary}"

    def _cases(self, parameter: h.RealParameter) -> list[str]:
        if parameter.value is not None:
            return [f"IsEqualTo {formulas.constant(parameter.value)}"]
        if parameter.equals is not None:
            return [f"IsEqualTo {self.scalars.formula(self.concrete(parameter.equals))}"]
        return [f"Is{sign.value.title()}" for sign in parameter.signs]

    def _origin(self, term: t.Term) -> str:
        entry = self.statement.entry
        if term in entry.arguments:
            return f"(Argument {entry.arguments.index(term)})"
        if isinstance(term, t.Read):
            return f"(Cell {term.type.value} ({self._place(term)}))"
        return next(self._cells_holding(term), "Ghost")

    def _cells_holding(self, term: t.Term) -> Iterator[str]:
        for item in self.statement.entry.objects:
            for segment in item.segments:
                if segment.content == term:
                    place = f"Plus (Start {coq_term(item.block)}) {segment.first}"
                    yield f"(Cell {segment.type.value} ({place}))"

    def _place(self, read: t.Read) -> str:
        return self.printer.place(self.concrete(read.place), read.moment)

    def _fact(self, term: t.Term, formula: h.Formula) -> str:
        is_integer = build.sort_of(term) is t.Sort.INT and isinstance(formula, h.Const)
        kind, value = (
            ("Int", coq_term(self.concrete(term)))
            if is_integer
            else ("Real", formulas.closed_form(formula))
        )
        match term:
            case t.Local(tree.Register(number)):
                return f"{kind}In {number}%positive {value}"
            case t.Read():
                return f"{kind}At {term.type.value} ({self._place(term)}) {value}"
        raise UnsupportedError("a fact about something that is not a scalar in the program")


def _solver(job: _Job, solves: t.Solves) -> ProofText:
    match job.hints.chain:
        case (h.Dft() | h.Transforms() as first, h.Diag(entry), _, h.Scale(factor)):
            sign = first.sign if isinstance(first, h.Dft) else -1
        case _:
            raise UnsupportedError("a solver that is no transform, diagonal and transform back")
    shape = sizes(solves.output.shape)
    if shape != sizes(solves.input.shape):
        raise UnsupportedError("an equation between vectors of different lengths")
    layouts = [
        f"({a.boundary.value.title()}, {n}%Z)" for a, n in zip(solves.axes, shape, strict=True)
    ]
    lengths = (job.scalars.formula(axis.length) for axis in solves.axes)
    constant = job.hints.order_constant
    text = job.render(
        "solver",
        solves=solves,
        is_real=solves.input.imaginary is None and solves.output.imaginary is None,
        sign=sign,
        entry=formulas.closed_form(entry),
        factor=formulas.closed_form(factor),
        shape=coq_list(map(str, shape)),
        layouts=coq_list(layouts),
        axes=coq_list(f"({a}, {n}%formula)" for a, n in zip(layouts, lengths, strict=True)),
        operators=[_operator(job, side) for side in (solves.on_output, solves.on_input)],
        accuracy=(
            f"(Some ({solves.order}%nat, {coq_rational(constant)}))"
            if solves.order and constant is not None
            else "None"
        ),
    )
    imports = (*_IMPORTS, "Spec.Equation", "Spectral.ModeCheck", "Spectral.CheckSolver")
    return imports, text, ("code_equals_chain", "chain_solves", "solves_sharply")


def _operator(job: _Job, derivatives: tuple[t.Derivative, ...]) -> str:
    return coq_list(
        f"({job.scalars.formula(d.coefficient)}%formula, {coq_list(map(str, d.orders))}%nat)"
        for d in derivatives
    )


def _transform(job: _Job) -> ProofText:
    multiple = multiple_of(job.goal)
    shape = sizes(multiple.input.shape)
    match job.hints.chain:
        case (h.Dft(sign), h.Scale(factor)):
            link, module = f"Dft ({sign})", "Spectral.CheckTransform"
        case (h.Transforms((kind, *_)), h.Scale(factor)):
            link, module = f"Trigonometric {kind.name}", "Spectral.CheckTrigonometric"
            gaps = (n + _GAP_EXCESS.get(kind, 0) for n in shape)
            order = lcm(job.hints.root_order, *(8 * gap for gap in gaps))
            job = replace(job, hints=replace(job.hints, root_order=order))
        case _:
            raise UnsupportedError("a transform that is not one link and a factor")
    text = job.render(
        "transform",
        multiple=multiple,
        link=link,
        factor=formulas.closed_form(factor),
        claimed=job.scalars.formula(multiple.factor),
        shape=coq_list(map(str, shape)),
        kept=coq_list(map(str, multiple.kept)),
    )
    imports = (*_IMPORTS, "Spec.Trigonometric", "Spectral.CheckTransform", module)
    return tuple(dict.fromkeys(imports)), text, ("code_equals_chain", "chain_is_transform")
