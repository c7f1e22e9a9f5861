"""A run's inputs as the JSON of `Refuted.witness`."""

from collections import Counter
from fractions import Fraction

from certgen.evaluator.domains import Exact
from certgen.evaluator.run import Run
from certgen.evaluator.start import Home
from certgen.statement.objects import Callback

_LONGEST_PLAIN_LIST = 16
_NOISE = 1e-60


def json_number(value: Exact) -> int | float | str | list[float]:
    if isinstance(value, int):
        return value
    if isinstance(value, Fraction) and value != float(value):
        return str(value)
    number = complex(value)
    parts = [0.0 if abs(x) < _NOISE * abs(number) else x for x in (number.real, number.imag)]
    return parts if parts[1] else parts[0]


def witness_of(run: Run) -> dict[str, object]:
    """The arguments, the constants, and each object as far as the run has touched it."""
    claim, entry = run.runner.claim, run.runner.entry
    constants = {constant.name for constant in claim.constants}
    values = {v.name: json_number(run.start.variables[v.name]) for v in entry.variables}
    roots = [i for i, o in enumerate(entry.objects) if not o.initialised and o.name.isidentifier()]
    parts: dict[str, dict[str, object]] = {
        "arguments": {name: value for name, value in values.items() if name not in constants},
        "constants": {name: value for name, value in values.items() if name in constants},
        "objects": {entry.objects[i].name: _object(run, Home(i)) for i in roots},
        "inputs": _streams(run),
    }
    return {key: part for key, part in parts.items() if part}


def _object(run: Run, home: Home) -> object:
    blocks = [start.block(home) for start in (run.start, run.before.start)]
    unit = run.runner.entry.objects[home.object].unit
    is_parameter = home.object >= len(run.runner.claim.subject.program.globals)
    size = max(unit, *(block.touched for block in blocks), is_parameter * (blocks[0].size or 0))
    cells: list[object] = []
    for _, _, held in sorted(run.start.contents(home, 0, size), key=lambda cell: cell[1]):
        if isinstance(held, Home):
            cells.append(_object(run, held))
        else:
            cells.append(held.name if isinstance(held, Callback) else json_number(held))
    return _compact(cells)


def _streams(run: Run) -> dict[str, object]:
    return {
        str(name): _compact([json_number(run.inputs.stream(name, i)) for i in range(length)])
        for name, length in sorted(run.stream_lengths.items())
    }


def _compact(cells: list[object]) -> object:
    numbers = Counter(cell for cell in cells if isinstance(cell, int | float))
    if len(cells) <= _LONGEST_PLAIN_LIST or not numbers:
        return cells
    fill, count = numbers.most_common(1)[0]
    if 2 * count < len(cells):
        return cells
    others = {str(i): cell for i, cell in enumerate(cells) if cell != fill}
    return {"length": len(cells), "fill": fill, "cells": others}
