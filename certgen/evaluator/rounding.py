"""The guard that no branch, loop count or index hinges on rounding.

An exact run notes the outcome of each comparison and truncation of reals. An IEEE-754 run must
then take the same decisions.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from certgen.errors import UnsupportedError
from certgen.evaluator.domains import Domain
from certgen.tree import Relation

Outcome = TypeVar("Outcome", bound=int)


class Agreed(Exception):
    """Ends a replay once it has repeated every decision."""


class _Deciding:
    """A domain, with `decided` called on the outcome of each decision."""

    def __init__(self, domain: Domain[Any]) -> None:
        self._domain = domain

    def __getattr__(self, name: str) -> Any:
        return getattr(self._domain, name)

    def decided(self, outcome: Outcome) -> Outcome:
        raise NotImplementedError

    def truncate(self, value: Any) -> int:
        return self.decided(self._domain.truncate(value))

    def compare(self, relation: Relation) -> Callable[[Any, Any], bool]:
        holds = self._domain.compare(relation)
        return lambda left, right: self.decided(holds(left, right))


class Recording(_Deciding):
    def __init__(self, domain: Domain[Any]) -> None:
        super().__init__(domain)
        self.decisions: list[int] = []

    def decided(self, outcome: Outcome) -> Outcome:
        self.decisions.append(outcome)
        return outcome


class HingesOnRounding(UnsupportedError):
    pass


class Replaying(_Deciding):
    def __init__(self, domain: Domain[Any], decisions: list[int]) -> None:
        super().__init__(domain)
        self._expected: Iterator[tuple[int, int]] = enumerate(decisions, 1 - len(decisions))

    def decided(self, outcome: Outcome) -> Outcome:
        left, exact = next(self._expected)
        if outcome != exact:
            raise HingesOnRounding(
                f"the control flow hinges on rounding: this is {str(exact).lower()} in exact "
                f"arithmetic and {str(outcome).lower()} in floating point",
                help="count with integers, or round to the nearest integer before converting",
            )
        if not left:
            raise Agreed
        return outcome
