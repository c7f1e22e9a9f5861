"""Compiles expressions: `eval` of `coq/C/Semantics.v`.

Each operation gets a line of its own, so a traceback names the node at fault. A register is a
Python local, and an uninitialised one is unbound.
"""

from typing import assert_never

from certgen import tree
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.memory import SCALARS
from certgen.evaluator.rounding import comparison
from certgen.evaluator.source import Source
from certgen.frontend.traverse import kind_of
from certgen.tree import IntOp, IntType, Precision, RealOp, Relation

_RELATIONS = dict(zip(Relation, ("==", "!=", "<", "<=", ">", ">="), strict=True))
_OPERATORS = dict(zip(IntOp, ("+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>"), strict=True))
_INLINE = {RealOp.ADD: "+", RealOp.SUB: "-", RealOp.MUL: "*"}
_ONE_DIGIT = (1 << 30) - 1
"""CPython compares integers up to this size fastest."""


def local(register: tree.Register) -> str:
    return f"r{register.number}"


def cell_key(scalar: tree.Scalar, offset: str) -> str:
    """The source of `memory.key`."""
    code = SCALARS.index(scalar)
    return f"({code}, {offset})" if code else offset


class Expressions:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.registers: dict[str, tree.Register] = {}
        self.shared: frozenset[tree.Register] = frozenset()

    def register(self, node: tree.Node, register: tree.Register, writes: bool = True) -> str:
        if register in self.shared:
            self.source.report(node, "shared", self.source.constant(register), writes)
        self.registers[local(register)] = register
        return local(register)

    def value(self, node: tree.Expr) -> str:
        """Writes the lines that evaluate `node`, and returns a name or a numeral."""
        source = self.source
        match node:
            case tree.Int(number):
                return f"({number})"
            case tree.Real():
                return source.bound(lambda machine: machine.domain.literal(node))
            case tree.Null():
                return "NULL"
            case tree.GlobalAddress(name):
                return source.bound(lambda machine: (machine.globals[name], 0))
            case tree.FunctionAddress(name):
                return source.bound(lambda machine: machine.executable.address_of(name))
            case tree.Var(register):
                return self.register(node, register, writes=False)
            case tree.Load():
                return self._load(node)
            case tree.IntBinary():
                operands = self.value(node.left), self.value(node.right)
                key = node.op, node.type, *operands
                return source.once(key, lambda: self._integer(node, *operands))
            case tree.RealBinary():
                return self._real(node)
            case tree.RealUnary(function, precision, operand):
                apply = source.bound(lambda machine: machine.domain.unary(function, precision))
                return source.computed(node, f"{apply}({self.value(operand)})")
            case tree.Compare():
                return source.computed(node, f"1 if {self.test(node)} else 0")
            case tree.Cond():
                return self._choice(node)
            case tree.ToInt():
                converted = self.value(node.operand)
                if kind_of(node.operand) is Precision:
                    return self._truncated(node, converted)
                return source.once((node.type, converted), lambda: self._wrapped(node, converted))
            case tree.ToReal(precision, operand):
                arguments = f"{self.value(operand)}, {source.constant(precision)}"
                return source.computed(node, f"number({arguments})")
            case tree.Shift():
                block, offset = self.address(node)
                source.line(node, f"if not {block}.is_object: machine.bad_shift({block})")
                return source.computed(node, f"{block}, {offset}")
            case tree.Distance(unit, left, right):
                arguments = f"{unit}, {self.value(left)}, {self.value(right)}"
                return source.computed(node, f"machine.distance({arguments})")
            case tree.Input(stream, index):
                return source.computed(node, f"machine.input({stream}, {self.value(index)})")
            case _:
                assert_never(node)

    def test(self, node: tree.Expr) -> str:
        """As `value`, but the result is for one use, at once, as a condition."""
        if not isinstance(node, tree.Compare):
            return self.value(node)
        left, right, relation = self.value(node.left), self.value(node.right), node.relation
        kind = kind_of(node.left)
        if kind is IntType:
            return f"{left} {_RELATIONS[relation]} {right}"
        if kind is Precision:
            is_choice = id(node) in self.source.choosers_of_reals
            is_idle = id(node) in self.source.idle_comparisons
            holds = self.source.bound(lambda m: comparison(m.domain, relation, is_choice, is_idle))
            return self.source.computed(node, f"{holds}({left}, {right})")
        arguments = f"{self.source.constant(relation)}, {left}, {right}"
        return self.source.computed(node, f"machine.compare_pointers({arguments})")

    def address(self, node: tree.Expr) -> tuple[str, str]:
        """The names of a pointer's block and offset."""
        source = self.source
        if isinstance(node, tree.Shift):
            block, offset = self.address(node.pointer)
            count = self.value(node.count)
            moved = f"{offset} + {node.unit} * {count}"
            return block, source.once((moved, count), lambda: source.computed(node, moved))
        pointer = self.value(node)

        def unpack() -> str:
            name = source.temporary()
            source.line(node, f"{name}_block, {name}_offset = {pointer}")
            return name

        name = source.once(("parts", pointer), unpack)
        return f"{name}_block", f"{name}_offset"

    def _real(self, node: tree.RealBinary) -> str:
        source, left, right = self.source, self.value(node.left), self.value(node.right)
        if not (source.precise and node.op in _INLINE):
            apply = source.bound(lambda machine: machine.domain.binary(node.op, node.precision))
            return source.computed(node, f"{apply}({left}, {right})")
        name = source.computed(node, f"{left} {_INLINE[node.op]} {right}")
        if node.op is not RealOp.MUL:
            cancels = f"exponent({left}) - exponent({name}) > {PRECISE.slack} and {left}"
            source.line(node, f"if {cancels}: {name} = ZERO")
        return name

    def _load(self, node: tree.Load) -> str:
        source = self.source
        block, offset = self.address(node.address)
        name = source.computed(node, f"{block}.cells.get({cell_key(node.type, offset)})")
        arguments = f"{SCALARS.index(node.type)}, {block}, {offset}"
        source.line(node, f"if {name} is None: {name} = memory.load({arguments})")
        source.report(node, "read", block, offset, node.type.size)
        return name

    def _integer(self, node: tree.IntBinary, left: str, right: str) -> str:
        source, op, symbol = self.source, node.op, _OPERATORS[node.op]
        scalar, plain = source.constant(node.type), f"{left} {symbol} {right}"
        if op in (IntOp.DIV, IntOp.REM):
            slow = f"{'quotient' if op is IntOp.DIV else 'remainder'}({scalar}, {left}, {right})"
            return source.computed(node, f"{plain} if {left} >= 0 < {right} else integers.{slow}")
        shown = f"{scalar}, {left}, '{symbol}', {right}"
        if op in (IntOp.SHL, IntOp.SHR):
            allowed = f"0 <= {right} < {8 * node.type.size}"
            allowed += f" and {left} >= 0" if op is IntOp.SHL else ""
            source.line(node, f"if not ({allowed}): integers.bad_shift({shown})")
        name = source.computed(node, plain)
        if op in (IntOp.ADD, IntOp.SUB, IntOp.MUL, IntOp.SHL):
            slow = f"{name} = integers.result({shown}, {name})"
            self._unless_it_fits(node, name, slow)
        return name

    def _truncated(self, node: tree.ToInt, operand: str) -> str:
        name, scalar = self.source.computed(node, f"truncate({operand})"), node.type
        self._unless_it_fits(
            node, name, f"integers.require_fit({self.source.constant(scalar)}, {name})"
        )
        return name

    def _wrapped(self, node: tree.ToInt, operand: str) -> str:
        name, scalar = self.source.computed(node, operand), self.source.constant(node.type)
        self._unless_it_fits(node, name, f"{name} = wrap({scalar}, {name})")
        return name

    def _unless_it_fits(self, node: tree.IntBinary | tree.ToInt, name: str, action: str) -> None:
        """`action` may also be taken for a large value that fits."""
        low, high = max(node.type.min, -_ONE_DIGIT), min(node.type.max, _ONE_DIGIT)
        self.source.line(node, f"if {name} > {high} or {name} < {low}: {action}")

    def _choice(self, node: tree.Cond) -> str:
        source, name = self.source, self.source.temporary()
        with source.suite(node, f"if {self.test(node.test)}:"):
            source.arm(node)
            source.line(node, f"{name} = {self.value(node.yes)}")
        with source.suite(node, "else:"):
            source.arm(node)
            source.line(node, f"{name} = {self.value(node.no)}")
        return name
