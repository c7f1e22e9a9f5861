"""The syntax tree of a C program: the twin of `coq/C/Syntax.v`, which gives each node's gloss.

An enum's value is its Coq constructor. A node `Load` is Coq's `Eload`, `Store` is `Sstore`, and
so on. Positions and messages are for diagnostics and never affect a run.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction

from certgen.errors import Span


class IntType(Enum):
    BOOL = "Boolean"
    I8 = "I8"
    U8 = "U8"
    I16 = "I16"
    U16 = "U16"
    I32 = "I32"
    U32 = "U32"
    I64 = "I64"
    U64 = "U64"

    @property
    def size(self) -> int:
        return 1 if self is IntType.BOOL else int(self.value[1:]) // 8

    @property
    def signed(self) -> bool:
        return self.value.startswith("I")

    @property
    def min(self) -> int:
        return -(1 << (8 * self.size - 1)) if self.signed else 0

    @property
    def max(self) -> int:
        return 1 if self is IntType.BOOL else self.min + (1 << (8 * self.size)) - 1


class Precision(Enum):
    SINGLE = "Single"
    DOUBLE = "Double"
    EXTENDED = "Extended"

    @property
    def size(self) -> int:
        return {"Single": 4, "Double": 8, "Extended": 16}[self.value]


class PointerType(Enum):
    POINTER = "Tpointer"

    @property
    def size(self) -> int:
        return 8


Scalar = IntType | Precision | PointerType


class IntOp(Enum):
    ADD = "Iadd"
    SUB = "Isub"
    MUL = "Imul"
    DIV = "Idiv"
    REM = "Irem"
    AND = "Iand"
    OR = "Ior"
    XOR = "Ixor"
    SHL = "Ishl"
    SHR = "Ishr"


class RealOp(Enum):
    ADD = "Fadd"
    SUB = "Fsub"
    MUL = "Fmul"
    DIV = "Fdiv"
    POW = "Fpow"
    ATAN2 = "Fatan2"
    MIN = "Fmin"
    MAX = "Fmax"
    HYPOT = "Fhypot"
    MOD = "Fmod"


class RealFn(Enum):
    NEG = "Fneg"
    CONVERT = "Fconvert"
    ABS = "Fabs"
    SQRT = "Fsqrt"
    SIN = "Fsin"
    COS = "Fcos"
    TAN = "Ftan"
    ASIN = "Fasin"
    ACOS = "Facos"
    ATAN = "Fatan"
    SINH = "Fsinh"
    COSH = "Fcosh"
    TANH = "Ftanh"
    EXP = "Fexp"
    LOG = "Flog"
    LOG2 = "Flog2"
    LOG10 = "Flog10"
    FLOOR = "Ffloor"
    CEIL = "Fceil"
    ROUND = "Fround"
    TRUNC = "Ftrunc"


class Relation(Enum):
    EQ = "Ceq"
    NE = "Cne"
    LT = "Clt"
    LE = "Cle"
    GT = "Cgt"
    GE = "Cge"


@dataclass(frozen=True, slots=True)
class Rational:
    value: Fraction


@dataclass(frozen=True, slots=True)
class PiPower:
    """`factor * pi ** power`."""

    factor: Fraction
    power: int


@dataclass(frozen=True, slots=True)
class Root:
    """`factor * sqrt(radicand)`."""

    factor: Fraction
    radicand: Fraction


@dataclass(frozen=True, slots=True)
class Cosine:
    """`cos(half_turns * pi)`."""

    half_turns: Fraction


Constant = Rational | PiPower | Root | Cosine


@dataclass(frozen=True, slots=True)
class Register:
    """A scalar local or temporary. Its number, from 1, is unique within its function."""

    number: int
    name: str
    type: Scalar


@dataclass(frozen=True, slots=True)
class Node:
    span: Span = field(compare=False, repr=False, kw_only=True, default=Span(""))


@dataclass(frozen=True, slots=True)
class Int(Node):
    value: int


@dataclass(frozen=True, slots=True)
class Real(Node):
    precision: Precision
    written: Fraction
    meant: Constant


@dataclass(frozen=True, slots=True)
class Null(Node):
    pass


@dataclass(frozen=True, slots=True)
class GlobalAddress(Node):
    """Coq's `Eglobal`. `name` is a key of `Program.globals`."""

    name: str


@dataclass(frozen=True, slots=True)
class FunctionAddress(Node):
    """Coq's `Efunction`. `name` is a key of `Program.functions`, or a contract's function."""

    name: str


@dataclass(frozen=True, slots=True)
class Var(Node):
    register: Register


@dataclass(frozen=True, slots=True)
class Load(Node):
    type: Scalar
    address: Expr


@dataclass(frozen=True, slots=True)
class IntBinary(Node):
    """Coq's `Eint_op`."""

    op: IntOp
    type: IntType
    left: Expr
    right: Expr


@dataclass(frozen=True, slots=True)
class RealBinary(Node):
    """Coq's `Ereal_op`."""

    op: RealOp
    precision: Precision
    left: Expr
    right: Expr


@dataclass(frozen=True, slots=True)
class RealUnary(Node):
    """Coq's `Ereal_fn`."""

    function: RealFn
    precision: Precision
    operand: Expr


@dataclass(frozen=True, slots=True)
class Compare(Node):
    relation: Relation
    left: Expr
    right: Expr


@dataclass(frozen=True, slots=True)
class Cond(Node):
    test: Expr
    yes: Expr
    no: Expr


@dataclass(frozen=True, slots=True)
class ToInt(Node):
    type: IntType
    operand: Expr


