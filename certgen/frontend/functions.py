"""Translates one function definition."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Array, CType, FunctionType, Pointer
from certgen.errors import UnsupportedError
from certgen.frontend import declarators, statements, variables
from certgen.frontend.code import sequence
from certgen.frontend.context import Context
from certgen.frontend.conversions import convert, promoted
from certgen.frontend.layout import holds_array, is_unprototyped
from certgen.frontend.model import InRegisters, Parameter
from certgen.frontend.sequencing import Unordered
from certgen.frontend.symbols import Automatic, Definition, Symbol
from certgen.frontend.syntax import Node
from certgen.frontend.traverse import rewrite
from certgen.frontend.usage import parameter_declarations
from certgen.tree import IntType, Precision

if TYPE_CHECKING:
    from certgen.frontend.linker import Linker


@dataclass(frozen=True)
class Translated:
    function: tree.Function
    parameters: tuple[Parameter, ...]
    on_entry: tuple[InRegisters, ...]
    """The parameters as they are passed: an array is a pointer."""
    observed: dict[int, dict[str, Symbol]]
    assumptions: list[str]
    unordered: list[Unordered]
    copied_members: list[tree.Expr]
    exclusive_lines: set[tuple[str, int]]
    team_lines: set[tuple[str, int]]


def definition_type(context: Context, node: Node, declared: FunctionType) -> FunctionType:
    """The arguments of an old-style definition are passed promoted."""
    if not is_unprototyped(declared):
        return declared
    types = [declarators.parameter_type(context, p) for p in parameter_declarations(node)]
    passed = [Precision.DOUBLE if type is Precision.SINGLE else promoted(type) for type in types]
    return FunctionType(declared.result, tuple(passed))


def translate(linker: "Linker", definition: Definition) -> Translated:
    unit, node = definition.unit, definition.node
    context = Context(linker, unit, unit.file_scope(), definition.span, definition)
    items = statements.items_of(node.body)
    declarations = parameter_declarations(node)
    parameters: list[Parameter] = []
    on_entry: list[InRegisters] = []
    with statements.block(context, []):
        for declaration, passed in zip(declarations, definition.type.parameters, strict=False):
            _declare_parameter(context, declaration, passed, parameters, on_entry)
        if refusal := definition.declaration.refusal:
            context.emit(tree.Abort(refusal.message, False, span=refusal.span or definition.span))
        with statements.block(context, items):
            statements.translate_items(context, items)
        for number in unit.contracts_inside(definition.declaration):
            if number not in context.observed:  # It stands in an unsupported statement.
                _observe_nowhere(context, number)
    if definition.name == "main" and definition.type.result is IntType.I32:
        context.emit(
            tree.Return((tree.Int(0),), span=unit.tokens[definition.declaration.end - 1].span)
        )
    registers = tuple(register for parameter in parameters for register in parameter.registers)
    body = sequence(context.statements)
    function = tree.Function(definition.key, registers, body, span=definition.span)
    return Translated(
        function,
        tuple(parameters),
        tuple(on_entry),
        context.observed,
        context.assumptions,
        context.unordered,
        context.copied_members,
        context.exclusive_lines,
        context.team_lines,
    )


def _observe_nowhere(context: Context, number: int) -> None:
    observation = context.unit.observation(number)
    refusal = tree.Abort("a contract in an unsupported statement", False, span=observation.span)
    context.observed[number] = context.local_names()
    context.emit(refusal, observation)


def _declare_parameter(
    context: Context,
    node: Node,
    passed: CType,
    parameters: list[Parameter],
    on_entry: list[InRegisters],
) -> None:
    """If it is unsupported, the function aborts at once."""
    incoming, stated = InRegisters(passed, ()), passed
    context.scope[node.name] = UnsupportedError("its type is not supported")
    with context.guarded(), context.at(node):
        incoming = context.registers(node.name, passed)
        type = declarators.parameter_type(context, node)
        is_promoted = isinstance(type, IntType | Precision) and type != passed
        if not is_promoted:
            incoming = replace(incoming, type=type)
        stated = _stated_type(context, node, incoming.type, on_entry, parameters)
        _bind(context, node, incoming, type)
    on_entry.append(replace(incoming, type=_on_entry(incoming.type, stated)))
    parameters.append(Parameter(node.name, stated, incoming.registers))


def _bind(context: Context, node: Node, incoming: InRegisters, type: CType) -> None:
    usage = context.unit.usage
    in_memory = usage.address_is_taken(node)
    if in_memory or holds_array(type) or type != incoming.type:
        place = variables.allocate(context, node.name, type, in_memory)
        context.write(place, convert(context, context.read(incoming), type))
        context.scope[node.name] = variables.automatic(place)
        return
    context.scope[node.name] = Automatic(incoming)
    if isinstance(type, IntType) and not usage.may_write(node, type):
        context.unchanging[incoming.registers[0]] = None


def _stated_type(
    context: Context,
    node: Node,
    passed: CType,
    earlier: list[InRegisters],
    parameters: list[Parameter],
) -> CType:
    """The type as it is written, with array lengths in terms of the parameters on entry."""
    if isinstance(node, c_ast.ID) or isinstance(passed, IntType | Precision):
        return passed
    with context.nested_scope(), context.captured() as lengths:
        context.scope.update(
            {p.name: Automatic(e) for p, e in zip(parameters, earlier, strict=True)}
        )
        stated = declarators.qualified_type(context, node.type, may_be_volatile=True).type
    values: dict[tree.Node, tree.Node] = {}
    for statement in lengths:
        if not isinstance(statement, tree.Set) or statement.target not in context.temporaries:
            raise UnsupportedError("an effect in the length of a parameter is not supported")
        values[tree.Var(statement.target)] = rewrite(statement.value, values.get)
    return passed if isinstance(stated, FunctionType) else _with_lengths(stated, values)


def _with_lengths(type: CType, values: dict[tree.Node, tree.Node]) -> CType:
    if isinstance(type, Pointer):
        return replace(type, target=_with_lengths(type.target, values))
    if not isinstance(type, Array):
        return type
    length = rewrite(type.length, values.get) if isinstance(type.length, tree.Node) else type.length
    return Array(_with_lengths(type.element, values), length)


def _on_entry(passed: CType, stated: CType) -> CType:
    if isinstance(passed, Pointer) and isinstance(stated, Array):
        return replace(passed, target=stated.element)
    return stated
