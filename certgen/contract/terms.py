"""The typed terms of a contract. Names are resolved, and macros and `let`s are expanded.

Arithmetic is mathematical. An integer meets a real only through `Promote`.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

from certgen.tree import IntType, Precision, RealFn, RealOp, Register, Relation


class Sort(Enum):
    BOOL = "bool"
    INT = "int"
    REAL = "real"
    COMPLEX = "complex"
    MACHINE = "machine"
    """A `number` of `Spec/Repeatable.v`. Only provers make these."""


class Moment(Enum):
    """Which state a read sees."""

    ENTRY = "entry"
    CLAIM = "claim"
    """Where the claim stands: on exit, or at its place in the body."""


@dataclass(frozen=True, slots=True)
class Start:
    """The start of a global, or of the object that a pointer parameter points to on entry."""

    name: str
    is_global: bool


@dataclass(frozen=True, slots=True)
class Held:
    """The address in a register where the claim stands. On exit, register 1 is `\\result`."""

    register: Register


@dataclass(frozen=True, slots=True)
class Plus:
    """`count` units of `unit` bytes on. A row of a variable-length array is in the count."""

    base: Place
    unit: int
    count: Term


@dataclass(frozen=True, slots=True)
class Follow:
    """The address that is stored at `base`."""

    base: Place


Place = Start | Held | Plus | Follow


@dataclass(frozen=True, slots=True)
class Number:
    value: Fraction
    sort: Sort


@dataclass(frozen=True, slots=True)
class Pi:
    pass


@dataclass(frozen=True, slots=True)
class ImaginaryUnit:
    pass


@dataclass(frozen=True, slots=True)
class Truth:
    value: bool


@dataclass(frozen=True, slots=True)
class Variable:
    """A parameter's value on entry, a contract's constant, or a bound variable.

    Names are unique within a claim: a bound variable that hides another is renamed.
    """

    name: str
    sort: Sort


@dataclass(frozen=True, slots=True)
class Read:
    type: IntType | Precision
    place: Place
    moment: Moment


@dataclass(frozen=True, slots=True)
class Local:
    """A register where the claim stands. On exit, registers 1, 2, ... are `\\result`."""

    register: Register


@dataclass(frozen=True, slots=True)
class Promote:
    operand: Term
    sort: Sort


class Operator(Enum):
    ADD = "+"
    SUB = "-"
    MUL = "*"
    DIV = "/"
    """Of reals or complex numbers."""
    QUOT = "quot"
    """C's division of integers."""
    REM = "%"
    MIN = "min"
    MAX = "max"


@dataclass(frozen=True, slots=True)
class Binary:
    operator: Operator
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Power:
    """The exponent is an integer."""

    base: Term
    exponent: Term


@dataclass(frozen=True, slots=True)
class Unary:
    """`NEG` and `ABS` apply to every sort of number, and the rest to reals."""

    function: RealFn
    operand: Term


@dataclass(frozen=True, slots=True)
class Compare:
    relation: Relation
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Not:
    operand: Term


class Connective(Enum):
    AND = "&&"
    OR = "||"
    IMPLIES = "==>"


@dataclass(frozen=True, slots=True)
class Logic:
    connective: Connective
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Cond:
    test: Term
    yes: Term
    no: Term


@dataclass(frozen=True, slots=True)
class Forall:
    """A range is the left side of an implication in `body`."""

    variables: tuple[Variable, ...]
    body: Term


@dataclass(frozen=True, slots=True)
class SmoothFunction:
    """`C(smoothness) real name(real argument, ...)`."""

    name: str
    arguments: tuple[str, ...]
    smoothness: int


@dataclass(frozen=True, slots=True)
class Apply:
    """A derivative at a point, with one order for each argument. All 0 gives the function."""

    function: SmoothFunction
    orders: tuple[int, ...]
    arguments: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Integral:
    function: SmoothFunction
    low: Term
    high: Term


@dataclass(frozen=True, slots=True)
class Sum:
    """Of the real `body`, over `low <= index < high`. Only provers make these."""

    index: Variable
    low: Term
    high: Term
    body: Term


@dataclass(frozen=True, slots=True)
class Element:
    """A named function of integers: a part of a `Stream`, or to a prover an array on entry."""

    name: str
    indices: tuple[Term, ...]
    sort: Sort


class Origin(Enum):
    """How a real number gets into a machine's run, by its name in `Spec/Repeatable.v`."""

    GIVEN = "given"
    RECEIVED = "received"
    WRITTEN = "written"
    """A literal. Its operands are what is written and what is meant."""


