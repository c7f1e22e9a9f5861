"""Has the prover try what is proposed. Only what it proves goes into a contract."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from certgen.contract.claims import claims_of
from certgen.errors import CertgenError, UnsupportedError
from certgen.frontend.load import Loaded
from certgen.inference.model import Finding
from certgen.inference.stencils.sheet import Goal, Proposal, Sheet
from certgen.provers.accuracy.analyst import ANALYST
from certgen.provers.conventions import revised
from certgen.provers.loops.search import search
from certgen.statement.conditions import requires_of

_MOST_ROUNDS = 3


def finding_of(
    loaded: Loaded,
    sheet: Sheet,
    proposals: Mapping[str, Proposal],
    diagnose: Callable[[Proposal], str | None] = lambda _: None,
) -> Finding:
    """`diagnose` may tell better why the first goal of a proposal has no proof."""
    claims: list[tuple[str, str]] = []
    meanings, is_one = [], len(proposals) == 1
    for output, proposal in proposals.items():
        prefix = "" if is_one else re.sub(r"\W+", "_", output).strip("_") + "_"
        for goal in proposal.goals:
            try:
                named = replace(goal, name=prefix + goal.name)
                claims.append((output, _proved(loaded, sheet, output, named)))
            except CertgenError as error:
                caveat = f"no proof was found for `{goal.name}`: {error.message}"
                if goal is proposal.goals[0]:  # Without the first, the others do not count.
                    caveats = (*proposal.caveats, diagnose(proposal) or caveat)
                    proposal = replace(proposal, goals=(), caveats=caveats)
                    break
                proposal = replace(proposal, caveats=(*proposal.caveats, caveat))
        meanings.append(("" if is_one else f"{output}: ") + _words(proposal))
    notes = tuple(note for proposal in proposals.values() for note in proposal.notes)
    before, inside = sheet.placed(claims) if claims else ("", {})
    subject = sheet.subject
    return Finding(subject.name, subject.span, "; and ".join(meanings), notes, before, inside)


def _words(proposal: Proposal) -> str:
    words = proposal.words + (
        f"; but {', and '.join(proposal.caveats)}" if proposal.caveats else ""
    )
    return f"nearest meaning: {words}" if proposal.caveats and not proposal.goals else words


def _proved(loaded: Loaded, sheet: Sheet, output: str, goal: Goal) -> str:
    """The strongest clause that the search proves. What it has to require goes on the sheet."""
    errors = []
    for text in goal.texts:
        try:
            return _searched(loaded, sheet, output, f"ensures {goal.name}: {text}")
        except CertgenError as error:
            errors.append(error)
    raise errors[0]


def _searched(loaded: Loaded, sheet: Sheet, output: str, clause: str) -> str:
    lacking: list[str] = []
    for _ in range(_MOST_ROUNDS):
        clauses = [*(f"requires {fact}" for fact in lacking), clause]
        contract = sheet.placed([(output, text) for text in clauses])
        [claim] = claims_of(loaded.subject(sheet.subject.name, *contract), {})
        if claim.obstacle:
            raise claim.obstacle
        more = requires_of(claim, revised(claim, search(claim, ANALYST)[0]))
        if not more:
            for fact in lacking:
                sheet.require(fact)
            return clause
        lacking += more
    raise UnsupportedError("the proof needs ever more hypotheses")
