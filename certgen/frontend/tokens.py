"""Splits the preprocessor's output into tokens that know their source lines."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from certgen.errors import InputError, Span
from certgen.frontend import limits
from certgen.frontend.compiler import HEADERS

_TOKEN = re.compile(
    r"""(?:u8|[uUL])?(?: "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' )
      | \.?\d(?:[eEpP][-+]|[\w.])*
      | (?:[\w$]|\\[uU])+
      | \.\.\. | <<= | >>= | -> | \+\+ | -- | << | >> | && | \|\| | [-+*/%&|^<>=!]=
      | <: | :> | <% | %> | \S""",
    re.VERBOSE,
)
_LINE_MARKER = re.compile(r'# (\d+) "((?:\\.|[^"\\])*)"( 1)?')
_DIGRAPHS = {"<:": "[", ":>": "]", "<%": "{", "%>": "}"}

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")
NOWHERE = Span("")
"""The position of all that comes from certgen's own headers and library models."""


class Token(NamedTuple):
    """A `#pragma` line is one token."""

    text: str
    span: Span


@dataclass
class Stream:
    tokens: list[Token] = field(default_factory=list)
    directives: list[tuple[int, str]] = field(default_factory=list)
    """Each `#define` and `#undef`, with the number of tokens before it."""
    headers: list[str] = field(default_factory=list)
    """The user's own."""


def tokenise(output: str, subject: Span) -> Stream:
    stream = Stream()
    file, line = "", 0
    for text in output.split("\n"):
        if marker := _LINE_MARKER.match(text):
            file, line = _unescape(marker[2]).removeprefix("./"), int(marker[1])
            if file.startswith((str(HEADERS), "<")):
                file = ""
            elif marker[3] and file not in stream.headers:
                stream.headers.append(file)
            continue
        if text.startswith(("#define ", "#undef ")):
            stream.directives.append((len(stream.tokens), text))
        elif text and not text.startswith("#ident"):
            span = Span(file, line) if file else NOWHERE
            words = [text] if text.startswith("#pragma") else _TOKEN.findall(text)
            if len(stream.tokens) + len(words) > limits.TOKENS:
                raise InputError(f"more than the limit of {limits.TOKENS:,} tokens", subject)
            stream.tokens += [Token(_DIGRAPHS.get(word, word), span) for word in words]
        line += 1
    return stream


def _unescape(name: str) -> str:
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], name)


def as_written(text: str) -> str:
    """The preprocessor gives each letter of a name that is not ASCII as `\\UXXXXXXXX`."""
    return re.sub(r"\\U([0-9a-f]{8})", lambda code: chr(int(code[1], 16)), text)


def check_nesting(tokens: list[Token]) -> None:
    depth = 0
    for text, span in tokens:
        depth += (text in OPENERS) - (text in CLOSERS)
        if depth > limits.BRACKET_DEPTH:
            raise InputError(f"brackets nest deeper than the limit of {limits.BRACKET_DEPTH}", span)


def after_group(tokens: list[Token], start: int) -> int:
    """The index after the bracket that closes the one at `start`."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index].text in OPENERS) - (tokens[index].text in CLOSERS)
        if depth == 0:
            return index + 1
    return len(tokens)
