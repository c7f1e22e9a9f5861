"""Parses the text of a contract into lark trees, with errors that name a line."""

import io
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import lark

from certgen.errors import InputError, Span
from certgen.user_cache import Entry

DEEPEST_NESTING = 150
LONGEST_CONTRACT = 200_000
_COMMENT = re.compile(r"//[^\n]*|/\*(?:(?!/\*).)*?\*/|@|\\(?=\r?\n)", re.DOTALL)
_TYPESET = str.maketrans(
    {
        "\N{LESS-THAN OR EQUAL TO}": "<=",
        "\N{GREATER-THAN OR EQUAL TO}": ">=",
        "\N{NOT EQUAL TO}": "!=",
        "\N{MINUS SIGN}": "-",
        "\N{NO-BREAK SPACE}": " ",
    }
)
_CLAUSES = "requires, assume, ensures, assigns, instance, input, output, solves, let, real, int, C"
_OPTIONS = {
    "parser": "lalr",
    "start": ["start", "expression"],
    "propagate_positions": True,
    "maybe_placeholders": False,
}


@dataclass(frozen=True, slots=True, eq=False)
class Syntax:
    """A rule of `grammar.lark`, or a token of kind `NAME`, `NUMBER`, ... with no `parts`."""

    kind: str
    parts: tuple["Syntax", ...]
    """Without the optional parts that are missing."""
    span: Span
    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return " ".join(self.source[self.start : self.end].split())

    def error(self, message: str, help: str = "") -> InputError:
        return InputError(message, self.span, help)


@cache
def _parser() -> lark.Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text()

    def tables() -> bytes:
        saved = io.BytesIO()
        lark.Lark(grammar, **_OPTIONS).save(saved)
        return saved.getvalue()

    entry = Entry("grammar", sys.version, lark.__version__, grammar, _OPTIONS)
    return lark.Lark.load(io.BytesIO(entry.read_or_make(tables)))


def plain(text: str) -> str:
    """Blanks comments, `@` and a `\\` that ends a line, and respells typeset signs. Lines stay."""
    return _COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text).translate(_TYPESET)


def parse(text: str, origin: Span, rule: str = "start") -> Syntax:
    """The n-th line of `text` is line `origin.line + n`."""
    if len(text) > LONGEST_CONTRACT:
        raise InputError(f"a contract may have at most {LONGEST_CONTRACT} characters", origin)
    try:
        tree = _parser().parse(text, start=rule)
    except lark.UnexpectedInput as error:
        raise _explain(error, text, origin) from None
    return _convert(tree, text, origin, 0)


def _span(origin: Span, line: int, column: int) -> Span:
    """Columns on the first line are left out: the text may start anywhere on it."""
    return Span(origin.file, origin.line + line - 1, column if line > 1 else 0)


def _convert(
    node: lark.Tree[lark.Token] | lark.Token, text: str, origin: Span, depth: int
) -> Syntax:
    if isinstance(node, lark.Token):
        span = _span(origin, node.line or 1, node.column or 0)
        return Syntax(node.type, (), span, text, node.start_pos or 0, node.end_pos or 0)
    if node.meta.empty:
        return Syntax(str(node.data), (), origin, text, 0, 0)
    span = _span(origin, node.meta.line, node.meta.column)
    if depth > DEEPEST_NESTING:
        raise InputError(f"an expression may nest at most {DEEPEST_NESTING} operators deep", span)
    parts = tuple(_convert(child, text, origin, depth + 1) for child in node.children)
    return Syntax(str(node.data), parts, span, text, node.meta.start_pos, node.meta.end_pos)


def _explain(error: lark.UnexpectedInput, text: str, origin: Span) -> InputError:
    span = _span(origin, max(error.line, 1), max(error.column, 0))
    if not isinstance(error, lark.UnexpectedToken):
        return InputError(f"unexpected character {text[error.pos_in_stream or 0]!r}", span)
    ends = error.token.type == "$END"
    found = "the end of the contract" if ends else f"`{error.token}`"
    if "ENSURES" in error.expected:
        return InputError(f"{found} starts no clause", span, f"a clause starts with: {_CLAUSES}")
    if "SEMICOLON" in error.accepts and (ends or error.token in _CLAUSES.split(", ")):
        return InputError(f"expected `;` before {found}", span, "every clause ends with `;`")
    message = "the contract ends too soon" if ends else f"unexpected {found} in the contract"
    return InputError(message, span)


def descendants(node: Syntax) -> list[Syntax]:
    """`node` and everything in it, parents first."""
    return [node, *(inner for part in node.parts for inner in descendants(part))]


def ungrouped(node: Syntax) -> Syntax:
    """Without its outer parentheses."""
    return ungrouped(node.parts[0]) if node.kind == "group" else node
