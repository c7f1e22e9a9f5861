"""Runs compiled programs, and turns whatever stops them into a diagnostic."""

import itertools
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from types import FrameType
from typing import Any, NoReturn

import gmpy2

from certgen import tree
from certgen.arithmetic import RELATIONS, wrap
from certgen.errors import CertgenError, UnsupportedError
from certgen.evaluator import integers
from certgen.evaluator.domains import PRECISE, Domain
from certgen.evaluator.faults import LimitReached, Limits, UndefinedBehaviour, UninitialisedRead
from certgen.evaluator.memory import NULL, Block, Memory, Pointer, Storage, Value
from certgen.evaluator.monitor import Monitor
from certgen.evaluator.source import Source
from certgen.evaluator.statements import compile_function
from certgen.tree import Precision, Relation

Observer = Callable[[int, Mapping[int, Value]], None]
"""Called at each `Observe`, with its label and the registers by number."""

_TEMPORARY = "tmp"
"""The front end's name for a register that the user did not declare."""
_MOST_VALUES = 6


@dataclass(frozen=True, slots=True)
class World:
    """All that a run takes from outside the program, as values of its domain."""

    callbacks: Mapping[str, Callable[..., Value]] = field(default_factory=dict)
    input: Callable[[int, int], Value] | None = None
    choice: Callable[[int], int] = lambda _: 0


class _Compiled:
    def __init__(self, program: tree.Program, traced: bool, precise: bool) -> None:
        initialisers = {
            name: tree.Function(name, (), variable.initialiser, span=variable.span)
            for name, variable in program.globals.items()
        }
        self.functions = {name: f"f{i}" for i, name in enumerate(program.functions)}
        self.initialisers = {name: f"g{i}" for i, name in enumerate(initialisers)}
        self.doubtful_copies = program.doubtful_copies
        self.source = Source(traced, precise, program)
        self.registers = {
            names[name]: compile_function(self.source, names[name], function)
            for names, group in (
                (self.functions, program.functions),
                (self.initialisers, initialisers),
            )
            for name, function in group.items()
        }
        self.code = compile("\n".join(self.source.lines), "<C program>", "exec")


class Executable:
    """A program that is compiled once, for any number of runs in any domains."""

    def __init__(self, program: tree.Program) -> None:
        self.program = program
        self._addresses: dict[str, Pointer] = {}
        self._variants: dict[tuple[bool, bool], _Compiled] = {}

    def address_of(self, function: str) -> Pointer:
        return self._addresses.setdefault(function, (Block(function, Storage.FUNCTION), 0))

    def compiled(self, traced: bool, precise: bool) -> _Compiled:
        if (traced, precise) not in self._variants:
            self._variants[traced, precise] = _Compiled(self.program, traced, precise)
        return self._variants[traced, precise]


