"""The C statements that build a witness's state on entry, and call the function."""

from collections.abc import Iterator, Sequence
from math import prod

from certgen import ctype, tree
from certgen.contract import build, layout
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.frontend.model import InMemory, InRegisters
from certgen.reproducer import c_text
from certgen.reproducer.goal import Goal
from certgen.reproducer.source import Source
from certgen.reproducer.witness import Witness, cells_of, part, reach
from certgen.statement.entry import Entry
from certgen.statement.objects import Callback, Object, Pointers

_MOST_SPARE = 1 << 22


def fill(type: tree.Scalar, address: str, cells: Sequence[object]) -> Iterator[str]:
    """Stores consecutive scalars. Long runs of one value become a loop."""
    array = f"(({c_text.declaration(type, '*')}){address})"
    literals = [c_text.number(cell) for cell in cells]
    common = max(literals[:3] + literals[-2:], key=literals.count, default="0")
    others = [(i, literal) for i, literal in enumerate(literals) if literal != common]
    if 4 * len(others) < len(literals):
        loop = f"for (long certgen_i = 0; certgen_i < {len(literals)}; certgen_i++)"
        yield f"{loop} {array}[certgen_i] = {common};"
        yield from (f"{array}[{i}] = {literal};" for i, literal in others)
    elif literals:
        rows = (", ".join(literals[start : start + 4]) for start in range(0, len(literals), 4))
        table = f"({c_text.declaration(type, '[]')}){{" + ",\n            ".join(rows) + "}"
        yield f"__builtin_memcpy({address}, ({table}), {len(literals) * type.size});"


