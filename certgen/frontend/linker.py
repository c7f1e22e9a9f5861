"""Joins files into one program, and translates its functions and globals on demand."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Array, CType, FunctionType
from certgen.errors import InputError, Span, UnsupportedError
from certgen.frontend import builtins, declarators, functions, initialisers, library, variables
from certgen.frontend.code import AtAddress, sequence
from certgen.frontend.context import Context
from certgen.frontend.conversions import zero_of
from certgen.frontend.functions import Translated
from certgen.frontend.layout import are_compatible, size_of
from certgen.frontend.model import Known
from certgen.frontend.parsed import Parsed
from certgen.frontend.symbols import Definition, FunctionName, Static
from certgen.frontend.syntax import Declaration, Node
from certgen.frontend.unit import Unit
from certgen.tree import IntType, Precision


@dataclass(frozen=True)
class Object:
    """A global of the program."""

    tree: tree.Global
    type: CType
    assumptions: list[str]
    known: Known | None = None


class Linker:
    def __init__(self, sources: Sequence[Parsed]) -> None:
        self.units: list[Unit] = []
        self.definitions: dict[str, Definition] = {}
        """By key, as are the next three."""
        self._statics: dict[str, Static] = {}
        self._translated: dict[str, Translated] = {}
        self._objects: dict[str, Object] = {}
        self._stand_ins: dict[str, Definition] = {}
        self.models: dict[str, Unit] = {}
        self._keys: set[str] = set()
        self._in_progress: set[Static] = set()
        self._is_linked = False
        for source in sources:
            unit = Unit(source, 1 + sum(len(earlier.source.contracts) for earlier in self.units))
            self.units.append(unit)
            self._declare_all(unit)
        self._is_linked = True
        self._keys |= {
            name
            for unit in self.units
            for name, symbol in unit.scope.items()
            if isinstance(symbol, Static | FunctionName) and not symbol.is_private
        }
        for unit in self.units:
            self._link(unit)

    def _declare_all(self, unit: Unit) -> None:
        for declaration in unit.declarations:
            for node in declaration.nodes:
                context = Context(
                    self, unit, unit.file_scope(), unit.tokens[declaration.start].span
                )
                if isinstance(node, c_ast.FuncDef):
                    _define(context, node, declaration)
                elif declaration.refusal and getattr(node, "name", None):
                    unit.scope[node.name] = declaration.refusal
                elif isinstance(node, c_ast.Decl | c_ast.Typedef) and not declaration.refusal:
                    with suppress(UnsupportedError):
                        variables.declare(context, node)

    def _link(self, unit: Unit) -> None:
        for name, symbol in unit.scope.items():
            if isinstance(symbol, FunctionName) and symbol.definition:
                is_taken = unit.is_library and name in self.definitions
                self._link_function(symbol.definition, symbol.is_private or is_taken)
            elif isinstance(symbol, Static):
                self._link_static(symbol, symbol.is_private or unit.is_library)
            elif isinstance(symbol, UnsupportedError):
                unit.unread_names.add(name)

    def _link_function(self, definition: Definition, is_private: bool) -> None:
        name = definition.name
        is_inline = "inline" in definition.node.decl.funcspec
        if not is_private and name in self.definitions:
            earlier = self.definitions[name]
            if not is_inline and "inline" not in earlier.node.decl.funcspec:
                raise InputError(f"`{name}` is already defined at {earlier.span}", definition.span)
            is_private = True
        definition.key = self._new_key(name) if is_private else name
        self._keys.add(definition.key)
        self.definitions[definition.key] = definition

    def _link_static(self, static: Static, is_private: bool) -> None:
        static.key = self._new_key(static.name) if is_private else static.name
        earlier = self._statics.setdefault(static.key, static)
        if earlier is not static and earlier.initialiser and static.initialiser:
            raise InputError(f"`{static.name}` is already defined at {earlier.span}", static.span)
        if static.initialiser or (static.is_defined and not earlier.is_defined):
            self._statics[static.key] = static

    def _new_key(self, name: str) -> str:
        keys = (name if number == 1 else f"{name}_{number}" for number in count(1))
        key = next(key for key in keys if key not in self._keys)
        self._keys.add(key)
        return key

    def add_local_static(self, context: Context, static: Static) -> None:
        assert context.function is not None
        static.key = self._new_key(f"{context.function.key}_{static.name}")
        self._statics[static.key] = static

    def _check_readable(self, name: str, is_private: bool, unit: Unit) -> None:
        units = [unit] if is_private or unit.is_library else self.units
        if any(name in other.unread_names for other in units):
            raise UnsupportedError(f"a declaration of `{name}` is not supported")

    # Functions

    def definition_of(self, function: FunctionName, unit: Unit) -> Definition | None:
        """The user's own comes first. None for a builtin, or a function with no body."""
        if function.definition is not None:
            return function.definition
        self._check_readable(function.name, function.is_private, unit)
        if function.is_private:
            return None
        external = self.definitions.get(function.name)
        if external is not None and not unit.is_library and not external.unit.is_library:
            named = external.unit.scope.get(function.name)
            if isinstance(named, FunctionName) and not named.is_private:
                return external
        return None if builtins.find(function.name) else self._model_of(function.name)

    def stand_in(
        self, function: FunctionName, unit: Unit, node: Node, declaration: Declaration
    ) -> Definition:
        """For a prototype with a contract and no definition. Its claims can only be unknown."""
        if function.name not in self._stand_ins:
            span, type = unit.span_of(node), function.declared[-1][1]
            refusal = UnsupportedError(f"`{function.name}` has no body in these files", span)
            empty = c_ast.FuncDef(node, None, c_ast.Compound([]), node.coord)
            refused = replace(declaration, refusal=refusal)
            definition = Definition(function.name, type, span, unit, empty, refused, function.name)
            self._stand_ins[function.name] = definition
        return self._stand_ins[function.name]

    def wrapper_of(self, name: str) -> Definition | None:
        """A function that calls the builtin, for when its address is needed."""
        return self._model_of(library.WRAPPER + name)

    def _model_of(self, name: str) -> Definition | None:
        file = library.file_defining(name)
        if file is None:
            return None
        if file not in self.models:
            unit = self.models[file] = Unit(Parsed(library.source_of(file)), is_library=True)
            self._declare_all(unit)
            self._link(unit)
        symbol = self.models[file].scope.get(name)
        is_exported = isinstance(symbol, FunctionName) and not symbol.is_private
        return symbol.definition if isinstance(symbol, FunctionName) and is_exported else None

    def translated(self, key: str) -> Translated:
        if key not in self._translated:
            definition = self.definitions.get(key) or self._stand_ins[key]
            self._translated[key] = functions.translate(self, definition)
        return self._translated[key]

    # Globals

    def place_of(self, static: Static, span: Span) -> AtAddress:
        """While the files are still being declared there are no keys, and only the type counts."""
        if not static.key and self._is_linked and not static.unit.is_library:
            self._link_block_extern(static)
        if static.key:
            self._check_readable(static.name, static.is_private, static.unit)
            defined = self._statics[static.key].type
            size_of(defined)
            if not are_compatible(defined, static.type):
                raise UnsupportedError(f"`{static.name}` has different types in different files")
        return AtAddress(static.type, tree.GlobalAddress(static.key, span=span))

    def _link_block_extern(self, static: Static) -> None:
        """An `extern` inside a function is met only after the files are linked."""
        other = self._statics.get(static.name)
        if other is None or other.is_private:
            raise UnsupportedError(f"`{static.name}` is not defined in these files")
        static.key = other.key

    def known_value(self, context: Context, static: Static) -> Known | None:
        """The value of a scalar that keeps a constant initial value."""
        if not isinstance(static.type, IntType | Precision) or static in self._in_progress:
            return None
        self.place_of(static, context.span)
        found = self.object(static.key) if static.key else self._object(static)
        for assumption in found.assumptions if found.known else []:
            context.assume(assumption)
        return found.known

    def string(self, context: Context, text: bytes) -> AtAddress:
        owner = context.function.key if context.function else "file"
        address = tree.GlobalAddress(self._new_key(f"{owner}_string"), span=context.span)
        place = AtAddress(Array(IntType.I8, len(text)), address)
        entries = [initialisers.Entry(at, IntType.I8, byte) for at, byte in enumerate(text)]
        with context.captured() as stores:
            initialisers.initialise(context, place, entries)
        initialiser = sequence([*stores, tree.Freeze(address)])
        literal = tree.Global(address.name, len(text), initialiser, True, span=context.span)
        self._objects[address.name] = Object(literal, place.type, [])
        return place

    def object(self, key: str) -> Object:
        if key not in self._objects:
            self._objects[key] = self._object(self._statics[key])
        return self._objects[key]

    def _object(self, static: Static) -> Object:
        context = Context(self, static.unit, static.scope, static.span)
        place = AtAddress(static.type, tree.GlobalAddress(static.key, span=static.span))
        self._in_progress.add(static)
        with context.guarded():
            _initialise(context, static, place)
        self._in_progress.discard(static)
        may_change = not static.is_private or static.unit.usage.may_write(
            static.usage_key, static.type
        )
        keeps = static.is_defined and (static.is_const or not may_change)
        known = _known(context, static) if keeps else None
        keeps |= static.unit.is_library and static.is_private  # A model starts afresh on entry.
        if static.is_const:
            context.emit(tree.Freeze(place.address, span=static.span))
        initialiser = sequence(context.statements)
        result = tree.Global(static.key, size_of(static.type), initialiser, keeps, span=static.span)
        return Object(result, static.type, context.assumptions, known)


