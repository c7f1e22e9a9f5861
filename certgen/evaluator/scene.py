"""Evaluates a contract's terms on the state on entry and the state where the claim stands."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import prod
from typing import Any, TypeAlias

import gmpy2

from certgen import tree
from certgen.arithmetic import RELATIONS, truncated_quotient
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.errors import UnsupportedError
from certgen.evaluator import transforms
from certgen.evaluator.domains import PRECISE, Exact
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.memory import SCALARS, Block, Memory, Pointer, Value, key
from certgen.evaluator.ranges import is_affine, ranges
from certgen.evaluator.start import Home, Start
from certgen.tree import RealFn, Relation

Result: TypeAlias = Any
"""A `bool`, an `int`, an `mpfr` or an `mpc`, as the term's sort says."""
Bound = Mapping[str, Result]

MOST_POINTS = 5_000_000
_LARGEST_EXPONENT = 10_000
_NOISE = 2.0**-250
_SAMPLE_REALS = (0.0, 0.375, -0.8125, 1.0, 2.5625, -7.25)


class Unreadable(UndefinedBehaviour):
    """The contract reads a cell or a local that holds nothing, so it can claim nothing of it."""


@dataclass(frozen=True, slots=True)
class State:
    start: Start
    memory: Memory
    registers: Mapping[int, Value] = field(default_factory=dict)


