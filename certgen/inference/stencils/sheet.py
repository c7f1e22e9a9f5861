"""A contract that is being written, and the claims that are proposed for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy

from certgen.errors import UnsupportedError
from certgen.frontend.model import Subject
from certgen.inference.stencils.forms import Expr

Orders = tuple[int, ...]
"""A derivative, as its order in each variable."""

_FUNCTION_NAMES = "uvwfgq"


def show(expression: Expr) -> str:
    """In the syntax of contracts."""
    spelt = sympy.sympify(expression).xreplace({sympy.pi: sympy.Symbol("\\pi")})
    return str(spelt).replace("**", "^").replace("Abs(", "fabs(")


def signed_sum(terms: Iterable[tuple[Expr, str]]) -> str:
    text = ""
    for factor, operand in terms:
        is_negative = factor.could_extract_minus_sign()
        size = -factor if is_negative else factor
        sign = (" - " if is_negative else " + ") if text else "-" * is_negative
        times = "" if size == 1 else f"{show(size)}*" if size.is_Atom else f"({show(size)})*"
        text += sign + times + operand
    return text or "0"


@dataclass(frozen=True)
class Goal:
    name: str
    texts: tuple[str, ...]
    """Ways to claim it, the strongest first."""


@dataclass(frozen=True)
class Proposal:
    """What one output seems to be. With no goals, `words` is only the nearest meaning."""

    words: str
    goals: tuple[Goal, ...] = ()
    caveats: tuple[str, ...] = ()
    """How the code differs from the meaning."""
    notes: tuple[str, ...] = ()


@dataclass
class Function:
    """A smooth function of the contract."""

    name: str
    variables: Sequence[str]
    smoothness: int = 0

    def at(self, point: Sequence[Expr | str], orders: Orders = ()) -> str:
        pairs = zip(self.variables, orders, strict=False)
        parts = "".join(f",{{{variable},{order}}}" for variable, order in pairs if order)
        arguments = ", ".join(x if isinstance(x, str) else show(x) for x in point)
        return (f"\\D[{self.name}{parts}]" if parts else self.name) + f"({arguments})"

    def label(self, orders: Orders) -> str:
        """Such as `u_xy`."""
        suffix = "".join(
            x.rstrip("_") * order for x, order in zip(self.variables, orders, strict=True)
        )
        return f"{self.name}_{suffix}" if suffix else self.name

    def everywhere(self, fact: str) -> str:
        return f"forall {{real {', '.join(self.variables)}}} {fact}"


class Sheet:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._expand = subject.annotations[-1].annotation.expand
        self._taken = {name for scoped in subject.annotations for name in scoped.scope}
        self._taken |= subject.program.functions.keys()
        self._functions: dict[str, Function] = {}
        self.constants: dict[str, None] = {}
        self._requires: dict[str, None] = {}
        self._assumptions: dict[str, None] = {}
        self._samples: dict[str, str] = {}

    def free(self, name: str) -> str:
        """A name that hides no C name and is no macro."""
        is_taken = name in self._taken or self._expand([name])[0].strip() != name
        return self.free(name + "_") if is_taken else name

    def quantified(self, name: str) -> str:
        return self.free(name)

    def constant(self, name: str) -> Expr:
        self.constants[self.free(name)] = None
        return sympy.Symbol(self.free(name))

    def function(self, source: str, variables: str, name: str | None = None) -> Function:
        """The one that the array or callback `source` samples."""
        if source not in self._functions:
            used = {function.name for function in self._functions.values()}
            plain = (x for x in _FUNCTION_NAMES if x not in used and self.free(x) == x)
            name = name or next(plain, self.free(f"u{len(used)}"))
            self._functions[source] = Function(name, [*map(self.quantified, variables)])
        if len(self._functions[source].variables) != len(variables):
            raise UnsupportedError(f"`{source}` is read in two ways")
        return self._functions[source]

    def require(self, fact: str) -> None:
        self._requires[fact] = None

    def require_positive(self, quantity: Expr) -> None:
        if quantity.free_symbols:
            self.require(f"{show(quantity)} > 0")

    def assume(self, fact: str) -> None:
        self._assumptions[fact] = None

    def sample(
        self, array: str, cell: str, indices: Sequence[Expr], lengths: Sequence[Expr]
    ) -> str:
        """How a hypothesis speaks of a cell of an input."""
        return cell

    def assume_samples(self, array: str, fact: str) -> None:
        if self._samples.setdefault(array, fact) != fact:
            raise UnsupportedError(f"`{array}` is read in two ways")
        self.assume(fact)

    def bound(self, function: Function, orders: Orders) -> Expr:
        """A constant that is assumed to bound this derivative."""
        function.smoothness = max(function.smoothness, sum(orders))
        is_plain = len(orders) == 1 and len(self._functions) == 1
        bound = self.constant(f"M{orders[0]}" if is_plain else f"M{function.label(orders)}")
        size = f"fabs({function.at(function.variables, orders)})"
        self.assume(function.everywhere(f"{size} <= {bound}"))
        return bound

    def placed(self, claims: Sequence[tuple[str, str]]) -> tuple[str, dict[int, str]]:
        """What stands before the function, and inside it. Each claim comes with its output."""
        return self.text(clause for _, clause in claims), {}

    def text(self, claims: Iterable[str]) -> str:
        lines = [
            f"C({f.smoothness}) real {f.name}({', '.join(f'real {x}' for x in f.variables)})"
            for f in self._functions.values()
        ]
        lines += [f"real {', '.join(self.constants)}"] if self.constants else []
        lines += [f"requires {fact}" for fact in self._requires]
        lines += [f"assume {fact}" for fact in self._assumptions]
        return "\n".join(f"{line};" for line in (*lines, *claims))
