"""Real values: terms that keep the shape of the code, with their integers in normal form."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.provers.loops.conditions import Condition, formula_of
from certgen.provers.polynomial import Polynomial, lift, opaque, polynomial, variable
from certgen.tree import RealFn

LinearForm = dict[Term | None, Fraction]
"""The factor of each part that is not linear. The constant is under None."""


_MOST_TERMS = 200
_RING = {
    Operator.ADD: Polynomial.__add__,
    Operator.SUB: Polynomial.__sub__,
    Operator.MUL: Polynomial.__mul__,
    Operator.DIV: Polynomial.__mul__,
}


def of_integer(value: Polynomial) -> Term:
    return build.promote(value.term, Sort.REAL)


def literal(constant: tree.Constant) -> Term | None:
    """The twin of `literal` in `Loops/Operations.v`."""
    match constant:
        case tree.Rational(value):
            return _fraction(value)
        case tree.PiPower(factor, 1):
            return t.Binary(Operator.MUL, _fraction(factor), t.Pi())
        case tree.PiPower(factor, 2):
            return t.Binary(Operator.MUL, _fraction(factor), t.Binary(Operator.MUL, t.Pi(), t.Pi()))
        case tree.PiPower(factor, -1):
            return t.Binary(Operator.DIV, _fraction(factor), t.Pi())
        case tree.Root(factor, radicand):
            root = t.Unary(RealFn.SQRT, _fraction(radicand))
            return t.Binary(Operator.MUL, _fraction(factor), root)
        case tree.Cosine(turns):
            return t.Unary(RealFn.COS, t.Binary(Operator.MUL, _fraction(turns), t.Pi()))
    return None


def _fraction(value: Fraction) -> Term:
    if value.denominator == 1:
        return build.real(value)
    return t.Binary(Operator.DIV, build.real(value.numerator), build.real(value.denominator))


def map_parts(term: Term, change: Callable[[Term], Term]) -> Term:
    """`term` with each of its own operands changed."""
    match term:
        case t.Binary(operator, left, right):
            return t.Binary(operator, change(left), change(right))
        case t.Variable() | t.Number():
            return term
        case t.Compare(relation, left, right):
            return t.Compare(relation, change(left), change(right))
        case t.Logic(connective, left, right):
            return t.Logic(connective, change(left), change(right))
        case t.Unary(operand=operand) | t.Promote(operand=operand) | t.Not(operand=operand):
            return replace(term, operand=change(operand))
        case t.Power(base, exponent):
            return t.Power(change(base), change(exponent))
        case t.Cond(test, yes, no):
            return t.Cond(change(test), change(yes), change(no))
        case t.Apply(function, orders, arguments):
            return t.Apply(function, orders, tuple(map(change, arguments)))
        case t.Element(name, indices, sort):
            return t.Element(name, tuple(map(change, indices)), sort)
        case t.Rounded(operation, precision, operands):
            return t.Rounded(operation, precision, tuple(map(change, operands)))
        case t.Measure(kind, operand) if not isinstance(operand, t.Vector):
            return t.Measure(kind, change(operand))
        case t.Integral(function, low, high):
            return t.Integral(function, change(low), change(high))
        case t.Sum(index, low, high, body):
            return t.Sum(index, change(low), change(high), change(body))
        case t.Forall(variables, body):
            return t.Forall(variables, change(body))
        case t.BigO(error, terms):
            steps = (tuple((change(step), power) for step, power in o.steps) for o in terms)
            changed = (replace(o, steps=new) for o, new in zip(terms, steps, strict=True))
            return t.BigO(change(error), tuple(changed))
    return term


def substitute(term: Term, values: Mapping[str, Polynomial]) -> Term:
    """Replaces integer variables."""
    if isinstance(term, t.Promote) and build.sort_of(term.operand) is Sort.INT:
        return of_integer(polynomial(term.operand).substitute(values))
    if isinstance(term, t.Binary | t.Variable) and build.sort_of(term) is Sort.INT:
        return polynomial(term).substitute(values).term
    return map_parts(term, lambda part: substitute(part, values))


def replace_terms(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces variables, elements and norms."""
    if isinstance(term, t.Variable | t.Element | t.Measure) and term in values:
        return values[term]
    return map_parts(term, lambda part: replace_terms(part, values))


def names_in(term: Term) -> frozenset[str]:
    """Of the free variables and the arrays."""
    if isinstance(term, t.Variable):
        return frozenset([term.name])
    names = frozenset().union(*map(names_in, _parts(term)))
    match term:
        case t.Element(name):
            return names | {name}
        case t.Sum(index):
            return names - {index.name}
        case t.Forall(variables):
            return names - {variable.name for variable in variables}
        case t.Measure() | t.Read() | t.Entry():
            return frozenset(variable.name for variable in walk.free_variables(term))
    return names


def same(a: Term, b: Term, holds: Callable[[Condition], bool]) -> bool:
    """Whether two terms differ only in scalars that are equal: the twin of the tactic `same`."""
    if a == b:
        return True
    x, y = _integer_in(a), _integer_in(b)
    if x and y:
        condition = formula_of(t.Compare(tree.Relation.EQ, x, y))
        return isinstance(condition, Condition) and holds(condition)
    if isinstance(a, t.Sum) and isinstance(b, t.Sum):
        b = replace(
            b, index=a.index, body=substitute(b.body, {b.index.name: variable(a.index.name)})
        )
    if isinstance(a, t.Compare) and (test := formula_of(a)) and test == formula_of(b):
        return True
    parts_a, parts_b = _parts(a), _parts(b)
    if map_parts(a, _blank) == map_parts(b, _blank) and all(
        same(p, q, holds) for p, q in zip(parts_a, parts_b, strict=True)
    ):
        return True
    return (expanded := _expanded(a)) is not None and expanded == _expanded(b)


