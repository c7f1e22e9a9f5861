"""Words and a witness for a counterexample."""

from collections.abc import Sequence

from certgen.contract import terms as t
from certgen.contract.printing import show, spelling
from certgen.errors import Span, UnsupportedError
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.run import Run
from certgen.evaluator.scene import Bound, Scene
from certgen.evaluator.witness import json_number, witness_of
from certgen.frontend.model import Subject
from certgen.provers.counterexample import facts, goals, shrinking
from certgen.provers.counterexample.blame import Origins
from certgen.provers.counterexample.functions import number_text
from certgen.provers.counterexample.goals import Observation
from certgen.provers.counterexample.reached import order_reached
from certgen.provers.counterexample.trials import Trial, Trials
from certgen.provers.interface import Refuted


def _listed(values: Bound) -> str:
    return ", ".join(f"{spelling(name)} = {number_text(value)}" for name, value in values.items())


def _where(seen: Observation) -> str:
    return f" at {_listed(seen.at)}" if seen.at else ""


def _input(trials: Trials, trial: Trial) -> str:
    functions = [
        f"{f.name}({', '.join(f.arguments)}) = {trial.functions[f.name].text(f.arguments)}"
        for f in trials.claim.functions
    ]
    values = {**trial.scalars, **trials.entry.fixed}
    scalars = _listed({v.name: values[v.name] for v in trials.entry.variables})
    return ", ".join(filter(None, [*functions, scalars]))


def _with_input(reason: str, trials: Trials, trial: Trial) -> str:
    return f"{reason}, for {text}" if (text := _input(trials, trial)) else reason


def _witness(trials: Trials, trial: Trial, run: Run, seen: Observation | None) -> dict[str, object]:
    witness = witness_of(run)
    if declared := trials.claim.functions:
        witness["functions"] = {
            f.name: trial.functions[f.name].text(f.arguments, in_c=True) for f in declared
        }
    if seen:
        witness["at"] = {spelling(name): json_number(value) for name, value in seen.at.items()}
        witness |= dict(zip(("actual", "expected"), map(json_number, seen.sides), strict=False))
    return witness


def fault(trials: Trials, trial: Trial, run: Run, error: UndefinedBehaviour) -> Refuted:
    return Refuted(
        _with_input(error.message, trials, trial),
        error.blame or (trials.claim.span,),
        {**_witness(trials, trial, run, None), "fault": error.message},
        error.notes,
        error.help,
    )


def never_reached(trials: Trials, trial: Trial) -> UnsupportedError:
    """No theorem can be had, but nothing is false of the state at the claim."""
    reason = _with_input("the function returns without passing the claim", trials, trial)
    return UnsupportedError(reason, trials.claim.span, "rule that input out with a `requires`")


def failure(trials: Trials, trial: Trial, run: Run, seen: Observation) -> Refuted:
    is_bound = goals.error_of(seen.part) is not None
    reason = _exceeded(seen) if is_bound else _false(seen, trials.claim.subject)
    witness = _witness(trials, trial, run, seen)
    return _blamed(trials, trial, seen, _with_input(reason, trials, trial), witness)


def _exceeded(seen: Observation) -> str:
    error, bound = seen.sides if facts.at_most(seen.part) == seen.part else seen.sides[::-1]
    ratio = f" ({float(error / bound):.4g} times less)" if bound > 0 else ""
    found = f"the error is {number_text(error)}{_where(seen)}"
    return f"{found}, where the claim allows {number_text(bound)}{ratio}"


def _false(seen: Observation, subject: Subject) -> str:
    part = seen.part
    names = ["one side", "the other"]
    if isinstance(part, t.Compare):
        names = [f"`{show(side, subject, in_claim=True)}`" for side in (part.left, part.right)]
    values = zip(names, map(number_text, seen.sides), strict=False)
    details = " and ".join(f"{name} is {value}" for name, value in values if name != f"`{value}`")
    if seen.sides and 0 < (gap := abs(seen.sides[0] - seen.sides[1])) < abs(seen.sides[0]) / 1000:
        details += f", which differ by {float(gap):.2g}"
    text = f"`{show(part, subject, in_claim=True)}` is false{_where(seen)}"
    return f"{text}: {details}" if details else text


def divergence(trials: Trials, found: shrinking.Divergence) -> Refuted:
    trial, _, seen = found.runs[0]
    assert isinstance(seen.part, t.BigO)
    claimed = " + ".join(order.text for order in seen.part.terms)
    reason = f"the error divided by {claimed} grows without limit as the steps shrink"
    table = [
        f"{_listed({v.name: one.scalars[v.name] for v in found.path})}: the error is "
        f"{float(worst.sides[0]):.3g}{_where(worst)}, or {float(worst.excess):.3g} times {claimed}"
        for one, _, worst in found.runs
    ]
    witnesses = [_witness(trials, *one) for one in found.runs]
    witness = {**witnesses[0], "runs": witnesses}
    return _blamed(trials, trial, seen, _with_input(reason, trials, trial), witness, table)


def _blamed(
    trials: Trials,
    trial: Trial,
    seen: Observation,
    reason: str,
    witness: dict[str, object],
    notes: Sequence[str] = (),
) -> Refuted:
    """Runs the trial again, traced."""
    claim, run = trials.claim, trials.start(trial)
    assert run is not None
    origins = Origins(claim, run.start.variables)

    def explained(scene: Scene) -> tuple[tuple[Span, ...], bool] | None:
        judgement = goals.judge(scene, claim.goal)
        again = judgement.failure or judgement.worst.get(seen.part)
        return (origins.lines(again), origins.is_unwritten(again)) if again else None

    lines, is_unwritten = next(filter(None, run.execute(explained, origins)))
    if is_unwritten:
        notes = [*notes, f"the code writes no cell that the claim reads{_where(seen)}"]
    elif order := order_reached(trials, trial, seen, _where(seen)):
        notes = [*notes, order]
    return Refuted(reason, lines, witness, tuple(notes))
