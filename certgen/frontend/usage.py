"""How a file uses each variable: whether it takes its address, and whether it can write it."""

from collections import ChainMap, defaultdict
from dataclasses import dataclass
from typing import Optional

from pycparser import c_ast

from certgen.ctype import Array, Complex, CType, Pointer, Struct
from certgen.frontend import gnu
from certgen.frontend.layout import find_member
from certgen.frontend.syntax import Node

Key = Node
"""A compound literal, the `Decl` of a local or a parameter, or the name of a global."""

_STEPS = ("++", "--", "p++", "p--")


@dataclass(frozen=True, slots=True)
class _Use:
    """An expression, and the way up from it."""

    node: Node
    parent: Optional["_Use"]

    @property
    def up(self) -> "_Use":
        assert self.parent is not None
        return self.parent


def part_cast(node: Node) -> int | None:
    """0 for `__real__ z` and 1 for `__imag__ z`."""
    if isinstance(node, c_ast.Cast):
        names = getattr(getattr(node.to_type.type, "type", None), "names", None)
        if names in ([gnu.REAL_PART], [gnu.IMAGINARY_PART]):
            return int(names == [gnu.IMAGINARY_PART])
    return None


def parameter_declarations(definition: Node) -> list[Node]:
    """Of a function definition, old style or new. An old-style one may be a bare `ID`."""
    arguments = getattr(definition.decl.type, "args", None)
    declared = {node.name: node for node in definition.param_decls or []}
    return [
        declared.get(node.name, node)
        for node in (arguments.params if arguments else [])
        if getattr(node, "name", None)
    ]