def _expanded(term: Term) -> Polynomial | None:
    """As `ring` sees plain arithmetic on scalars, to which each reciprocal is one more unknown."""
    match term:
        case t.Number(value, Sort.REAL):
            return lift(int(value)) if value.denominator == 1 else _expanded(_fraction(value))
        case t.Variable(sort=Sort.REAL):
            return opaque(term)
        case t.Promote(operand) if all(atom.is_variable for atom in polynomial(operand).atoms):
            return polynomial(operand)
        case t.Unary(RealFn.NEG, operand):
            return (inner := _expanded(operand)) and -inner
        case t.Binary(operator, left, right) if (a := _expanded(left)) and (b := _expanded(right)):
            b = opaque(t.Power(right, build.integer(-1))) if operator is Operator.DIV else b
            if len(a.terms) * len(b.terms) < _MOST_TERMS and operator in _RING:
                return _RING[operator](a, b)
    return None


def cancels(term: Term) -> bool:
    """Whether it is zero by additions and subtractions alone, as a compensation for rounding is."""
    counts: Counter[Term] = Counter()
    pending = [(term, 1)]
    for part, sign in pending:
        if isinstance(part, t.Binary) and part.operator in (Operator.ADD, Operator.SUB):
            pending += [
                (part.left, sign),
                (part.right, sign if part.operator is Operator.ADD else -sign),
            ]
        elif part != build.real(0):
            counts[part] += sign
    return not any(counts.values())


def _blank(_: Term) -> Term:
    return t.Pi()


def _parts(term: Term) -> list[Term]:
    if isinstance(term, t.Binary):
        return [term.left, term.right]
    parts: list[Term] = []

    def keep(part: Term) -> Term:
        parts.append(part)
        return part

    map_parts(term, keep)
    return parts


def _integer_in(term: Term) -> Term | None:
    if isinstance(term, t.Number) and term.value.denominator == 1:
        return build.integer(int(term.value))
    inner = term.operand if isinstance(term, t.Promote) else term
    return inner if build.sort_of(inner) is Sort.INT else None


def linear_form(term: Term) -> LinearForm:
    match term:
        case t.Number(value):
            return _combine(({None: value}, Fraction(1)))
        case t.Unary(RealFn.NEG, operand):
            return _combine((linear_form(operand), Fraction(-1)))
        case t.Binary(Operator.ADD | Operator.SUB as operator, left, right):
            sign = Fraction(1 if operator is Operator.ADD else -1)
            return _combine((linear_form(left), Fraction(1)), (linear_form(right), sign))
        case t.Binary(Operator.MUL | Operator.DIV as operator, left, right):
            a, b = linear_form(left), linear_form(right)
            if set(b) == {None}:
                scale = b[None] if operator is Operator.MUL else 1 / b[None]
                return _combine((a, scale))
            if operator is Operator.MUL and (set(a) <= {None} or not b):
                return _combine((b, a.get(None, Fraction(0))))
    return {term: Fraction(1)}


def _combine(*scaled: tuple[LinearForm, Fraction]) -> LinearForm:
    total: LinearForm = {}
    for form, scale in scaled:
        for part, factor in form.items():
            total[part] = total.get(part, Fraction(0)) + factor * scale
    return {part: factor for part, factor in total.items() if factor}


def factors(term: Term) -> list[Term]:
    """The term is not zero if none of these is: the twin of the tactic `nonzero`."""
    match term:
        case t.Binary(Operator.MUL | Operator.DIV, left, right):
            return factors(left) + factors(right)
        case t.Unary(RealFn.NEG | RealFn.ABS, operand) | t.Power(operand, t.Number()):
            return factors(operand)
        case t.Pi() | t.Unary(RealFn.EXP):
            return []
    return [term]


def signs_needed(term: Term) -> list[Term]:
    """The term is not negative if all of these hold: the twin of the tactic `nonnegative`."""
    match term:
        case t.Binary(Operator.MUL, left, right) if left == right:
            return []
        case t.Power(_, t.Number(2)) | t.Unary(RealFn.ABS | RealFn.SQRT):
            return []
        case t.Binary(Operator.ADD | Operator.MUL, left, right) | t.Cond(_, left, right):
            return signs_needed(left) + signs_needed(right)
        case t.Binary(Operator.DIV, left, right):
            return [*signs_needed(left), t.Compare(tree.Relation.LT, build.real(0), right)]
        case t.Sum(body=body):
            return signs_needed(body)
    return [t.Compare(tree.Relation.LE, build.real(0), term)]


def increment(total: Term, start: Term) -> Term | None:
    """What was added to `start` to give `total`, if only additions and subtractions were made."""
    if total == start:
        return build.real(0)
    match total:
        case t.Binary(Operator.ADD | Operator.SUB as operator, left, right) if left == start:
            return right if operator is Operator.ADD else t.Unary(RealFn.NEG, right)
        case t.Binary(Operator.ADD, left, right) if right == start:
            return left
        case t.Binary(Operator.ADD | Operator.SUB as operator, left, right):
            if added := increment(left, start):
                return t.Binary(operator, added, right)
            if operator is Operator.ADD and (added := increment(right, start)):
                return t.Binary(operator, left, added)
    return None


def is_larger(term: Term, limit: int) -> bool:
    """Whether it has more than `limit` nodes when written out."""
    pending = [term]
    while pending and limit >= 0:
        limit -= 1
        pending += _parts(pending.pop())
    return limit < 0
