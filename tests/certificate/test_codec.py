"""Hints as JSON: what survives the trip, and what is refused."""

import json
from dataclasses import dataclass
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certgen.certificate.codec import CodecError, decode, encode
from certgen.contract import terms
from certgen.contract.model import Extent, Frame
from certgen.errors import Span


@dataclass(frozen=True)
class Hints:
    name: str
    count: int
    weights: tuple[tuple[int, Fraction], ...]
    labels: frozenset[int]
    table: dict[int, bool]
    step: terms.Term | None
    span: Span


names = st.from_regex(r"[a-z_][a-z0-9_]{0,5}", fullmatch=True)
sorts = st.sampled_from(terms.Sort)
some_terms = st.recursive(
    st.builds(terms.Number, st.fractions(), sorts) | st.builds(terms.Variable, names, sorts),
    lambda inner: st.builds(terms.Binary, st.sampled_from(terms.Operator), inner, inner),
    max_leaves=5,
)
some_hints = st.builds(
    Hints,
    names,
    st.integers(),
    st.lists(st.tuples(st.integers(), st.fractions()), max_size=3).map(tuple),
    st.frozensets(st.integers(), max_size=3),
    st.dictionaries(st.integers(), st.booleans(), max_size=3),
    st.none() | some_terms,
    st.builds(Span, st.text(), st.integers()),
)
PLAIN = encode(Hints("x", 1, (), frozenset(), {}, None, Span("a.c")), Hints)


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(some_hints)
def test_hints_survive_json(hints):
    assert decode(json.loads(json.dumps(encode(hints, Hints))), Hints) == hints


@pytest.mark.parametrize("name", ["p->length", "grid.size[2]", "rows[].n", "\\result", "i#index"])
def test_the_names_of_cells_are_accepted(name):
    assert decode(PLAIN | {"name": name}, Hints).name == name


def test_a_frame_survives_json():
    n = terms.Variable("n", terms.Sort.INT)
    frame = Frame((Extent(terms.Follow(terms.Start("rows", False)), 8, n),), (terms.Truth(True),))
    assert decode(json.loads(json.dumps(encode(frame, Frame))), Frame) == frame


@pytest.mark.parametrize(
    "change",
    [
        {"name": "x. Admitted"},
        {"name": "x."},
        {"name": "x\n"},
        {"name": "ltac:(admit)"},
        {"name": "x (* y"},
        {"count": "1. Admitted"},
        {"count": True},
        {"count": 1.5},
        {"weights": [[1, "1/0"]]},
        {"weights": [[1, "1e999999999"]]},
        {"weights": [[1]]},
        {"step": {"Popen": {}}},
        {"step": {"Variable": {"name": "a b", "sort": "INT"}}},
        {"step": {"Variable": {"name": "a", "sort": "__class__"}}},
        {"step": {"BigO": {"error": {"Pi": {}}, "terms": [{"text": "h *) x", "steps": []}]}}},
        {"extra": 1},
    ],
    ids=str,
)
def test_nothing_but_typed_data_is_accepted(change):
    assert decode(PLAIN, Hints).name == "x"
    with pytest.raises(CodecError):
        decode(PLAIN | change, Hints)
