"""What the provers make of each claim, found afresh or replayed from a certificate."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from certgen.certificate.codec import CodecError, decode, encode
from certgen.contract.model import Claim, Frame
from certgen.errors import InputError, UnsupportedError
from certgen.provers.interface import Found, Proof, Prover, Refuted, Unknown
from certgen.provers.registry import PROVERS
from certgen.statement.conditions import conditions_of  # type: ignore[import-not-found, unused-ignore]
from certgen.toolchain.smt import Answer, ask_z3
from certgen.toolchain.workers import Crashed, Limits, TimedOut, describe_crash, run_tasks

OUR_BUG = "this is a bug in certgen, not in your code; please report it"


@dataclass(frozen=True, slots=True)
class Certified:
    """A proof that is written, whether or not Coq has seen it."""

    frame: Frame
    proof: Proof
    conditions: tuple[str, ...]
    record: object
    """The prover's name, the frame and the hints, as JSON."""


Outcome = Certified | Refuted | Unknown


@dataclass(frozen=True, slots=True)
class Attempt:
    name: str
    claim: Claim
    outcome: Outcome

    def record(self) -> bytes:
        """The file from which `replay` gets the outcome back."""
        return _record(self.outcome)


def timed_out(activity: str, limits: Limits) -> Unknown:
    return Unknown(f"{activity} timed out after {limits.timeout:g} s", help="raise --timeout")


def search(claims: Mapping[str, Claim], limits: Limits) -> list[Attempt]:
    return _attempt_each(claims, "searching for a proof", _search, limits)


def replay(
    claims: Mapping[str, Claim], records: Mapping[str, bytes], limits: Limits
) -> list[Attempt]:
    return _attempt_each(
        claims, "writing the proof", lambda name, claim: _replay(name, claim, records[name]), limits
    )


def _attempt_each(
    claims: Mapping[str, Claim],
    activity: str,
    attempt: Callable[[str, Claim], Outcome],
    limits: Limits,
) -> list[Attempt]:
    results = run_tasks(
        lambda name: attempt(name, claims[name]),
        list(claims),
        jobs=limits.jobs,
        activity=lambda name: f"{claims[name].subject.name}: {claims[name].name}: {activity}",
        progress=limits.progress,
        timeout=limits.timeout,
    )
    attempts = []
    for (name, claim), result in zip(claims.items(), results, strict=True):
        if isinstance(result, TimedOut):
            result = timed_out(activity, limits)
        elif isinstance(result, Crashed):
            result = _internal_error(result.description)
        attempts.append(Attempt(name, claim, result))
    return attempts


def _internal_error(description: str) -> Unknown:
    return Unknown(f"internal error: {description}", help=OUR_BUG)


def _search(name: str, claim: Claim) -> Outcome:
    if claim.obstacle:
        return _unsupported(claim.obstacle)
    failures = []
    for prover in PROVERS:
        outcome = _try(prover, name, claim)
        if isinstance(outcome, Unknown):
            failures.append(outcome)
        elif outcome is not None:
            return outcome
    failures.sort(key=lambda failure: failure.help != OUR_BUG)
    return failures[0] if failures else Unknown("no prover handles this kind of claim")


def _unsupported(error: UnsupportedError) -> Unknown:
    return Unknown(error.message, error.span, error.help)


def _try(prover: Prover[Any], name: str, claim: Claim) -> Outcome | None:
    """Goes through the stored form, so that `check` will render exactly what `emit` did."""
    try:
        if not prover.accepts(claim):
            return None
        answer = prover.search(claim)
        if not isinstance(answer, Found):
            return _replay(name, claim, _record(answer))
        record = {
            "prover": prover.name,
            "frame": encode(answer.frame, Frame),
            "hints": encode(answer.hints, prover.hints_type),
        }
        return _replay(name, claim, _json(record))
    except UnsupportedError as error:
        return _unsupported(error)
    except InputError:
        raise
    except Exception as error:
        return _internal_error(f"prover {prover.name}: {describe_crash(error)}")


def _json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":"), default=str).encode() + b"\n"


def _record(outcome: Outcome) -> bytes:
    match outcome:
        case Certified():
            return _json(outcome.record)
        case Refuted():
            return _json({"refuted": encode(outcome, Refuted)})
        case Unknown():
            return _json({"unknown": encode(outcome, Unknown)})


def _replay(name: str, claim: Claim, stored: bytes) -> Outcome:
    provers = {prover.name: prover for prover in PROVERS}
    match record := json.loads(stored):
        case {"refuted": data}:
            return decode(data, Refuted, prose=True)
        case {"unknown": data}:
            return decode(data, Unknown, prose=True)
        case {"prover": str(chosen), "frame": frame, "hints": hints} if chosen in provers:
            prover = provers[chosen]
            found = Found(decode(frame, Frame), decode(hints, prover.hints_type))
            proof = prover.render(claim, found, f"Statement.{name}.claim")
            return Certified(found.frame, proof, conditions_of(claim, found.frame), record)
    raise CodecError("this is not a record of a proof, a refutation or a failure")


def second_opinion(attempts: list[Attempt], limits: Limits) -> tuple[list[Attempt], list[Attempt]]:
    """Withdraws each proof that Z3 contradicts. Also lists those that it cannot decide."""
    queries = [
        (attempt, query)
        for attempt in attempts
        if isinstance(attempt.outcome, Certified)
        for query in attempt.outcome.proof.queries
    ]
    answers = run_tasks(
        lambda pair: ask_z3(pair[1].text, limits.timeout),
        queries,
        jobs=limits.jobs,
        activity=lambda pair: f"{pair[0].claim.name}: Z3 is checking {pair[1].name}",
        progress=limits.progress,
    )
    revised = {attempt.name: attempt for attempt in attempts}
    undecided = {}
    for (attempt, query), answer in zip(queries, answers, strict=True):
        if answer is Answer.UNDECIDED:
            undecided[attempt.name] = attempt
        elif answer is not Answer.UNSAT:
            verb = "contradicts" if answer is Answer.SAT else "failed on"
            doubt = Unknown(f"Z3 {verb} the query {query.name}", help=OUR_BUG)
            revised[attempt.name] = replace(attempt, outcome=doubt)
    return list(revised.values()), list(undecided.values())
