"""Proofs that two terms have one normal form: the rewrites and divisors that `field` needs."""

from collections.abc import Iterator, Sequence

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.provers.accuracy.algebra import facts, symbols
from certgen.provers.accuracy.algebra.facts import Fact, Step, StuckError
from certgen.provers.accuracy.algebra.ratios import ONE, Ratio, Symbol
from certgen.provers.accuracy.reasoning import signs
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.tree import RealFn


def identity(scope: Scope, goal: t.Compare) -> Fact:
    if gap := scope.gap(goal):
        raise StuckError(f"the two sides differ by `{scope.show(gap)}`")
    return Fact(goal, Step.ALGEBRA, algebra=algebra(scope, goal.left, goal.right))


def algebra(scope: Scope, *terms: Term) -> tuple[Fact, ...]:
    """What turns an equation among `terms` into an identity of fields."""
    rewrites = _rewrites(scope, terms)
    met = [*terms, *(equation.comparison.right for equation in rewrites)]
    divisors = facts.distinct(d for term in met for d in _divisors(scope, term))
    return (*(signs.nonzero(scope, divisor) for divisor in divisors), *rewrites)


def solve(scope: Scope, equation: Fact, symbol: Symbol) -> Fact:
    """An equation for `symbol`, from one that is of degree 1 in it."""
    left, right = equation.comparison.left, equation.comparison.right
    residual = scope.value(left) - scope.value(right)
    slope, root = residual.slope(symbol), residual.root(symbol)
    if slope is None or root is None:
        raise StuckError("an assumed equation is not linear")
    atom = scope.symbols.atoms[symbol]
    statement = facts.equal(atom, scope.symbols.term(root, build.sort_of(atom)))
    if statement == equation.statement:
        return equation
    factor = scope.term(slope.inverse)
    needed = algebra(scope, atom, statement.right, factor, left, right)
    return Fact(statement, Step.SOLVED, (equation,), (factor,), needed)


def _rewrites(scope: Scope, terms: Sequence[Term]) -> list[Fact]:
    """Follows what each rewrite does to the goal's atoms, the largest atom first."""
    atoms = list(facts.distinct(atom for term in terms for atom in symbols.atoms_of(term)))
    rewrites = []
    while pending := [atom for atom in atoms if not _is_normal(scope, atom)]:
        scope.search.spend()
        old = max(pending, key=_size)
        rewrites.append(equation := _next_form(scope, old))
        new = equation.comparison.right
        others = [_replaced(atom, old, new) for atom in atoms if atom != old]
        atoms = list(facts.distinct([*others, *symbols.atoms_of(new)]))
    return rewrites


def _is_normal(scope: Scope, atom: Term) -> bool:
    only = scope.value(atom).symbols
    return len(only) == 1 and scope.symbols.atoms[only[0]] == atom


def _size(atom: Term) -> int:
    inner = (a for argument in symbols.arguments_of(atom) for a in symbols.atoms_of(argument))
    opaque = isinstance(atom, t.Sum | t.Cond | t.Integral)
    return 1 + (100 if opaque else max(map(_size, inner), default=0))


def _replaced(atom: Term, old: Term, new: Term) -> Term:
    if _size(atom) <= _size(old):
        return atom
    return walk.rewrite(atom, lambda node: new if node == old else node)


def _next_form(scope: Scope, atom: Term) -> Fact:
    symbol = scope.symbol_of(atom)
    normal = scope.symbols.atoms[symbol]
    if normal == atom:
        definition = scope.definition(symbol)
        assert definition
        return definition
    pairs = zip(symbols.arguments_of(atom), symbols.arguments_of(normal), strict=True)
    changed = [side for pair in pairs if pair[0] != pair[1] for side in pair]
    return Fact(facts.equal(atom, normal), Step.ARGUMENTS, algebra=algebra(scope, *changed))


def _divisors(scope: Scope, term: Term) -> Iterator[Ratio]:
    """`field` asks about each factor of a divisor, as far as the text shows the factors."""
    for node in symbols.arithmetic_nodes(term):
        if isinstance(node, t.Binary) and node.operator is Operator.DIV:
            for part in written_factors(node.right):
                factors = scope.value(part).factors[1]
                yield from factors
                if sum(max(power, 0) for power in factors.values()) > 1:
                    whole = ONE
                    for factor, power in factors.items():
                        whole *= factor ** max(power, 0)
                    yield whole


def written_factors(term: Term) -> Iterator[Term]:
    match term:
        case t.Binary(Operator.MUL | Operator.DIV, left, right):
            yield from written_factors(left)
            yield from written_factors(right)
        case t.Power(inner, t.Number()) | t.Unary(RealFn.NEG, inner) | t.Promote(inner, Sort.REAL):
            yield from written_factors(inner)
        case _:
            yield term
