"""The state of translating one function, or one declaration outside a function."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from certgen import tree
from certgen.ctype import Struct
from certgen.errors import Span, UnsupportedError
from certgen.frontend import sequencing
from certgen.frontend.code import Block, Code, Place, Value
from certgen.frontend.folding import integer_value, is_constant
from certgen.frontend.layout import scalar_types
from certgen.frontend.model import InRegisters
from certgen.frontend.sequencing import Footprint, Unordered
from certgen.frontend.symbols import Definition, Scope, Symbol
from certgen.frontend.syntax import Node
from certgen.frontend.traverse import rewrite, walk
from certgen.tree import Expr, Register, Stmt

if TYPE_CHECKING:
    from certgen.frontend.linker import Linker
    from certgen.frontend.openmp import Team
    from certgen.frontend.unit import Unit

Operand = Place | Value
T = TypeVar("T", bound=Operand)

_LARGEST_KNOWN = 200
"""Nodes in a constant that replaces a variable. Chains of constants could grow exponentially."""


class Context(Code):
    def __init__(
        self,
        linker: Linker,
        unit: Unit,
        scope: Scope,
        span: Span,
        function: Definition | None = None,
    ) -> None:
        super().__init__(span)
        self.linker = linker
        self.unit = unit
        self.scope = scope
        self.function = function
        self.blocks: list[Block] = []
        self.break_label: int | None = None
        """The end of the switch that a `break` leaves; None in a loop."""
        self.objects: set[Register] = set()
        """The pointers to local objects."""
        self.allocations: set[Register] = set()
        """The temporaries that receive a new block from `malloc`."""
        self.unchanging: dict[Register, Expr | None] = {}
        """Variables that are never assigned, with their values where those are constant."""
        self.copied_members: list[Expr] = []
        """The reads of the members of structs that are used as a whole."""
        self.open_ended: set[Node] = set()
        """The expressions that name the last member of a struct."""
        self.whole_structs: dict[tuple[Node, Struct], bool] = {}
        """Whether an initialiser gives a whole struct. Finding out means translating it."""
        self.unordered: list[Unordered] = []
        self.observed: dict[int, dict[str, Symbol]] = {}
        """The local names at each contract in the body, by the contract's number."""
        self.team: Team | None = None
        """Inside an OpenMP parallel region."""
        self.exclusive_lines: set[tuple[str, int]] = set()
        self.team_lines: set[tuple[str, int]] = set()

    @contextmanager
    def at(self, node: Node) -> Iterator[None]:
        """Gives the node's position to what is built, or refused, meanwhile."""
        outer = self.span
        if node.coord is not None:
            self.span = self.unit.span_of(node)
        try:
            yield
        except UnsupportedError as error:
            error.span = error.span or self.span
            raise
        finally:
            self.span = outer

    @contextmanager
    def nested_scope(self) -> Iterator[None]:
        outer, self.scope = self.scope, self.scope.new_child()
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """An unsupported construct becomes an `Abort`, and the translation goes on."""
        try:
            with self.captured() as statements:
                yield
        except UnsupportedError as error:
            self.emit(tree.Abort(error.message, False, span=error.span or self.span))
        else:
            self.emit(*statements)

    def lookup(self, name: str) -> Symbol:
        symbol = self.scope.get(name)
        if symbol is None:
            raise UnsupportedError(f"the declaration of `{name}` is not supported")
        if isinstance(symbol, UnsupportedError):
            raise UnsupportedError(f"`{name}` cannot be used: {symbol.message}")
        return symbol

    def local_names(self) -> dict[str, Symbol]:
        return {name: symbol for names in self.scope.maps[-2::-1] for name, symbol in names.items()}

    def constant(self, expr: Expr) -> Expr | None:
        """The expression in terms of literals alone, if it can be."""
        known = rewrite(
            expr, lambda n: self.unchanging.get(n.register) if isinstance(n, tree.Var) else None
        )
        if any(islice(walk(known), _LARGEST_KNOWN, None)) or not is_constant(known):
            return None
        value = integer_value(known)
        return known if value is None else tree.Int(value, span=expr.span)

    def footprint(self, nodes: Sequence[tree.Node]) -> Footprint:
        result = sequencing.footprint(nodes, self.objects | self.allocations)
        result.writes = {write for write in result.writes if write.object not in self.allocations}
        return result

    def in_any_order(self, translations: Sequence[Callable[[], T]]) -> list[T]:
        """Translates operands whose order of evaluation C leaves open."""
        operands = []
        for translate in translations:
            with self.captured() as effects:
                operands.append((effects, translate()))
        self.check_order(operands)
        self.emit(*(statement for effects, _ in operands for statement in effects))
        return [operand for _, operand in operands]

    def check_order(self, operands: Sequence[tuple[list[Stmt], Operand]]) -> None:
        """Each operand comes with the statements that it needs first."""
        if len(operands) < 2 or not any(effects for effects, _ in operands):
            return
        prints = [self.footprint([*effects, *_remainder(operand)]) for effects, operand in operands]
        for one, (effects, _) in zip(prints, operands, strict=True):
            for other in prints if effects else []:
                if other is not one:
                    self._check_pair(one, other)

    def _check_pair(self, one: Footprint, other: Footprint) -> None:
        if one.conflicts(other):
            raise UnsupportedError(sequencing.REASON)
        if one.calls:
            self.unordered.append(Unordered(one, other, self.span))


def _remainder(operand: Operand) -> Sequence[tree.Node]:
    """What is still to be evaluated. A struct in memory may be about to be copied."""
    if isinstance(operand, Value):
        return operand.parts
    if isinstance(operand, InRegisters):
        return []
    if isinstance(operand.type, Struct):
        return [tree.Load(type, operand.address) for type in scalar_types(operand.type)]
    return [operand.address]
