"""Decides which of a proof's unwritten hypotheses are calling conventions.

The others make the verdict `conditional`. The theorem assumes them all either way.
"""

from dataclasses import replace

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim, Frame
from certgen.provers import strays
from certgen.statement.entry import Entry, entry_of
from certgen.tree import Relation


def revised(claim: Claim, frame: Frame) -> Frame:
    frame = strays.revised(claim, frame)
    entry = entry_of(claim, frame)
    lacking = [term for term in frame.conventions if _is_about_a_global_divisor(term, entry)]
    frame = replace(
        frame,
        conventions=tuple(term for term in frame.conventions if term not in lacking),
        further_requires=(*lacking, *frame.further_requires),
    )
    return _for_main(frame) if entry.argument_count else frame


def _is_about_a_global_divisor(term: t.Term, entry: Entry) -> bool:
    """A global starts as zero, and no caller passes it."""
    if not isinstance(term, t.Compare) or term.relation is not Relation.NE:
        return False
    held = (s.content for o in entry.objects if _is_global(o.pointer) for s in o.segments)
    variables = walk.free_variables(entry.resolve(term))
    return any(content in variables for content in held)


def _is_global(place: t.Place) -> bool:
    return any(start.is_global for start in walk.find(t.Start, place))


def _for_main(frame: Frame) -> Frame:
    """C promises no argument after the program's name."""
    longer = [
        extent
        for extent in frame.extents
        if isinstance(extent.pointer, t.Start)
        and not extent.pointer.is_global
        and build.integer_value(extent.count, {}) not in (0, 1)
    ]
    return replace(
        frame,
        extents=tuple(extent for extent in frame.extents if extent not in longer),
        further_extents=(*frame.further_extents, *longer),
    )