class Setup:
    def __init__(self, claim: Claim, entry: Entry, goal: Goal, source: Source) -> None:
        self._claim, self._entry, self._goal, self._source = claim, entry, goal, source
        self._globals = claim.subject.program.globals
        self.callbacks: dict[str, ctype.FunctionType | None] = {}
        """Those that are passed by pointer, by the contract's name for them."""

    def values(self, witness: Witness) -> dict[str, object]:
        return {**self._entry.fixed, **part(witness, "arguments", "constants")}

    def objects(self, witness: Witness) -> Iterator[str]:
        """Runs for `certgen_copy` 0, which keeps the values on entry, and for 1."""
        for o in self._entry.objects:
            match o.pointer:
                case t.Start(_, False):
                    root = f"{self._goal.root(o.pointer)}[certgen_copy]"
                    yield from self._object(o, root, part(witness, "objects").get(o.name), witness)
                case t.Start(name, True) if address := self._source.address_of(self._globals[name]):
                    yield from self._global(o, o.pointer, address, witness)

    def static_locals(self, runs: Sequence[Witness]) -> Iterator[tuple[str, list[list[str]]]]:
        """A function for each that the goal or the witness needs, with its statements by run."""
        for o in self._entry.objects:
            start, function = o.pointer, f"certgen_reach_{o.name}"
            is_needed = start in self._goal.roots or o.name in part(runs[0], "objects")
            if not (isinstance(start, t.Start) and start.is_global and is_needed):
                continue
            defined = self._globals[start.name]
            is_local = self._source.address_of(defined) is None
            if is_local and self._source.pass_static_local(defined, function):
                yield function, [list(self._global(o, start, "certgen_at", run)) for run in runs]

    def _global(self, o: Object, start: t.Start, address: str, witness: Witness) -> Iterator[str]:
        root = f"{self._goal.root(start)}[certgen_copy]"
        yield f"{root} = certgen_global(certgen_copy, {address}, {self.size(o, 0, witness)});"
        yield from self._contents(o, root, cells_of(part(witness, "objects").get(o.name)), witness)

    def size(self, o: Object, cells: int, witness: Witness) -> int:
        """Exactly what the contract states, so that a sanitizer sees an access beyond it."""
        integers = {n: v for n, v in self.values(witness).items() if isinstance(v, int)}
        count = build.integer_value(o.count, integers)
        if count is None or not o.stated:
            count = max(count or 0, -(-cells // max(1, len(self._slots(o)))))
        return max(0, count) * o.unit

    def _slots(self, o: Object) -> list[tuple[int, tree.Scalar, object]]:
        """The scalars of one element that a witness lists, and what a pointer among them holds."""
        slots: list[tuple[int, tree.Scalar, object]] = []
        for offset, type in c_text.scalars(o.element):
            holders = (
                segment.content
                for segment in reversed(o.segments)
                if segment.type is type
                and offset >= segment.first
                and (offset - segment.first) % segment.stride == 0
            )
            content = next(holders, None)
            if type is not tree.PointerType.POINTER or isinstance(content, Pointers | Callback):
                slots.append((offset, type, content))
        return slots

    def _object(self, o: Object, address: str, given: object, witness: Witness) -> Iterator[str]:
        cells = cells_of(given)
        # A witness ends where its run stopped, and the real run may go further.
        spare = 0 if o.stated else min(_MOST_SPARE, 64 * _largest_grid(witness)) * o.unit
        yield f"{address} = __builtin_calloc({self.size(o, len(cells), witness) + spare}, 1);"
        yield from self._contents(o, address, cells, witness)

    def _contents(
        self, o: Object, address: str, cells: list[object], witness: Witness
    ) -> Iterator[str]:
        slots = self._slots(o)
        cells = cells[: self.size(o, len(cells), witness) // o.unit * len(slots)]
        types = {type for _, type, _ in slots}
        only = types.pop() if len(types) == 1 else tree.PointerType.POINTER
        if only is not tree.PointerType.POINTER and only.size * len(slots) == o.unit:
            yield from fill(only, address, cells)
            return
        for index, value in enumerate(cells):
            element, slot = divmod(index, len(slots))
            offset, type, content = slots[slot]
            target = c_text.cell(type, address, element * o.unit + offset)
            if isinstance(content, Pointers):
                yield from self._object(self._entry.objects[content.target], target, value, witness)
            elif isinstance(content, Callback):
                yield f"{target} = {self._callback(content, _type_at(o.element, offset))};"
            else:
                yield f"{target} = {c_text.number(value)};"

    def _callback(self, callback: Callback, type: ctype.CType) -> str:
        name = self._entry.callbacks[callback.name].name
        pointed = type.target if isinstance(type, ctype.Pointer) else None
        self.callbacks[name] = pointed if isinstance(pointed, ctype.FunctionType) else None
        return f"(void *)certgen_passed_{name}"

    def call(self) -> Iterator[str]:
        """Leaves the result in the goal's registers, if the claim is on exit."""
        subject = self._claim.subject
        values = iter(self._entry.arguments)
        arguments, types = [], []
        for number, parameter in enumerate(subject.parameters):
            type = layout.decayed(parameter.type)
            slots = list(c_text.scalars(type))
            texts = [self._argument(next(values), _type_at(type, offset)) for offset, _ in slots]
            if isinstance(type, ctype.Struct | ctype.Complex):
                name = f"certgen_argument{number}"
                yield f"{c_text.declaration(type, name)};"
                for (offset, scalar), text in zip(slots, texts, strict=True):
                    yield f"{c_text.cell(scalar, f'&{name}', offset)} = {text};"
                texts = [name]
            arguments += texts
            is_struct = isinstance(type, ctype.Struct)
            types.append(f"__typeof__({texts[0]})" if is_struct else c_text.declaration(type))
        callee = subject.name
        if any(isinstance(parameter.type, ctype.Struct) for parameter in subject.parameters):
            callee = f"(({c_text.declaration(subject.result)} (*)({', '.join(types)})){callee})"
        call = f"{callee}({', '.join(arguments)});"
        results = list(c_text.scalars(subject.result))
        yield f"__auto_type certgen_result = {call}" if results else call
        if len(results) == 1:
            yield "certgen_use(&certgen_result, sizeof certgen_result);"
        for register, name in self._goal.registers.items() if self._claim.label is None else ():
            offset, scalar = results[register.number - 1]
            yield f"{name} = {c_text.cell(scalar, '&certgen_result', offset)};"

    def _argument(self, argument: object, type: ctype.CType) -> str:
        if isinstance(argument, Callback):
            return self._callback(argument, type)
        if isinstance(argument, Pointers):
            place = self._entry.objects[argument.target].pointer
            return f"(void *){self._goal.address(place, t.Moment.CLAIM)}"
        assert isinstance(argument, t.Variable | t.Number)
        return self._goal.term(argument)

    def captures(self, label: int, used: Sequence[tree.Register]) -> Iterator[str]:
        """Copies locals into the goal's registers, at a contract inside the body."""
        scoped = next(a for a in self._claim.subject.annotations if a.label == label)
        for name, binding in scoped.scope.items():
            match binding:
                case InMemory(_, tree.Var(register)) if register in used:
                    yield f"{self._goal.registers[register]} = (char *)&{name};"
                case InRegisters(type, registers):
                    slots = c_text.scalars(layout.decayed(type))
                    for register, (offset, scalar) in zip(registers, slots, strict=False):
                        if register in used:
                            read = c_text.cell(scalar, f"&{name}", offset)
                            yield f"{self._goal.registers[register]} = {read};"


def _largest_grid(witness: Witness) -> int:
    sizes = (value for value in part(witness, "arguments").values() if isinstance(value, int))
    return max(reach(witness), prod(abs(size) + 1 for size in sizes))


def _type_at(type: ctype.CType, offset: int) -> ctype.CType:
    if isinstance(type, ctype.Array):
        return _type_at(type.element, offset % (layout.fixed_size(type.element) or 1))
    for _, inner, start in reversed(list(layout.parts(type))):
        if start <= offset:
            return _type_at(inner, offset - start)
    return type
