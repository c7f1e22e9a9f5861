"""How far a run needed the objects of no stated extent to reach."""

from collections.abc import Iterable
from dataclasses import dataclass

from certgen.contract import build
from certgen.contract.model import Extent
from certgen.errors import Span
from certgen.evaluator.run import Run


@dataclass(frozen=True, slots=True)
class Stray:
    """An array that the code touches beyond the size below which the contract indexes."""

    extent: Extent
    name: str
    size: int
    span: Span | None


def extents_of(runs: Iterable[Run]) -> tuple[Extent, ...]:
    """For `Frame.extents`: the cells that the code or the contract touched in any of the runs."""
    needed: dict[int, Extent] = {}
    counts: dict[int, int] = {}
    for run in runs:
        for position, count in _counts(run).items():
            o = run.runner.entry.objects[position]
            if count > counts.get(position, build.integer_value(o.count, {}) or 0):
                counts[position] = count
                needed[position] = Extent(o.pointer, o.unit, build.integer(count))
    return tuple(needed[position] for position in sorted(needed))


def strays_of(run: Run, sizes: Iterable[int]) -> tuple[Stray, ...]:
    """Any of these makes the verdict at best `conditional`. The goal must have been evaluated.

    The bound is the least of `sizes` that covers what the contract reads, or else just that.
    """
    objects, counts = run.runner.entry.objects, _counts(run)
    named = {i: -(-reach // objects[i].unit) for i, reach in run.contract_reach.items()}
    furthest = max(named.values(), default=0)
    size = min((size for size in sizes if size >= furthest), default=furthest)
    return tuple(
        Stray(
            Extent(objects[i].pointer, objects[i].unit, build.integer(counts[i])),
            objects[i].name,
            size,
            _furthest_access(run, i),
        )
        for i in sorted(named)
        if counts.get(i, 0) > size
    )


def _counts(run: Run) -> dict[int, int]:
    objects, reach = run.runner.entry.objects, dict(run.contract_reach)
    for home, block in run.start.blocks.items():
        reach[home.object] = max(reach.get(home.object, 0), block.touched)
    return {i: -(-end // objects[i].unit) for i, end in reach.items() if not objects[i].stated}


def _furthest_access(run: Run, position: int) -> Span | None:
    copies = (block for home, block in run.start.blocks.items() if home.object == position)
    return max(copies, key=lambda block: block.touched).touched_at
