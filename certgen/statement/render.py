"""The text of Program.v and Statement.v. Trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

from certgen.contract.model import Claim, Frame
from certgen.errors import InputError
from certgen.statement import program
from certgen.statement.coq_terms import coq_list, coq_term
from certgen.statement.model import Binder, Statement, statement_of, unknown_variables
from certgen.statement.names import coq_name
from certgen.statement.witness import INDEX, Witness, find_witness
from certgen.templating import render


@dataclass(frozen=True, slots=True)
class Stated:
    name: str
    """Of its module, which has `claim` and the lemma `satisfiable`."""
    claim: Claim
    frame: Frame
    witness: Witness | None = None
    """Stored from `find_witness`. Without one, it is found afresh."""


def program_file(stated: Sequence[Stated], source_line: program.SourceLine = lambda _: "") -> str:
    claims = {program.module_name(one.claim): one.claim for one in stated}
    programs = [program.printed_program(claim, source_line) for claim in claims.values()]
    return render("statement/Program.v.j2", programs=programs)


def statement_file(stated: Sequence[Stated]) -> str:
    modules = [_module(one) for one in stated]
    required = dict.fromkeys(name for module in modules for name in module.imports)
    return render("statement/Statement.v.j2", modules=modules, required=required)


@dataclass(frozen=True, slots=True)
class _Module:
    name: str
    claim: Claim
    statement: Statement
    factors: Sequence[str]
    imports: Sequence[str]
    values: Sequence[str]
    """Of the witness, one for each binder."""
    callbacks: Sequence[tuple[int, str]]
    streams: Sequence[tuple[int, str]]
    needs_intervals: bool


def _module(stated: Stated) -> _Module:
    claim = stated.claim
    statement = statement_of(claim, stated.frame)
    witness = stated.witness or find_witness(claim, stated.frame)
    values = _values(stated, statement, witness)
    callbacks = [
        (statement.function_numbers[name], f"{values[f]} {coq_list('0' * len(f.arguments))}%nat")
        for name, f in statement.entry.callbacks.items()
        if name in statement.function_numbers
    ]
    imports = list(statement.modules)
    imports += ["Accuracy.Witness"] if claim.functions else []
    imports += ["Witness.Zero"] if "Spec.Vectors" in imports else []
    imports += ["Witness.Smooth"] if "Spec.Error" in imports else []
    imports += ["Interval.Tactic"] if witness.needs_intervals else []
    binders: Sequence[Binder] = (*statement.binders[2:], *statement.outer)
    return _Module(
        stated.name,
        claim,
        statement,
        [coq_name(factor.name) for factor in statement.factors.values()],
        [
            name if name.startswith(("Coquelicot.", "Interval.")) else f"Certgen.{name}"
            for name in imports
        ],
        [values[binder.stands_for] for binder in binders],
        callbacks,
        [(number, values[stream]) for number, stream in statement.entry.streams.items()],
        witness.needs_intervals,
    )


def _values(stated: Stated, statement: Statement, witness: Witness) -> dict[object, str]:
    entry = statement.entry
    variables = unknown_variables(stated.claim, stated.frame, entry)
    things = (*variables, *entry.arrays, *stated.claim.functions)
    texts = [coq_term(value) for value in witness.variables]
    for array, value in zip(entry.arrays, witness.arrays, strict=False):
        texts.append(
            f"(fun {'_ ' * (array.indices - 1)}{coq_name(INDEX.name)} => {coq_term(value)})"
        )
    for monomials in witness.functions:
        terms = (
            f"({coq_term(m.coefficient)}, {coq_list(map(str, m.exponents))}%nat)" for m in monomials
        )
        texts.append(f"(polynomial {coq_list(terms)})")
    if len(texts) != len(things):
        raise InputError("the stored witness is not one for this claim", stated.claim.span)
    return dict(zip(things, texts, strict=True))
