"""Generic traversal of terms, and of the places, vectors and axes inside them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any, TypeGuard, TypeVar, cast, get_args

from certgen.contract import terms as t

Node = t.Term | t.Place | t.Vector | t.OrderTerm | t.Axis | t.Derivative
N = TypeVar("N", bound=Node)
Result = TypeVar("Result")


_FIELDS = {kind: tuple(field.name for field in fields(kind)) for kind in get_args(Node)}


def _is_node(value: object) -> TypeGuard[Node]:
    return type(value) in _FIELDS


def _nodes_in(values: Iterable[object]) -> list[Node]:
    found: list[Node] = []
    for value in values:
        if _is_node(value):
            found.append(value)
        elif isinstance(value, tuple):
            found += _nodes_in(value)
    return found


def children(node: Node) -> list[Node]:
    """In field order. The variables that a `Forall` or a `View` binds are children too."""
    return _nodes_in([getattr(node, name) for name in _FIELDS[type(node)]])


def descendants(node: Node) -> Iterator[Node]:
    """`node` and everything in it, parents first."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))


def find(kind: type[N], *roots: Node) -> list[N]:
    """The distinct nodes of one kind, in order of first appearance."""
    nodes = (node for root in roots for node in descendants(root))
    return list(dict.fromkeys(node for node in nodes if isinstance(node, kind)))


def fold(node: Node, combine: Callable[[Node, list[Result]], Result]) -> Result:
    """`combine` gets each node with the results for its children."""
    return combine(node, [fold(child, combine) for child in children(node)])


def rewrite(node: N, change: Callable[[Node], Node]) -> N:
    """Applies `change` to every node, children first."""

    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(visit(item) for item in value)
        if not _is_node(value):
            return value
        kind: Any = type(value)
        return change(kind(*[visit(getattr(value, name)) for name in _FIELDS[kind]]))

    return cast(N, visit(node))


def substitute(node: N, values: Mapping[t.Variable, t.Term]) -> N:
    """Replaces free variables. Names are unique within a claim, so nothing is captured."""
    return rewrite(node, lambda n: values.get(n, n) if isinstance(n, t.Variable) else n)


def free_variables(node: Node) -> list[t.Variable]:
    """In order of first appearance."""
    if isinstance(node, t.Variable):
        return [node]
    found = dict.fromkeys(v for child in children(node) for v in free_variables(child))
    match node:
        case t.Forall(variables=bound) | t.View(indices=bound):
            return [variable for variable in found if variable not in bound]
        case t.Sum(index=index):
            del found[index]
    return list(found)


def conjuncts(term: t.Term) -> list[t.Term]:
    match term:
        case t.Logic(t.Connective.AND, left, right):
            return conjuncts(left) + conjuncts(right)
        case t.Truth(True):
            return []
    return [term]


def unquantify(term: t.Term) -> tuple[tuple[t.Variable, ...], list[t.Term], t.Term]:
    """Peels quantifiers and implications: the variables, the guards' conjuncts and the body."""
    variables: tuple[t.Variable, ...] = ()
    guards: list[t.Term] = []
    while True:
        match term:
            case t.Forall(bound, term):
                variables += bound
            case t.Logic(t.Connective.IMPLIES, guard, term):
                guards += conjuncts(guard)
            case _:
                return variables, guards, term


def is_on_entry(node: Node) -> bool:
    """Whether it speaks of nothing but the state on entry."""
    return not any(
        isinstance(part, t.Local | t.Held)
        or (isinstance(part, t.Read | t.View) and part.moment is t.Moment.CLAIM)
        for part in descendants(node)
    )


def is_constant(node: Node) -> bool:
    return not any(
        isinstance(part, t.Variable | t.Read | t.Local | t.Element) for part in descendants(node)
    )
