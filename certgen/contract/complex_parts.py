"""The real and imaginary parts of a term, where they can be written as terms. Trusted."""

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.tree import RealFn

ZERO, ONE = build.real(0), build.real(1)


def joined(real: Term, imaginary: Term) -> Term:
    return build.binary(
        Operator.ADD, real, build.binary(Operator.MUL, t.ImaginaryUnit(), imaginary)
    )


def split(term: Term) -> tuple[Term, Term] | None:
    """None for an entry of a transform, and for a complex divisor."""
    if build.sort_of(term) is not Sort.COMPLEX:
        return build.promote(term, Sort.REAL), ZERO
    match term:
        case t.Promote(operand):
            return split(operand)
        case t.ImaginaryUnit():
            return ZERO, ONE
        case t.Entry(t.View() as view, index):
            at = dict(zip(view.indices, index, strict=True))
            real, imaginary = (
                t.Read(view.precision, walk.substitute(place, at), view.moment) if place else ZERO
                for place in (view.real, view.imaginary)
            )
            return real, imaginary
        case t.Entry(t.Stream() as stream, (position, *others)):
            for length, inner in zip(stream.shape[1:], others, strict=True):
                position = build.plus(build.times(position, length), inner)
            entries = [t.Element(name, (position,), Sort.REAL) for name in stream.parts.values()]
            return entries[0], entries[1] if stream.imaginary else ZERO
        case t.Unary(RealFn.NEG, operand) if parts := split(operand):
            return _minus(ZERO, parts[0]), _minus(ZERO, parts[1])
        case t.Binary(operator, left, right) if (a := split(left)) and (b := split(right)):
            return _combine(operator, *a, *b)
        case t.Cond(test, yes, no) if (a := split(yes)) and (b := split(no)):
            return _choose(test, a[0], b[0]), _choose(test, a[1], b[1])
    return None


def as_real(term: Term) -> Term | None:
    """An integer or a real stays as it is."""
    if build.sort_of(term) is not Sort.COMPLEX:
        return term
    parts = split(term)
    return parts[0] if parts and parts[1] == ZERO else None


def _combine(operator: Operator, a: Term, b: Term, c: Term, d: Term) -> tuple[Term, Term] | None:
    """Of `a + I*b` and `c + I*d`."""
    match operator:
        case Operator.ADD:
            return _plus(a, c), _plus(b, d)
        case Operator.SUB:
            return _minus(a, c), _minus(b, d)
        case Operator.MUL:
            return _minus(_times(a, c), _times(b, d)), _plus(_times(a, d), _times(b, c))
        case Operator.DIV if d == ZERO:
            return t.Binary(operator, a, c), ZERO if b == ZERO else t.Binary(operator, b, c)
    return None


def _choose(test: Term, yes: Term, no: Term) -> Term:
    return yes if yes == no else t.Cond(test, yes, no)


def _plus(a: Term, b: Term) -> Term:
    return b if a == ZERO else a if b == ZERO else t.Binary(Operator.ADD, a, b)


def _minus(a: Term, b: Term) -> Term:
    if b == ZERO:
        return a
    return t.Unary(RealFn.NEG, b) if a == ZERO else t.Binary(Operator.SUB, a, b)


def _times(a: Term, b: Term) -> Term:
    if ZERO in (a, b):
        return ZERO
    return b if a == ONE else a if b == ONE else t.Binary(Operator.MUL, a, b)
