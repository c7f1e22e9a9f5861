"""Lets the claims of one call share a search, as an error budget's do."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from certgen.contract.model import Claim
from certgen.contract.terms import Truth
from certgen.provers.interface import Found

Result = TypeVar("Result")
_MOST_KEPT = 16


class Shared(Generic[Result]):
    """The latest hints in this process."""

    def __init__(self) -> None:
        self._kept: deque[tuple[Claim, object, Result]] = deque(maxlen=_MOST_KEPT)

    def get(self, claim: Claim, question: object, search: Callable[[], Result]) -> Result:
        """`search` may depend on the claim's call, hypotheses and point, and on `question`."""
        call = replace(
            claim,
            name="",
            span=claim.subject.span,
            text="",
            goal=Truth(True),
            equations=(),
            warnings=(),
        )
        for other, asked, result in self._kept:
            if other.subject is call.subject and (other, asked) == (call, question):
                return result
        result = search()
        if isinstance(result, Found):  # A refutation blames its own claim's line.
            self._kept.append((call, question, result))
        return result
