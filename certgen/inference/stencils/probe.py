"""Runs a function on symbols, and gives each output as a linear form in the inputs."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

import sympy

from certgen import ctype, tree
from certgen.contract import layout
from certgen.contract import terms as t
from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.evaluator.faults import Limits
from certgen.evaluator.machine import Executable
from certgen.evaluator.memory import Block
from certgen.evaluator.run import Runner
from certgen.evaluator.scene import State
from certgen.evaluator.start import Cell, Inputs
from certgen.frontend.load import Loaded
from certgen.inference.stencils.constants import Macros, mention_of_globals
from certgen.inference.stencils.forms import Expr, Form, Forms, Sample
from certgen.statement.objects import Object

Index = tuple[int, ...]
RESULT = "\\result"

_LIMITS = Limits(steps=12_000, cells=50_000)


def symbol(name: str) -> Expr:
    """It prints as a factor."""
    return sympy.Symbol(name if name.isidentifier() else f"({name})")


@dataclass(frozen=True)
class Observation:
    sizes: Mapping[Expr, int]
    typical: Mapping[Expr, Expr]
    """Values for the real parameters: positive, and rising in the order of declaration."""
    positive: tuple[Expr, ...]
    arrays: Mapping[str, Mapping[int, Form]]
    """The cells that were written."""
    scalars: Mapping[str, Form]
    """The result, and what was stored through a pointer to one real."""
    reach: Mapping[str, int]
    """How many cells of each array the run needs."""
    rows: Mapping[str, tuple[int | None, ...]]
    """The inner lengths of each array, from its type. None is a variable length."""
    callbacks: tuple[str, ...]
    actual_sizes: Mapping[Expr, int] | None = None
    """Where a small grid stands for that of the code."""
    known: Mapping[Expr, Expr] = field(default_factory=dict)
    """The values of the symbols that are the code's own constants."""


@dataclass(frozen=True)
class _Callback:
    name: str

    def derivative(self, orders: tuple[int, ...], arguments: tuple[Form, ...]) -> Form:
        point = arguments[0].constant
        return Form(None) if point is None else Form.sample(self.name, point)

    def integral(self, low: Form, high: Form) -> Form:
        raise UnsupportedError("code cannot take an integral")


