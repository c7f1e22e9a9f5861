"""`instance` clauses and `--set`: the concrete sizes at which a claim is made. Trusted."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.context import Context
from certgen.contract.expressions import Elaborator
from certgen.contract.model import Claim, Hypothesis
from certgen.contract.syntax import Syntax, parse
from certgen.errors import CertgenError, InputError, Span, UnsupportedError
from certgen.tree import Relation


@dataclass(frozen=True, slots=True)
class Setting:
    variable: t.Variable | t.Read
    """A parameter or a constant, or a cell such as a global or `p->n`."""
    value: int
    span: Span


Instance = Mapping[str, Setting]


def instances_of(
    elaborator: Elaborator,
    clauses: Sequence[tuple[Syntax, Context]],
    overrides: Mapping[str, int],
    outer: Context,
) -> list[Instance]:
    """With no `instance`, there is one, which holds just the overrides."""
    written = [_instance(elaborator, node, outer if c.in_body else c) for node, c in clauses]
    forced: dict[str, Setting] = {}
    span = outer.access.subject.span
    for spelling, value in overrides.items():
        with suppress(CertgenError):
            name, variable = _variable(elaborator, parse(spelling, span, "expression"), outer)
            forced[name] = Setting(variable, value, span)
    distinct: dict[frozenset[tuple[str, int]], Instance] = {}
    for instance in ({**one, **forced} for one in written or [{}]):
        distinct.setdefault(frozenset((name, s.value) for name, s in instance.items()), instance)
    return list(distinct.values())


def _instance(elaborator: Elaborator, clause: Syntax, context: Context) -> Instance:
    instance: dict[str, Setting] = {}
    for setting in clause.parts:
        try:
            value = elaborator.constant(setting.parts[1], context)
            known = build.rational_value(elaborator.term(setting.parts[0], context), {})
        except UnsupportedError as error:
            raise setting.error(f"an instance needs plain integers: {error.message}") from None
        if known == value:
            continue
        if known is not None:
            raise setting.error(f"this instance gives {value} to a constant that is {known}")
        name, variable = _variable(elaborator, setting.parts[0], context.on_entry())
        if name in instance:
            raise setting.error(f"this instance sets `{name}` twice")
        instance[name] = Setting(variable, value, setting.span)
    return instance


def _variable(
    elaborator: Elaborator, node: Syntax, context: Context
) -> tuple[str, t.Variable | t.Read]:
    with suppress(UnsupportedError):
        term = elaborator.term(node, context)
        if isinstance(term, t.Variable | t.Read) and build.sort_of(term) is t.Sort.INT:
            return (term.name if isinstance(term, t.Variable) else node.text.replace(" ", "")), term
    help = "give a real its value with `requires`"
    raise node.error(f"`{node.text}` is not an integer parameter, global or constant", help)


def at_instance(claim: Claim, instance: Instance) -> Claim:
    """A cell gets its value from a hypothesis."""
    cells = [
        Hypothesis(t.Compare(Relation.EQ, s.variable, build.integer(s.value)), s.span)
        for s in instance.values()
        if isinstance(s.variable, t.Read)
    ]
    values = {name: setting.value for name, setting in instance.items()}
    claim = replace(claim, instance=values, hypotheses=(*cells, *claim.hypotheses))
    _check_shapes(claim)
    return claim


def _check_shapes(claim: Claim) -> None:
    def lengths(vector: t.Vector) -> list[int | None]:
        return [build.integer_value(length, claim.instance) for length in build.shape_of(vector)]

    for vector in claim.vectors:
        if any(length is not None and length < 1 for length in lengths(vector)):
            raise InputError(f"the vector `{vector.name}` has no entries", claim.span)
    pairs = [(equal.left, equal.right) for equal in walk.find(t.VectorsEqual, claim.goal)]
    pairs += [(solves.input, solves.output) for solves in walk.find(t.Solves, claim.goal)]
    for left, right in pairs:
        for a, b in zip(lengths(left), lengths(right), strict=True):
            if None not in (a, b) and a != b:
                raise InputError(f"one vector has {a} entries where the other has {b}", claim.span)
