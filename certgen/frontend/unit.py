"""One C file with its headers: its tokens, its declarations and its contracts."""

from collections import ChainMap
from dataclasses import dataclass, field

from certgen import tree
from certgen.ctype import CType
from certgen.errors import Span
from certgen.frontend import syntax
from certgen.frontend.comments import Comment
from certgen.frontend.macros import Macros
from certgen.frontend.parsed import Parsed
from certgen.frontend.symbols import Scope, Symbol
from certgen.frontend.syntax import Declaration, Node


@dataclass(frozen=True)
class Contract:
    comment: Comment
    macros: Macros


@dataclass(eq=False)
class Unit:
    parsed: Parsed
    first_label: int = 1
    """That of its first contract, so that labels differ across files."""
    is_library: bool = False
    scope: dict[str, Symbol] = field(default_factory=dict)
    tagged_types: dict[Node, CType] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.source = self.parsed.source
        self.tokens = self.parsed.tokens
        self.declarations = self.parsed.declarations
        self.usage = self.parsed.usage
        self.unread_names = set(self.parsed.unread_names)

    def file_scope(self) -> Scope:
        return ChainMap(self.scope)

    def position_of(self, node: Node) -> int:
        return int(node.coord.line) - 1

    def span_of(self, node: Node) -> Span:
        return self.tokens[self.position_of(node)].span

    def contracts_inside(self, declaration: Declaration) -> list[int]:
        tokens = self.tokens[declaration.start : declaration.end]
        numbers = [syntax.contract_number(token.text) for token in tokens]
        return [number for number in numbers if number is not None]

    def observation(self, number: int) -> tree.Observe:
        return tree.Observe(self.first_label + number, span=self.source.contracts[number][1].span)

    def contract(self, number: int) -> Contract:
        index, comment = self.source.contracts[number]
        return Contract(comment, self._macros(index, comment.span))

    def contract_at(self, place: Span, comment: Comment) -> Contract:
        """A contract from elsewhere, with the macros in force at a line of this file."""
        index = next(
            at for at, token in enumerate(self.source.stream.tokens) if token.span == place
        )
        return Contract(comment, self._macros(index, comment.span))

    def _macros(self, index: int, span: Span) -> Macros:
        return Macros.after(
            [text for at, text in self.source.stream.directives if at <= index], span
        )
