"""Renders a script as the proof of a claim."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from certgen.contract import build
from certgen.contract.model import Claim
from certgen.provers.interface import Found, Proof
from certgen.provers.loops.execution import execution_of
from certgen.provers.loops.script import Act, Discharge, Equate, Hint, Multiply, Step
from certgen.provers.loops.spelling import Spelling
from certgen.provers.loops.stability import growing_mode
from certgen.provers.obligation import Analyst, Hints, Lemmas
from certgen.statement import rounding
from certgen.statement.names import coq_name
from certgen.templating import render

_IMPORTS = ("C.Syntax", "C.Memory", "Spec.Call", "Loops.Tactics")
_MOST_STATEMENTS_AT_ONCE = 12


@dataclass(slots=True)
class Advance:
    plan: list[tuple[Hint, ...]]
    has_call: bool = False


def proof_of(claim: Claim, found: Found[Hints], analyst: Analyst[Hints], name: str) -> Proof:
    execution = execution_of(claim, found.frame)
    obligations, statement = execution.obligations, execution.statement
    lemmas = Lemmas((), "")
    if obligations or statement.factors:
        lemmas = analyst.prove(claim, list(obligations.values()), found.hints)
    text = render(
        "loops/proof.v.j2",
        name=name,
        statement=statement,
        lemmas=lemmas,
        steps=execution.steps,
        obligations=obligations,
        fixed=[coq_name(variable) for variable in statement.entry.fixed],
        spell=Spelling(statement, execution.entry_state, execution.run.is_rounded),
        spell_entry=Spelling(statement, execution.entry_state),
        real=build.real,
        batched=_batched,
        kind=lambda step: type(step).__name__,
    )
    norms = ("Loops.Norms",) if rounding.MODULE in statement.modules else ()
    streams = ("C.Semantics",) if statement.entry.streams else ()
    machine = ("Steps.Tactics",) if execution.run.is_rounded else ()
    return Proof(
        imports=tuple(
            dict.fromkeys(
                (*streams, *_IMPORTS, *statement.modules, *norms, *machine, *lemmas.imports)
            )
        ),
        text=text,
        queries=lemmas.queries,
        notes=(*lemmas.notes, *execution.run.notes),
        bound=None if execution.run.bound == inf else execution.run.bound,
        growing_mode=growing_mode(execution) if found.frame.further_requires else None,
        constants=lemmas.constants,
        figures=lemmas.figures,
    )


def _batched(steps: list[Step]) -> Iterator[Step | Advance]:
    """Statements in a row are run at once, after the facts that they need."""
    batch: Advance | None = None
    for step in steps:
        is_fact = isinstance(step, Multiply | Equate) or (isinstance(step, Discharge) and step.fact)
        is_move = isinstance(step, Act) and step.hints is None
        is_full = batch and len(batch.plan) == _MOST_STATEMENTS_AT_ONCE and not is_move
        if batch and not is_fact and (is_full or not isinstance(step, Act)):
            yield batch
            batch = None
        if isinstance(step, Act):
            batch = batch or Advance([])
            batch.plan.extend([] if step.hints is None else [step.hints])
            batch.has_call |= step.is_call
        else:
            yield step
    if batch:
        yield batch