class Usage:
    def __init__(self) -> None:
        self._uses: dict[Key, list[_Use]] = defaultdict(list)
        self._functions: dict[str, list[Node]] = {}
        self._locals: set[Node] = set()
        self._unread_names: set[str] = set()

    def add(self, node: Node) -> None:
        """Takes in a top-level declaration."""
        scope: ChainMap[str, Key] = ChainMap()
        if isinstance(node, c_ast.FuncDef):
            parameters = self._functions[node.decl.name] = parameter_declarations(node)
            scope.update({parameter.name: parameter for parameter in parameters})
        self._visit(_Use(node, None), scope)

    def add_unread(self, names: set[str]) -> None:
        """Takes in the names in a declaration that could not be parsed."""
        self._unread_names |= names

    def _visit(self, use: _Use, scope: ChainMap[str, Key]) -> None:
        node = use.node
        if isinstance(node, c_ast.ID):
            self._uses[scope.get(node.name, node.name)].append(use)
        elif isinstance(node, c_ast.CompoundLiteral):
            self._uses[node].append(use)
        elif isinstance(node, c_ast.Compound | c_ast.For):
            scope = scope.new_child()
        is_block = isinstance(node, c_ast.Compound | c_ast.DeclList | c_ast.Case | c_ast.Default)
        for child in [node.name] if isinstance(node, c_ast.StructRef) else node:
            if is_block and isinstance(child, c_ast.Decl) and child.name:
                self._visit(_Use(child.type, use), scope)
                scope[child.name] = child.name if "extern" in child.storage else child
                self._locals.add(child)
                if child.init is not None:
                    self._visit(_Use(child.init, _Use(child, use)), scope)
            elif isinstance(child, c_ast.Node):
                self._visit(_Use(child, use), scope)

    def address_is_taken(self, key: Key) -> bool:
        """For a variable that holds no array."""
        for use in self._uses[key]:
            while getattr(use.up.node, "type", None) == "." or part_cast(use.up.node) is not None:
                use = use.up
            if isinstance(use.up.node, c_ast.UnaryOp) and use.up.node.op == "&":
                return True
        return False

    def may_write(self, key: Key, type: CType) -> bool:
        """False only if the variable keeps the value that it is declared with."""
        if key in self._unread_names:
            return True
        return not all(self._object_is_read(use, type, set()) for use in self._uses[key])

    def _object_is_read(self, use: _Use, type: CType, seen: set[Key]) -> bool:
        """Whether this expression, which names an object or part of one, leads to no write."""
        parent = use.up.node
        op = parent.op if isinstance(parent, c_ast.UnaryOp) else None
        if op in ("sizeof", "&"):
            return op == "sizeof" or self._pointer_is_read(use.up, type, seen)
        if isinstance(type, Array):
            return self._pointer_is_read(use, type.element, seen)
        if isinstance(parent, c_ast.StructRef) and parent.type == ".":
            return self._member_is_read(use.up, type, seen)
        if isinstance(type, Complex) and part_cast(parent) is not None:
            return self._object_is_read(use.up, type.precision, seen)
        if _is_dereferenced(use) and not isinstance(type, Pointer):
            return False
        is_assigned = isinstance(parent, c_ast.Assignment) and parent.lvalue is use.node
        return not (is_assigned or op in _STEPS or isinstance(parent, c_ast.GenericAssociation))

    def _member_is_read(self, use: _Use, type: CType, seen: set[Key]) -> bool:
        is_known = isinstance(type, Struct) and type.members is not None
        member = find_member(type, use.node.field.name) if is_known else None
        return member is not None and self._object_is_read(use, member.type, seen)

    def _pointer_is_read(self, use: _Use, target: CType, seen: set[Key]) -> bool:
        """Whether nothing is written through this expression, a pointer to `target`."""
        parent = use.up.node
        if isinstance(parent, c_ast.StructRef):
            return self._member_is_read(use.up, target, seen)
        if _is_dereferenced(use):
            return self._object_is_read(use.up, target, seen)
        if isinstance(parent, c_ast.BinaryOp):
            return parent.op not in "+-" or self._pointer_is_read(use.up, target, seen)
        if isinstance(parent, c_ast.TernaryOp):
            return parent.cond is use.node or self._pointer_is_read(use.up, target, seen)
        if isinstance(parent, c_ast.UnaryOp):
            return parent.op in ("!", "sizeof") or (
                parent.op in _STEPS and self._pointer_is_read(use.up, target, seen)
            )
        if isinstance(parent, c_ast.Compound | c_ast.If | c_ast.For | c_ast.While):
            return _is_statement(use.up)
        holder = self._holder(use)
        if holder is None:
            return False
        if holder in seen:
            return True
        seen.add(holder)
        return all(self._pointer_is_read(other, target, seen) for other in self._uses[holder])

    def _holder(self, use: _Use) -> Key | None:
        """The local or the parameter that this pointer initialises."""
        parent = use.up.node
        if parent in self._locals:
            return parent
        call = use.up.up.node if isinstance(parent, c_ast.ExprList) else None
        if isinstance(call, c_ast.FuncCall) and call.args is parent:
            name = getattr(call.name, "name", None)
            is_direct = any(other.node is call.name for other in self._uses.get(name, []))
            if is_direct and name not in self._unread_names:
                parameters = dict(enumerate(self._functions.get(str(name), [])))
                return parameters.get(parent.exprs.index(use.node))
        return None


def _is_dereferenced(use: _Use) -> bool:
    parent = use.up.node
    if isinstance(parent, c_ast.ArrayRef | c_ast.StructRef):
        return parent.name is use.node
    return isinstance(parent, c_ast.UnaryOp) and parent.op == "*"


def _is_statement(use: _Use) -> bool:
    """False for a GNU statement expression, whose last value goes on."""
    statements = (c_ast.FuncDef, c_ast.Compound, c_ast.For, c_ast.While, c_ast.If)
    return all(isinstance(outer.node, statements) for outer in _ancestors(use))


def _ancestors(use: _Use | None) -> list[_Use]:
    found = []
    while use is not None:
        found.append(use)
        use = use.parent
    return found