def _define(context: Context, node: Node, declaration: Declaration) -> None:
    name = node.decl.name
    try:
        with context.at(node.decl):
            declared = declarators.type_of(context, node.decl.type)
            assert isinstance(declared, FunctionType)
            function = variables.declare_function(context, node.decl, declared)
            type = functions.definition_type(context, node, declared)
            function.definition = Definition(
                name, type, context.span, context.unit, node, declaration
            )
    except UnsupportedError as error:
        context.scope[name] = error


def _initialise(context: Context, static: Static, place: AtAddress) -> None:
    if not static.is_defined:
        raise UnsupportedError(f"`{static.name}` is not defined in these files")
    entries = []
    if static.initialiser is not None:
        entries = initialisers.entries_of(context, static.type, static.initialiser)[1]
    initialisers.initialise(context, place, entries)
    footprint = context.footprint(context.statements)
    if footprint.uses - footprint.sets:
        raise UnsupportedError("a local in the initialiser of a static is not supported")


def _known(context: Context, static: Static) -> Known | None:
    if not isinstance(static.type, IntType | Precision):
        return None
    match context.statements:
        case [tree.Zero()]:
            return Known(static.type, zero_of(static.type))
        case [tree.Store(value=value)] if constant := context.constant(value):
            return Known(static.type, constant)
    return None
