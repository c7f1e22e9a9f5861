"""Finds contracts in the text of a C file or a `.spec` file."""

import re
from dataclasses import dataclass
from pathlib import Path

from certgen.errors import InputError, Span
from certgen.frontend import limits

_REST_OF_LINE = r"(?:\\[ \t]*\n|[^\n])*"
_LEXEME = re.compile(
    rf"""(?P<comment>/\*.*?\*/ | //@{_REST_OF_LINE}(?:\n[ \t]*//@{_REST_OF_LINE})*
                     | //{_REST_OF_LINE})
       | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'?
       | (?P<directive>\#) | \\[ \t]*\n | (?P<newline>\n)""",
    re.VERBOSE | re.DOTALL,
)
_OTHER_TOOL = re.compile(
    r"""/[*/]@ (?: [\W_]*$ | [-+=]?\w+@\*/$
                 | (?:brief|param|returns?|author|file|date|note|todo|see|name)\b )""",
    re.VERBOSE,
)
"""Banners, and the comments of Doxygen and Splint."""
_CLAUSE = r"""(?: (?:requires|ensures|assume|assigns|instance|solves)\b
                | (?:input|output)\s+\w+\s*\[ | let\s+\w+\s*= | C\(\d+\)
                | (?:real|int)\s+\w+\s*[,;(] )"""
_NEAR_MISS = re.compile(
    rf"/[*/] (?: [\s*/!]+ @[\s@]* {_CLAUSE} | \s* {_CLAUSE} .* @\*/$ )", re.VERBOSE | re.DOTALL
)
_MARKERS = re.compile(r"\A/\*@+|@*\*/\Z|^[ \t]*(?://)?@+", re.MULTILINE)
_SPEC_HEADING = re.compile(r"^[ \t]*function[ \t]+(\w+)[ \t]*:", re.MULTILINE)
_SPEC_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*|^[ \t]*#[^\n]*", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Comment:
    """A contract at `source[start:end]`. If it has a `problem`, it is an error in live code."""

    start: int
    end: int
    text: str
    span: Span
    problem: str = ""


def read_source(file: str, root: Path) -> str:
    path = root / file
    try:
        if path.exists() and not path.is_file():
            raise InputError("not a regular file", Span(file))
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"larger than the limit of {limits.FILE_BYTES >> 20} MiB", Span(file))
        source = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Span(file)) from None
    if "\0" in source:
        raise InputError("not a text file, or saved as UTF-16", Span(file), "save it as UTF-8")
    return source


def contract_comments(source: str, file: str) -> list[Comment]:
    """Live or not: only the preprocessor can tell."""
    if "@" not in source:
        return []
    comments = []
    in_directive = False
    for lexeme in _LEXEME.finditer(source):
        if lexeme.lastgroup in ("directive", "newline"):
            in_directive = lexeme.lastgroup == "directive"
        elif lexeme.lastgroup == "comment":
            is_contract = lexeme[0][2:3] == "@" and not _OTHER_TOOL.match(lexeme[0])
            if is_contract or _NEAR_MISS.match(lexeme[0]):
                comments.append(_comment(lexeme, file, is_contract, in_directive))
    return comments


def _comment(lexeme: re.Match[str], file: str, is_contract: bool, in_directive: bool) -> Comment:
    start, source = lexeme.start(), lexeme.string
    span = Span(file, source.count("\n", 0, start) + 1, start - source.rfind("\n", 0, start))
    if in_directive:
        raise InputError("a contract cannot share a line with a preprocessor directive", span)
    problem = "" if is_contract else "this looks like a contract, but one opens with `/*@` or `//@`"
    text = _encodable(_MARKERS.sub(_blank, lexeme[0]))
    return Comment(start, lexeme.end(), text, span, problem)


def spec_groups(file: str, root: Path) -> list[tuple[str, Comment]]:
    """Each function that a `.spec` file names, with its clauses."""
    source = _SPEC_COMMENT.sub(_blank, read_source(file, root))
    headings = list(_SPEC_HEADING.finditer(source))
    starts = [heading.start() for heading in headings] + [len(source)]
    if stray := re.search(r"\S", source[: starts[0]]):
        line = source.count("\n", 0, stray.start()) + 1
        raise InputError("expected a line `function NAME:`", Span(file, line))
    groups = []
    for heading, end in zip(headings, starts[1:], strict=True):
        text = _encodable(_blank(heading) + source[heading.end() : end])
        span = Span(file, source.count("\n", 0, heading.start()) + 1, 1)
        groups.append((heading[1], Comment(heading.start(), end, text, span)))
    return groups


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
