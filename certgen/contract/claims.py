"""From a function's annotations to its claims. Trusted."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from certgen.contract import equations, extents, ghost, macros, orders, walk
from certgen.contract import terms as t
from certgen.contract.access import Access
from certgen.contract.calls import HIGHEST_DERIVATIVE
from certgen.contract.context import Abbreviation, Context, Declared
from certgen.contract.expressions import PROTECTED, SORTS, Elaborator
from certgen.contract.instances import at_instance, instances_of
from certgen.contract.model import Claim, Extent, Hypothesis
from certgen.contract.operators import entry_by_entry
from certgen.contract.syntax import Syntax, parse, plain
from certgen.contract.views import view_of
from certgen.errors import InputError, UnsupportedError
from certgen.frontend.model import InMemory, InRegisters, ScopedAnnotation, Subject
from certgen.frontend.traverse import has_twiddles
from certgen.tree import GlobalAddress

_NAMING = ("function", "constants", "let", "input", "output")
_IGNORED = "this loop annotation is neither used nor checked: certgen finds its own invariants"


def claims_of(subject: Subject, overrides: Mapping[str, int]) -> tuple[Claim, ...]:
    """Each claim at each instance. `overrides` that name nothing in this function are ignored."""
    reader = _Reader(subject)
    clauses = list(reader.clauses())
    before = [clause for clause in clauses if clause.label is None]
    for clause in sorted(before, key=_reading_order) + [c for c in clauses if c.label is not None]:
        reader.read(clause)
    claims = [reader.completed(*pending) for pending in reader.pending]
    claims += reader.frame_claim([clause for clause in before if clause.node.kind == "assigns"])
    _check_names(claims)
    measured = {measure.kind for claim in claims for measure in walk.find(t.Measure, claim.goal)}
    errors = frozenset(measured & t.ERRORS)
    goals = tuple(claim.goal for claim in claims if claim.assigned is None)
    limits = frozenset(reader.elaborator.literal_limits)
    claims = [
        replace(claim, errors_claimed=errors, all_goals=goals, literal_limits=limits)
        for claim in claims
    ]
    ignored = tuple((c.node.span, _IGNORED) for c in clauses if c.node.kind == "hint")
    claims[:1] = [replace(claim, warnings=ignored) for claim in claims[:1]]
    settings = [(c.node, reader.context(c)) for c in clauses if c.node.kind == "instance"]
    instances = instances_of(reader.elaborator, settings, overrides, reader.outer)
    return tuple(at_instance(claim, instance) for instance in instances for claim in claims)


@dataclass(frozen=True, slots=True)
class _Clause:
    node: Syntax
    text: str
    """As written, before macros are expanded."""
    scoped: ScopedAnnotation

    @property
    def label(self) -> int | None:
        return self.scoped.label


def _reading_order(clause: _Clause) -> int:
    """Before a function, a name may be used by a hypothesis or a claim that precedes it."""
    kind = clause.node.kind
    return 0 if kind in ("function", "constants") else 1 if kind in _NAMING else 2


def _check_names(claims: Sequence[Claim]) -> None:
    seen: dict[str, Claim] = {}
    for claim in claims:
        if (first := seen.setdefault(claim.name, claim)) is not claim:
            message = f"`{claim.subject.name}` has two claims named `{claim.name}`"
            raise InputError(message, claim.span, f"the other is at {first.span}")


def _declared_names(clause: Syntax) -> list[Syntax]:
    names = [part for part in clause.parts if part.kind == "NAME"]
    return names if clause.kind in _NAMING else []


class _Reader:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.access = {in_body: Access(subject, in_body) for in_body in (False, True)}
        self.elaborator = Elaborator(set(self.access[False].entry_names.values()))
        self.names: dict[str, Declared] = {}
        self.constants: list[t.Variable] = []
        self.vectors: list[t.View | t.Stream] = []
        self.labels: dict[t.View, int | None] = {}
        self.inputs: list[tuple[int, t.View, t.Stream]] = []
        self.extents: list[Extent] = []
        self.assumed: list[tuple[int | None, Hypothesis | UnsupportedError]] = []
        self.equations: list[tuple[int | None, t.Solves]] = []
        self.pending: list[tuple[Claim, int]] = []
        self.counts: Counter[str] = Counter()

    @property
    def outer(self) -> Context:
        """The parameters and constants, and what the first contract before the function sees."""
        scopes = (a.scope for a in self.subject.annotations if a.label is None)
        parameters = {p.name: InRegisters(p.type, p.registers) for p in self.subject.parameters}
        scope = {**parameters, **next(scopes, {})}
        return Context(self.access[False], scope, dict(self.names), t.Moment.ENTRY, in_body=False)

    def clauses(self) -> Iterator[_Clause]:
        annotations = self.subject.annotations
        written = [parse(plain(a.annotation.text), a.annotation.span) for a in annotations]
        names = {n.text for w in written for clause in w.parts for n in _declared_names(clause)}
        for scoped, contract in zip(annotations, written, strict=True):
            expanded = macros.expanded(contract, scoped, names | PROTECTED)
            for original, node in zip(contract.parts, expanded.parts, strict=True):
                yield _Clause(node, original.text, scoped)

    def context(self, clause: _Clause) -> Context:
        in_body = clause.label is not None
        elsewhere = (
            view
            for view, label in self.labels.items()
            if not ghost.same_state(self.subject, label, clause.label)
        )
        return Context(
            self.access[in_body],
            clause.scoped.scope,
            dict(self.names),
            t.Moment.CLAIM,
            in_body,
            has_result=not in_body,
            elsewhere=tuple(elsewhere),
        )

    def read(self, clause: _Clause) -> None:
        node, context = clause.node, self.context(clause)
        for name in _declared_names(node):
            self._check_new(name, node.kind, context)
        match node.kind:
            case "function":
                self.names[node.parts[1].text] = self._function(node, context)
            case "constants":
                for name in node.parts[1:]:
                    self._check_new(name, node.kind, self.context(clause))
                    self.names[name.text] = self._constant(name.text, SORTS[node.parts[0].text])
            case "let":
                self.names[node.parts[0].text] = Abbreviation(node.parts[1], context)
                with suppress(UnsupportedError):
                    self.elaborator.value(node.parts[1], context)
            case "input" | "output":
                try:
                    self._vector(clause, context)
                except UnsupportedError as error:
                    self.names[node.parts[0].text] = error
                    if context.in_body and node.kind == "input":
                        self.assumed.append((clause.label, error))
            case "requires":
                try:
                    self._assume(clause, context.for_sizes())
                except UnsupportedError as error:
                    self.assumed.append((clause.label, error))
            case "ensures" | "solves":
                self.pending.append((self._claim(clause, context), len(self.assumed)))
            case "assigns" if context.in_body:
                raise node.error("`assigns` can stand only before a function")

    def _check_new(self, name: Syntax, kind: str, context: Context) -> None:
        if name.text in context.names:
            raise name.error(f"the contract declares `{name.text}` twice")
        binding = context.scope.get(name.text)
        is_global = isinstance(binding, InMemory) and isinstance(binding.address, GlobalAddress)
        if (
            kind in ("constants", "let")
            and isinstance(binding, InRegisters | InMemory)
            and not is_global
        ):
            raise name.error(f"`{name.text}` is already a variable of `{self.subject.name}`")

    def _function(self, node: Syntax, context: Context) -> t.SmoothFunction:
        order, name, *arguments = node.parts
        smoothness = self.elaborator.constant(order, context)
        if not 0 <= smoothness <= HIGHEST_DERIVATIVE:
            raise order.error(f"a function has from 0 to {HIGHEST_DERIVATIVE} derivatives")
        variables = tuple(argument.parts[0].text for argument in arguments)
        if len(set(variables)) != len(variables):
            raise name.error(f"two arguments of `{name.text}` have the same name")
        self.elaborator.taken.add(name.text)
        return t.SmoothFunction(name.text, variables, smoothness)

    def _constant(self, name: str, sort: t.Sort) -> t.Variable:
        self.constants.append(self.elaborator.bind(name, sort, self.outer)[0])
        return self.constants[-1]

    def _vector(self, clause: _Clause, context: Context) -> None:
        is_input = clause.node.kind == "input"
        cells = context.on_entry() if is_input and clause.label is None else context
        view = view_of(self.elaborator, clause.node, cells.without_vectors())
        vector: t.View | t.Stream = view
        if is_input and clause.label is not None:
            first = 2 * len(self.inputs) + 1
            vector = t.Stream(view.name, view.shape, first, first + 1 if view.imaginary else None)
            made = ghost.Ghost(view, vector, clause.label, clause.node.span)
            ghost.check_ghost(self.subject, made)
            unchanged = {name: r for r, name in context.access.entry_names.items()}
            self.subject = ghost.with_ghost(self.subject, made, unchanged)
            self.inputs.append((clause.label, view, vector))
        elif not is_input:
            self.labels[view] = clause.label
        self.vectors.append(vector)
        self.names[view.name] = vector

    def _assume(self, clause: _Clause, context: Context) -> None:
        assumption = extents.Assumption(self.elaborator)
        span = clause.node.span
        term = entry_by_entry(assumption.term(clause.node.parts[-1], context))
        if not walk.is_on_entry(term):
            help = "name the cells with `input`, and use constants for the variables that change"
            raise UnsupportedError("a hypothesis about the state inside a body", span, help)
        orders.check_positions(term, span)
        term = orders.with_factors(term, lambda _: self._constant("K#factor", t.Sort.REAL))
        self.extents += assumption.extents
        if term != t.Truth(True):
            self.assumed.append((clause.label, Hypothesis(term, span)))

    def _claim(self, clause: _Clause, context: Context) -> Claim:
        node, parts = clause.node, clause.node.parts
        self.counts[node.kind] += 1
        name = f"{node.kind}_{self.counts[node.kind]}"
        if parts[0].kind == "NAME":
            name, parts = parts[0].text, parts[1:]
        claim = self._blank(name, clause)
        try:
            if node.kind == "solves":
                goal: t.Term = equations.equation(self.elaborator, parts, context)
            else:
                goal = self._written_out(self.elaborator.truth(parts[0], context))
            orders.check_positions(goal, node.span)
            if clause.label is not None:
                ghost.check_point(self.subject, clause.label, node.span)
        except UnsupportedError as error:
            return replace(claim, obstacle=error)
        if isinstance(goal, t.Solves):
            self.equations.append((clause.label, goal))
        return replace(claim, goal=goal)

    def _written_out(self, goal: t.Term) -> t.Term:
        """A round trip through a transform stays whole, as the spectral prover takes it."""
        is_round_trip = isinstance(goal, t.VectorsEqual) and has_twiddles(self.subject.program)
        return goal if is_round_trip else entry_by_entry(goal)

    def _blank(self, name: str, clause: _Clause) -> Claim:
        elsewhere = self.context(clause).elsewhere
        return Claim(
            subject=self.subject,
            name=name,
            span=clause.node.span,
            text=clause.text,
            instance={},
            constants=(),
            functions=(),
            vectors=tuple(vector for vector in self.vectors if vector not in elsewhere),
            hypotheses=(),
            extents=(),
            label=clause.label,
            goal=t.Truth(False),
            inputs=tuple(self.inputs),
        )

    def completed(self, claim: Claim, assumed_before: int) -> Claim:
        """With the hypotheses before the function, at the claim's own label, and in between."""
        assumed = [
            item
            for position, (label, item) in enumerate(self.assumed)
            if label in (None, claim.label) or position < assumed_before
        ]
        hypotheses = [item for item in assumed if isinstance(item, Hypothesis)]
        obstacles = [item for item in assumed if isinstance(item, UnsupportedError)]
        solved = tuple(solves for label, solves in self.equations if label == claim.label)
        needs_all = any(
            measure.kind in t.SOLUTION_ERRORS for measure in walk.find(t.Measure, claim.goal)
        )
        written = [fact for h in hypotheses for fact in walk.conjuncts(h.term)]
        for solves in solved if needs_all else walk.find(t.Solves, claim.goal):
            implied = equations.positive_lengths(solves)
            hypotheses += [Hypothesis(term, claim.span) for term in implied if term not in written]
        try:
            stated = claim.extents or self._extents()
        except UnsupportedError as error:
            stated, obstacles = (), [error]
        return replace(
            claim,
            constants=tuple(self.constants),
            functions=tuple(f for f in self.names.values() if isinstance(f, t.SmoothFunction)),
            hypotheses=tuple(hypotheses),
            extents=stated,
            equations=solved,
            goal=t.Truth(False) if obstacles else claim.goal,
            obstacle=claim.obstacle or next(iter(obstacles), None),
        )

    def _extents(self) -> tuple[Extent, ...]:
        valid = extents.merged(self.extents)
        named = [extent.pointer for extent in valid]
        return (
            *valid,
            *(e for e in extents.declared(self.access[False]) if e.pointer not in named),
        )

    def frame_claim(self, clauses: Sequence[_Clause]) -> list[Claim]:
        """The claim that all `assigns` clauses make together."""
        if not clauses:
            return []
        claim = replace(
            self._blank("assigns", clauses[0]),
            subject=self.access[False].subject,
            vectors=(),
            inputs=(),
        )
        targets = [target for clause in clauses for target in clause.node.parts]
        try:
            if self.subject.starts_program:
                raise UnsupportedError("`assigns` before `main`", claim.span)
            made = extents.assigns(
                self.elaborator, targets, self._extents(), self.context(clauses[0])
            )
            claim = replace(claim, goal=made.goal, assigned=made.objects, extents=made.extents)
        except UnsupportedError as error:
            claim = replace(claim, obstacle=error)
        return [self.completed(claim, 0)]
