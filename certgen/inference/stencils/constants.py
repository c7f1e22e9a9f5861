"""The names that a body has for its constants: macros, and variables that never change."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from math import isclose, nan

import sympy

from certgen import tree
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.frontend import traverse
from certgen.frontend.folding import integer_value, is_constant
from certgen.frontend.load import Loaded
from certgen.frontend.model import Known, ScopedAnnotation, Subject
from certgen.inference.stencils.forms import Expr, Form, Forms
from certgen.provers.loops.expressions import real
from certgen.provers.loops.path import Path
from certgen.provers.polynomial import polynomial

_ARITHMETIC = re.compile(r"(?!.*\*\s*\*)[-+*/() ]*\d([-+*/(). \d]|(?<=[\d.])[eE]-?\d\d?(?!\d))*")
_PADDINGS = (0, 1, 2, -1)
_FIRST_REGISTER = 1 << 30


def form_of(term: Term, cells: Mapping[t.Element, Form], domain: Forms) -> Form:
    """A real variable becomes the symbol of its name."""
    match term:
        case t.Number(value):
            return Form.of(sympy.Rational(value))
        case t.Pi():
            return Form.of(sympy.pi)
        case t.Variable(name):
            return Form.of(sympy.Symbol(name))
        case t.Element():
            return cells[term]
        case t.Promote(operand) if (whole := polynomial(operand).value) is not None:
            return Form.of(whole)
        case t.Unary(function, operand):
            return domain.unary(function, tree.Precision.DOUBLE)(form_of(operand, cells, domain))
        case t.Binary(operator, left, right) if operator.name in tree.RealOp.__members__:
            operation = domain.binary(tree.RealOp[operator.name], tree.Precision.DOUBLE)
            return operation(form_of(left, cells, domain), form_of(right, cells, domain))
        case t.Power(base, exponent):
            power = domain.binary(tree.RealOp.POW, tree.Precision.DOUBLE)
            return power(form_of(base, cells, domain), form_of(exponent, cells, domain))
    return Form(None)


def constant_of(term: Term) -> Expr | None:
    return form_of(term, {}, Forms({})).constant


def _value_of(constant: tree.Expr) -> float:
    """NaN if it is not plain arithmetic."""
    domain = Forms({})

    def form(e: tree.Expr) -> Form:
        match e:
            case tree.Real():
                return domain.literal(e)
            case tree.RealBinary(op, precision, left, right):
                return domain.binary(op, precision)(form(left), form(right))
            case tree.RealUnary(function, precision, operand):
                return domain.unary(function, precision)(form(operand))
            case tree.ToReal(_, operand) if (whole := integer_value(operand)) is not None:
                return Form.of(whole)
        return Form(None)

    return nan if (value := form(constant).constant) is None else float(value)


def mention_of_globals(loaded: Loaded, function: str) -> str:
    """A comment for the end of a contract, which sees only the globals that it mentions."""
    subject = loaded.subject(function)
    text = loaded.text_of(subject.program.functions[function].span.file)
    declarations = re.findall(r"^(?:static|const|double|float|int)\b[^;{(]*", text, re.MULTILINE)
    words = re.findall(r"[A-Za-z_]\w*", " ".join(declarations))
    return " // " + " ".join([*words, *filter(str.isidentifier, subject.program.globals)])


class Macros:
    """Those that stand for plain arithmetic, and constant globals: the tree names neither."""

    def __init__(self, loaded: Loaded, subject: Subject) -> None:
        function = subject.program.functions[subject.name]
        text = loaded.text_of(function.span.file)
        lines = text.split("\n")[: max(node.span.line for node in traverse.walk(function))]
        self._words = [re.findall(r"[A-Za-z_]\w*", line) for line in ["", *lines]]
        words = dict.fromkeys(word for line in self._words for word in line)
        self.order = {sympy.Symbol(word): place for place, word in enumerate(words)}
        """Where each name first stands."""
        names = [w for w in words if w.isupper() or re.search(rf"#\s*define\s+{w}\s", text)]
        self.reals: dict[str, float] = {}
        self.integers: dict[str, int] = {}
        texts = subject.annotations[-1].annotation.expand(names)
        for name, expanded in zip(names, texts, strict=True):
            expanded = re.sub(r"(?<=[\d.])[fFlLuU]+\b", "", expanded).strip()
            with suppress(sympy.SympifyError, TypeError):
                if _ARITHMETIC.fullmatch(expanded) and re.search(r"[.eE]", expanded):
                    self.reals[name] = float(sympy.sympify(expanded))
                elif _ARITHMETIC.fullmatch(expanded):
                    self.integers[name] = int(sympy.sympify(expanded))
        self._rewritten: dict[int, tree.Stmt] = {}
        """What a run learns is kept by the identity of a statement."""
        self.reals |= {
            name: _value_of(binding.value)
            for scoped in subject.annotations
            for name, binding in scoped.scope.items()
            if scoped.label is None
            and isinstance(binding, Known)
            and isinstance(binding.type, tree.Precision)
        }

    def named(self, s: tree.Stmt, path: Path) -> tuple[tree.Stmt, dict[tree.Register, Term]]:
        """With a register for each use of a real macro, and the values of those."""
        values: dict[tree.Register, Term] = {}

        def register(name: str, use: tree.Real | tree.RealBinary) -> tree.Node:
            own = tree.Register(_FIRST_REGISTER + [*self.reals].index(name), name, use.precision)
            values[own] = real(use, path.branch())
            return tree.Var(own)

        return self._rewritten.setdefault(id(s), self.replaced(s, register)), values

    def replaced(
        self, s: tree.Stmt, stand_in: Callable[[str, tree.Real | tree.RealBinary], tree.Node]
    ) -> tree.Stmt:
        """A use of a real macro is told by its line and its value."""

        def replacement(node: tree.Node) -> tree.Node | None:
            if not isinstance(node, tree.Store | tree.Set):
                return None
            last = max(part.span.line for part in traverse.walk(node))
            lines = self._words[node.span.line : last + 1]
            names = [word for words in lines for word in words if word in self.reals]
            return traverse.rewrite(node, lambda part: use(part, names)) if names else node

        def use(node: tree.Node, names: list[str]) -> tree.Node | None:
            if not isinstance(node, tree.Real | tree.RealBinary) or not is_constant(node):
                return None
            value = _value_of(node)
            name = next((name for name in names if isclose(value, self.reals[name])), None)
            if name is None:
                return None
            names.remove(name)
            return stand_in(name, node)

        return traverse.rewrite(s, replacement)

    def size(
        self, length: int, here: ScopedAnnotation, taken: Collection[Expr]
    ) -> tuple[Expr, int]:
        """A symbol, and what is added to it. Of equal ones, one not `taken` comes first."""
        sizes = {sympy.Symbol(name): value for name, value in self.integers.items()}
        for name, binding in here.scope.items():
            if isinstance(binding, Known) and isinstance(binding.value, tree.Int):
                sizes[sympy.Symbol(name)] = binding.value.value
        for padding in _PADDINGS:
            for size in sorted(sizes, key=taken.__contains__):
                if sizes[size] + padding == length:
                    return size, padding
        return sympy.Symbol(str(length)), 0
