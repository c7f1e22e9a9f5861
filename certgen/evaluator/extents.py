"""How far a run needed the objects of no stated extent to reach."""

from collections.abc import Collection, Iterable

from certgen.contract import build
from certgen.contract.model import Extent, Frame
from certgen.contract.terms import Place
from certgen.evaluator.run import Run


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


def frame_of(runs: Iterable[Run], strays: Collection[Place]) -> Frame:
    """The extents that `runs` need. Those of `strays` make the verdict `conditional`."""
    extents = extents_of(runs)
    return Frame(
        extents=tuple(extent for extent in extents if extent.pointer not in strays),
        further_extents=tuple(extent for extent in extents if extent.pointer in strays),
    )


def strays_of(run: Run, sizes: Collection[int]) -> list[Place]:
    """The arrays that the code touches beyond the size below which the contract indexes.

    The goal must have been evaluated.
    """
    objects, counts = run.runner.entry.objects, _counts(run)
    named = {i: -(-reach // objects[i].unit) for i, reach in run.contract_reach.items()}

    def is_stray(i: int) -> bool:
        alike = [count for other, count in named.items() if objects[other].axis == objects[i].axis]
        return counts[i] > _size_spoken_of(named[i], alike, counts[i], sizes)

    return [objects[i].pointer for i in sorted(named.keys() & counts.keys()) if is_stray(i)]


def _size_spoken_of(own: int, alike: list[int], touched: int, sizes: Collection[int]) -> int:
    """The least size that covers what the contract reads of all such arrays, or else just that.

    Just one cell too many is a slip even beside a longer array.
    """
    if own in sizes and touched == own + 1 and touched not in alike:
        return own
    return min((size for size in sizes if size >= max(alike)), default=max(alike))


def _counts(run: Run) -> dict[int, int]:
    objects, reach = run.runner.entry.objects, dict(run.contract_reach)
    for home, block in run.start.blocks.items():
        reach[home.object] = max(reach.get(home.object, 0), block.touched)
    return {i: -(-end // objects[i].unit) for i, end in reach.items() if not objects[i].stated}
