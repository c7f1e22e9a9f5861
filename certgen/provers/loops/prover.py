"""The prover: executes the function, finds the frame, and has the obligations proved."""

from dataclasses import dataclass
from typing import Generic

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.frontend.choices import steers_by_reals
from certgen.provers.interface import Found, Proof
from certgen.provers.obligation import Analyst, Hints


@dataclass(frozen=True)
class Loops(Generic[Hints]):
    """Only the analyst's hints are stored: summaries follow from the code and the frame."""

    analyst: Analyst[Hints]
    no_hints: Hints
    """For a claim that leaves no obligation."""
    name = "loops"

    @property
    def hints_type(self) -> type[Hints]:
        return type(self.no_hints)

    def accepts(self, claim: Claim) -> bool:
        return not any(map(_is_foreign, walk.descendants(claim.goal)))

    def search(self, claim: Claim) -> Found[Hints]:
        from certgen.provers.loops.search import search

        frame, hints = search(claim, self.analyst)
        if steers_by_reals(claim.subject.program):
            from certgen.provers.counterexample.hinges import require_steady_course

            require_steady_course(claim)
        return Found(frame, self.no_hints if hints is None else hints)

    def render(self, claim: Claim, found: Found[Hints], statement: str) -> Proof:
        from certgen.provers.loops.proof import proof_of

        return proof_of(claim, found, self.analyst, statement)


def _is_foreign(node: walk.Node) -> bool:
    is_error = isinstance(node, t.Measure) and node.kind is not t.MeasureKind.MAX_ABS
    return is_error or isinstance(node, t.Solves | t.Transform)
