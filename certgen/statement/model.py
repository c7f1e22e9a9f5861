"""A claim's statement, as data: what is quantified, what is assumed and what follows. Trusted.

    forall outer, exists factors, forall binders, let definitions in premises -> conclusion

Provers refer to it by `Statement.introduced`, and by the premises' terms.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from certgen import tree
from certgen.contract import build, orders, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim, Frame
from certgen.contract.terms import Sort, Term, Variable
from certgen.errors import UnsupportedError
from certgen.statement import calculus, continuum, factors, machine, program, repeatable
from certgen.statement.coq_objects import ObjectPrinter
from certgen.statement.coq_terms import TYPES, TermPrinter, coq_list
from certgen.statement.entry import Entry, entry_of
from certgen.statement.names import Namer, coq_name
from certgen.statement.objects import Callback, Entries


@dataclass(frozen=True, slots=True)
class Binder:
    name: str
    type: str
    stands_for: Variable | Entries | t.SmoothFunction | None = None
    """None for the world and the junk."""


@dataclass(frozen=True, slots=True)
class Premise:
    name: str
    """A name to introduce it by."""
    text: str
    term: Term | None = None
    """None for smoothness and for what a callback computes."""


@dataclass(frozen=True, slots=True)
class Statement:
    entry: Entry
    outer: tuple[Binder, ...]
    """The variables on which `factors` may depend. Empty if there are no factors."""
    factors: Mapping[t.OrderTerm, Variable]
    binders: tuple[Binder, ...]
    definitions: Mapping[str, str]
    """The fixed integers, the streams, then `objects` and `entry`."""
    premises: tuple[Premise, ...]
    """Ranges of integers, smoothness, callbacks, the frame, then the contract's hypotheses."""
    code: str
    """The module that has `program` and `setup`."""
    function_numbers: Mapping[str, int]
    call: str
    point: str
    goal: Term
    """With each `O(...)` as an inequality."""
    conclusion: str
    modules: tuple[str, ...]
    """What its text needs beyond the C semantics and `Spec.Call`."""

    @property
    def introduced(self) -> tuple[str, ...]:
        """Names for `intros` after the factors, in order."""
        binders = (binder.name for binder in self.binders)
        return (*binders, *self.definitions, *(premise.name for premise in self.premises))


def statement_of(claim: Claim, frame: Frame) -> Statement:
    try:
        return _statement(claim, frame)
    except UnsupportedError as error:
        raise UnsupportedError(error.message, error.span or claim.span, error.help) from None


def assumed_terms(claim: Claim, frame: Frame) -> list[Term]:
    return [*frame.conventions, *frame.further_requires, *(h.term for h in claim.hypotheses)]


def unknown_variables(claim: Claim, frame: Frame, entry: Entry) -> list[Variable]:
    """Those that the statement quantifies. A frame may bring constants of its own."""
    free = (v for term in assumed_terms(claim, frame) for v in walk.free_variables(term))
    return [v for v in dict.fromkeys([*entry.variables, *free]) if v.name not in entry.fixed]


def range_terms(entry: Entry) -> Iterator[tuple[str, Term]]:
    """That each integer variable or array, by name, holds values of its type."""
    for variable in entry.variables:
        if isinstance(type := entry.types.get(variable.name), tree.IntType):
            yield variable.name, _in_range(variable, type)
    for array in entry.arrays:
        if isinstance(array.type, tree.IntType):
            indices = tuple(Variable(f"{i}#cell", Sort.INT) for i in "ri"[-array.indices :])
            yield (
                array.name,
                t.Forall(indices, _in_range(t.Element(array.name, indices, Sort.INT), array.type)),
            )


def _in_range(term: Term, type: tree.IntType) -> Term:
    low, high = build.integer(type.min), build.integer(type.max)
    return build.all_of(
        [t.Compare(tree.Relation.LE, low, term), t.Compare(tree.Relation.LE, term, high)]
    )


