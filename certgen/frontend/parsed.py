"""The syntax of one preprocessed file. It never changes, so many translations can share it."""

from certgen.frontend import gnu, syntax
from certgen.frontend.preprocess import Preprocessed
from certgen.frontend.tokens import Token
from certgen.frontend.usage import Usage


class Parsed:
    def __init__(self, source: Preprocessed) -> None:
        self.source = source
        tokens = list(source.stream.tokens)
        for number, (index, comment) in reversed(list(enumerate(source.contracts))):
            tokens.insert(index, Token(f"{syntax.CONTRACT}{number}", comment.span))
        self.tokens = gnu.standardise(tokens)
        self.declarations = syntax.parse_file(self.tokens)
        self.usage = Usage()
        self.unread_names: set[str] = set()
        """Those in declarations that could not be parsed, which may define them."""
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
