"""Prints the objects and arguments on entry as Coq. Trusted."""

from collections.abc import Mapping
from dataclasses import dataclass

from certgen import tree
from certgen.contract import build
from certgen.contract.terms import Number, Sort, Term, Variable
from certgen.statement.coq_terms import ATOM, TermPrinter, coq_list
from certgen.statement.entry import Entry
from certgen.statement.names import coq_name
from certgen.statement.objects import Argument, Callback, Entries, Object, Opaque, Pointers, Segment
from certgen.statement.program import scalar
from certgen.templating import coq_comment


@dataclass(frozen=True, slots=True)
class ObjectPrinter:
    entry: Entry
    terms: TermPrinter
    function_numbers: Mapping[str, int]

    def arguments(self) -> str:
        return coq_list(map(self._value, self.entry.arguments))

    def objects(self) -> str:
        """One to a line."""
        lone = [self._object(o) for o in self.entry.objects if o.copies is None]
        groups = ["[" + ";\n ".join(lone) + "]"]
        for o in self.entry.objects:
            if o.copies is not None:
                self.terms.needs("Spec.Copies")
                groups.append(f"copies {self._integer(o.copies)} (fun row => {self._object(o)})")
        return "\n++ ".join(groups)

    def _integer(self, term: Term) -> str:
        return self.terms.text(term, ATOM, Sort.INT)

    def _object(self, o: Object) -> str:
        match o.segments:
            case [Segment(tree.Precision() as p, 0, _, count, Entries(name))] if (
                o.element,
                o.count,
            ) == (p, count):
                entries = coq_name(name) if o.copies is None else f"({coq_name(name)} row)"
                return f"real_array {o.storage.value} {p.value} {self._integer(count)} {entries}"
        size = self._integer(build.times(build.integer(o.unit), o.count))
        segments = (self._segment(o, s) for s in o.segments if not isinstance(s.content, Opaque))
        listed = ";\n    ".join(segments)
        return f"(* {coq_comment(o.name)} *) Object {o.storage.value} {size} [{listed}]"

    def _segment(self, o: Object, s: Segment) -> str:
        count = self._integer(s.count)
        match s.content:
            case Entries(name, type, indices):
                value = f"{coq_name(name)}{' row' * (indices - 1)} i"
                cell = f"i => {_constructor(build.scalar_sort(type))} ({value})"
            case Pointers(target) if self.entry.objects[target].copies is not None:
                first = self._integer(self.entry.objects[target].block)
                before = "" if o.copies is None else f"row * {count} + "
                cell = f"i => Vpointer ({first} + {before}i) 0"
            case content:
                assert not isinstance(content, Entries | Opaque)
                cell = f"_ => {self._value(content)}"
        return f"Segment {scalar(s.type)} {s.first} {s.stride} {count} (fun {cell})"

    def _value(self, value: Argument) -> str:
        match value:
            case Variable(sort=sort) | Number(sort=sort):
                return f"{_constructor(sort)} {self.terms.text(value, ATOM, sort)}"
            case Pointers(target):
                return f"Vpointer {self._integer(self.entry.objects[target].block)} 0"
            case Callback(name):
                return f"Vfunction {self.function_numbers[name]}%positive"


def _constructor(sort: Sort) -> str:
    return "Vint" if sort is Sort.INT else "Vreal"
