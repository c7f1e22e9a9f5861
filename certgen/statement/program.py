"""Prints a syntax tree as Coq, node for node. Trusted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import assert_never

from certgen import tree
from certgen.contract import subtrees
from certgen.contract.model import Claim
from certgen.errors import Span
from certgen.statement.coq_terms import coq_list
from certgen.statement.names import Namer, coq_name
from certgen.statement.object_builder import initialised_globals
from certgen.templating import coq_comment

SourceLine = Callable[[Span], str]
_WIDTH = 100
_INFIX = {"ADD": "+", "SUB": "-", "MUL": "*", "DIV": "/"}
_DEEPEST_INDENT = 60


def module_name(claim: Claim) -> str:
    """Each `input` in a body that precedes the claim gives another program."""
    return f"{coq_name(claim.subject.name)}code{len(claim.inputs) or ''}"


def function_numbers(program: tree.Program) -> dict[str, int]:
    """The `ident` of each function: those with a body first."""
    names = dict.fromkeys([*program.functions, *subtrees.addressed_functions(program)])
    return {name: number for number, name in enumerate(names, start=1)}


def scalar(type: tree.Scalar) -> str:
    if isinstance(type, tree.PointerType):
        return type.value
    return f"({'Tint' if isinstance(type, tree.IntType) else 'Treal'} {type.value})"


def integer(value: int) -> str:
    return f"({value})" if value < 0 else str(value)


@dataclass(frozen=True, slots=True)
class PrintedFunction:
    name: str
    registers: Mapping[str, int]
    parameters: Sequence[str]
    body: str


@dataclass(frozen=True, slots=True)
class PrintedProgram:
    name: str
    blocks: Sequence[str]
    """The globals, from block 1."""
    identifiers: Sequence[str]
    """The functions, from `ident` 1."""
    functions: Sequence[PrintedFunction]
    setup: PrintedFunction


def printed_program(claim: Claim, source_line: SourceLine) -> PrintedProgram:
    program = claim.subject.program
    namer = Namer()
    blocks = {name: coq_name(namer.fresh(name)) for name in program.globals}
    functions = {name: coq_name(namer.fresh(name)) for name in function_numbers(program)}

    def printed(name: str, function: tree.Function) -> PrintedFunction:
        namer = Namer()
        names = {r: coq_name(namer.fresh(r.name)) for r in subtrees.registers(function)}
        body = _Printer(blocks, functions, names, source_line).statement(function.body, 2)
        numbers = {name: register.number for register, name in names.items()}
        return PrintedFunction(name, numbers, [names[p] for p in function.parameters], body)

    initialisers = tree.Seq(tuple(g.initialiser for g in initialised_globals(claim)))
    return PrintedProgram(
        module_name(claim),
        list(blocks.values()),
        list(functions.values()),
        [printed(functions[name], function) for name, function in program.functions.items()],
        printed("setup", tree.Function("setup", (), initialisers)),
    )


def _rational(value: Fraction) -> str:
    return f"(Qmake {integer(value.numerator)} {value.denominator})"


def _constant(constant: tree.Constant) -> str:
    match constant:
        case tree.Rational(value):
            return f"(Rational {_rational(value)})"
        case tree.PiPower(factor, power):
            return f"(PiPower {_rational(factor)} {integer(power)})"
        case tree.Root(factor, radicand):
            return f"(Root {_rational(factor)} {_rational(radicand)})"
        case tree.Cosine(half_turns):
            return f"(Cosine {_rational(half_turns)})"


def _margin(indent: int) -> str:
    return " " * min(indent, _DEEPEST_INDENT)


def _wrapped(text: str, indent: int) -> str:
    """Breaks a long statement at its spaces."""
    lines = [""]
    for word in text.split():
        if lines[-1] and len(_margin(indent)) + len(lines[-1]) + len(word) + 6 > _WIDTH:
            lines.append("")
        lines[-1] += f" {word}"
    return f"\n{_margin(indent)}   ".join(lines).lstrip()


class _Printer:
    def __init__(
        self,
        blocks: Mapping[str, str],
        functions: Mapping[str, str],
        registers: Mapping[tree.Register, str],
        source_line: SourceLine,
    ) -> None:
        self.blocks, self.functions, self.registers = blocks, functions, registers
        self.source_line = source_line
        self.quoted: tuple[str, int] | None = None

    def operands(self, *expressions: tree.Expr) -> str:
        return " ".join(map(self.expression, expressions))

    def expression(self, e: tree.Expr) -> str:
        """In parentheses, unless it is one word."""
        match e:
            case tree.Null():
                return "Enull"
            case tree.Var(register):
                return f"${self.registers[register]}"
        return f"({self._compound(e)})"

    def _compound(self, e: tree.Expr) -> str:
        match e:
            case tree.Null() | tree.Var():
                return self.expression(e)
            case tree.Int(value):
                return f"Eint {integer(value)}"
            case tree.Real(precision, written, meant) if meant == tree.Rational(written):
                return f"literal {precision.value} {_rational(written)}"
            case tree.Real(precision, written, meant):
                return f"Ereal {precision.value} {_rational(written)} {_constant(meant)}"
            case tree.GlobalAddress(name):
                return f"Eglobal {self.blocks[name]}block"
            case tree.FunctionAddress(name):
                return f"Efunction {self.functions[name]}id"
            case tree.Load(type, address):
                return f"Eload {scalar(type)} {self.operands(address)}"
            case tree.IntBinary() | tree.RealBinary():
                return self._binary(e)
            case tree.RealUnary(function, precision, operand):
                return f"Ereal_fn {function.value} {precision.value} {self.operands(operand)}"
            case tree.Compare(relation, left, right):
                return f"Ecompare {relation.value} {self.operands(left, right)}"
            case tree.Cond(test, yes, no):
                return f"Econd {self.operands(test, yes, no)}"
            case tree.ToInt(type, operand):
                return f"Eto_int {type.value} {self.operands(operand)}"
            case tree.ToReal(precision, operand):
                return f"Eto_real {precision.value} {self.operands(operand)}"
            case tree.Shift(pointer, unit, count):
                return f"Eshift {self.operands(pointer)} {integer(unit)} {self.operands(count)}"
            case tree.Distance(unit, left, right):
                return f"Edistance {integer(unit)} {self.operands(left, right)}"
            case tree.Input(stream, index):
                return f"Einput {stream}%positive {self.operands(index)}"
        assert_never(e)

    def _binary(self, e: tree.IntBinary | tree.RealBinary) -> str:
        left, right = self.expression(e.left), self.expression(e.right)
        if isinstance(e, tree.IntBinary):
            constructor, dot, type = "Eint_op", "", e.type.value
        else:
            constructor, dot, type = "Ereal_op", ".", e.precision.value
        if e.op.name in _INFIX:
            return f"{left} {_INFIX[e.op.name]}{dot}[{type}] {right}"
        return f"{constructor} {e.op.value} {type} {left} {right}"

    def statement(self, s: tree.Stmt, indent: int) -> str:
        """Its first line is not indented. A comment quotes each new line of the source."""
        comment = "" if isinstance(s, tree.Seq | tree.Block) else self._comment(s.span, indent)
        head, *parts = self._parts(s)
        assert isinstance(head, str)
        if isinstance(s, tree.Seq) and s.statements:
            lines = (
                f"\n{_margin(indent + 2)}{self.statement(one, indent + 2)}" for one in s.statements
            )
            return f"sequence [{';'.join(lines)}]"
        inner = (f"\n{_margin(indent + 2)}({self.statement(p, indent + 3)})" for p in parts)
        return comment + _wrapped(head, indent) + "".join(inner)

    def _comment(self, span: Span, indent: int) -> str:
        if not span.line or self.quoted == (span.file, span.line):
            return ""
        self.quoted = span.file, span.line
        text = coq_comment(self.source_line(span).strip()[:_WIDTH])
        return f"(* line {span.line}{': ' * bool(text)}{text} *)\n{_margin(indent)}"

    def _parts(self, s: tree.Stmt) -> tuple[str, *tuple[tree.Stmt, ...]]:
        """The text of a statement, then the statements that are its last arguments."""
        match s:
            case tree.Seq():
                return ("Sskip",)
            case tree.If(test, yes, no):
                return f"Sif {self.operands(test)}", yes, no
            case tree.Loop(test, body, step):
                return f"Sloop {self.operands(test)}", body, step
            case tree.Block(label, body):
                return f"Sblock {label}%positive", body
            case tree.Local(pointer, size, scope):
                return f"Slocal {self.registers[pointer]} {self.operands(size)}", scope
            case tree.Set(target, value):
                return (f"{self.registers[target]} <- {self._compound(value)}",)
            case tree.Unset(target):
                return (f"Sunset {self.registers[target]}",)
            case tree.Store(type, address, value):
                return (f"Sstore {scalar(type)} {self.operands(address, value)}",)
            case tree.Break():
                return ("Sbreak",)
            case tree.Continue():
                return ("Scontinue",)
            case tree.Goto(label):
                return (f"Sgoto {label}%positive",)
            case tree.Return(results):
                return (f"Sreturn {self._values(results)}",)
            case tree.Call(targets, callee, arguments):
                receivers = coq_list(self.registers[target] for target in targets)
                return (f"Scall {receivers} {self.operands(callee)} {self._values(arguments)}",)
            case tree.Malloc(pointer, size):
                return (f"Smalloc {self.registers[pointer]} {self.operands(size)}",)
            case tree.Free(freed):
                return (f"Sfree {self.operands(freed)}",)
            case tree.Zero(address, size):
                return (f"Szero {self.operands(address, size)}",)
            case tree.Copy(may_overlap, to, source, size):
                return (f"Scopy {str(may_overlap).lower()} {self.operands(to, source, size)}",)
            case tree.Freeze(frozen):
                return (f"Sfreeze {self.operands(frozen)}",)
            case tree.Discard(values):
                return (f"Sdiscard {self._values(values)}",)
            case tree.Choose(target, low, high):
                return (f"Schoose {self.registers[target]} {integer(low)} {integer(high)}",)
            case tree.Observe(label):
                return (f"Sobserve {label}%positive",)
            case tree.Abort():
                return ("Sabort",)
        assert_never(s)

    def _values(self, expressions: Iterable[tree.Expr]) -> str:
        return coq_list(map(self._compound, expressions))
