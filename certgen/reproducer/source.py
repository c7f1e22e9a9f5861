"""The user's file, as a reproducer includes it: whole, or as a copy with statements put in."""

import os
import re
from pathlib import PurePosixPath

from certgen import tree
from certgen.certificate.sources import Sources
from certgen.contract.model import Claim
from certgen.errors import Span, UnsupportedError
from certgen.text import source_lines

_UP_TO_SEMICOLON = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*?\*/|[^;])*;""", re.S)


class Source:
    def __init__(self, claim: Claim, sources: Sources) -> None:
        self.name = os.path.normpath(claim.subject.span.file)
        if self.name not in sources.files or '"' in self.name:
            raise UnsupportedError("a function in a file that C cannot include")
        self._claim = claim
        self._line = sources.line_finder()
        self._lines = source_lines(sources.files[self.name])
        self._text = "\n".join(self._lines)
        self._insertions: dict[int, str] = {}
        self.declarations: dict[str, None] = {}
        """For the globals of other files."""

    def _offset(self, span: Span) -> int:
        return sum(len(line) + 1 for line in self._lines[: span.line - 1]) + max(0, span.column - 1)

    def insert_at_contract(self, label: int, statement: str) -> None:
        span = next(a.annotation.span for a in self._claim.subject.annotations if a.label == label)
        self._insertions[self._offset(span)] = statement

    def address_of(self, defined: tree.Global) -> str | None:
        """Of a variable at file scope, unless it is private to another file."""
        words = re.findall(r"\w+", self._line(defined.span))
        file, alias = os.path.normpath(defined.span.file), f"certgen_global_{defined.name}"
        if defined.name not in words:
            return None
        if "extern" in words:
            self.declarations[f"__typeof__({defined.name}) {defined.name};"] = None
        elif file != self.name and "static" not in words:
            self.declarations[f'extern char {alias}[] __asm__("{defined.name}");'] = None
            return alias
        elif file != self.name and PurePosixPath(file).suffix == ".c":
            return None
        return f"&{defined.name}"

    def pass_static_local(self, defined: tree.Global, function: str) -> bool:
        """Has the code call `function` on a static local's address, just after declaring it."""
        words = re.findall(r"\w+", self._line(defined.span))
        names = (defined.name.removeprefix(f"{f}_") for f in self._claim.subject.program.functions)
        name = next((name for name in names if name != defined.name and name in words), None)
        if name is None or os.path.normpath(defined.span.file) != self.name:
            return False
        start = self._offset(defined.span)
        declaration = _UP_TO_SEMICOLON.match(self._text, self._text.index(name, start))
        if declaration:
            earlier = self._insertions.get(declaration.end(), "")
            if function not in earlier:
                self._insertions[declaration.end()] = f"{earlier} {function}(&{name});"
        return declaration is not None

    def instrumented(self) -> str | None:
        text = self._text
        for offset, statement in sorted(self._insertions.items(), reverse=True):
            text = f"{text[:offset]}{statement} {text[offset:]}"
        return text if self._insertions else None
