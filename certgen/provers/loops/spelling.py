"""Spells the values, hints and changes of a script as Coq terms."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.loops.conditions import Formula, every
from certgen.provers.loops.rounded import formulas
from certgen.provers.loops.script import Changes, Evidence, Hint, Instance, Turn
from certgen.provers.loops.state import (
    COORDINATES,
    DIRECTORY,
    Array,
    Beneath,
    Choice,
    Function,
    Index,
    Layer,
    Null,
    Pointer,
    State,
    Test,
    Unknown,
    Value,
    When,
    block_name,
    flat,
)
from certgen.provers.loops.summary import real_in
from certgen.provers.polynomial import Polynomial, polynomial
from certgen.statement import program, repeatable
from certgen.statement.coq_terms import ATOM, TermPrinter, coq_list
from certgen.statement.model import Statement
from certgen.statement.names import coq_name


@dataclass(frozen=True, slots=True)
class Spelling:
    """Each result can stand as an argument."""

    statement: Statement
    entry_state: State
    is_rounded: bool = False
    """Whether states hold a machine's numbers."""

    name = staticmethod(coq_name)

    def term(self, term: Term | Polynomial) -> str:
        plain = term.term if isinstance(term, Polynomial) else term
        return TermPrinter(self.statement.entry).text(plain, ATOM, None)

    def index(self, index: Index) -> str:
        return coq_list(map(self.term, index))

    def product(self, factors: Sequence[Polynomial]) -> str:
        return " * ".join(map(self.term, factors))

    def coordinates(self, rank: int) -> list[str]:
        return [coq_name(name) for name in COORDINATES[:rank]]

    def value(self, value: Value) -> str:
        match value:
            case Polynomial():
                return f"(Vint {self.term(value)})"
            case Pointer(region, offset, row):
                return f"(Vpointer {self._block(region, row)} {self.term(offset)})"
            case Null():
                return "Vnull"
            case Function(name):
                return f"(Vfunction {self.statement.function_numbers[name]}%positive)"
        return f"(Vreal {self.term(formulas.as_number(value) if self.is_rounded else value)})"

    def formula(self, formula: formulas.Formula) -> str:
        return formulas.spelled(formula, self.term)

    fraction = staticmethod(repeatable.fraction)

    def _block(self, region: int, row: Index) -> str:
        objects = self.statement.entry.objects
        if region > len(objects):
            return f"({' '.join([coq_name(block_name(region)), *map(self.term, row)])})"
        directory = self.entry_state.regions[region].directory
        first = polynomial(objects[region - 1].block)
        return self.term(first + flat(directory.shape, row)) if directory else str(region)

    def row_shapes(self) -> str:
        """Of the regions on entry that have rows."""
        tables = (region.directory for region in self.entry_state.regions.values())
        shapes = [self.index(table.shape) for table in tables if table]
        return coq_list(shapes) if shapes else "tt"

    def hints(self, hints: Sequence[Hint]) -> str:
        return coq_list(" ".join(self._hint(hint)) for hint in hints)

    def _hint(self, hint: Hint) -> Iterator[str]:
        yield hint.name
        yield from (str(n) if isinstance(n, int) else self.term(n) for n in hint.numbers)
        if hint.index is not None:
            yield self.index(hint.index)
        if hint.index is None and (real := hint.value and real_in(hint.value)):
            yield self.term(real)
        elif hint.value is not None:
            yield self.value(hint.value)

    def layouts(self, arrays: Mapping[int, Array]) -> str:
        return coq_list(
            f"({key}%positive, Layout {program.scalar(a.element)} {a.start} {a.step}"
            f" {self.term(a.length)})"
            for key, a in arrays.items()
        )

    def shapes(self, arrays: Mapping[int, Array]) -> str:
        return coq_list(f"({key}%positive, {self.index(a.shape)})" for key, a in arrays.items())

    def test(self, test: Test) -> str:
        return self.term(every(test).term if isinstance(test, tuple) else test)

    def guard(self, rank: int, guard: Formula) -> str:
        return self.of_index(rank, self.term(guard.term), "False")

    def of_index(self, rank: int, body: str, otherwise: str) -> str:
        pattern = coq_list(self.coordinates(rank))
        return f"(fun index => match index with {pattern} => {body} | _ => {otherwise} end)"

    def choice(self, choice: Choice, beneath: str = "None") -> str:
        match choice:
            case When(test, yes, no):
                branches = self.choice(yes, beneath), self.choice(no, beneath)
                return f"(when {self.test(test)} {' '.join(branches)})"
            case Beneath():
                return beneath
            case Unknown():
                return "None"
        return f"(Some {self.value(choice)})"

    def _layer(self, layer: Layer, rank: int) -> str:
        beneath = f"(old {coq_list(self.coordinates(rank))})"
        choice = When(layer.guard, layer.choice, Beneath.BENEATH) if layer.guard else layer.choice
        return f"(fun old => {self.of_index(rank, self.choice(choice, beneath), 'None')})"

    def changes(self, changes: Changes) -> list[str]:
        registers = [
            f"Forget {register.number}%positive"
            if isinstance(value, Unknown)
            else f"Holds {register.number}%positive {self.value(value)}"
            for register, value in changes.registers.items()
        ]
        return registers + [
            (
                f"Blocks {key.region}"
                if key.array == DIRECTORY
                else f"Cells {key.region} {key.array}"
            )
            + f" {self._layer(layer, changes.ranks[key])}"
            for key, layers in changes.layers.items()
            for layer in reversed(layers)
        ]

    def instance(self, instance: Instance, is_reversed: bool = False) -> str:
        text, arguments = instance.clause.source, iter(instance.arguments)
        for turn in instance.clause.route:
            if turn in (Turn.LEFT, Turn.RIGHT):
                text = f"(proj{1 if turn is Turn.LEFT else 2} {text})"
            else:
                argument = self.term(next(arguments)) if turn is Turn.INSTANCE else "ltac:(arith)"
                text = f"({text} {argument})"
        return f"(eq_sym {text})" if is_reversed else text

    def evidence(self, evidence: Evidence) -> str:
        if isinstance(evidence, Instance):
            return f"ltac:(transfer {self.instance(evidence)})"
        return evidence or "ltac:(evident)"

    def pattern(self, name: str, term: Term | None) -> str:
        """Introduces a premise by the names of `start.named_parts`."""
        if isinstance(term, t.Logic) and term.connective is t.Connective.AND:
            return f"[{self.pattern(f'{name}a', term.left)} {self.pattern(f'{name}b', term.right)}]"
        return name
