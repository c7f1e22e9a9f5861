"""The prover for `solves`, and for claims about transforms, at concrete sizes."""

from certgen.contract.model import Claim
from certgen.provers.interface import Found, Proof, Refuted, Unknown
from certgen.provers.sharing import Shared
from certgen.provers.spectral.goals import goal_of
from certgen.provers.spectral.hints import Hints

_SEARCHES: Shared[Found[Hints] | Refuted] = Shared()


class Spectral:
    """The modules that load sympy are imported only once a claim is of this kind."""

    name = "spectral"
    hints_type = Hints

    def accepts(self, claim: Claim) -> bool:
        return goal_of(claim) is not None

    def search(self, claim: Claim) -> Found[Hints] | Refuted | Unknown:
        from certgen.provers.spectral.proof import proof_text
        from certgen.provers.spectral.search import search

        goal = goal_of(claim)
        assert goal
        result = _SEARCHES.get(claim, goal, lambda: search(claim, goal))
        if isinstance(result, Found):
            proof_text(claim, result, "claim")  # Raises for a goal that the checker cannot take.
        return result

    def render(self, claim: Claim, found: Found[Hints], statement: str) -> Proof:
        from certgen.provers.spectral.evidence import evidence

        goal = goal_of(claim)
        assert goal
        return evidence(claim, goal, found, statement)
