"""Finds hypotheses that contradict each other, and claims over ranges that are always empty."""

from dataclasses import replace

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim, Frame
from certgen.contract.printing import show
from certgen.errors import InputError, UnsupportedError
from certgen.statement import irrationals
from certgen.statement.entry import entry_of
from certgen.statement.model import range_terms
from certgen.statement.witness import pure_facts

_EFFORT = 100_000


def checked(claim: Claim) -> Claim:
    """`claim` with its warnings. Raises `InputError` if its hypotheses plainly cannot all hold."""
    from certgen.statement.solver import Solver

    try:
        entry = entry_of(claim, Frame())
    except UnsupportedError:
        return claim
    ranges = pure_facts(entry, [term for _, term in range_terms(entry)])
    stated = [(h, fact) for h in claim.hypotheses for fact in pure_facts(entry, [h.term])]
    facts = [*(fact for _, fact in stated), *ranges]
    if t.Pi() in irrationals.irrationals(*facts):
        facts.append(irrationals.BOUNDS_OF_PI)
    solver = Solver(facts, _EFFORT, explain=True)
    if solver.is_contradictory:
        guilty = list(
            dict.fromkeys(stated[i][0] for i in solver.contradiction() if i < len(stated))
        )
        texts = " and ".join(f"`{show(h.term, claim.subject)}`" for h in guilty)
        values = ", ".join(f"{name} = {value}" for name, value in entry.fixed.items())
        raise InputError(
            f"the hypotheses can never hold: {texts or 'a value is outside its C type'}"
            + (f", with {values}" if values else ""),
            guilty[-1].span if guilty else claim.span,
            "anything would follow from them",
        )
    plain = [fact for fact in facts if not walk.find(t.Forall, fact)]
    for part in walk.conjuncts(claim.goal):
        guards = pure_facts(entry, walk.unquantify(part)[1])
        if guards and Solver([*plain, *guards], _EFFORT).is_contradictory:
            message = f"`{claim.name}` says nothing: its range is always empty"
            return replace(claim, warnings=(*claim.warnings, (claim.span, message)))
    return claim
