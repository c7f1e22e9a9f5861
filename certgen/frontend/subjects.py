"""Gathers a function's contracts, and the part of the program that it reaches."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pycparser import c_ast

from certgen import tree
from certgen.errors import InputError, Span, UnsupportedError
from certgen.frontend import copies, gnu, heap, sequencing
from certgen.frontend.code import sequence
from certgen.frontend.context import Context
from certgen.frontend.linker import Linker
from certgen.frontend.model import Annotation, Binding, InMemory, Known, ScopedAnnotation, Subject
from certgen.frontend.symbols import Automatic, Definition, FunctionName, Static, Symbol, TypeName
from certgen.frontend.syntax import Declaration, Node
from certgen.frontend.traverse import walk
from certgen.frontend.unit import Contract, Unit
from certgen.frontend.usage import parameter_declarations


@dataclass(frozen=True)
class Heading:
    """A contract before a function or its prototype."""

    contract: Contract
    unit: Unit
    names: Sequence[str]
    """Of the parameters, as they are spelt there."""


def heading_of(definition: Definition, contract: Contract) -> Heading:
    names = [node.name for node in parameter_declarations(definition.node)]
    return Heading(contract, definition.unit, names)


def written_headings(linker: Linker) -> Iterator[tuple[Definition, Heading]]:
    for unit in linker.units:
        for declaration in unit.declarations:
            for contract in map(unit.contract, declaration.contracts):
                yield _attached(linker, unit, declaration, contract)


def _attached(
    linker: Linker, unit: Unit, declaration: Declaration, contract: Contract
) -> tuple[Definition, Heading]:
    span = contract.comment.span
    if declaration.refusal and not declaration.nodes:
        raise declaration.refusal
    node: Node = declaration.nodes[0] if len(declaration.nodes) == 1 else None
    declared = node.decl if isinstance(node, c_ast.FuncDef) else node
    symbol = unit.scope.get(declared.name) if isinstance(declared, c_ast.Decl) else None
    if isinstance(symbol, UnsupportedError):
        raise symbol
    if not isinstance(symbol, FunctionName):
        raise InputError("a contract must stand directly before one function or prototype", span)
    definition = linker.definition_of(symbol, unit)
    if definition is None or definition.unit.is_library:
        definition = linker.stand_in(symbol, unit, declared, declaration)
    arguments = getattr(declared.type, "args", None)
    names = [getattr(p, "name", None) or "" for p in arguments.params] if arguments else []
    return definition, Heading(contract, unit, names)


def subject_of(linker: Linker, definition: Definition, headings: Sequence[Heading]) -> Subject:
    translated = linker.translated(definition.key)
    scopes = _Scopes(linker, definition)
    annotations = []
    for heading in headings:
        parameters = dict(zip(heading.names, map(Automatic, translated.on_entry), strict=False))
        names = {**definition.unit.scope, **heading.unit.scope, **parameters}
        annotations.append(scopes.annotation(heading.contract, names, None))
    for number, local_names in sorted(translated.observed.items()):
        label = definition.unit.observation(number).label
        names = {**definition.unit.scope, **local_names}
        annotations.append(scopes.annotation(definition.unit.contract(number), names, label))
    program = _reached(linker, translated.function, scopes.globals)
    reached = [linker.translated(key) for key in program.functions]
    copied = [part for function in reached for part in function.copied_members]
    program = replace(
        program,
        doubtful_copies=copies.doubtful_lines(program, copied),
        exclusive_lines=frozenset(
            line for function in reached for line in function.exclusive_lines
        ),
        team_lines=frozenset(line for function in reached for line in function.team_lines),
    )
    starts_program = definition.name == "main"
    if starts_program and (span := _constructor(linker)):
        program = _refused(program, definition.key, "a constructor is not supported", span)
    return Subject(
        name=definition.key,
        span=definition.span,
        parameters=translated.parameters,
        result=definition.type.result,
        program=heap.with_sizes_kept(linker, _with_order_checked(linker, program)),
        global_types={key: linker.object(key).type for key in program.globals},
        annotations=tuple(annotations),
        starts_program=starts_program,
        assumptions=_assumptions(linker, program, scopes.context.assumptions),
    )


class _Scopes:
    """Binds the names that contracts use. A global that one names joins the program."""

    def __init__(self, linker: Linker, definition: Definition) -> None:
        self.context = Context(
            linker, definition.unit, definition.unit.file_scope(), definition.span
        )
        self.globals: list[tree.GlobalAddress] = []

    def annotation(
        self, contract: Contract, names: dict[str, Symbol], label: int | None
    ) -> ScopedAnnotation:
        comment = contract.comment
        used = contract.macros.names_reached(comment.text)
        scope = {}
        for name, symbol in names.items():
            with suppress(UnsupportedError):
                if binding := self._binding(symbol, name in used):
                    scope[name] = binding
        annotation = Annotation(comment.text, comment.span, contract.macros.expand)
        typedefs = {name: s.type for name, s in names.items() if isinstance(s, TypeName)}
        return ScopedAnnotation(annotation, scope, label, typedefs)

    def _binding(self, symbol: Symbol, is_used: bool) -> Binding | None:
        if isinstance(symbol, Automatic):
            return symbol.known or symbol.place
        if isinstance(symbol, Static) and is_used:
            linker = self.context.linker
            if known := linker.known_value(self.context, symbol):
                return known
            address = linker.place_of(symbol, symbol.span).address
            assert isinstance(address, tree.GlobalAddress)
            self.globals.append(address)
            return InMemory(linker.object(address.name).type, address)
        return symbol if isinstance(symbol, Known) else None


def _reached(linker: Linker, start: tree.Function, named: list[tree.GlobalAddress]) -> tree.Program:
    program = tree.Program({start.name: start}, {})
    roots: list[tree.Node] = [start, *named]
    for root in roots:  # The list grows as more is reached.
        for node in walk(root):
            if isinstance(node, tree.GlobalAddress) and node.name not in program.globals:
                program.globals[node.name] = linker.object(node.name).tree
                roots.append(program.globals[node.name])
            key = node.name if isinstance(node, tree.FunctionAddress) else ""
            if key in linker.definitions and key not in program.functions:
                program.functions[key] = linker.translated(key).function
                roots.append(program.functions[key])
    return program


def _with_order_checked(linker: Linker, program: tree.Program) -> tree.Program:
    pairs = [(key, pair) for key in program.functions for pair in linker.translated(key).unordered]
    if pairs:
        effects = sequencing.CallEffects(program)
        conflicts = {key: pair.span for key, pair in reversed(pairs) if effects.conflict(pair)}
        for key, span in conflicts.items():
            program = _refused(program, key, sequencing.REASON, span)
    return program


def _refused(program: tree.Program, key: str, reason: str, span: Span) -> tree.Program:
    function = program.functions[key]
    body = sequence([tree.Abort(reason, False, span=span), function.body])
    return replace(program, functions={**program.functions, key: replace(function, body=body)})


def _constructor(linker: Linker) -> Span | None:
    """Of a function that runs before `main`."""
    tokens = (token for unit in linker.units for token in unit.tokens)
    spans = (
        span for text, span in tokens if text.startswith(gnu.REFUSAL) and "constructor" in text
    )
    return next(spans, None)


def _assumptions(linker: Linker, program: tree.Program, of_contracts: list[str]) -> tuple[str, ...]:
    groups = [
        *(linker.translated(key).assumptions for key in program.functions),
        *(linker.object(key).assumptions for key in program.globals),
        of_contracts,
    ]
    return tuple(dict.fromkeys(text for group in groups for text in group))
