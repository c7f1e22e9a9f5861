"""Writes the tables of docs/performance.md, and its plot, from the stored results."""

import re
import statistics
from collections.abc import Iterable, Iterator, Sequence

from benchmarks.measuring import ROOT, TIMED_OUT, Measurement, Results
from benchmarks.peers import TASKS
from benchmarks.plot import plot
from benchmarks.rows import COMMANDS, FFTS, KINDS

_PAGE = ROOT / "docs" / "performance.md"
_NOT_RUN = "not run"
_GAP_METHODS = {"dense": "by a dense product", "matrix": "as a matrix", "links": "link by link"}
_SERIES = {
    "Poisson solver, verify": "verify poisson",
    "Poisson solver, emit": "emit poisson",
    "FFT is the DFT, verify": "verify fft_dit",
    "Rounding of the solver, verify": "verify poisson_rounding",
    "GAP, solver by a dense product": "gap dense",
    "GAP, solver link by link": "gap links",
    "Gappa and coqc, FFT": "gappa coqc",
}
_BESIDE_PEERS = [
    *(
        (f"Solver inverts its operator, n = {n}", f"GAP, {how}", f"gap {way} {n}", f"poisson {n}")
        for n in (64, 128, 256, 1024, 4096)
        for way, how in _GAP_METHODS.items()
        if f"gap {way} {n}" in TASKS
    ),
    ("Base change, n = 32", "GAP, by elimination", "gap elimination 32", "poisson 32"),
    ("Radix-2 FFT is the DFT, n = 4096", "GAP, in a finite field", "gap fft 4096", "fft_dit 4096"),
    ("Rounding bound of an FFT, n = 16", "Gappa, then coqc", "gappa coqc 16", "fft_rounding 16"),
    ("Rounding bound of an FFT, n = 64", "Gappa alone", "gappa 64", "fft_rounding 64"),
]

Cells = Sequence[str]


def _figure(number: float) -> str:
    return f"{number:.{0 if number >= 20 else 1 if number >= 1 else 2}f}"


