"""What is timed. A row is run in an empty folder, and gives one or more named measurements."""

import json
import sys
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import jinja2

from benchmarks import peers
from benchmarks.measuring import ROOT, Measurement, measure

GROUPS = ("targets", "commands", "peers", "build", "test")
COMMANDS = ("emit", "check", "lift", "archive")
FFTS = {
    "dit": "DIT",
    "dif": "DIF",
    "stockham": "Stockham",
    "radix4": "radix 4",
    "split_radix": "split radix",
}
POISSON_SIZES = (64, 256, 1024, 4096, 16384, 65536)

_PROGRAMS = Path(__file__).with_name("programs")
_CASES = ROOT / "tests" / "cases"
_CERTGEN = (sys.executable, "-m", "certgen")
_AFRESH = {"CERTGEN_NO_CACHE": "1"}
_TIMEOUT = 900
_SOURCES = {
    "poisson": _CASES / "spectral" / "poisson.c",
    "budget": _CASES / "error" / "poisson_budget.c",
    "stencil": ROOT / "examples" / "central_difference.c",
    "heat": ROOT / "examples" / "heat.c",
    "heat_2d": _CASES / "convergence" / "heat2d.c",
    **{file.stem: file for file in _PROGRAMS.glob("*.c")},
}

Measured = dict[str, Measurement]


@dataclass(frozen=True)
class Row:
    group: str
    name: str
    measure: Callable[[Path], Measured]


@dataclass(frozen=True)
class Input:
    program: str
    n: int | None = None
    """The size, or for `stencils` the number of functions."""

    def __str__(self) -> str:
        return f"{self.program} {self.n}" if self.n else self.program

    @property
    def instance(self) -> dict[str, int]:
        return {"n": self.n} if self.n and self.program != "stencils" else {}

    def file(self, scratch: Path) -> Path:
        if self.program != "stencils":
            return _SOURCES[self.program]
        template = jinja2.Template((_PROGRAMS / "stencils.c.j2").read_text())
        (scratch / "stencils.c").write_text(template.render(count=self.n))
        return scratch / "stencils.c"

    def arguments(self, scratch: Path) -> list[str | Path]:
        return [self.file(scratch), *(f"--set={name}={n}" for name, n in self.instance.items())]


KINDS = {
    "Transform": (Input("fft_dit", 64), Input("fft_dit", 1024)),
    "Solver": (Input("poisson", 64), Input("poisson", 1024)),
    "Order of accuracy": (Input("stencil"), Input("stencils", 5)),
    "Convergence": (Input("heat"), Input("heat_2d")),
    "Rounding": (Input("fft_rounding", 16), Input("poisson_rounding", 1024)),
    "Error budget": (Input("budget", 64), Input("budget", 256)),
}
"""A small and a large input for each kind of claim."""


def _certgen(*arguments: str | Path, statuses: Sequence[int] = (0,)) -> Measurement:
    return measure([*_CERTGEN, *arguments], _TIMEOUT, ROOT, _AFRESH, statuses)[0]


def _single(group: str, name: str, run: Callable[[Path], Measurement]) -> Row:
    return Row(group, name, lambda scratch: {name: run(scratch)})


def _writing(command: str, given: Input, group: str = "targets") -> Row:
    def run(scratch: Path) -> Measurement:
        output = ("-o", scratch / "timed.cert", f"--timeout={_TIMEOUT}")
        return _certgen(command, *given.arguments(scratch), *output)

    return _single(group, f"{command} {given}", run)


def _order_cases() -> Iterator[Row]:
    """They include wrong programs, so any verdict will do."""

    def run(arguments: list[str | Path], scratch: Path) -> Measurement:
        return _certgen("verify", *arguments, "-o", scratch / "timed.cert", statuses=(0, 1, 3))

    for case in tomllib.loads((_CASES / "order" / "expected.toml").read_text())["case"]:
        options = case.get("args", [])
        arguments = [*(_CASES / "order" / file for file in case["files"]), *options]
        name = " ".join(["verify", f"order/{case['files'][0]}", *options])
        yield _single("targets", name, partial(run, arguments))


def _unchanged(scratch: Path) -> Measurement:
    """A check of what was verified a moment ago."""
    remembering, folder = {"CERTGEN_NO_CACHE": ""}, scratch / "timed.cert"
    arguments = Input("poisson", 4096).arguments(scratch)
    measure([*_CERTGEN, "verify", *arguments, "-o", folder], _TIMEOUT, ROOT, remembering)
    return measure([*_CERTGEN, "check", folder], _TIMEOUT, ROOT, remembering)[0]


def _by_command_line(given: Input, scratch: Path) -> Measured:
    arguments, folder = given.arguments(scratch), scratch / "timed.cert"
    each = {"emit": [*arguments, "-o", folder], "lift": arguments}
    return {
        f"cli {command} {given}": _certgen(command, *each.get(command, [folder]))
        for command in COMMANDS
    }


def _by_api(given: Input, scratch: Path) -> Measured:
    file, folder = str(given.file(scratch)), str(scratch / "timed.cert")
    settings = {"instance": given.instance}
    each = {"emit": ([file, folder], settings), "lift": ([file], settings)}
    measured = {}
    for command in COMMANDS:
        call = json.dumps([command, *each.get(command, ([folder], {}))])
        script = [sys.executable, "-m", "benchmarks.api_call", call]
        whole, output = measure(script, _TIMEOUT, ROOT, _AFRESH)
        measured[f"api {command} {given}"] = replace(whole, seconds=float(output or whole.seconds))
    return measured


def _first_build(scratch: Path) -> Measurement:
    empty = {"CERTGEN_CACHE": str(scratch)}
    return measure([*_CERTGEN, "doctor", "--build"], 3600, ROOT, empty)[0]


_VERIFIED = [
    *(Input("poisson", n) for n in (32, 128, *POISSON_SIZES)),
    *(Input("fft_dit", n) for n in (64, 256, 1024)),
    *(Input(f"fft_{variant}", 4096) for variant in FFTS),
    *(Input("fft_rounding", n) for n in (16, 64)),
    *(Input("poisson_rounding", n) for n in (64, 1024, 4096, 65536)),
    Input("poisson_2d", 256),
    Input("poisson_3d", 32),
    *(Input("stencils", count) for count in (5, 50)),
]

WARM_UP = [_writing("emit", small, group="") for small, _ in KINDS.values()]
"""Fills the caches that start-up uses."""

ROWS = [
    _single("targets", "help", lambda _: _certgen("--help")),
    _writing("emit", Input("stencil")),
    *(_writing("emit", Input("poisson", n)) for n in POISSON_SIZES),
    *(_writing("verify", given) for given in _VERIFIED),
    _single("targets", "check unchanged", _unchanged),
    *_order_cases(),
    *(
        Row("commands", f"{way} {given}", partial(run, given))
        for inputs in KINDS.values()
        for given in inputs
        for way, run in (("cli", _by_command_line), ("api", _by_api))
    ),
    *(_single("peers", name, run) for name, run in peers.TASKS.items()),
    _single("build", "first build", _first_build),
    _single("test", "make test", lambda _: measure(["make", "test"], 7200)[0]),
]
