"""Puts a reproducer together: the goal, the user's file, and a `main` that runs the witness."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from certgen import ctype, tree
from certgen.certificate.sources import Sources
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim, Frame
from certgen.errors import UnsupportedError
from certgen.frontend import traverse
from certgen.reproducer import c_text, fftw
from certgen.reproducer.functions import derivative_text
from certgen.reproducer.goal import SORTS, Goal
from certgen.reproducer.setup import Setup, fill
from certgen.reproducer.source import Source
from certgen.reproducer.witness import Witness, approximately, cells_of, part
from certgen.statement.entry import Entry, entry_of
from certgen.statement.objects import Storage
from certgen.templating import render

_SANITIZERS = "-fsanitize=address,undefined,float-divide-by-zero,float-cast-overflow"


def reproducer(claim: Claim, witness: Witness, sources: Sources, path: str) -> str:
    """`path` is its place in the certificate, one folder down. Raises `UnsupportedError`."""
    listed = witness.get("runs")
    runs = [{**witness, **run} for run in listed] if isinstance(listed, list) else [witness]
    entry = entry_of(claim, Frame())
    goal = Goal()
    source = Source(claim, sources)
    setup = Setup(claim, entry, goal, source)
    checks = [_check(claim, goal, run) for run in runs]
    hooks = _hooks(claim, goal, setup)
    for label in hooks:
        source.insert_at_contract(label, f"CERTGEN_POINT_{label}")
    static_locals = list(setup.static_locals(runs))
    steps = [(list(setup.objects(run)), list(setup.call())) for run in runs]
    stand_ins = _stand_ins(claim, entry, setup, goal)
    wrapped = fftw.wrapped(claim.subject.program.functions if "fault" in witness else ())
    return render(
        "reproducer/reproducer.c.j2",
        fftw=wrapped,
        claim=claim,
        commands=_commands(witness, sources, source.name, path, wrapped),
        defines=[
            " ".join(d.split("=", 1)) if "=" in d else f"{d} 1" for d in sources.options.defines
        ],
        tolerance=_tolerance(claim, runs),
        goal=goal,
        sorts=SORTS,
        register_type=_register_type,
        derivatives=_derivatives(goal, runs),
        runs=[
            {"check": check, "inputs": list(_inputs(goal, setup, run)), "objects": o, "call": c}
            for run, check, (o, c) in zip(runs, checks, steps, strict=True)
        ],
        unchanged=list(_unchanged(claim, entry, goal, setup, runs[0])),
        has_integral=bool(walk.find(t.Integral, claim.goal)),
        hooks=hooks,
        stand_ins=stand_ins,
        static_locals=static_locals,
        source=source,
        string=c_text.string,
    )


def _check(claim: Claim, goal: Goal, witness: Witness) -> str:
    """Undefined behaviour refutes a claim even where the goal cannot be evaluated."""
    try:
        return goal.check(claim.goal, witness)
    except UnsupportedError:
        if "fault" not in witness:
            raise
    for view in walk.find(t.View, claim.goal):
        if view.moment is t.Moment.CLAIM:
            return f"(certgen_compare({goal.term(t.Measure(t.MeasureKind.MEAN, view))}, 0) < 2)"
    return "1"


def _tolerance(claim: Claim, runs: Sequence[Witness]) -> float:
    """Well above rounding, unless the witness misses by less than that."""
    nodes = traverse.walk(claim.subject.program.functions[claim.subject.name])
    uses_float = any(tree.Precision.SINGLE in _precisions(node) for node in nodes)
    tolerance = 1e-5 if uses_float else 1e-11
    if any("error" in measure.kind.value for measure in walk.find(t.Measure, claim.goal)):
        return 0
    for run in runs:
        if "expected" in run and "actual" in run:
            a, b = approximately(run["expected"]), approximately(run["actual"])
            tolerance = min(tolerance, abs(a - b) / (2 + 2 * abs(a) + 2 * abs(b)) or tolerance)
    return float(f"{tolerance:.1e}")


def _precisions(node: object) -> list[object]:
    return [getattr(node, field, None) for field in ("type", "precision")]


def _register_type(register: tree.Register) -> str:
    if register.type is tree.PointerType.POINTER:
        return "char *"
    return SORTS[build.scalar_sort(register.type)] + " "


def _inputs(goal: Goal, setup: Setup, witness: Witness) -> Iterator[str]:
    values = setup.values(witness)
    for variable, name in goal.variables.items():
        if variable.name in values:
            yield f"{name} = {c_text.number(values[variable.name])};"
    for stream in sorted(goal.streams):
        cells = cells_of(part(witness, "inputs").get(str(stream)))
        yield f"certgen_input{stream} = __builtin_calloc({len(cells)}, sizeof(double));"
        yield from fill(tree.Precision.DOUBLE, f"certgen_input{stream}", cells)


def _unchanged(
    claim: Claim, entry: Entry, goal: Goal, setup: Setup, witness: Witness
) -> Iterator[tuple[str, int]]:
    """The objects that the function must not write, and their sizes."""
    given = part(witness, "objects")
    for o in entry.objects:
        is_fixed = o.storage is Storage.READ_ONLY and claim.label is None
        if is_fixed and isinstance(o.pointer, t.Start) and o.name in given:
            yield goal.root(o.pointer), setup.size(o, len(cells_of(given[o.name])), witness)


def _derivatives(goal: Goal, runs: Sequence[Witness]) -> list[tuple[str, int, list[str]]]:
    """Each one's name, its number of arguments, and its text in each run."""
    definitions = []
    for (function, orders), name in goal.derivatives.items():
        chosen = [str(part(run, "functions").get(function.name, 0)) for run in runs]
        texts = {text: derivative_text(text, function, orders) for text in chosen}
        each = [texts[text] for text in (chosen if len(texts) > 1 else chosen[:1])]
        definitions.append((name, len(orders), each))
    return definitions


