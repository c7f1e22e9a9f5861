"""What the provers make of each claim, found afresh or replayed from a certificate."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from certgen.certificate.codec import CodecError, decode, encode
from certgen.certificate.derive import Derived
from certgen.certificate.earlier_runs import search_record
from certgen.contract.model import Claim, Frame
from certgen.errors import CertgenError, InputError, Span, UnsupportedError
from certgen.provers import conventions
from certgen.provers.interface import Found, NotProved, Proof, Prover, Refuted, Unknown
from certgen.provers.registry import PROVERS
from certgen.statement.conditions import conditions_of, requires_of
from certgen.statement.consistency import checked
from certgen.statement.render import Stated, program_file, statement_file
from certgen.statement.witness import Witness, find_witness
from certgen.toolchain.workers import Crashed, Limits, TimedOut, describe_crash, run_tasks

MORE_TIME = "raise --timeout"
OUR_BUG = "this is a bug in certgen, not in your code; please report it"
_SECONDS_WORTH_REMEMBERING = 2


@dataclass(frozen=True, slots=True)
class Certified:
    """A proof that is written, whether or not Coq has seen it."""

    frame: Frame
    witness: Witness
    proof: Proof
    conditions: tuple[str, ...]
    requires: tuple[str, ...]
    record: object
    """The prover's name, the frame, the witness and the hints, as JSON."""


Outcome = Certified | Refuted | Unknown
Warnings = tuple[tuple[Span, str], ...]


@dataclass(frozen=True, slots=True)
class Attempt:
    name: str
    claim: Claim
    outcome: Outcome
    reproducer: str | None = None
    """C text that shows a refutation."""

    @property
    def reproducer_path(self) -> str:
        return f"reproducers/{self.name}.c"

    def record(self) -> bytes:
        """The file from which `replay` gets the outcome back."""
        return _record(self.outcome)


def timed_out(activity: str, limits: Limits) -> Unknown:
    return Unknown(f"{activity} timed out after {limits.timeout:g} s", help=MORE_TIME)


def search(derived: Derived, limits: Limits) -> list[Attempt]:
    claims = derived.claims if limits.cache else {}
    entries = {name: search_record(derived.sources, name, claim) for name, claim in claims.items()}
    known = {name: record for name, entry in entries.items() if (record := entry.read())}
    if known:
        limits.progress(
            f"{len(known)} of {len(derived.claims)} claims are as an earlier search left them; "
            "--no-cache searches again"
        )

    def attempt(name: str, claim: Claim) -> Outcome:
        if name in known:
            return _replay(name, claim, known[name])
        started = time.process_time()
        outcome = _search(name, claim)
        was_long = time.process_time() - started >= _SECONDS_WORTH_REMEMBERING
        if was_long and name in entries and not isinstance(outcome, Unknown):
            entries[name].write(_record(outcome))
        return outcome

    return _attempt_each(derived, "searching for a proof", attempt, limits)


def replay(derived: Derived, records: Mapping[str, bytes], limits: Limits) -> list[Attempt]:
    def attempt(name: str, claim: Claim) -> Outcome:
        try:
            return _replay(name, claim, records[name])
        except (CertgenError, ValueError) as error:
            return Unknown(str(error))

    return _attempt_each(derived, "writing the proof", attempt, limits)


def _attempt_each(
    derived: Derived, activity: str, attempt: Callable[[str, Claim], Outcome], limits: Limits
) -> list[Attempt]:
    claims = derived.claims

    def work(name: str) -> tuple[Outcome, str | None, Warnings]:
        """A claim cannot be pickled, so an `Attempt` cannot come back whole."""
        claim = checked(claims[name])
        made = Attempt(name, claim, attempt(name, claim))
        return made.outcome, _reproducer(made, derived), claim.warnings

    _import_provers(claims.values())
    results = run_tasks(
        work,
        list(claims),
        jobs=limits.jobs,
        activity=lambda name: f"{claims[name].subject.name}: {claims[name].name}: {activity}",
        progress=limits.progress,
        timeout=limits.timeout,
    )
    attempts = []
    for (name, claim), result in zip(claims.items(), results, strict=True):
        if isinstance(result, TimedOut):
            result = timed_out(activity, limits), None, ()
        elif isinstance(result, Crashed):
            result = _internal_error(result.description), None, ()
        outcome, reproducer, warnings = result
        attempts.append(Attempt(name, replace(claim, warnings=warnings), outcome, reproducer))
    return attempts


def _import_provers(claims: Iterable[Claim]) -> None:
    """Once, before the workers fork, and not once in each. A fault will show in the worker."""
    import_module("certgen.statement.solver")
    for claim in claims:
        with suppress(Exception):
            next(prover for prover in PROVERS if prover.accepts(claim)).import_all()


def _reproducer(attempt: Attempt, derived: Derived) -> str | None:
    """A refutation stands even if no reproducer can be written for it."""
    if not isinstance(attempt.outcome, Refuted):
        return None
    from certgen.reproducer.program import reproducer

    witness = attempt.outcome.witness
    try:
        return reproducer(attempt.claim, witness, derived.sources, attempt.reproducer_path)
    except Exception as error:
        describe_crash(error)
        return None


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
        elif isinstance(outcome, Refuted):
            modes = (failure.growing_mode for failure in failures if failure.growing_mode)
            return replace(outcome, growing_mode=next(modes, None))
        elif outcome is not None:
            return outcome
    failures.sort(key=lambda failure: failure.help != OUR_BUG)
    return failures[0] if failures else Unknown("no prover handles this kind of claim")


def _unsupported(error: UnsupportedError) -> Unknown:
    if isinstance(error, NotProved):
        return error.unknown
    return Unknown(error.message, error.span, error.help)


def _try(prover: Prover[Any], name: str, claim: Claim) -> Outcome | None:
    """Goes through the stored form, so that `check` will render exactly what `emit` did."""
    try:
        if not prover.accepts(claim):
            return None
        answer = prover.search(claim)
        if isinstance(answer, Found) and claim.threaded:
            from certgen.provers.counterexample.races import objection_to_proof

            answer = objection_to_proof(claim) or answer
        if not isinstance(answer, Found):
            return _replay(name, claim, _record(answer))
        frame = conventions.revised(claim, answer.frame)
        record = {
            "prover": prover.name,
            "frame": encode(frame, Frame),
            "witness": encode(find_witness(claim, frame), Witness),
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
        case {"prover": str(prover), "frame": _, "witness": _, "hints": _} if prover in provers:
            return _certified(name, claim, provers[prover], record)
    raise CodecError("this is not a record of a proof, a refutation or a failure")


def _certified(name: str, claim: Claim, prover: Prover[Any], record: dict[str, Any]) -> Certified:
    frame, witness = decode(record["frame"], Frame), decode(record["witness"], Witness)
    # A claim that cannot be printed must fail here, where it fails alone.
    stated = [Stated(name, claim, frame, witness)]
    program_file(stated)
    statement_file(stated)
    found = Found(frame, decode(record["hints"], prover.hints_type))
    proof = prover.render(claim, found, f"Statement.{name}.claim")
    conditions, requires = conditions_of(claim, frame), requires_of(claim, frame)
    return Certified(frame, witness, proof, conditions, requires, record)
