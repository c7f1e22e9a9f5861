"""Runs a function on symbols, and gives each output as a linear form in the inputs."""

from collections.abc import Mapping
from dataclasses import dataclass

import sympy

from certgen import ctype, tree
from certgen.contract import layout
from certgen.contract import terms as t
from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.evaluator.faults import Limits
from certgen.evaluator.run import Runner
from certgen.evaluator.scene import State
from certgen.evaluator.start import Cell, Inputs
from certgen.frontend.load import Loaded
from certgen.inference.stencils.forms import Expr, Form, Forms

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


@dataclass(frozen=True)
class _Callback:
    name: str

    def derivative(self, orders: tuple[int, ...], arguments: tuple[Form, ...]) -> Form:
        point = arguments[0].constant
        return Form(None) if point is None else Form.sample(self.name, point)

    def integral(self, low: Form, high: Form) -> Form:
        raise UnsupportedError("code cannot take an integral")


class Probe:
    def __init__(self, loaded: Loaded, function: str) -> None:
        parameters = loaded.subject(function).parameters
        self._callbacks = tuple(p.name for p in parameters if _is_callback(p.type))
        declared = "".join(f"C(0) real {name}(real x);" for name in self._callbacks)
        self.subject = loaded.subject(function, declared + "ensures 0 == 0;")
        self._runner = Runner(claims_of(self.subject, {})[0], limits=_LIMITS)
        variables = self._runner.entry.variables
        self.integers = [v.name for v in variables if v.sort is t.Sort.INT]
        self._reals = [v.name for v in variables if v.sort is t.Sort.REAL]

    def observe(self, sizes: Mapping[str, int], steps: str | None = None) -> Observation:
        """The integer `steps` is 1, and is no size.

        Raises `UndefinedBehaviour` or `UnsupportedError`.
        """
        objects = self._runner.entry.objects

        def cell(at: Cell) -> Form:
            holder = objects[at.home.object]
            if not isinstance(holder.element, tree.Precision) or at.home.path:
                raise UnsupportedError("an input is not a plain array of reals")
            return Form.sample(holder.name, at.offset // holder.unit)

        def stream(*_: int) -> Form:
            raise UnsupportedError("the function already has a contract inside it")

        typical = {symbol(name): sympy.Rational(k + 1, 97) for k, name in enumerate(self._reals)}
        reals = {name: Form.of(symbol(name)) for name in self._reals}
        functions = {name: _Callback(name) for name in self._callbacks}
        domain = Forms(typical)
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
        written, reach = self._written(states[-1])
        scalars = {
            f"{name}[0]": cells[0]
            for name, cells in written.items()
            if set(cells) == {0} and cells[0].weights
        }
        if isinstance(self.subject.result, tree.Precision) and states[-1].registers:
            scalars[RESULT] = states[-1].registers[1]
        types = {**self.subject.global_types, **{p.name: p.type for p in self.subject.parameters}}
        return Observation(
            {symbol(name): value for name, value in sizes.items()},
            typical,
            tuple(domain.positive),
            {name: cells for name, cells in written.items() if len(cells) > 1},
            scalars,
            reach,
            {name: _rows(types[name]) if name in types else () for name in reach},
            self._callbacks,
        )

    def _written(self, state: State) -> tuple[dict[str, dict[int, Form]], dict[str, int]]:
        written, reach = {}, {}
        for home, block in sorted(state.start.blocks.items()):
            holder = self._runner.entry.objects[home.object]
            if isinstance(holder.element, tree.Precision) and not holder.initialised:
                cells = (
                    ((key if isinstance(key, int) else key[1]) // holder.unit, form)
                    for key, form in block.cells.items()
                )
                written[holder.name] = {
                    index: form
                    for index, form in cells
                    if isinstance(form, Form) and form != Form.sample(holder.name, index)
                }
                reach[holder.name] = block.touched // holder.unit
        return written, reach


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