def _stand_ins(claim: Claim, entry: Entry, setup: Setup, goal: Goal) -> list[str]:
    """Definitions of the functions that are passed by pointer, or called and never defined."""
    wanted = {f"certgen_passed_{name}": (name, type) for name, type in setup.callbacks.items()}
    for function in claim.subject.program.functions.values():
        for node in traverse.walk(function):
            match node:
                case tree.Call(targets, tree.FunctionAddress(name)) if name in entry.callbacks:
                    real = targets[0].type if targets else tree.Precision.DOUBLE
                    assert isinstance(real, tree.Precision | tree.IntType)
                    wanted[name] = name, ctype.FunctionType(real, (real,) * len(node.arguments))
                case tree.FunctionAddress(name) if name in entry.callbacks:
                    wanted.setdefault(name, (name, None))
    functions = {function.name: function for function in claim.functions}
    definitions = []
    for c_name, (name, type) in wanted.items():
        count = len(functions[name].arguments)
        type = type or ctype.FunctionType(tree.Precision.DOUBLE, (tree.Precision.DOUBLE,) * count)
        parameters = [c_text.declaration(p, f"certgen_{n}") for n, p in enumerate(type.parameters)]
        numbers = [n for n, p in enumerate(type.parameters) if not isinstance(p, ctype.Pointer)]
        value = goal.derivative(functions[name], (0,) * count)
        head = c_text.declaration(type.result, f"{c_name}({', '.join(parameters)})")
        definitions.append(
            f"{head} {{ return {value}({', '.join(f'certgen_{n}' for n in numbers[:count])}); }}"
        )
    return definitions


def _hooks(claim: Claim, goal: Goal, setup: Setup) -> dict[int, tuple[list[str], list[str], bool]]:
    """By label in the body: the locals to copy, the inputs to make, and whether to check."""
    if claim.label is None and not claim.inputs:
        return {}
    checked = list(goal.registers) if claim.label is not None else []
    hooks = {}
    for label in dict.fromkeys([*(label for label, _, _ in claim.inputs), claim.label]):
        if label is None:
            continue
        inputs = [(view, stream) for at, view, stream in claim.inputs if at == label]
        loops = [goal.making(view, stream) for view, stream in inputs]
        held = [node for view, _ in inputs for node in walk.descendants(view)]
        used = [node.register for node in held if isinstance(node, t.Held | t.Local)]
        is_claim = label == claim.label
        hooks[label] = list(setup.captures(label, used + checked * is_claim)), loops, is_claim
    return hooks


def _commands(
    witness: Witness, sources: Sources, home: str, path: str, wrapped: fftw.Wrapped
) -> list[str]:
    """Run in the certificate's folder. One of them fails."""
    options = sources.options
    uses_fftw = any(b"fftw3.h" in content for content in sources.files.values())
    arguments = [
        *("-g", "-w", "-o", "build/reproducer", f"-iquotesources/{PurePosixPath(home).parent}"),
        *(f"-Isources/{folder}" for folder in options.include_dirs),
        *(f"-D{define}" for define in options.defines),
        *("-Dmain=certgen_user_main", path),
        *(f"sources/{file}" for file in options.files if file != home),
        *("-lfftw3", "-lfftw3f") * uses_fftw,
        *("-lm", "-ffunction-sections", "-Wl,--gc-sections"),
    ]
    fault = str(witness.get("fault", ""))
    if "race" in fault:
        checks = [("-fopenmp -fsanitize=thread", "OMP_NUM_THREADS=4 setarch -R ")]
    elif fault:
        sanitized = f"{_SANITIZERS} -fno-sanitize-recover=all -DCERTGEN_ONLY_SANITIZERS"
        valgrind = "valgrind -q --error-exitcode=1 --exit-on-first-error=yes --track-origins=yes "
        checks = [(sanitized, ""), (wrapped.flags, valgrind)]
    else:
        checks = [("", "")]
    if witness.get("openmp"):
        checks = [
            (f"-fopenmp {flags}".strip(), f"OMP_NUM_THREADS=16 {run}") for flags, run in checks
        ]
    return [
        "mkdir -p build",
        *(
            f"cc {f'{flags} '.lstrip()}{shlex.join(arguments)} && {runner}build/reproducer"
            for flags, runner in checks
        ),
    ]
