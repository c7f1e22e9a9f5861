"""One C file with its headers: its tokens, its declarations and its contracts."""

from collections import ChainMap
from dataclasses import dataclass, field

from certgen import tree
from certgen.ctype import CType
from certgen.errors import Span
from certgen.frontend import gnu, syntax
from certgen.frontend.comments import Comment
from certgen.frontend.macros import Macros
from certgen.frontend.preprocess import Preprocessed
from certgen.frontend.symbols import Scope, Symbol
from certgen.frontend.syntax import Declaration, Node
from certgen.frontend.tokens import Token
from certgen.frontend.usage import Usage


@dataclass(frozen=True)
class Contract:
    comment: Comment
    macros: Macros


@dataclass(eq=False)
class Unit:
    source: Preprocessed
    first_label: int = 1
    """That of its first contract, so that labels differ across files."""
    is_library: bool = False
    scope: dict[str, Symbol] = field(default_factory=dict)
    tagged_types: dict[Node, CType] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    unread_names: set[str] = field(default_factory=set)
    """Those in declarations that could not be parsed, which may define them."""

    def __post_init__(self) -> None:
        tokens = list(self.source.stream.tokens)
        for number, (index, comment) in reversed(list(enumerate(self.source.contracts))):
            tokens.insert(index, Token(f"{syntax.CONTRACT}{number}", comment.span))
        self.tokens = gnu.standardise(tokens)
        self.declarations = syntax.parse_file(self.tokens)
        for declaration in self.declarations:
            for node in declaration.nodes:
                self.usage.add(node)
            if declaration.refusal:
                self.usage.add_unread(self._words(declaration.start, declaration.end))
            if not declaration.nodes:
                self.unread_names |= self._words(
                    declaration.start, declaration.body or declaration.end
                )

    def _words(self, start: int, end: int) -> set[str]:
        return {token.text.removeprefix(gnu.MENTION) for token in self.tokens[start:end]}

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