def indices(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """In row-major order."""
    return itertools.product(*map(range, shape))


def close(left: Result, right: Result, scale: Result = 0) -> bool:
    """Equal up to the noise of `PRECISE`, relative to the largest of the three."""
    return bool(abs(left - right) <= _NOISE * max(abs(left), abs(right), scale))


def largest(values: Iterable[Result]) -> Result:
    """The greatest modulus. Call inside `PRECISE.arithmetic()`, as `differing` too."""
    return max(map(abs, values), default=PRECISE.zero)


def differing(left: Sequence[Result], right: Sequence[Result], scale: Result) -> list[int]:
    """The positions at which two vectors differ by more than noise, relative to `scale`."""
    noise = _NOISE * scale
    return [i for i, (a, b) in enumerate(zip(left, right, strict=True)) if not abs(a - b) <= noise]


class Scene:
    """`locate`, `read`, and those about cells and parts work in any domain.

    The rest needs `mpfr` reals. What cannot be evaluated (`solves`, `O(...)`, an error
    measure) is an `UnsupportedError`.
    """

    def __init__(self, entry: State, claim: State, reach: dict[int, int]) -> None:
        self._states = {t.Moment.ENTRY: entry, t.Moment.CLAIM: claim}
        self._start = entry.start
        self._reach = reach
        self._vectors: dict[t.Vector, list[Result]] = {}

    def value(self, term: t.Term, bound: Bound | None = None) -> Result:
        with PRECISE.arithmetic():
            return self._value(term, bound or {})

    def failure(self, term: t.Term) -> dict[str, Result] | None:
        """Values of the quantified variables for which `term` is false. Reals are only sampled."""
        with PRECISE.arithmetic():
            return self._failure(term, {})

    def points(
        self, variables: Sequence[t.Variable], guards: Sequence[t.Term], bound: Bound
    ) -> Iterator[dict[str, Result]]:
        """`bound`, extended in each way that meets the guards."""
        whole = [variable for variable in variables if variable.sort is t.Sort.INT]
        reals = [variable for variable in variables if variable not in whole]
        plain = [g for g in guards if not set(walk.free_variables(g)) & set(reals)]
        boxes: list[Sequence[Result]] = [
            *ranges(whole, plain, lambda term, at: self.value(term, {**bound, **at})),
            *([PRECISE.number(x) for x in _SAMPLE_REALS] for _ in reals),
        ]
        if prod(map(len, boxes)) > MOST_POINTS:
            raise UnsupportedError(f"a quantifier ranges over more than {MOST_POINTS:,} points")
        names = [variable.name for variable in (*whole, *reals)]
        for values in itertools.product(*boxes):
            point = {**bound, **dict(zip(names, values, strict=True))}
            if all(self.value(guard, point) for guard in guards):
                yield point

    def shape(self, vector: t.Vector) -> tuple[int, ...]:
        shape = tuple(max(0, self._value(length, {})) for length in build.shape_of(vector))
        if prod(shape) > MOST_POINTS:
            raise UnsupportedError(f"a vector has more than {MOST_POINTS:,} entries")
        return shape

    def vector(self, vector: t.Vector, bound: Bound | None = None) -> list[Result]:
        """Its complex entries, in row-major order."""
        with PRECISE.arithmetic():
            if isinstance(vector, t.Scaled):
                factor = self._value(vector.factor, bound or {})
                return [factor * entry for entry in self.vector(vector.operand, bound)]
            if vector in self._vectors:
                return self._vectors[vector]
            entries = self._entries(vector, bound)
            if not bound or not set(bound) & {v.name for v in walk.free_variables(vector)}:
                self._vectors[vector] = entries
            return entries

    def cells(self, view: t.View, index: Sequence[int]) -> list[Pointer]:
        """Where an entry's real part lies, and its imaginary part if it has one."""
        at = {variable.name: i for variable, i in zip(view.indices, index, strict=True)}
        return [self.locate(p, view.moment, at) for p in (view.real, view.imaginary) if p]

    def parts(self, view: t.View, index: Sequence[int]) -> list[Value]:
        return [self.read(view.precision, cell, view.moment) for cell in self.cells(view, index)]

    def all_cells(self, view: t.View) -> list[list[Pointer]]:
        """Where the real parts lie, in row-major order, and any imaginary parts."""
        return [self._cells_of(view, place) for place in (view.real, view.imaginary) if place]

    def all_parts(self, view: t.View) -> list[list[Value]]:
        """What `all_cells` hold."""
        return [self._read_all(view, cells) for cells in self.all_cells(view)]

    def _cells_of(self, view: t.View, place: t.Place) -> list[Pointer]:
        shape, names = self.shape(view), [variable.name for variable in view.indices]

        def cell(*index: int) -> Pointer:
            return self.locate(place, view.moment, dict(zip(names, index, strict=True)))

        if not shape or shape[-1] < 3 or not _is_strided(place, view.indices[-1]):
            return [cell(*index) for index in indices(shape)]
        cells: list[Pointer] = []
        for row in indices(shape[:-1]):
            (block, first), (_, second) = cell(*row, 0), cell(*row, 1)
            cells += [(block, first + (second - first) * i) for i in range(shape[-1])]
        return cells

    def _read_all(self, view: t.View, cells: list[Pointer]) -> list[Value]:
        """The furthest cell of each object goes first: that supplies the others, and the reach."""
        furthest: dict[Block, int] = {}
        for block, offset in cells:
            if offset > furthest.get(block, -1):
                furthest[block] = offset
        with suppress(Unreadable):
            for pointer in furthest.items():
                self.read(view.precision, pointer, view.moment)
        code = SCALARS.index(view.precision)
        values = [block.cells.get(key(code, offset)) for block, offset in cells]
        return [
            self.read(view.precision, cell, view.moment) if value is None else value
            for cell, value in zip(cells, values, strict=True)
        ]

    def locate(self, place: t.Place, moment: t.Moment, bound: Bound) -> Pointer:
        match place:
            case t.Plus(base, unit, count):
                block, offset = self.locate(base, moment, bound)
                return block, offset + unit * self._value(count, bound)
            case t.Start():
                position = self._start.entry.object_at(place)
                assert position is not None
                return self._states[moment].start.block(Home(position)), 0
            case t.Held(register):
                pointer: Pointer = self._local(register)
            case t.Follow(base):
                pointer = self.read(
                    tree.PointerType.POINTER, self.locate(base, moment, bound), moment
                )
        return pointer

    def read(self, type: tree.Scalar, pointer: Pointer, moment: t.Moment) -> Value:
        state, (block, offset) = self._states[moment], pointer
        if (home := state.start.homes.get(block)) is not None:
            self._reach[home.object] = max(self._reach.get(home.object, 0), offset + type.size)
        try:
            return state.memory.load(SCALARS.index(type), block, offset)
        except UndefinedBehaviour as fault:
            message = f"the claim speaks of a cell that holds nothing ({fault.message})"
            raise Unreadable(message, fault.related) from None

    def _local(self, register: tree.Register) -> Value:
        registers = self._states[t.Moment.CLAIM].registers
        if register.number not in registers:
            raise Unreadable(f"the claim speaks of `{register.name}`, which holds nothing")
        return registers[register.number]

    def _entries(
        self, vector: t.View | t.Stream | t.Transform, bound: Bound | None
    ) -> list[Result]:
        shape = self.shape(vector)
        match vector:
            case t.View():
                parts = self.all_parts(vector)
            case t.Stream(real=real, imaginary=imaginary):
                streams = [stream for stream in (real, imaginary) if stream is not None]
                value = self._start.inputs.stream
                parts = [[PRECISE.number(value(s, i)) for i in range(prod(shape))] for s in streams]
            case t.Transform(kind, operand):
                return transforms.transform([kind] * len(shape), shape, self.vector(operand, bound))
        return transforms.complex_numbers(*parts)

    def _failure(self, term: t.Term, bound: Bound) -> dict[str, Result] | None:
        match term:
            case t.Forall():
                variables, guards, body = walk.unquantify(term)
                failures = (self._failure(body, at) for at in self.points(variables, guards, bound))
            case t.Logic(t.Connective.AND, left, right):
                failures = (self._failure(part, bound) for part in (left, right))
            case t.Logic(t.Connective.IMPLIES, guard, body):
                return self._failure(body, bound) if self._value(guard, bound) else None
            case _:
                return None if self._value(term, bound) else dict(bound)
        return next((failure for failure in failures if failure is not None), None)

    def _value(self, term: t.Term, bound: Bound) -> Result:
        match term:
            case t.Variable(name, sort):
                known = bound[name] if name in bound else self._start.variables[name]
                return _at_sort(known, sort)
            case t.Number(number, sort):
                return _at_sort(number, sort)
            case t.Binary(operator, left, right):
                return _operate(operator, self._value(left, bound), self._value(right, bound))
            case t.Read(type, place, moment):
                return self.read(type, self.locate(place, moment, bound), moment)
            case t.Local(register):
                return self._local(register)
            case t.Promote(operand, sort):
                return _at_sort(self._value(operand, bound), sort)
            case t.Pi():
                return PRECISE.pi
            case t.ImaginaryUnit():
                return gmpy2.mpc(0, 1)
            case t.Power(base, exponent):
                return _power(self._value(base, bound), self._value(exponent, bound))
            case t.Unary(function, operand):
                return _apply(function, self._value(operand, bound))
            case t.Cond(test, yes, no):
                return self._value(yes if self._value(test, bound) else no, bound)
            case t.Apply(function, orders, arguments):
                at = tuple(self._value(argument, bound) for argument in arguments)
                return PRECISE.number(
                    self._start.inputs.functions[function.name].derivative(orders, at)
                )
            case t.Integral(function, low, high):
                ends = self._value(low, bound), self._value(high, bound)
                return PRECISE.number(self._start.inputs.functions[function.name].integral(*ends))
            case t.Element(name, (position,)):
                stream = next(n for n, s in self._start.entry.streams.items() if s.name == name)
                return PRECISE.number(
                    self._start.inputs.stream(stream, self._value(position, bound))
                )
            case t.Entry():
                return self._entry(term, bound)
            case t.Measure(t.MeasureKind.MEAN | t.MeasureKind.MAX_ABS as kind, operand) if (
                isinstance(operand, t.Vector)
            ):
                entries = self.vector(operand, bound)
                if kind is t.MeasureKind.MAX_ABS:
                    return largest(entries)
                mean = _operate(t.Operator.DIV, sum(entries, gmpy2.mpc(0)), len(entries))
                return mean.real if build.is_real(operand) else mean
        return self._truth(term, bound)

    def _entry(self, term: t.Entry, bound: Bound) -> Result:
        position, index = 0, [self._value(part, bound) for part in term.index]
        for length, at in zip(self.shape(term.vector), index, strict=True):
            if not 0 <= at < length:
                raise UnsupportedError(f"the claim takes entry {at} of a vector of length {length}")
            position = position * length + at
        factor, vector = 1, term.vector
        while isinstance(vector, t.Scaled):
            factor, vector = factor * self._value(vector.factor, bound), vector.operand
        if isinstance(vector, t.View):
            return factor * gmpy2.mpc(*self.parts(vector, index))
        return factor * self.vector(vector, bound)[position]

    def _truth(self, term: t.Term, bound: Bound) -> bool:
        match term:
            case t.Truth(truth):
                return truth
            case t.Compare(relation, left, right):
                return _compare(relation, self._value(left, bound), self._value(right, bound))
            case t.Not(operand):
                return not self._value(operand, bound)
            case t.Logic(t.Connective.OR, left, right):
                return bool(self._value(left, bound) or self._value(right, bound))
            case t.Logic() | t.Forall():
                return self._failure(term, bound) is None
            case t.VectorsEqual(left, right) if self.shape(left) != self.shape(right):
                return False
            case t.VectorsEqual(left, right):
                ours, theirs = self.vector(left, bound), self.vector(right, bound)
                return not differing(ours, theirs, largest(ours))
        raise UnsupportedError("this part of the contract cannot be evaluated on one run")


def _is_strided(place: t.Place, index: t.Variable) -> bool:
    """Whether each step of `index` moves it by the same number of bytes."""
    if isinstance(place, t.Plus):
        return is_affine(place.count, [index]) and _is_strided(place.base, index)
    return index not in walk.free_variables(place)


def _at_sort(value: Exact, sort: t.Sort) -> Result:
    if sort is t.Sort.INT:
        return int(value)
    if isinstance(value, gmpy2.mpc):
        return value
    return PRECISE.number(value) if sort is t.Sort.REAL else gmpy2.mpc(PRECISE.number(value))


def _operate(operator: t.Operator, left: Result, right: Result) -> Result:
    match operator:
        case t.Operator.ADD | t.Operator.SUB:
            right = right if operator is t.Operator.ADD else -right
            return left + right if isinstance(left, int) or not close(left, -right) else 0 * left
        case t.Operator.MUL:
            return left * right
        case t.Operator.MIN | t.Operator.MAX:
            return min(left, right) if operator is t.Operator.MIN else max(left, right)
    if right == 0:
        raise UnsupportedError("the contract divides by zero")
    if operator is t.Operator.DIV:
        return left / right
    whole = truncated_quotient(left, right)
    return whole if operator is t.Operator.QUOT else left - right * whole


def _power(base: Result, exponent: int) -> Result:
    if abs(exponent) > _LARGEST_EXPONENT or (exponent < 0 and isinstance(base, int)):
        raise UnsupportedError(f"the contract raises to the power {exponent}")
    if exponent < 0:
        return _operate(t.Operator.DIV, 1, base**-exponent)
    return base**exponent


def _apply(function: RealFn, operand: Result) -> Result:
    if function in (RealFn.NEG, RealFn.ABS):
        return -operand if function is RealFn.NEG else abs(operand)
    try:
        return PRECISE.unary(function)(operand)
    except UndefinedBehaviour as fault:
        raise UnsupportedError(f"in the contract, {fault.message}") from None


def _compare(relation: Relation, left: Result, right: Result) -> bool:
    if isinstance(left, int):
        return RELATIONS[relation](left, right)
    return RELATIONS[relation](0, 0) if close(left, right) else RELATIONS[relation](left, right)