class Machine:
    """One run. `call` and `initialise` raise `UndefinedBehaviour` or `UnsupportedError`."""

    def __init__(
        self,
        executable: Executable,
        domain: Domain[Any],
        globals: Mapping[str, Block],
        world: World,
        limits: Limits,
        monitor: Monitor | None = None,
        observer: Observer | None = None,
    ) -> None:
        self.domain = domain
        self.globals = globals
        self.memory = Memory(domain.number(Fraction(0), Precision.DOUBLE), limits)
        self.choices_made = 0
        self.executable = executable
        self._compiled = executable.compiled(monitor is not None, PRECISE.computes_for(domain))
        self.taken = [False] * self._compiled.source.arms
        """For each arm of a branch and each body of a loop, whether the run has been there."""
        self._world = world
        self._limits = limits
        self._observer = observer
        self._steps = itertools.repeat(True, limits.steps)
        self._resolved: dict[tuple[Block, tuple[type, ...]], Callable[..., Any]] = {}
        self._names: dict[str, Any] = {
            "machine": self,
            "memory": self.memory,
            "monitor": monitor,
            "steps": self._steps,
            "integers": integers,
            "wrap": wrap,
            "number": domain.number,
            "truncate": domain.truncate,
            "taken": self.taken,
            "exponent": gmpy2.get_exp,
            "NULL": NULL,
            "ZERO": PRECISE.zero,
        }
        self._names |= {name: bind(self) for name, bind in self._compiled.source.bindings.items()}
        exec(self._compiled.code, self._names)

    def initialise(self, name: str) -> None:
        """Runs a global's initialiser."""
        self._run(self._compiled.initialisers[name], ())

    def call(self, name: str, arguments: Sequence[Value]) -> tuple[Value, ...]:
        return self._run(self._compiled.functions[name], arguments)

    def _run(self, name: str, arguments: Sequence[Value]) -> tuple[Value, ...]:
        try:
            with PRECISE.arithmetic():
                results: tuple[Value, ...] = self._names[name](*arguments)
        except (CertgenError, NameError, RecursionError) as error:
            raise self._located(error) from None
        return results

    def _located(self, error: Exception) -> Exception:
        """The diagnostic for `error`, whose traceback says where in the C program it arose."""
        stack = list(traceback.walk_tb(error.__traceback__))
        frames = [(frame, line - 1) for frame, line in stack if frame.f_globals is self._names]
        frame, line = frames[-1]
        if isinstance(error, RecursionError):
            error = LimitReached(f"calls are nested more than {len(frames)} deep")
        elif isinstance(error, NameError) and stack[-1][0] is frame:
            error = self._uninitialised(frame, line)
        nodes = self._compiled.source.nodes
        shown = [(f, nodes[at].span) for f, at in reversed(frames) if nodes[at].span.line]
        spans = list(dict.fromkeys(span for _, span in shown))
        if isinstance(error, CertgenError) and spans:
            error.span = error.span or spans[0]
        place = nodes[line].span.file, nodes[line].span.line
        if isinstance(error, UninitialisedRead) and place in self._compiled.doubtful_copies:
            reason = "copying a struct with a member that is not set is not supported"
            return UnsupportedError(reason, error.span, "give every member a value, as by `= {0}`")
        if isinstance(error, UndefinedBehaviour) and shown:
            error.callers, error.values = tuple(spans[1:]), self._integer_locals(shown[0][0])
        return error

    def _uninitialised(self, frame: FrameType, line: int) -> UndefinedBehaviour:
        read = re.findall(r"\br\d+\b(?!,? = )", self._compiled.source.lines[line])
        unset = next(name for name in read if name not in frame.f_locals)
        register = self._compiled.registers[frame.f_code.co_name][unset]
        return UninitialisedRead(f"read of uninitialised `{register.name}`")

    def _integer_locals(self, frame: FrameType) -> dict[str, int]:
        """Those that the code before the fault mentions last."""
        registers = self._compiled.registers[frame.f_code.co_name]
        lines = self._compiled.source.lines[frame.f_code.co_firstlineno - 1 : frame.f_lineno]
        values: dict[str, int] = {}
        for name in reversed(re.findall(r"\br\d+\b", "\n".join(lines))):
            register = registers.get(name)
            if register and isinstance(register.type, tree.IntType) and name in frame.f_locals:
                values.setdefault(register.name, frame.f_locals[name])
        values.pop(_TEMPORARY, None)
        return dict(sorted(itertools.islice(values.items(), _MOST_VALUES)))

    # Compiled code calls the rest.

    def resolve(self, pointer: Pointer, kinds: tuple[type, ...]) -> Callable[..., Any]:
        if not next(self._steps, False):
            self.out_of_steps()
        key = pointer[0], kinds
        if key not in self._resolved:
            self._resolved[key] = self._callee(*key)
        return self._resolved[key]

    def _callee(self, block: Block, kinds: tuple[type, ...]) -> Callable[..., Any]:
        if block.kind is not Storage.FUNCTION:
            raise UndefinedBehaviour("call through a pointer that points to no function")
        if definition := self.executable.program.functions.get(block.name):
            if kinds != tuple(type(register.type) for register in definition.parameters):
                raise UndefinedBehaviour(f"`{block.name}` is called with the wrong arguments")
            function: Callable[..., Any] = self._names[self._compiled.functions[block.name]]
            return function
        callback = self._world.callbacks.get(block.name)
        if callback is None or any(kind is not Precision for kind in kinds):
            raise UnsupportedError(f"`{block.name}` has no body, and no contract declares it")
        return lambda *arguments: (callback(*arguments),)

    def compare_pointers(self, relation: Relation, left: Pointer, right: Pointer) -> bool:
        (block, offset), (other, other_offset) = left, right
        if block is other and block.is_object:
            return RELATIONS[relation](offset, other_offset)
        if relation not in (Relation.EQ, Relation.NE):
            raise UndefinedBehaviour("ordering of pointers that are not into one object")
        inside = self.memory.points_inside
        if not (
            NULL in (left, right)
            or block.kind is other.kind is Storage.FUNCTION
            or (inside(*left) and inside(*right))
        ):
            raise UnsupportedError("a pointer outside its object is compared with another")
        return (block is other) == (relation is Relation.EQ)

    def distance(self, unit: int, left: Pointer, right: Pointer) -> int:
        count, rest = divmod(left[1] - right[1], unit or 1)
        if left[0] is not right[0] or not left[0].is_object or rest:
            raise UndefinedBehaviour("difference of pointers that are not into one array")
        if unit <= 0 or wrap(tree.IntType.I64, count) != count:
            raise UndefinedBehaviour("the difference of these pointers does not fit `ptrdiff_t`")
        return count

    def input(self, stream: int, index: int) -> Value:
        assert self._world.input, "the program has an `input` in its body"
        return self._world.input(stream, index)

    def choose(self, low: int, high: int) -> int:
        self.choices_made += 1
        return max(low, min(high, self._world.choice(self.choices_made - 1)))

    def observe(
        self, label: int, registers: Mapping[str, tree.Register], values: Mapping[str, Value]
    ) -> None:
        if self._observer:
            known = (name for name in registers if name in values)
            self._observer(label, {registers[name].number: values[name] for name in known})

    def abort(self, node: tree.Abort) -> NoReturn:
        raise UndefinedBehaviour(node.reason) if node.is_fault else UnsupportedError(node.reason)

    def bad_shift(self, block: Block) -> NoReturn:
        raise UndefinedBehaviour(f"arithmetic on {block.kind.value}")

    def no_result(self) -> NoReturn:
        raise UndefinedBehaviour("use of the result of a function that returned none")

    def out_of_steps(self) -> NoReturn:
        raise LimitReached(f"the run has not ended after {self._limits.steps:,} steps")
