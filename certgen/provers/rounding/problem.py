"""A claim's function, ready to run on whatever stands for its bounded inputs."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from certgen import tree
from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.contract.printing import spelling
from certgen.errors import UnsupportedError
from certgen.evaluator.memory import Pointer, Value
from certgen.evaluator.run import Runner
from certgen.evaluator.scene import Scene
from certgen.evaluator.start import Home, Inputs
from certgen.frontend import traverse
from certgen.provers.ranges import Limit, Ranges

Measured: TypeAlias = t.View | t.Read | t.Local
"""What `\\round_error` is taken of."""
Pick = Callable[[Limit, tree.Precision, object], Any]
"""The value of one scalar that a limit bounds. The last argument tells the scalars apart."""


class Problem:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.runner = Runner(claim)
        self.entry = self.runner.entry
        self.ranges = Ranges(claim, self.entry)
        self.limits = tuple(self.ranges.limits())
        self._require_sizes()
        self._cells = dict(self._bounded_cells())

    @property
    def cell_count(self) -> int:
        """How many cells have a limit."""
        return len(self._cells)

    @property
    def vectors(self) -> list[t.View]:
        """The inputs in memory that have a limit."""
        return walk.find(t.View, *(limit.term for limit in self.limits))

    def inputs(self, pick: Pick, otherwise: Callable[[str, bool], Any]) -> Inputs:
        """`otherwise` takes the name of an input that has no limit, and whether it is real."""
        variables = {
            v.name: otherwise(spelling(v.name), v.sort is t.Sort.REAL) for v in self.entry.variables
        }
        variables |= {v.name: 0 for v in self._free_integers()}
        streams: dict[int | None, Limit] = {}
        for limit in self.limits:
            match self.entry.resolve(limit.term):
                case t.Variable(name) if isinstance(type := self.entry.types[name], tree.Precision):
                    variables[name] = pick(limit, type, name)
                case t.Measure(operand=t.Stream(real=real, imaginary=imaginary)):
                    streams |= {real: limit, imaginary: limit}

        def stream(name: int, index: int) -> Any:
            if name in streams:
                return pick(streams[name], tree.Precision.DOUBLE, (name, index))
            return otherwise(self._stream_name(name), True)

        return Inputs(
            variables,
            lambda cell: otherwise(spelling(cell.name), isinstance(cell.type, tree.Precision)),
            stream,
            placed={cell: pick(limit, type, cell) for cell, (limit, type) in self._cells.items()},
        )

    def read_inputs(self, scene: Scene) -> None:
        """So that the objects reach as far as the hypotheses do."""
        for limit in self.limits:
            match limit.term:
                case t.Read(tree.Precision() as type, place, moment):
                    scene.read(type, scene.locate(place, moment, {}), moment)
                case t.Measure(operand=t.View() as view):
                    scene.all_parts(view)

    def _stream_name(self, number: int) -> str:
        streams = (vector for vector in self.claim.vectors if isinstance(vector, t.Stream))
        return next((s.name for s in streams if number in (s.real, s.imaginary)), "input")

    def _free_integers(self) -> list[t.Variable]:
        arguments = (a for a in self.entry.arguments if isinstance(a, t.Variable))
        return [argument for argument in arguments if argument.sort is t.Sort.INT]

    def _require_sizes(self) -> None:
        function = self.claim.subject.program.functions[self.claim.subject.name]
        read = {n.register for n in traverse.walk(function.body) if isinstance(n, tree.Var)}
        used = [
            a for a, r in zip(self.entry.arguments, function.parameters, strict=True) if r in read
        ]
        in_goal = walk.free_variables(self.entry.resolve(self.claim.goal))
        for variable in (*(a for a in self._free_integers() if a in used), *in_goal):
            if variable.sort is t.Sort.INT:
                name = spelling(variable.name)
                raise UnsupportedError(
                    f"a rounding bound is for one value of `{name}`",
                    self.claim.span,
                    help=f"add `instance {name} = ...;`",
                )

    def _bounded_cells(self) -> Iterator[tuple[tuple[Home, int], tuple[Limit, tree.Precision]]]:
        run = self.runner.start(
            Inputs.random({v.name: Fraction(0) for v in self.entry.variables}, 0)
        )
        for limit, type, (block, offset) in self._bounded_pointers(run.entry):
            yield (run.before.start.homes[block], offset), (limit, type)

    def _bounded_pointers(self, scene: Scene) -> Iterator[tuple[Limit, tree.Precision, Pointer]]:
        for limit in self.limits:
            match limit.term:
                case t.Read(tree.Precision() as type, place, moment):
                    yield limit, type, scene.locate(place, moment, {})
                case t.Measure(operand=t.View() as view):
                    for cells in scene.all_cells(view):
                        yield from ((limit, view.precision, cell) for cell in cells)


def entries(scene: Scene, measured: Measured) -> list[list[Value]]:
    """The parts of each entry, in row-major order. A scalar is one real entry."""
    if isinstance(measured, t.View):
        return list(map(list, zip(*scene.all_parts(measured), strict=True)))
    return [[scene.value(measured)]]
