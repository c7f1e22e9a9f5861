"""The evaluator's parts against plain statements of what they must do."""

import cmath
import itertools
import math

from hypothesis import given, settings
from hypothesis import strategies as st

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.errors import CertgenError, Span
from certgen.evaluator import transforms
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.faults import Limits
from certgen.evaluator.memory import SCALARS, Memory
from certgen.evaluator.ranges import ranges

quick = settings(max_examples=150, derandomize=True, deadline=None)
BYTES = 24
TYPES = [SCALARS.index(s) for s in (tree.IntType.I8, tree.IntType.I32, tree.Precision.DOUBLE)]
HERE = Span("f.c", 1)


def overwrite(old, start, size, new):
    """As in `coq/C/Memory.v`."""

    def contents(code, offset):
        end = offset + SCALARS[code].size
        if start <= offset and end <= start + size:
            return new(code, offset - start)
        return old(code, offset) if end <= start or start + size <= offset else None

    return contents


edits = st.one_of(
    st.tuples(st.just("store"), st.sampled_from(TYPES), st.integers(0, BYTES - 1)),
    st.tuples(st.just("zero"), st.integers(0, 12), st.integers(0, 12)),
    st.tuples(st.just("copy"), st.integers(0, 8), st.sampled_from([(0, 8), (8, 16), (10, 2)])),
)


@quick
@given(st.lists(edits, max_size=8))
def test_memory_holds_what_the_coq_memory_holds(sequence):
    memory = Memory(0, Limits())
    block, _ = memory.allocate("a", BYTES, HERE)

    def model(code, offset):
        return None

    for value, (kind, first, second) in enumerate(sequence, 1):
        if kind == "store":
            size = SCALARS[first].size
            offset = second - second % size
            memory.store(first, block, offset, value)
            only = lambda code, _, c=first, v=value: v if code == c else None  # noqa: E731
            model = overwrite(model, offset, size, only)
        elif kind == "zero":
            memory.zero(block, first, second)
            model = overwrite(model, first, second, lambda *_: 0)
        else:
            to, of = second
            memory.copy(True, (block, to), (block, of), first, HERE)
            model = overwrite(model, to, first, lambda c, at, m=model, of=of: m(c, of + at))
    for code in TYPES:
        for offset in range(0, BYTES, SCALARS[code].size):
            try:
                found = memory.load(code, block, offset)
            except CertgenError:
                found = None
            assert found == model(code, offset)


def entry(kind, n, j, k):
    """From FFTW's manual."""
    pi, first, last = math.pi, j == 0, j == n - 1
    return {
        "dft": lambda: cmath.exp(-2j * pi * j * k / n),
        "dft_plus": lambda: cmath.exp(2j * pi * j * k / n),
        "idft": lambda: cmath.exp(2j * pi * j * k / n) / n,
        "dct1": lambda: (2 - (first or last)) * math.cos(pi * j * k / (n - 1)),
        "dct2": lambda: 2 * math.cos(pi * (j + 0.5) * k / n),
        "dct3": lambda: (2 - first) * math.cos(pi * j * (k + 0.5) / n),
        "dct4": lambda: 2 * math.cos(pi * (j + 0.5) * (k + 0.5) / n),
        "dst1": lambda: 2 * math.sin(pi * (j + 1) * (k + 1) / (n + 1)),
        "dst2": lambda: 2 * math.sin(pi * (j + 0.5) * (k + 1) / n),
        "dst3": lambda: (2 - last) * math.sin(pi * (j + 1) * (k + 0.5) / n),
        "dst4": lambda: 2 * math.sin(pi * (j + 0.5) * (k + 0.5) / n),
    }[kind.value]()


@settings(quick, max_examples=60)
@given(st.sampled_from(t.TransformKind), st.sampled_from([2, 3, 8, 12, 21, 67]), st.randoms())
def test_transforms_are_their_plain_sums(kind, n, random):
    values = [complex(random.uniform(-1, 1), random.uniform(-1, 1)) for _ in range(n)]
    with PRECISE.arithmetic():
        found = transforms.transform([kind], [n], values)
    for k in range(n):
        expected = sum(value * entry(kind, n, j, k) for j, value in enumerate(values))
        assert abs(complex(found[k]) - expected) < 1e-10


@quick
@given(st.integers(-5, 5), st.integers(1, 3), st.integers(-5, 20), st.sampled_from("<≤"))
def test_a_quantifier_s_box_holds_every_point(low, factor, high, sign):
    i, j = t.Variable("i", t.Sort.INT), t.Variable("j", t.Sort.INT)
    relation = tree.Relation.LT if sign == "<" else tree.Relation.LE
    top = build.binary(t.Operator.DIV, build.integer(high), build.integer(factor))
    guards = [build.compare(relation, a, b) for a, b in ((build.integer(low), i), (i, j), (j, top))]
    box = ranges([i, j], guards, build.rational_value)
    slack = sign == "≤"
    for a, b in itertools.product(range(-8, 24), repeat=2):
        if low < a + slack and a < b + slack and b * factor < high + slack:
            assert a in box[0]
            assert b in box[1]
