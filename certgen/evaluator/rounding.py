"""The guard that no branch, loop count or index hinges on rounding.

An exact run notes the outcome of each comparison and truncation of reals. An IEEE-754 run must
then take the same decisions. One that only chooses a real is excused where it comes before the
`input` of a claim in a body, or after the claim: an example's data may have an edge on the grid.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar, cast

from certgen.errors import UnsupportedError
from certgen.evaluator.domains import Domain
from certgen.tree import Relation

Outcome = TypeVar("Outcome", bound=int)


class Agreed(Exception):
    """Ends a replay once it has repeated every decision."""


class _Deciding:
    """A domain, with `decided` called on the outcome of each decision."""

    def __init__(self, domain: Domain[Any]) -> None:
        self.plain = domain

    def __getattr__(self, name: str) -> Any:
        return getattr(self.plain, name)

    def decided(self, outcome: Outcome, is_choice: bool = False) -> Outcome:
        raise NotImplementedError

    def truncate(self, value: Any) -> int:
        return self.decided(self.plain.truncate(value))

    def compare(self, relation: Relation, is_choice: bool = False) -> Callable[[Any, Any], bool]:
        holds = self.plain.compare(relation)
        return lambda left, right: self.decided(holds(left, right), is_choice)


def comparison(domain: Any, relation: Relation, is_choice: bool, is_idle: bool) -> Any:
    """`is_choice` if it chooses nothing but reals, and `is_idle` if those are only printed."""
    if not isinstance(domain, _Deciding):
        return domain.compare(relation)
    return domain.plain.compare(relation) if is_idle else domain.compare(relation, is_choice)


class Recording(_Deciding):
    def __init__(self, domain: Domain[Any]) -> None:
        super().__init__(domain)
        self.decisions: list[int] = []

    def decided(self, outcome: Outcome, is_choice: bool = False) -> Outcome:
        self.decisions.append(outcome)
        return outcome


class HingesOnRounding(UnsupportedError):
    pass


class Replaying(_Deciding):
    def __init__(self, domain: Domain[Any], decisions: list[int], claimed: Collection[int]) -> None:
        """`claimed` are the positions of the decisions between the `input` and the claim."""
        super().__init__(domain)
        self._expected: Iterator[tuple[int, int]] = enumerate(decisions)
        self._last = len(decisions) - 1
        self._claimed = claimed

    def decided(self, outcome: Outcome, is_choice: bool = False) -> Outcome:
        position, exact = next(self._expected)
        if outcome != exact and (position in self._claimed or not is_choice):
            raise HingesOnRounding(
                f"the control flow hinges on rounding: this is {str(exact).lower()} in exact "
                f"arithmetic and {str(outcome).lower()} in floating point",
                help="count with integers, or round to the nearest integer before converting",
            )
        if position == self._last:
            raise Agreed
        return cast(Outcome, exact)
