"""Parses a file one top-level declaration at a time, so that a failure stays local.

The compiler has accepted the file, so what pycparser rejects is unsupported and not invalid.
pycparser gets one token on each line: a node's line number is then the position of its token.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pycparser import c_ast, c_parser

from certgen.errors import InputError, Span, UnsupportedError
from certgen.frontend import gnu, limits
from certgen.frontend.tokens import NOWHERE, OPENERS, Token, after_group, as_written

Node = Any
"""A node of pycparser's tree."""

CONTRACT = "#pragma certgen_contract "
"""Opens the token that stands for a contract. Its number follows."""

_BUILT_IN_TYPES = (gnu.REAL_PART, gnu.IMAGINARY_PART, "__builtin_va_list", "__float128")
_NOT_YET_KEYWORDS = frozenset(
    {"alignas", "alignof", "bool", "static_assert", "thread_local", "true", "false", "nullptr"}
    | {"constexpr", "typeof_unqual"}
)
_ESCAPE = "$x"


@dataclass
class Declaration:
    """The tokens `start` to `end` of a file. A function's body is those from `body` on."""

    start: int
    end: int
    body: int | None
    contracts: list[int] = field(default_factory=list)
    """Those directly before it."""
    nodes: list[Node] = field(default_factory=list)
    refusal: UnsupportedError | None = None
    """If set, `nodes` may be missing, and a function's body is empty."""


def refuse(what: str, span: Span) -> UnsupportedError:
    return UnsupportedError(f"{what} is not supported", span)


def descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += [child for child in node if isinstance(child, c_ast.Node)]


def contract_number(text: str) -> int | None:
    return int(text.removeprefix(CONTRACT)) if text.startswith(CONTRACT) else None


def parse_file(tokens: list[Token]) -> list[Declaration]:
    declarations = _needed(_split(tokens), tokens)
    type_names = set(_BUILT_IN_TYPES)
    packing = [at for at, token in enumerate(tokens) if token.text.startswith("#pragma pack")]
    for declaration in declarations:
        is_packed = bool(packing) and packing[0] < declaration.end
        _parse_declaration(declaration, tokens, type_names, is_packed)
        type_names |= {node.name for node in declaration.nodes if isinstance(node, c_ast.Typedef)}
    return declarations


def _split(tokens: list[Token]) -> list[Declaration]:
    declarations = []
    contracts: list[int] = []
    index = 0
    while index < len(tokens):
        if (number := contract_number(tokens[index].text)) is not None:
            contracts.append(number)
        if tokens[index].text.startswith("#pragma"):
            index += 1
            continue
        declarations.append(Declaration(index, *_extent(tokens, index), contracts))
        index, contracts = declarations[-1].end, []
    if contracts:
        declarations.append(Declaration(index, index, None, contracts))
    return declarations


def _extent(tokens: list[Token], start: int) -> tuple[int, int | None]:
    """Where the declaration at `start` ends, and where its body starts."""
    index, previous = start, ""
    has_initialiser = is_old_style = False
    while index < len(tokens):
        text = tokens[index].text
        after = after_group(tokens, index) if text in OPENERS else index + 1
        if text == ";" and not is_old_style:
            return after, None
        if text == "{" and previous in (")", ";") and not has_initialiser:
            return after, index
        has_initialiser |= text == "="
        if text == "(" and not has_initialiser and previous not in ("typeof", "_Atomic"):
            is_old_style |= after < len(tokens) and tokens[after].text.isidentifier()
        if not text.startswith("#"):
            previous = tokens[after - 1].text
        index = after
    return index, None


def _needed(declarations: list[Declaration], tokens: list[Token]) -> list[Declaration]:
    """Drops, for speed, the prototypes in certgen's headers of functions that nothing names."""
    names: set[str] = set()
    kept = []
    for declaration in reversed(declarations):
        words = [token.text for token in tokens[declaration.start : declaration.end]]
        is_prototype = words[-2:] == [")", ";"] and words[0] != "typedef" and "=" not in words
        is_ours = is_prototype and tokens[declaration.start].span == NOWHERE
        if is_ours and not declaration.contracts and words[words.index("(") - 1] not in names:
            continue
        names.update(words)
        kept.append(declaration)
    return kept[::-1]


