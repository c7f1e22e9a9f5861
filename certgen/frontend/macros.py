"""The macros in force at one point of a file, for the contract that stands there."""

import re
from dataclasses import dataclass

from certgen.errors import InputError, Span
from certgen.frontend import compiler
from certgen.frontend.tokens import as_written

_NAME = re.compile(r"[^\W\d]\w*")
_SEPARATOR = "__certgen_fragment"


@dataclass(frozen=True)
class Macros:
    definitions: dict[str, str]
    """The `#define` line of each name."""
    span: Span

    @staticmethod
    def after(directives: list[str], span: Span) -> "Macros":
        """The result of a run of `#define` and `#undef` lines."""
        definitions = {}
        for directive in map(as_written, directives):
            kind, name = _NAME.findall(directive.replace("$", "_"))[:2]
            if kind == "define":
                definitions[name] = directive
            else:
                definitions.pop(name, None)
        return Macros(definitions, span)

    def names_reached(self, text: str) -> set[str]:
        """The names in `text` and, in turn, in the macros that it names."""
        reached: set[str] = set()
        pending = _NAME.findall(text)
        while pending:
            name = pending.pop()
            if name not in reached:
                reached.add(name)
                pending += _NAME.findall(self.definitions.get(name, ""))
        return reached

    def expand(self, fragments: list[str]) -> list[str]:
        if self.definitions.keys().isdisjoint(_NAME.findall(" ".join(fragments))):
            return list(fragments)
        lines = [f"{_SEPARATOR} {' '.join(fragment.split())} " for fragment in fragments]
        text = "\n".join([*self.definitions.values(), "".join(lines) + _SEPARATOR, ""])
        output = as_written(compiler.run(["-E", "-P", "-undef", "-"], self.span, stdin=text))
        expanded = [" ".join(piece.split()) for piece in output.split(_SEPARATOR)[1:-1]]
        if len(expanded) != len(fragments):
            raise InputError("a macro's arguments are not closed in this contract", self.span)
        return expanded