class Probe:
    def __init__(self, loaded: Loaded, function: str, names_macros: bool = False) -> None:
        """With `names_macros`, each real macro or constant global is a symbol too."""
        parameters = loaded.subject(function).parameters
        self._callbacks = tuple(p.name for p in parameters if _is_callback(p.type))
        declared = "".join(f"C(0) real {name}(real x);" for name in self._callbacks)
        words = mention_of_globals(loaded, function)
        self.subject = loaded.subject(function, f"{declared}ensures 0 == 0;{words}")
        self.macros: dict[Expr, Expr] = {}
        self._uses: dict[int, Expr] = {}
        program = (
            self._naming(Macros(loaded, self.subject)) if names_macros else self.subject.program
        )
        self._runner = Runner(claims_of(self.subject, {})[0], None, _LIMITS, Executable(program))
        variables = self._runner.entry.variables
        self.integers = [v.name for v in variables if v.sort is t.Sort.INT]
        self._reals = [v.name for v in variables if v.sort is t.Sort.REAL]

    def _naming(self, macros: Macros) -> tree.Program:
        def marker(name: str, use: tree.Real | tree.RealBinary) -> tree.Node:
            value = Fraction(macros.reals[name])
            literal = tree.Real(use.precision, value, tree.Rational(value))
            self.macros[symbol(name)], self._uses[id(literal)] = sympy.Rational(value), symbol(name)
            return literal

        program = self.subject.program
        functions = {
            name: replace(function, body=macros.replaced(function.body, marker))
            for name, function in program.functions.items()
        }
        self.macros = {name: self.macros[name] for name in macros.order if name in self.macros}
        return replace(program, functions=functions)

    def observe(self, sizes: Mapping[str, int], steps: str | None = None) -> Observation:
        """The integer `steps` is 1, and is no size.

        Raises `UndefinedBehaviour` or `UnsupportedError`.
        """
        objects = self._runner.entry.objects

        def cell(at: Cell) -> Form:
            holder = objects[at.home.object]
            if not isinstance(holder.element, tree.Precision):
                raise UnsupportedError("an input is not a plain array of reals")
            return Form.sample(_name_of(holder), (*at.home.path, at.offset // holder.unit))

        def stream(*_: int) -> Form:
            raise UnsupportedError("the function already has a contract inside it")

        typical = {symbol(name): sympy.Rational(k + 1, 97) for k, name in enumerate(self._reals)}
        reals = {name: Form.of(symbol(name)) for name in self._reals}
        functions = {name: _Callback(name) for name in self._callbacks}
        typical |= self.macros
        domain = Forms(typical, self._uses)
        states: list[State] = []
        run = self._runner.start(
            Inputs(
                {**dict.fromkeys(filter(None, [steps]), 1), **sizes, **reals},
                cell,
                stream,
                functions,
            ),
            domain,
        )
        run.watch(lambda _, state: states.append(state))
        cells, ends = self._written(states[-1])
        lengths = _row_lengths(ends.values(), sizes.values())

        def place(sample: Sample) -> Expr:
            return sample.at if sample.source in self._callbacks else _flat(sample.at, lengths)

        written = {
            name: {_flat(index, lengths): form.moved(place) for index, form in own.items()}
            for name, own in cells.items()
        }
        reach = {name: _flat(last, lengths) + 1 for name, last in ends.items()}
        scalars = {
            f"{name}[0]": cells[0]
            for name, cells in written.items()
            if set(cells) == {0} and cells[0].weights
        }
        if isinstance(self.subject.result, tree.Precision) and states[-1].registers:
            scalars[RESULT] = states[-1].registers[1].moved(place)
        types = {**self.subject.global_types, **{p.name: p.type for p in self.subject.parameters}}
        rows = {name: _rows(types[name]) if name in types else () for name in reach}
        tabled = (None,) * len(lengths) if sizes else lengths
        rows |= {name: tabled for name, last in ends.items() if last[1:]}
        return Observation(
            {symbol(name): value for name, value in sizes.items()},
            typical,
            tuple(domain.positive),
            {name: cells for name, cells in written.items() if len(cells) > 1},
            scalars,
            reach,
            rows,
            self._callbacks,
            known=self.macros,
        )

    def _written(self, state: State) -> tuple[dict[str, dict[Index, Form]], dict[str, Index]]:
        """The cells that have changed, and the greatest subscripts that are touched."""
        written: dict[str, dict[Index, Form]] = {}
        ends: dict[str, Index] = {}
        for name, row, block, unit in self._blocks(state):
            cells = written.setdefault(name, {})
            for key, form in block.cells.items():
                index = (*row, (key if isinstance(key, int) else key[1]) // unit)
                if isinstance(form, Form) and form != Form.sample(name, index):
                    cells[index] = form
            last = (*row, block.touched // unit - 1)
            ends[name] = tuple(map(max, last, ends.get(name, last)))
        return written, ends

    def _blocks(self, state: State) -> Iterator[tuple[str, Index, Block, int]]:
        """Of reals, each with the name of its array, its row, and the size of a cell."""
        for home, block in sorted(state.start.blocks.items()):
            holder = self._runner.entry.objects[home.object]
            if isinstance(holder.element, tree.Precision) and not holder.initialised:
                yield _name_of(holder), home.path, block, holder.unit
        target = getattr(self.subject.result, "target", None)
        if isinstance(target, tree.Precision) and state.registers:
            block, offset = state.registers[1]
            if block not in state.start.homes and not offset:
                yield RESULT, (), block, target.size


def _name_of(holder: Object) -> str:
    return holder.name.replace("[]", "")


def _row_lengths(ends: Collection[Index], sizes: Collection[int]) -> Index:
    """For the rows of a `double **`: the sizes, with room for any ghost cells."""
    tabled = [last for last in ends if last[1:]]
    if len(set(map(len, tabled))) > 1:
        raise UnsupportedError("the arrays differ in shape")
    touched = [max(along) + 1 for along in zip(*tabled, strict=True)]
    padding = max([0, *(n - max(sizes, default=0) for n in touched)])
    padded = [size + padding for size in sizes]
    return tuple(min((size for size in padded if size >= n), default=n) for n in touched[1:])


def _flat(index: Index, lengths: Index) -> int:
    position = index[0]
    for i, length in zip(index[1:], lengths, strict=False):
        position = position * length + i
    return position


def _is_callback(type: ctype.CType) -> bool:
    match layout.decayed(type):
        case ctype.Pointer(ctype.FunctionType(tree.Precision(), (tree.Precision(),))):
            return True
    return False


def _rows(type: ctype.CType) -> tuple[int | None, ...]:
    lengths = []
    element = getattr(layout.decayed(type), "target", None)
    while isinstance(element, ctype.Array):
        lengths.append(element.length if isinstance(element.length, int) else None)
        element = element.element
    return tuple(lengths)
