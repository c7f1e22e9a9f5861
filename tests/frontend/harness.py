"""Runs C functions that take no arguments: by certgen's Python evaluator, and by gcc."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from certgen.errors import UnsupportedError
from certgen.evaluator.domains import Ieee
from certgen.evaluator.faults import Limits, UndefinedBehaviour
from certgen.evaluator.machine import Executable, Machine, World
from certgen.evaluator.memory import Block, Storage
from certgen.frontend.load import load

CONTRACT = "/*@ ensures 1 == 1; */"
FAULT = "undefined behaviour"
SANITIZERS = [
    "-fsanitize=address,undefined,float-cast-overflow,float-divide-by-zero",
    "-fno-sanitize-recover=all",
]


@dataclass(frozen=True)
class Refused:
    reason: str
    line: int


def subjects_of(folder, source, **others):
    """`others` are more files, with `_` for the dot in their names."""
    files = {"main.c": source} | {name.replace("_", "."): text for name, text in others.items()}
    for name, text in files.items():
        (folder / name).write_text(text)
    return load([Path(name) for name in files if name.endswith(".c")], root=folder).subjects


def evaluate(subject):
    """Its result, `FAULT` or `Refused`. Globals start as they do in `main`."""
    program = subject.program
    blocks = {name: Block(name, Storage.DECLARED, g.size) for name, g in program.globals.items()}
    machine = Machine(Executable(program), Ieee(), blocks, World(), Limits(steps=1_000_000))
    try:
        for name in blocks:
            machine.initialise(name)
        (result,) = machine.call(subject.name, [])
    except UndefinedBehaviour:
        return FAULT
    except UnsupportedError as error:
        return Refused(error.message, error.span.line)
    return result if isinstance(result, int) else float(result)


def functions_of(bodies, prelude="", result="double"):
    """A file with a function `f0`, `f1`, ... for each body."""
    functions = [f"{CONTRACT} {result} f{k}(void) {{ {body}\n}}" for k, body in enumerate(bodies)]
    return "\n".join([prelude, *functions, ""])


def compiled_results(folder, source, count, flags=(), integers=False):
    """What gcc's `f0`, `f1`, ... return, each in a process of its own, or `FAULT`."""
    calls = "".join(f"case {k}: return f{k}();" for k in range(count))
    type, format = ("unsigned long", "%lu") if integers else ("double", "%a")
    (folder / "driver.c").write_text(f"""{source}
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static {type} chosen(int k) {{ switch (k) {{ {calls} }} return 0; }}
        int main(void) {{
            for (int k = 0, status; k < {count}; k++) {{
                if (!fork()) {{ dprintf(1, "={format}\\n", chosen(k)); _exit(0); }}
                wait(&status);
                if (status) dprintf(1, "=\\n");
            }}
            _exit(0);
        }}""")
    command = ["cc", "-w", "-ffp-contract=off", "driver.c", *flags, "-lm", "-o", "driver"]
    subprocess.run(command, cwd=folder, check=True)
    quiet = {"ASAN_OPTIONS": "symbolize=0:detect_stack_use_after_return=1"}
    output = subprocess.run(
        ["./driver"], cwd=folder, env=quiet, capture_output=True, text=True, check=True
    ).stdout
    parse = int if integers else float.fromhex
    lines = [line[1:] for line in output.splitlines() if line.startswith("=")]
    return [parse(line) if line else FAULT for line in lines]


def both_results(folder, bodies, prelude="", flags=()):
    """For each body, certgen's result and gcc's."""
    source = functions_of(bodies, prelude)
    ours = [evaluate(subject) for subject in subjects_of(folder, source)]
    theirs = compiled_results(folder, source, len(bodies), flags)
    return dict(zip(bodies, zip(ours, theirs, strict=True), strict=True))