@dataclass(frozen=True, slots=True)
class Rounded:
    """The result of one operation in a machine's run. Only provers make these."""

    operation: RealOp | RealFn | Origin
    precision: Precision
    operands: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class OrderTerm:
    """One `O(...)`: a product of powers of steps. `text` is as written, such as `dx^2`."""

    text: str
    steps: tuple[tuple[Term, int], ...]


@dataclass(frozen=True, slots=True)
class BigO:
    """`error == O(...) + O(...)`."""

    error: Term
    terms: tuple[OrderTerm, ...]


@dataclass(frozen=True, slots=True)
class View:
    """An `input` or `output` vector: where each entry lies, in terms of `indices`."""

    name: str
    indices: tuple[Variable, ...]
    shape: tuple[Term, ...]
    precision: Precision
    real: Place
    imaginary: Place | None
    moment: Moment


@dataclass(frozen=True, slots=True)
class Stream:
    """An `input` inside a body. Its parts are `tree.Input` streams, in row-major order."""

    name: str
    shape: tuple[Term, ...]
    real: int
    imaginary: int | None

    @property
    def parts(self) -> dict[int, str]:
        """For each of its streams, the name of the `Element` that is one entry of that."""
        return {part: f"{self.name}#input{part}" for part in (self.real, self.imaginary) if part}


class TransformKind(Enum):
    DFT = "dft"
    DFT_PLUS = "dft_plus"
    IDFT = "idft"
    DCT1 = "dct1"
    DCT2 = "dct2"
    DCT3 = "dct3"
    DCT4 = "dct4"
    DST1 = "dst1"
    DST2 = "dst2"
    DST3 = "dst3"
    DST4 = "dst4"


@dataclass(frozen=True, slots=True)
class Transform:
    kind: TransformKind
    operand: Vector


@dataclass(frozen=True, slots=True)
class Scaled:
    factor: Term
    operand: Vector


Vector = View | Stream | Transform | Scaled


@dataclass(frozen=True, slots=True)
class Entry:
    """One entry of a vector, as a complex number."""

    vector: Vector
    index: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class VectorsEqual:
    left: Vector
    right: Vector


class MeasureKind(Enum):
    MEAN = "mean"
    MAX_ABS = "max_abs"
    LIPSCHITZ = "lipschitz"
    ROUND_ERROR = "round_error"
    ERROR = "error"
    ERROR_BETWEEN = "error_between"
    MACHINE = "machine"
    EXACT = "exact"
    """Beside `\\machine`, what a plain read means. Contracts do not spell it."""


SOLUTION_ERRORS = frozenset({MeasureKind.ERROR, MeasureKind.ERROR_BETWEEN})
"""The distances from the true solution of an equation."""
ERRORS = SOLUTION_ERRORS | {MeasureKind.ROUND_ERROR}


@dataclass(frozen=True, slots=True)
class Measure:
    """`MACHINE` and `EXACT` apply to one cell or `\\result`, and `ROUND_ERROR` does so too."""

    kind: MeasureKind
    operand: Vector | Term
    order: int = 1
    """Of the derivative that `LIPSCHITZ` bounds. Above 1 it is spelt `\\derivative_bound`."""

    @property
    def name(self) -> str:
        return self.kind.value if self.order == 1 else "derivative_bound"


class Boundary(Enum):
    PERIODIC = "periodic"
    DIRICHLET = "dirichlet"
    NEUMANN = "neumann"


@dataclass(frozen=True, slots=True)
class Axis:
    name: str
    boundary: Boundary
    length: Term


@dataclass(frozen=True, slots=True)
class Derivative:
    """`coefficient` times a derivative, with one order for each axis."""

    coefficient: Term
    orders: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Solves:
    """The sum of `on_output`, applied to `output`, equals that of `on_input` on `input`."""

    output: View
    input: View | Stream
    on_output: tuple[Derivative, ...]
    on_input: tuple[Derivative, ...]
    axes: tuple[Axis, ...]
    order: int | None


Term = (
    Number
    | Pi
    | ImaginaryUnit
    | Truth
    | Variable
    | Read
    | Local
    | Promote
    | Binary
    | Power
    | Unary
    | Compare
    | Not
    | Logic
    | Cond
    | Forall
    | Apply
    | Integral
    | Sum
    | Element
    | Rounded
    | BigO
    | Entry
    | VectorsEqual
    | Measure
    | Solves
)