class _Tables:
    def __init__(self, results: Results) -> None:
        self._all = results.rows
        self._good = {name: row for name, row in results.rows.items() if not row.failure}

    def targets(self) -> Iterator[Cells]:
        yield "Work", "Target", "Measured", "Met"
        for n, limit in ((64, 5), (1024, 8), (65536, 150)):
            yield self._timed(f"Poisson solver, n = {n:,}", f"verify poisson {n}", limit)
        yield self._at_most(
            "Its memory at n = 65,536", self._peak("verify poisson 65536"), 4096, "MB"
        )
        for way, how in _GAP_METHODS.items():
            work = f"Poisson solver, n = 256, against GAP {how}"
            yield self._faster(work, "verify poisson 256", f"gap {way} 256", 5)
        for variant, name in FFTS.items():
            yield self._timed(f"FFT is the DFT, n = 4096, {name}", f"verify fft_{variant} 4096", 10)
        yield self._timed("2D Poisson, 256 x 256", "verify poisson_2d 256", 180)
        yield self._timed("3D Poisson, 32 x 32 x 32", "verify poisson_3d 32", 180)
        work = "Rounding bound of an FFT, n = 16, against Gappa with coqc"
        yield self._faster(work, "verify fft_rounding 16", "gappa coqc 16", 15)
        work = "Rounding bound of the solver, n = 65,536"
        yield self._timed(work, "verify poisson_rounding 65536", 150)
        for what, field, limit in (("time", "seconds", 25), ("memory", "megabytes", 16)):
            growth = self._ratio("verify poisson 65536", "verify poisson 4096", field)
            yield self._at_most(f"Growth of {what}, n = 4096 to 65,536", growth, limit, "times")
        cases = [row.seconds for name, row in self._all.items() if " order/" in name]
        median = statistics.median(cases) if cases else None
        yield self._at_most("Median case in `tests/cases/order`", median, 5, "s")
        yield self._timed("`emit` of a stencil", "emit stencil", 1)
        for n, limit in ((1024, 2), (65536, 30)):
            yield self._timed(f"`emit` of the solver, n = {n:,}", f"emit poisson {n}", limit)
        growth = self._ratio("verify stencils 50", "verify stencils 5", "seconds")
        yield self._at_most("50 stencil functions against 5", growth, 12, "times")
        yield self._timed("`certgen --help`", "help", 0.15)
        yield self._timed("First build of the library", "first build", 240)
        yield self._timed("`make test`", "make test", 1200)
        yield "`check` again, solver at n = 4096", "", self._cell("check unchanged"), ""

    def peers(self) -> Iterator[Cells]:
        yield "Task", "Peer", "Its CPU time", "`certgen verify`"
        for task, peer, theirs, ours in _BESIDE_PEERS:
            yield task, peer, self._cpu(theirs), self._cpu(f"verify {ours}")

    def commands(self) -> Iterator[Cells]:
        yield "Claim", "Input", "By", *(f"`{command}`" for command in COMMANDS)
        for kind, inputs in KINDS.items():
            for given in inputs:
                for way, name in (("cli", "command"), ("api", "API")):
                    cells = (self._cell(f"{way} {command} {given}") for command in COMMANDS)
                    yield kind, f"`{given}`", name, *cells

    def series(self) -> dict[str, list[tuple[int, float]]]:
        return {
            label: sorted(
                (int(name.rpartition(" ")[2]), row.cpu_seconds)
                for name, row in self._good.items()
                if name.rpartition(" ")[0] == prefix
            )
            for label, prefix in _SERIES.items()
        }

    def _cell(self, name: str) -> str:
        row = self._all.get(name)
        if row is None:
            return _NOT_RUN
        return row.failure or f"{_figure(row.seconds)} s, {row.megabytes} MB"

    def _cpu(self, name: str) -> str:
        match self._all.get(name):
            case None:
                return _NOT_RUN
            case Measurement(cpu_seconds=seconds, failure=failure) if failure == TIMED_OUT:
                return f"over {_figure(seconds)} s"
            case row:
                return row.failure or f"{_figure(row.cpu_seconds)} s"

    def _peak(self, name: str) -> float | None:
        return self._good[name].megabytes if name in self._good else None

    def _ratio(self, above: str, below: str, field: str) -> float | None:
        if above not in self._good or below not in self._good:
            return None
        return float(getattr(self._good[above], field) / getattr(self._good[below], field))

    def _timed(self, work: str, name: str, limit: float) -> Cells:
        is_met = name in self._good and self._good[name].seconds <= limit
        return work, f"{limit} s", self._cell(name), _verdict(is_met, name in self._all)

    def _at_most(self, work: str, value: float | None, limit: int, unit: str) -> Cells:
        if value is None:
            return work, f"{limit} {unit}", _NOT_RUN, ""
        return work, f"{limit} {unit}", f"{_figure(value)} {unit}", _verdict(value <= limit)

    def _faster(self, work: str, ours: str, theirs: str, factor: int) -> Cells:
        ratio, target = self._ratio(theirs, ours, "cpu_seconds"), f"{factor} times as fast"
        if ratio is None:
            return work, target, _NOT_RUN, ""
        return work, target, f"{_figure(ratio)} times", _verdict(ratio >= factor)


def _verdict(is_met: bool, was_run: bool = True) -> str:
    return "yes" if is_met else "**no**" if was_run else ""


def _markdown(rows: Iterable[Cells]) -> str:
    heading, *body = rows
    lines = [f"| {' | '.join(cells)} |" for cells in body]
    return "\n".join([f"| {' | '.join(heading)} |", "|---" * len(heading) + "|", *lines])


def rewritten(page: str, results: Results) -> str:
    """Replaces what stands between `<!-- NAME -->` and `<!-- end -->`."""
    tables = _Tables(results)
    parts = {
        "machine": f"Measured on {results.machine}.",
        "targets": _markdown(tables.targets()),
        "peers": _markdown(tables.peers()),
        "commands": _markdown(tables.commands()),
    }
    return re.sub(
        r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{parts[found[2]]}\n\n{found[3]}",
        page,
        flags=re.DOTALL,
    )


def rewrite(results: Results) -> None:
    _PAGE.write_text(rewritten(_PAGE.read_text(), results))
    _PAGE.with_suffix(".svg").write_text(plot(_Tables(results).series()))