@dataclass(frozen=True, slots=True)
class ToReal(Node):
    precision: Precision
    operand: Expr


@dataclass(frozen=True, slots=True)
class Shift(Node):
    """`pointer` moved on by `count` units of `unit` bytes. `unit` may be negative."""

    pointer: Expr
    unit: int
    count: Expr


@dataclass(frozen=True, slots=True)
class Distance(Node):
    unit: int
    left: Expr
    right: Expr


@dataclass(frozen=True, slots=True)
class Input(Node):
    stream: int
    index: Expr


Expr = (
    Int
    | Real
    | Null
    | GlobalAddress
    | FunctionAddress
    | Var
    | Load
    | IntBinary
    | RealBinary
    | RealUnary
    | Compare
    | Cond
    | ToInt
    | ToReal
    | Shift
    | Distance
    | Input
)


@dataclass(frozen=True, slots=True)
class Set(Node):
    target: Register
    value: Expr


@dataclass(frozen=True, slots=True)
class Unset(Node):
    target: Register


@dataclass(frozen=True, slots=True)
class Store(Node):
    type: Scalar
    address: Expr
    value: Expr


@dataclass(frozen=True, slots=True)
class Seq(Node):
    """Coq's `sequence`: `Sskip` when it is empty."""

    statements: tuple[Stmt, ...]


@dataclass(frozen=True, slots=True)
class If(Node):
    test: Expr
    yes: Stmt
    no: Stmt


class Role(Enum):
    """What a loop with a pragma stands for. Only the OpenMP build has any but the first."""

    ITERATIONS = "iterations"
    TEAM = "team"
    """One trip, through a `parallel` region."""
    SHARE = "share"
    """One trip, through work that the team does only once: a `for`, `single` or `section`."""
    MASTER = "master"


@dataclass(frozen=True, slots=True)
class Parallel:
    """An OpenMP `for` pragma. Coq runs the loop serially and does not see this."""

    span: Span
    shared: frozenset[Register]
    """The registers that the threads share, reduction variables apart."""
    private_objects: frozenset[Register]
    """Pointers to the local objects of which each thread has its own copy."""
    private_globals: frozenset[str] = frozenset()
    is_certain: bool = True
    """False where the loop may be serial, as with an `if` clause."""
    is_orphaned: bool = False
    """Whether it is parallel only when its function is called from a `parallel` region."""
    role: Role = Role.ITERATIONS
    ends_in_barrier: bool = False


@dataclass(frozen=True, slots=True)
class Loop(Node):
    test: Expr
    body: Stmt
    step: Stmt
    parallel: Parallel | None = field(compare=False, default=None)


@dataclass(frozen=True, slots=True)
class Break(Node):
    pass


@dataclass(frozen=True, slots=True)
class Continue(Node):
    pass


@dataclass(frozen=True, slots=True)
class Block(Node):
    label: int
    body: Stmt


@dataclass(frozen=True, slots=True)
class Goto(Node):
    label: int


@dataclass(frozen=True, slots=True)
class Return(Node):
    results: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Call(Node):
    targets: tuple[Register, ...]
    callee: Expr
    arguments: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Local(Node):
    pointer: Register
    size: Expr
    scope: Stmt


@dataclass(frozen=True, slots=True)
class Malloc(Node):
    pointer: Register
    size: Expr


@dataclass(frozen=True, slots=True)
class Free(Node):
    pointer: Expr


@dataclass(frozen=True, slots=True)
class Zero(Node):
    address: Expr
    size: Expr


@dataclass(frozen=True, slots=True)
class Copy(Node):
    may_overlap: bool
    target: Expr
    source: Expr
    size: Expr


@dataclass(frozen=True, slots=True)
class Freeze(Node):
    pointer: Expr


@dataclass(frozen=True, slots=True)
class Discard(Node):
    values: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Choose(Node):
    target: Register
    low: int
    high: int


@dataclass(frozen=True, slots=True)
class Observe(Node):
    label: int


@dataclass(frozen=True, slots=True)
class Abort(Node):
    """A run that gets here proves nothing. It refutes its claims only if `is_fault`."""

    reason: str
    is_fault: bool


Stmt = (
    Set
    | Unset
    | Store
    | Seq
    | If
    | Loop
    | Break
    | Continue
    | Block
    | Goto
    | Return
    | Call
    | Local
    | Malloc
    | Free
    | Zero
    | Copy
    | Freeze
    | Discard
    | Choose
    | Observe
    | Abort
)


@dataclass(frozen=True, slots=True)
class Function(Node):
    name: str
    parameters: tuple[Register, ...]
    body: Stmt


@dataclass(frozen=True, slots=True)
class Global(Node):
    """A global, a static local or a string literal."""

    name: str
    size: int
    initialiser: Stmt
    """Zeroes the object, stores its initial values, and freezes it if it is `const`."""
    keeps_initial_value: bool
    """Whether it is `const`, or `static` with nothing in the program that can write it."""


@dataclass(frozen=True, slots=True)
class Program:
    """The functions and globals that one function reaches. The n-th global is block n, from 1."""

    functions: dict[str, Function]
    globals: dict[str, Global]
    doubtful_copies: frozenset[tuple[str, int]] = frozenset()
    """The files and lines at which an uninitialised read may be a harmless copy of a struct."""
    exclusive_lines: frozenset[tuple[str, int]] = frozenset()
    """Those under an OpenMP `critical`, `atomic` or `ordered`."""
    team_lines: frozenset[tuple[str, int]] = frozenset()
    """Those under an OpenMP `parallel`, which each thread runs."""
