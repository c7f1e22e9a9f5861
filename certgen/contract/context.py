"""What an expression is elaborated in: the names in scope, and the state that reads see."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from certgen.contract import terms as t
from certgen.contract.access import Access
from certgen.contract.syntax import Syntax
from certgen.errors import UnsupportedError
from certgen.frontend.model import Binding


@dataclass(frozen=True, slots=True)
class Abbreviation:
    """A `let`. It is elaborated where it is used, with the names of the place where it stands."""

    body: Syntax
    context: "Context"


Declared = t.Variable | t.SmoothFunction | t.View | t.Stream | Abbreviation | UnsupportedError
"""An error stands for a vector that cannot be expressed, and is raised when that is used."""


@dataclass(frozen=True, slots=True)
class Context:
    access: Access
    scope: Mapping[str, Binding]
    names: Mapping[str, Declared]
    """The contract's own, which hide C's."""
    moment: t.Moment
    in_body: bool
    has_result: bool = False
    elsewhere: tuple[t.View, ...] = ()
    """Outputs that stand at another place, and have their values only there."""
    in_subscript: bool = False
    """Where `/` between integers is C's."""

    def with_names(self, names: Mapping[str, Declared]) -> "Context":
        return replace(self, names={**self.names, **names})

    def without_vectors(self) -> "Context":
        """For clauses that speak of memory, where an array and a vector may share a name."""
        hidden = t.View | t.Stream | UnsupportedError
        kept = {
            k: v for k, v in self.names.items() if not (isinstance(v, hidden) and k in self.scope)
        }
        return replace(self, names=kept)

    def on_entry(self) -> "Context":
        return replace(self, moment=t.Moment.ENTRY, has_result=False)

    def for_sizes(self) -> "Context":
        """Sizes, lengths and coefficients are read on entry, unless they stand in the body."""
        return self if self.in_body else self.on_entry()