def _statement(claim: Claim, frame: Frame) -> Statement:
    entry = entry_of(claim, frame)
    printer = TermPrinter(entry)
    assumed = assumed_terms(claim, frame)
    variables = unknown_variables(claim, frame, entry)
    named = _factors(claim.goal, [*entry.variables, *variables])
    outer = factors.independent_of_steps(variables, claim.goal, assumed, entry) if named else []
    goal = orders.with_factors(claim.goal, named.__getitem__)
    numbers = program.function_numbers(claim.subject.program)
    for name in _used_callbacks(entry, numbers):
        numbers.setdefault(name, len(numbers) + 1)
    objects = ObjectPrinter(entry, printer, numbers)
    code = program.module_name(claim)
    function = f"{numbers[claim.subject.name]}%positive"
    call = f"(Call {code}.program {code}.setup {function} {objects.arguments()} objects)"
    point = "Exit" if claim.label is None else f"(Inside {claim.label}%positive)"
    definitions = {coq_name(name): f"({value})%Z" for name, value in entry.fixed.items()}
    definitions |= {coq_name(s.name): f"input w {n}%positive" for n, s in entry.streams.items()}
    definitions |= {"objects": objects.objects(), "entry": "on_entry j objects"}
    premises = tuple(_premises(claim, frame, entry, printer, numbers))
    if repeatable.is_about_one_run(claim, frame):
        goal = repeatable.goal_of(goal)
        head, holds = machine.head_of_one_run(claim, printer), printer.text(goal)
    elif machine.is_about_the_machine(goal):
        head, holds = machine.head(claim, printer), machine.goal(claim, printer)
    else:
        head, holds = "ensures exact w j", printer.text(goal)
    conclusion = f"{head} {call} {point}\n(fun exit => {holds})"
    return Statement(
        entry=entry,
        outer=tuple(map(_binder, outer)),
        factors=named,
        binders=(
            Binder("w", "world R"),
            Binder("j", "junk R"),
            *(_binder(variable) for variable in variables if variable not in outer),
            *(_binder(array) for array in entry.arrays if array not in entry.streams.values()),
            *map(_binder, claim.functions),
        ),
        definitions=definitions,
        premises=premises,
        code=code,
        function_numbers=numbers,
        call=call,
        point=point,
        goal=goal,
        conclusion=conclusion,
        modules=tuple(printer.modules),
    )


def _factors(goal: Term, variables: Sequence[Variable]) -> dict[t.OrderTerm, Variable]:
    namer = Namer()
    for name in (named.name for named in (*variables, *walk.find(Variable, goal))):
        namer.reserve(name)
    terms = walk.find(t.OrderTerm, goal)
    return {
        term: Variable(namer.fresh(f"C#factor{i}"), Sort.REAL) for i, term in enumerate(terms, 1)
    }


def _binder(thing: Variable | Entries | t.SmoothFunction) -> Binder:
    match thing:
        case Variable(_, sort):
            type = TYPES[sort]
        case Entries(_, scalar, indices):
            type = "Z -> " * indices + TYPES[build.scalar_sort(scalar)]
        case t.SmoothFunction():
            type = calculus.function_type(thing)
    return Binder(coq_name(thing.name), type, thing)


def _used_callbacks(entry: Entry, addressed: Mapping[str, int]) -> list[str]:
    values = [*entry.arguments, *(s.content for o in entry.objects for s in o.segments)]
    return [name for name in entry.callbacks if name in addressed or Callback(name) in values]


def _premises(
    claim: Claim, frame: Frame, entry: Entry, printer: TermPrinter, numbers: Mapping[str, int]
) -> Iterator[Premise]:
    def stated(name: str, term: Term) -> Premise:
        return Premise(name, continuum.hypothesis(claim, term, printer), term)

    for name, term in range_terms(entry):
        if name not in entry.fixed:
            yield stated(f"{coq_name(name)}range", term)
    for function in claim.functions:
        printer.needs(calculus.MODULE)
        name = coq_name(function.name)
        yield Premise(f"{name}smooth", calculus.smooth(function, name))
    for name in _used_callbacks(entry, numbers):
        function = entry.callbacks[name]
        point = [f"x{i}" for i in range(1, len(function.arguments) + 1)]
        value = calculus.derivative(coq_name(function.name), [0] * len(point), point)
        called = f"callback w {numbers[name]}%positive {coq_list(point)}"
        text = f"(forall {' '.join(point)}, {called} = Some ({value}))"
        yield Premise(f"{coq_name(name)}computes", text)
    groups = {
        "convention": frame.conventions,
        "further": frame.further_requires,
        "hypothesis": [hypothesis.term for hypothesis in claim.hypotheses],
    }
    for kind, terms in groups.items():
        yield from (stated(f"{kind}_{i}", term) for i, term in enumerate(terms, start=1))