def _parse_declaration(
    declaration: Declaration, tokens: list[Token], type_names: set[str], is_packed: bool
) -> None:
    words = [token.text for token in tokens[declaration.start : declaration.end]]
    head = len(words) if declaration.body is None else declaration.body - declaration.start
    for index, word in enumerate(words):
        span = tokens[declaration.start + index].span
        if word.startswith(CONTRACT) and index < head:
            raise _misplaced(span)
        if word.startswith(gnu.REFUSAL):
            declaration.refusal = refuse(word.removeprefix(gnu.REFUSAL), span)
    if (is_packed or gnu.ALIGNED in words) and _defines_struct(words):
        span = tokens[declaration.start].span
        declaration.refusal = refuse("a struct with an alignment of its own", span)
    parser = _Parser(tokens, declaration.start, type_names)
    if declaration.refusal is None:
        try:
            declaration.nodes = parser.parse(words)
            return
        except UnsupportedError as refusal:
            declaration.refusal = refusal
            _check_contract_places(parser, words)
    empty_body = [] if declaration.body is None else ["{", "}"]
    declaration.nodes = parser.parse_if_possible(words[:head] + empty_body)


def _defines_struct(words: list[str]) -> bool:
    code = [word for word in words if not word.startswith("#")]
    return any(word == "struct" and "{" in code[at + 1 : at + 3] for at, word in enumerate(code))


def _check_contract_places(parser: "_Parser", words: list[str]) -> None:
    """Reports the contract, if any, that keeps a function from parsing."""
    places = [index for index, word in enumerate(words) if word.startswith(CONTRACT)]
    without = ["" if word.startswith(CONTRACT) else word for word in words]
    if places and parser.parse_if_possible(without):
        for place in places:
            if not parser.parse_if_possible(
                [*without[:place], *words[place : place + 1], *without[place + 1 :]]
            ):
                raise _misplaced(parser.tokens[parser.start + place].span)


def _misplaced(span: Span) -> InputError:
    return InputError("a contract must stand before a function or between statements", span)


@dataclass
class _Parser:
    tokens: list[Token]
    start: int
    type_names: set[str]

    def parse(self, words: list[str]) -> list[Node]:
        used_types = sorted(self.type_names.intersection(words))
        lines = [_spelling(word) for word in words]
        preamble = "".join(f"typedef int {_spelling(name)};" for name in used_types)
        text = "\n".join([preamble, f"# {self.start + 1}", *lines, ""])
        try:
            nodes: list[Node] = c_parser.CParser(dialect="c23").parse(text).ext[len(used_types) :]
        except c_parser.ParseError as error:
            line = re.match(r":(\d+)", str(error))
            index = min(int(line[1]), len(self.tokens)) - 1 if line else self.start
            raise refuse("this syntax", self.tokens[index].span) from None
        except RecursionError:
            raise self._too_deep() from None
        if any(_depth(node) > limits.TREE_DEPTH for node in nodes):
            raise self._too_deep()
        if _ESCAPE in text:
            _restore_names(nodes, dict(zip(lines, words, strict=True)))
        return nodes

    def parse_if_possible(self, words: list[str]) -> list[Node]:
        try:
            return self.parse(words)
        except UnsupportedError:
            return []

    def _too_deep(self) -> UnsupportedError:
        what = f"code that nests deeper than {limits.TREE_DEPTH} levels"
        return refuse(what, self.tokens[self.start].span)


def _spelling(word: str) -> str:
    """What pycparser is given for a token. It would misread some names."""
    if word.startswith("#"):
        return word if word.startswith((CONTRACT, "#pragma omp")) else ""
    is_foreign = ("\\" in word or not word.isascii()) and word[-1] not in "'\""
    return _ESCAPE + word.encode().hex() if is_foreign or word in _NOT_YET_KEYWORDS else word


def _restore_names(nodes: list[Node], words: dict[str, str]) -> None:
    def restored(name: str) -> str:
        word = words.get(name, name)
        return as_written(word)

    for node in (node for root in nodes for node in descendants(root)):
        if isinstance(getattr(node, "name", None), str):
            node.name = restored(node.name)
        elif isinstance(node, c_ast.IdentifierType):
            node.names = [restored(name) for name in node.names]


def _depth(node: Node) -> int:
    depth, level = 0, [node]
    while level:
        level = [child for parent in level for child in parent if isinstance(child, c_ast.Node)]
        depth += 1
    return depth
