"""Symbolic execution of statements: the twin of `Loops/Execute.v`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from certgen import tree
from certgen.contract import terms as t
from certgen.errors import UnsupportedError
from certgen.provers.loops import arrays, goals, looping, memory, reals
from certgen.provers.loops.conditions import at_most
from certgen.provers.loops.expressions import as_real, evaluate, integer, test
from certgen.provers.loops.outcomes import Endings, Flow, Jump, Outcome, Returned
from certgen.provers.loops.path import Mode, Path, Recurrence, explore
from certgen.provers.loops.script import Act, Hint, Introduce
from certgen.provers.loops.state import Function, Unknown, Value, block_name
from certgen.provers.polynomial import polynomial, variable

Result = TypeVar("Result")
MOST_STATEMENTS = 40_000
MOST_NESTED_CALLS = 32
LARGEST_TERM = 4000


def execute(s: tree.Stmt, path: Path) -> Endings:
    if path.stop and path.stop[0] is s and path.mode is Mode.PROVE:
        path.stop[1](path)
    match s:
        case tree.Seq(statements):
            return _in_turn(statements, path)
        case tree.If(condition, yes, no):
            cases = act(s, path, lambda p: test(condition, p))
            return [end for holds, p in cases for end in execute(yes if holds else no, p)]
        case tree.Loop():
            return looping.run_loop(s, path, trip)
        case tree.Break() | tree.Continue():
            return [(Flow.BREAK if isinstance(s, tree.Break) else Flow.CONTINUE, path)]
        case tree.Goto(label):
            return [(Jump(label), path)]
        case tree.Block(label, body):
            return [(Flow.NORMAL if o == Jump(label) else o, p) for o, p in execute(body, path)]
        case tree.Unset(register):
            path.state = path.state.with_value(register, Unknown())
            return [(Flow.NORMAL, path)]
        case tree.Return(results):
            return act(s, path, lambda p: Returned(tuple(evaluate(e, p) for e in results)))
        case tree.Call():
            return _call(s, path)
        case tree.Local() | tree.Malloc():
            return _allocation(s, path)
        case tree.Choose(target, low, high):
            return [(Flow.NORMAL, _chosen(target, low, high, p)) for _, p in act(s, path, id)]
        case tree.Observe(label):
            path.observed |= {label}
            cases = act(s, path, lambda _: label == path.run.claim.label)
            return [(Flow.NORMAL, _observed(p) if here else p) for here, p in cases]
    return [(Flow.NORMAL, p) for _, p in act(s, path, lambda p: _effect(s, p))]


def act(s: tree.Stmt, path: Path, action: Callable[[Path], Result]) -> list[tuple[Result, Path]]:
    """Runs the part of a statement that takes one list of hints."""
    path.run.statements += 1
    if path.run.statements > MOST_STATEMENTS:
        raise UnsupportedError("the code takes too many steps to follow one by one", s.span)
    path.hints, path.span = (), s.span if s.span.file else path.span
    cases = explore(path, action)
    for _, case in cases:
        case.steps.append(Act(case.hints, isinstance(s, tree.Call)))
    return cases


def _in_turn(statements: tuple[tree.Stmt, ...], path: Path) -> Endings:
    going, left = [path], []
    for statement in statements:
        endings = [end for p in going for end in execute(statement, p)]
        going = [p for outcome, p in endings if outcome is Flow.NORMAL]
        left += [end for end in endings if end[0] is not Flow.NORMAL]
    return [*((Flow.NORMAL, p) for p in going), *left]


def trip(loop: tree.Loop, path: Path) -> tuple[list[Path], Endings]:
    """The paths that come back to the head of the loop, and those that leave it."""
    again: list[Path] = []
    left: Endings = []
    for holds, tested in act(loop, path, lambda p: test(loop.test, p)):
        for outcome, p in execute(loop.body, tested) if holds else [(Flow.BREAK, tested)]:
            repeats = outcome in (Flow.NORMAL, Flow.CONTINUE)
            for last, end in execute(loop.step, p) if repeats else [(outcome, p)]:
                if last is Flow.NORMAL:
                    again.append(end)
                else:
                    left.append((Flow.NORMAL if last is Flow.BREAK else last, end))
    return again, left


def _effect(s: tree.Stmt, path: Path) -> None:
    match s:
        case tree.Set(target, value):
            path.state = path.state.with_value(target, _modest(evaluate(value, path), path))
        case tree.Store(type, address, value):
            memory.store(type, evaluate(address, path), _modest(evaluate(value, path), path), path)
        case tree.Free(pointer):
            memory.free(evaluate(pointer, path), path)
        case tree.Freeze(pointer):
            memory.freeze(evaluate(pointer, path), path)
        case tree.Zero(address, size):
            memory.zero(evaluate(address, path), integer(size, path), path)
        case tree.Copy(_, to, source, size):
            memory.copy(s, evaluate(to, path), evaluate(source, path), integer(size, path), path)
        case tree.Discard(values):
            for value in values:
                evaluate(value, path)
        case tree.Abort(reason):
            raise path.stuck(reason)


def _chosen(target: tree.Register, low: int, high: int, path: Path) -> Path:
    """As by `rand` or `clock`."""
    if path.mode is Mode.GLANCE:
        value = polynomial(path.fresh(t.Sort.INT))
    else:
        value = variable(name := path.arbitrary("chosen"))
        path.steps.append(Introduce((name, f"{name}range")))
        path.assume(at_most(low, value), at_most(value, high))
    path.state = path.state.with_value(target, value)
    return path


def _modest(value: Value, path: Path) -> Value:
    if isinstance(value, t.Binary | t.Rounded) and reals.is_larger(value, LARGEST_TERM):
        raise path.stuck("a value grows too large to write out", kind=Recurrence)
    return value


def _allocation(s: tree.Local | tree.Malloc, path: Path) -> Endings:
    endings: Endings = []
    for key, p in act(s, path, lambda p: memory.allocate(s, integer(s.size, p), p)):
        p.steps.append(Introduce((block_name(key),)))
        arrays.lay_out(key, p)
        if isinstance(s, tree.Malloc):
            endings.append((Flow.NORMAL, p))
            continue
        for outcome, end in execute(s.scope, p):
            end.state = end.state.without_region(key)
            endings.append((outcome, end))
    return endings


def _call(s: tree.Call, path: Path) -> Endings:
    endings: Endings = []
    for (function, values), p in act(s, path, lambda p: _callee(s, p)):
        caller = p.state.registers
        for results, end in call(function, values, p) if function else [(values, p)]:
            if s.targets and len(results) != len(s.targets):
                raise end.stuck("the result of a function that returns none is used")
            received = dict(zip(s.targets, results, strict=False))
            end.state = replace(end.state, registers={**caller, **received})
            endings.append((Flow.NORMAL, end))
    return endings


def _callee(s: tree.Call, path: Path) -> tuple[tree.Function | None, tuple[Value, ...]]:
    """The function and its arguments, or None and what a callback gives."""
    callee = evaluate(s.callee, path)
    values = tuple(evaluate(argument, path) for argument in s.arguments)
    if not isinstance(callee, Function):
        raise path.stuck("a null pointer may be called")
    if function := path.run.claim.subject.program.functions.get(callee.name):
        if len(values) != len(function.parameters) or path.depth >= MOST_NESTED_CALLS:
            raise path.stuck(f"`{callee.name}` is recursive, or gets the wrong arguments")
        return function, values
    if path.run.is_rounded:
        raise path.stuck(f"how `{callee.name}` rounds is not known")
    declared = path.run.entry.callbacks.get(callee.name)
    if declared is None or len(declared.arguments) != len(values):
        raise path.stuck(f"`{callee.name}` has no body here, so it may do anything")
    result = t.Apply(declared, (0,) * len(values), tuple(as_real(v, path) for v in values))
    path.hint(Hint("Gives", value=result))
    return None, (result,)


def call(
    function: tree.Function, values: tuple[Value, ...], path: Path
) -> list[tuple[tuple[Value, ...], Path]]:
    path.state = replace(path.state, registers=dict(zip(function.parameters, values, strict=True)))
    path.depth += 1
    endings = execute(function.body, path)
    for _, end in endings:
        end.depth -= 1
    return [(_results(outcome), end) for outcome, end in endings]


def _results(outcome: Outcome) -> tuple[Value, ...]:
    return outcome.values if isinstance(outcome, Returned) else ()


def _observed(path: Path) -> Path:
    if path.mode is Mode.PROVE:
        goals.prove_claim({r.number: v for r, v in path.state.registers.items()}, path)
    path.state = replace(path.state, passed=True)
    return path
