"""Typed values and places, and the buffer that collects a function's statements."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice

from certgen import tree
from certgen.ctype import CType, Void
from certgen.errors import Span, UnsupportedError
from certgen.frontend import limits
from certgen.frontend.layout import scalars_of
from certgen.frontend.model import InRegisters
from certgen.frontend.traverse import walk
from certgen.tree import Expr, Register, Stmt

SKIP = tree.Seq(())
TEMPORARY = "tmp"
ATOMS = (tree.Int, tree.Real, tree.Null, tree.Var, tree.GlobalAddress, tree.FunctionAddress)


@dataclass(frozen=True, slots=True)
class Value:
    """One expression for each scalar. They are evaluated after the statements emitted so far."""

    type: CType
    parts: tuple[Expr, ...]

    @property
    def expr(self) -> Expr:
        if len(self.parts) != 1:
            raise UnsupportedError("this operand is not supported")
        return self.parts[0]


NOTHING = Value(Void(), ())


def scalar(type: CType, expr: Expr) -> Value:
    return Value(type, (expr,))


@dataclass(frozen=True, slots=True)
class AtAddress:
    type: CType
    address: Expr


Place = InRegisters | AtAddress


@dataclass(frozen=True)
class Restart:
    """How a backward `goto` starts its block again: it sets `choice` and jumps to `label`."""

    choice: Register
    label: int
    targets: dict[str, int]


@dataclass
class Block:
    """A pair of braces that is being translated."""

    has_labels: bool = False
    hoisted: list[Stmt] = field(default_factory=list)
    """Run on entry: a jump may pass over a declaration, and its variable still exists."""
    labels_ahead: dict[str, int] = field(default_factory=dict)
    restart: Restart | None = None


def by_value(type: CType) -> list[tuple[int, tree.Scalar, str]]:
    """The scalars of a value of this type."""
    if isinstance(type, Void):
        return []
    scalars = list(islice(scalars_of(type), limits.BY_VALUE_SCALARS + 1))
    if len(scalars) > limits.BY_VALUE_SCALARS:
        raise UnsupportedError(
            f"a struct of more than {limits.BY_VALUE_SCALARS} scalars cannot be used by value"
        )
    return scalars


def sequence(statements: Sequence[Stmt]) -> Stmt:
    """A `Local` with an empty scope takes the statements after it as its scope."""
    backwards: list[Stmt] = []
    for statement in reversed(statements):
        if is_open(statement):
            assert isinstance(statement, tree.Local)
            backwards = [replace(statement, scope=_flat(backwards[::-1]))]
        else:
            backwards.append(statement)
    return _flat(backwards[::-1])


def is_open(statement: Stmt) -> bool:
    return isinstance(statement, tree.Local) and statement.scope is SKIP


def _flat(statements: list[Stmt]) -> Stmt:
    flat = [
        inner
        for outer in statements
        for inner in (outer.statements if isinstance(outer, tree.Seq) else [outer])
    ]
    return flat[0] if len(flat) == 1 else tree.Seq(tuple(flat))


class Code:
    """Emits the statements of one function, or of one global's initialiser."""

    def __init__(self, span: Span) -> None:
        self.span = span
        """Of the construct that is being translated."""
        self.statements: list[Stmt] = []
        self.assumptions: list[str] = []
        self.temporaries: set[Register] = set()
        self._register_count = 0
        self._label_count = 0

    @contextmanager
    def captured(self) -> Iterator[list[Stmt]]:
        """Collects what is emitted meanwhile in a list of its own."""
        outer, self.statements = self.statements, []
        try:
            yield self.statements
        finally:
            self.statements = outer

    def emit(self, *statements: Stmt) -> None:
        self.statements += statements

    def assume(self, text: str) -> None:
        if text not in self.assumptions:
            self.assumptions.append(text)

    def new_label(self) -> int:
        self._label_count += 1
        return self._label_count

    def register(self, name: str, type: tree.Scalar) -> Register:
        self._register_count += 1
        return Register(self._register_count, name, type)

    def registers(self, name: str, type: CType) -> InRegisters:
        scalars = by_value(type)
        return InRegisters(type, tuple(self.register(name + path, t) for _, t, path in scalars))

    def temporary(self, type: CType) -> InRegisters:
        place = self.registers(TEMPORARY, type)
        self.temporaries.update(place.registers)
        return place

    def pinned(self, value: Value) -> Value:
        """The same value, evaluated now and once. Only a literal is not copied."""
        return self._copied(value, (tree.Int, tree.Real, tree.Null))

    def shared(self, value: Value) -> Value:
        """The same value, cheap to mention twice."""
        return self._copied(value, ATOMS)

    def _copied(self, value: Value, kept: tuple[type[Expr], ...]) -> Value:
        parts = []
        for part, (_, type, _) in zip(value.parts, by_value(value.type), strict=True):
            is_temporary = isinstance(part, tree.Var) and part.register in self.temporaries
            if not is_temporary and not isinstance(part, kept):
                register = self.register(TEMPORARY, type)
                self.temporaries.add(register)
                self.emit(tree.Set(register, part, span=self.span))
                part = tree.Var(register, span=self.span)
            parts.append(part)
        return Value(value.type, tuple(parts))

    def discard(self, parts: Sequence[Expr]) -> None:
        """Evaluates what may be undefined, though its value is not needed."""
        if risky := tuple(part for part in parts if not isinstance(part, ATOMS)):
            self.emit(tree.Discard(risky, span=self.span))

    def fault(self, reason: str) -> tree.Abort:
        return tree.Abort(reason, True, span=self.span)

    def fault_if(self, test: Expr, reason: str) -> None:
        self.emit(tree.If(test, self.fault(reason), SKIP, span=self.span))

    def offset(self, address: Expr, bytes: int) -> Expr:
        return tree.Shift(address, 1, tree.Int(bytes), span=self.span) if bytes else address

    def read(self, place: Place) -> Value:
        parts: list[Expr]
        if isinstance(place, InRegisters):
            parts = [tree.Var(register, span=self.span) for register in place.registers]
        else:
            parts = [
                tree.Load(type, self.offset(place.address, offset), span=self.span)
                for offset, type, _ in by_value(place.type)
            ]
        return Value(place.type, tuple(parts))

    def write(self, place: Place, value: Value) -> None:
        """Every part, and the address, is evaluated as if before the first write."""
        if isinstance(place, InRegisters):
            self._set(place.registers, value)
            return
        scalars = by_value(place.type)
        address = place.address
        if len(scalars) > 1:
            written = {type for _, type, _ in scalars}
            if _loads(value.parts[1:], written):
                value = self.shared(value)
            if _loads([address], written):
                pointer = self.register(TEMPORARY, tree.PointerType.POINTER)
                self.emit(tree.Set(pointer, address, span=self.span))
                address = tree.Var(pointer, span=self.span)
        for (offset, type, _), part in zip(scalars, value.parts, strict=True):
            self.emit(tree.Store(type, self.offset(address, offset), part, span=self.span))

    def _set(self, targets: tuple[Register, ...], value: Value) -> None:
        if any(
            isinstance(node, tree.Var) and node.register in targets[:index]
            for index, part in enumerate(value.parts[1:], 1)
            for node in walk(part)
        ):
            value = self.pinned(value)
        for target, part in zip(targets, value.parts, strict=True):
            self.emit(tree.Set(target, part, span=self.span))

    def move(self, place: Place, value: Value) -> None:
        """Writes a value that is not used again. A call's results go straight to registers."""
        last = self.statements[-1] if self.statements else SKIP
        sources = tuple(part.register for part in value.parts if isinstance(part, tree.Var))
        is_fresh = len(sources) == len(value.parts) and self.temporaries.issuperset(sources)
        if isinstance(place, InRegisters) and is_fresh:
            if isinstance(last, tree.Call) and last.targets == sources:
                self.statements[-1] = replace(last, targets=place.registers)
                return
            if isinstance(last, tree.Malloc) and (last.pointer,) == sources:
                self.statements[-1] = replace(last, pointer=place.registers[0])
                return
        self.write(place, value)


def _loads(parts: Sequence[Expr], types: set[tree.Scalar]) -> bool:
    return any(isinstance(node, tree.Load) and node.type in types for node in walk(*parts))
