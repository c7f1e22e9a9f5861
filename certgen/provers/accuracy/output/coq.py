"""Lays derivations out as Coq lemmas. Each statement is proved once, before its first use."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import factorial

from certgen import templating
from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.terms import Term
from certgen.provers.accuracy.algebra import symbols
from certgen.provers.accuracy.algebra.facts import Axis, Fact, Newton, Step
from certgen.provers.obligation import Obligation
from certgen.statement import calculus
from certgen.statement.coq_terms import NOT, TYPES, TermPrinter, coq_term
from certgen.statement.names import coq_name
from certgen.tree import Relation

IMPORTS = ("Accuracy.Steps",)


@dataclass
class _Line:
    name: str
    statement: str
    step: str
    block: _Block | None = None
    uses: Sequence[str] = ()
    terms: Sequence[str] = ()
    rewrites: Sequence[str] = ()
    moves: Sequence[str] = ()
    axes: Sequence[tuple[Axis, str, str, list[str]]] = ()
    newton: Newton | None = None
    function: str = ""
    smooth: str = ""
    """The hypothesis that `function`, or what it is the primitive of, is smooth."""
    of_primitive: bool = False


@dataclass
class _Block:
    names: ChainMap[Term, str]
    numbers: Iterator[int]
    introduced: list[str] = field(default_factory=list)
    primitives: list[tuple[str, str]] = field(default_factory=list)
    lines: list[_Line] = field(default_factory=list)
    result: str = ""

    def assume(self, statement: Term) -> None:
        self.names[statement] = f"given_{next(self.numbers)}"
        self.introduced.append(self.names[statement])

    def name_of(self, fact: Fact) -> str:
        if (name := self.names.get(fact.statement)) is None:
            line = self._nested(fact) if fact.step is Step.INTRODUCE else self._plain(fact)
            name = self.names[fact.statement] = line.name
            self.lines.append(line)
        return name

    def _line(self, fact: Fact) -> _Line:
        assert fact.step is not Step.ASSUMED
        return _Line(f"fact_{next(self.numbers)}", _printed(fact.statement), fact.step.name)

    def _nested(self, fact: Fact) -> _Line:
        inner, statement = _Block(self.names.new_child(), self.numbers), fact.statement
        while statement != fact.uses[0].statement:
            if isinstance(statement, t.Forall):
                inner.introduced += [coq_name(variable.name) for variable in statement.variables]
                statement = statement.body
            else:
                assert isinstance(statement, t.Logic)
                inner.assume(statement.left)
                statement = statement.right
        inner.result = inner.name_of(fact.uses[0])
        line = self._line(fact)
        line.block = inner
        return line

    def _plain(self, fact: Fact) -> _Line:
        uses = [self.name_of(used) for used in fact.uses]
        needed = [(self.name_of(used), used.comparison.relation) for used in fact.algebra]
        line = self._line(fact)
        line.uses, line.terms = uses, [coq_term(term) for term in fact.terms]
        line.rewrites = [name for name, relation in needed if relation is Relation.EQ]
        line.moves = [move.name for move in fact.moves]
        line.axes = [
            (
                axis,
                coq_term(axis.origin),
                coq_term(axis.step),
                list(map(_printed, axis.coordinates)),
            )
            for axis in fact.axes
        ]
        line.newton = fact.newton
        is_rule = fact.step in (Step.STENCIL, Step.NEWTON)
        subject = fact.terms[0] if is_rule else getattr(fact.statement, "left", None)
        if isinstance(subject, t.Apply | t.Integral):
            integrand = symbols.integrand_of(subject.function)
            line.function, line.of_primitive = coq_name(subject.function.name), bool(integrand)
            line.smooth = _smooth_name(integrand or subject.function)
        return line


def lemmas_text(proved: Sequence[tuple[Obligation, Fact]]) -> str:
    """Each obligation's goal is stated as its fact states it."""
    lemmas = [
        {
            "name": obligation.name,
            "case": obligation.case,
            "binders": _binders(obligation),
            "premises": [
                *(calculus.smooth(f, coq_name(f.name)) for f in obligation.functions),
                *(TermPrinter(None).text(term, NOT) for term in obligation.hypotheses),
            ],
            "goal": _printed(fact.statement),
            "proof": _proof(obligation, fact),
        }
        for obligation, fact in proved
    ]
    return templating.render(
        "accuracy/lemmas.v.j2", lemmas=lemmas, term=coq_term, factorial=factorial
    )


def _printed(term: Term) -> str:
    return TermPrinter(None).text(term)


def _smooth_name(function: t.SmoothFunction) -> str:
    return f"{coq_name(function.name)}smooth"


def _binders(obligation: Obligation) -> list[tuple[str, str]]:
    elements = {e.name: e for e in walk.find(t.Element, obligation.goal, *obligation.hypotheses)}

    def type_of(array: str) -> str:
        element = elements.get(array)
        return "Z -> " * len(element.indices) + TYPES[element.sort] if element else "Z -> R"

    return [
        *((coq_name(f.name), calculus.function_type(f)) for f in obligation.functions),
        *((coq_name(array), type_of(array)) for array in obligation.arrays),
        *((coq_name(variable.name), TYPES[variable.sort]) for variable in obligation.variables),
    ]


def _proof(obligation: Obligation, fact: Fact) -> _Block:
    block = _Block(ChainMap(), count(1))
    block.introduced += [name for name, _ in _binders(obligation)]
    block.introduced += map(_smooth_name, obligation.functions)
    for hypothesis in obligation.hypotheses:
        block.assume(hypothesis)
    integrals = walk.find(t.Integral, obligation.goal, *obligation.hypotheses)
    for function in dict.fromkeys(integral.function for integral in integrals):
        block.primitives.append(
            (coq_name(function.name), coq_name(symbols.primitive_of(function).name))
        )
    block.result = block.name_of(fact)
    return block
