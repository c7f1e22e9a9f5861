"""Refuses expressions whose meaning depends on an order that C leaves open.

Operands are translated from left to right. That is right only if no operand writes what another
reads or writes. Two accesses are apart if their types differ or they lie in different named
objects. What a call does is known only when the whole program is, so that check is deferred.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from certgen import tree
from certgen.errors import Span
from certgen.frontend.traverse import walk
from certgen.tree import Expr, Register

REASON = "the result may depend on an order of evaluation that C leaves open"

ANY_FUNCTION = "*"
"""The callee of a call through a pointer."""


class Access(NamedTuple):
    type: tree.Scalar | None
    """None for raw bytes."""
    object: str | Register | None
    """A global, the pointer to a local object, or None if it is not known."""

    def may_meet(self, other: "Access") -> bool:
        return all(a is None or b is None or a == b for a, b in zip(self, other, strict=True))


@dataclass
class Footprint:
    uses: set[Register] = field(default_factory=set)
    sets: set[Register] = field(default_factory=set)
    reads: set[Access] = field(default_factory=set)
    writes: set[Access] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)

    def disturbs(self, other: "Footprint") -> bool:
        return not self.sets.isdisjoint(other.uses | other.sets) or any(
            write.may_meet(access) for write in self.writes for access in other.reads | other.writes
        )

    def conflicts(self, other: "Footprint") -> bool:
        return self.disturbs(other) or other.disturbs(self)


class Unordered(NamedTuple):
    """Two operands, of which at least one calls a function."""

    one: Footprint
    other: Footprint
    span: Span


def footprint(nodes: Iterable[tree.Node], objects: Collection[Register]) -> Footprint:
    """`objects` are the registers that point to objects of their own."""
    result = Footprint()
    for node in walk(*nodes):
        match node:
            case tree.Var(register):
                result.uses.add(register)
            case tree.Set(target) | tree.Choose(target) | tree.Malloc(target):
                result.sets.add(target)
            case tree.Load(type, address):
                result.reads.add(Access(type, _object(address, objects)))
            case tree.Store(type, address):
                result.writes.add(Access(type, _object(address, objects)))
            case tree.Zero(address) | tree.Free(address):
                result.writes.add(Access(None, _object(address, objects)))
            case tree.Copy(_, destination, source):
                result.writes.add(Access(None, _object(destination, objects)))
                result.reads.add(Access(None, _object(source, objects)))
            case tree.Call(targets, callee):
                result.sets.update(targets)
                result.calls.add(
                    callee.name if isinstance(callee, tree.FunctionAddress) else ANY_FUNCTION
                )
    return result


def _object(address: Expr, objects: Collection[Register]) -> str | Register | None:
    while isinstance(address, tree.Shift):
        address = address.pointer
    if isinstance(address, tree.Var) and address.register in objects:
        return address.register
    return address.name if isinstance(address, tree.GlobalAddress) else None


def _own_objects(function: tree.Function) -> set[Register]:
    """The registers that only ever point into objects that this call creates."""
    sources: dict[Register, list[Expr | None]] = {}
    foreign = set(function.parameters)
    for node in walk(function.body):
        match node:
            case tree.Local(pointer) | tree.Malloc(pointer):
                sources.setdefault(pointer, [])
            case tree.Set(target, value) if not isinstance(value, tree.Null):
                sources.setdefault(target, []).append(value)
            case tree.Call(targets):
                foreign.update(targets)
    own = sources.keys() - foreign
    while lost := {
        register
        for register in own
        if any(v and not isinstance(_object(v, own), Register) for v in sources[register])
    }:
        own -= lost
    return own


class CallEffects:
    """What each function of a program may read and write of its callers' memory."""

    def __init__(self, program: tree.Program) -> None:
        self._direct: dict[str, Footprint] = {}
        for name, function in program.functions.items():
            whole = footprint([function.body], _own_objects(function))
            reads, writes = (
                {access for access in accesses if not isinstance(access.object, Register)}
                for accesses in (whole.reads, whole.writes)
            )
            self._direct[name] = Footprint(reads=reads, writes=writes, calls=whole.calls)
        self._direct[ANY_FUNCTION] = Footprint(calls=_address_taken(program))

    def conflict(self, pair: Unordered) -> bool:
        return _with_calls(pair.one, self._direct).conflicts(_with_calls(pair.other, self._direct))


def _with_calls(operand: Footprint, direct: Mapping[str, Footprint]) -> Footprint:
    result = Footprint(reads=set(operand.reads), writes=set(operand.writes))
    pending = list(operand.calls)
    while pending:
        name = pending.pop()
        if name in direct and name not in result.calls:
            result.calls.add(name)
            result.reads |= direct[name].reads
            result.writes |= direct[name].writes
            pending += direct[name].calls
    return result


def _address_taken(program: tree.Program) -> set[str]:
    nodes = list(walk(*program.functions.values(), *program.globals.values()))
    callees = {id(node.callee) for node in nodes if isinstance(node, tree.Call)}
    return {
        node.name
        for node in nodes
        if isinstance(node, tree.FunctionAddress) and id(node) not in callees
    }
