"""Proposes a meaning for each output of a function, and has the prover try it for all sizes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from certgen import tree
from certgen.errors import CertgenError, UnsupportedError
from certgen.evaluator.faults import LimitReached
from certgen.frontend import traverse
from certgen.frontend.load import Loaded
from certgen.inference.model import Finding
from certgen.inference.stencils import derivatives, quadrature, steps
from certgen.inference.stencils.confirming import finding_of
from certgen.inference.stencils.forms import Form
from certgen.inference.stencils.grids import Grid, grid_of
from certgen.inference.stencils.probe import RESULT, Observation, Probe
from certgen.inference.stencils.sheet import Proposal, Sheet, show
from certgen.provers.loops.looping import has_sweep

_SIZES: Mapping[int, list[tuple[int, ...]]] = {
    0: [()],
    1: [(24,), (25,)],
    2: [(16, 13)],
    3: [(11, 9, 7)],
}
_SIDE_OF_CUBE = 9
_THRESHOLDS = range(26, 5000)
_MOST_THRESHOLDS = 2
MOST_OUTPUTS = 4


def find(loaded: Loaded, function: str, overrides: Mapping[str, int]) -> Finding | None:
    """The claims are for all sizes, so `overrides` play no part."""
    subject = loaded.subject(function)
    if subject.starts_program or any(a.label is not None for a in subject.annotations):
        return None
    plain, named = Probe(loaded, function), Probe(loaded, function, names_macros=True)
    nearest = None
    for probe in (named, plain) if named.macros else (plain,):
        if (finding := _finding(loaded, probe)) and finding.has_contract:
            return finding
        nearest = finding or nearest
    return nearest


def _finding(loaded: Loaded, probe: Probe) -> Finding | None:
    attempts = []
    for sizes in _SIZES.get(len(probe.integers), ()):
        with suppress(CertgenError):
            attempts.append(_propose(probe, sizes))
        if not attempts or all(proposal.goals for proposal in attempts[-1][1].values()):
            break
    if not any(proposal.goals for _, found in attempts for proposal in found.values()):
        attempts += islice(_single_steps(probe), 1)
    sheet, proposals = max(
        attempts,
        key=lambda a: (any(p.goals for p in a[1].values()), bool(a[1])),
        default=(None, {}),
    )
    if not sheet or not proposals:
        return None
    return finding_of(loaded, sheet, proposals, partial(_at_other_sizes, probe))


def _single_steps(probe: Probe) -> Iterator[tuple[Sheet, dict[str, Proposal]]]:
    """For a time loop, with each integer that may count its steps set to 1."""
    for count in filter(partial(_ends_time_loop, probe), probe.integers):
        for sizes in _SIZES.get(len(probe.integers) - 1, ())[:1]:
            with suppress(CertgenError):
                sheet, proposals = _propose(probe, sizes, count)
                sheet.require(f"{count} == 1")
                # A copy back leaves the same result in two arrays.
                meant = {output: p for output, p in proposals.items() if p.goals} or proposals
                distinct = {p.words: output for output, p in reversed(meant.items())}
                if kept := {output: proposals[output] for output in distinct.values()}:
                    yield (
                        sheet,
                        {
                            output: replace(p, words=f"{p.words}; repeated {count} times")
                            for output, p in kept.items()
                        },
                    )


def _ends_time_loop(probe: Probe, name: str) -> bool:
    """Whether an outermost loop that holds a loop or a call tests this parameter, or a member."""
    for loop in traverse.outermost(probe.subject.program.functions[probe.subject.name].body):
        if isinstance(loop, tree.Loop) and has_sweep(loop):
            tested = (n.register.name for n in traverse.walk(loop.test) if isinstance(n, tree.Var))
            if re.split(r"\W", name)[0] in tested:
                return True
    return False


def _propose(
    probe: Probe, sizes: Sequence[int], count: str | None = None
) -> tuple[Sheet, dict[str, Proposal]]:
    names = [name for name in probe.integers if name != count]
    try:
        seen = probe.observe(dict(zip(names, sizes, strict=True)), count)
    except LimitReached:
        seen = probe.observe(dict.fromkeys(names, _SIDE_OF_CUBE), count)
    sheet = Sheet(probe.subject)
    proposals: dict[str, Proposal] = {}
    for output in [*seen.arrays, *seen.scalars][:MOST_OUTPUTS]:
        with suppress(UnsupportedError):
            if output in seen.scalars:
                proposal = _of_scalar(output, seen.scalars[output], seen, sheet)
            else:
                grid = grid_of(seen, output)
                proposal = proposal_for(grid, sheet) if grid else None
            proposals |= {output: proposal} if proposal else {}
    for callback in seen.callbacks:  # One that gives boundary values must be declared too.
        sheet.function(callback, "x", callback)
    for quantity in seen.positive:
        sheet.require_positive(quantity)
    return sheet, proposals


def _of_scalar(value: str, form: Form, seen: Observation, sheet: Sheet) -> Proposal | None:
    sources = {sample.source for sample in form.weights}
    only_reads = any(reach > 1 for reach in seen.reach.values()) and not seen.arrays
    if form.constant == 0 and value == RESULT and only_reads:
        return Proposal("returns 0 whatever the arrays hold")
    if len(sources) != 1 or len(form.weights) < 2 or any(map(seen.rows.get, sources)):
        return None
    if len(seen.sizes) == 1:
        return quadrature.integral(value, form, seen, sheet)
    is_at_point = not seen.sizes and sources <= set(seen.callbacks)
    return derivatives.at_point(value, form, sheet) if is_at_point else None


def proposal_for(grid: Grid, sheet: Sheet) -> Proposal | None:
    is_smeared = grid.output in grid.main and len(grid.interior) == 1
    if not grid.is_uniform and not is_smeared:
        return None
    proposal = steps.time_step(grid, sheet) or derivatives.on_grid(grid, sheet)
    if is_smeared:
        return proposal and _in_place(grid, proposal)
    formula = grid.formula(grid.indices(sheet), grid.main)
    notes = (f"{formula}, for {grid.ranges(sheet, grid.box)}",)
    if not proposal:
        return Proposal("a stencil that is no derivative and no time step", notes=notes)
    words = proposal.words + ("; periodic" if grid.wrapped else "")
    return Proposal(
        words, proposal.goals, (*proposal.caveats, *_waste(grid)), notes + proposal.notes
    )


def _in_place(grid: Grid, proposal: Proposal) -> Proposal:
    """An update in place has its intended stencil at the first point only."""
    first = grid.place(grid.interior[0])
    caveat = (
        f"only {grid.cell(grid.output, first)} is computed so: the update is in place, "
        "and other cells read neighbours that are already overwritten"
    )
    name = proposal.words.partition(",")[0]
    return Proposal(name, caveats=(caveat,), notes=(grid.formula(first, grid.main),))


def _waste(grid: Grid) -> Iterator[str]:
    """The signs of a loop that is off by one."""
    for array in grid.main if len(grid.shape) == 1 else ():
        [used], reach = grid.cells_read(array), grid.seen.reach[array]
        if len(grid.main[array]) == 1 or array == grid.output:
            continue
        left, right = grid.box[0].start, grid.lengths[0] - grid.box[0].stop
        if used.start > 0 and left > right:
            skipped = grid.cell(grid.output, [grid.box[0].start - 1])
            unset = (
                "" if (grid.box[0].start - 1,) in grid.stencils else f" and {skipped} not written"
            )
            yield f"{array}[0] is not used{unset}"
        if reach == used.stop < grid.lengths[0] and right > left:
            yield f"{array}[{show(grid.from_end(0, used.stop))}] is not used"
        if reach > used.stop:
            yield f"{array}[{show(grid.from_end(0, reach - 1))}] is read, and no result needs it"


def _at_other_sizes(probe: Probe, proposal: Proposal) -> str | None:
    """Looks just beyond the integers that the code mentions."""
    bodies = (function.body for function in probe.subject.program.functions.values())
    nodes = (node for body in bodies for node in traverse.walk(body))
    literals = {n.value for n in nodes if isinstance(n, tree.Int) and n.value in _THRESHOLDS}
    for size in sorted(literals)[:_MOST_THRESHOLDS] if len(probe.integers) == 1 else ():
        with suppress(CertgenError):
            for other in _propose(probe, [size + 1])[1].values():
                if other.caveats and other.caveats != proposal.caveats:
                    return f"at {probe.integers[0]} = {size + 1} {other.caveats[0]}"
    return None
