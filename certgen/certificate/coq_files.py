"""The Coq text of a certificate, for any set of certified claims."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from certgen.certificate import audit
from certgen.certificate.attempts import Attempt, Certified
from certgen.certificate.sources import Sources
from certgen.statement.render import (
    Stated,
    program_file,
    statement_file,
)
from certgen.templating import render
from certgen.toolchain.library import Library

MILESTONE = "certgen: milestone"
_OTHER_ROOTS = ("Coq.", "Coquelicot.", "Flocq.", "Interval.", "Bignums.")
_PRELUDE = ("Coq.ZArith.ZArith", "Coq.QArith.QArith", "Coq.Reals.Reals", "Coq.Lists.List")


@dataclass(frozen=True, slots=True)
class _Module:
    name: str
    imports: tuple[str, ...]
    text: str
    exports: tuple[str, ...]


class CoqFiles:
    def __init__(self, attempts: Sequence[Attempt], sources: Sources) -> None:
        certified = [(a, a.outcome) for a in attempts if isinstance(a.outcome, Certified)]
        stated = [Stated(a.name, a.claim, c.frame, c.witness) for a, c in certified]
        self.program = program_file(stated, sources.line_finder())
        self.statement = statement_file(stated)
        self._modules = [
            _Module(a.name, _qualified(c.proof.imports), c.proof.text.strip(), c.proof.exports)
            for a, c in certified
        ]

    def shipped(self) -> dict[str, str]:
        return {
            "Program.v": self.program,
            "Statement.v": self.statement,
            "Proof.v": self._render("Proof"),
            "Audit.v": self._render("Audit"),
        }

    def batch(self) -> str:
        """Statement.v, Proof.v and Audit.v in one file, which loads the libraries only once.

        It prints `MILESTONE` after the statements and after each proof.
        """
        return self._render("Batch", statement=self.statement, milestone=MILESTONE)

    def _render(self, file: str, **values: object) -> str:
        required: dict[str, list[str]] = {}
        for name in dict.fromkeys(name for module in self._modules for name in module.imports):
            root, rest = name.split(".", 1)
            required.setdefault(root, []).append(rest)
        return render(
            f"certificate/{file}.v.j2",
            modules=self._modules,
            required=required,
            axiom_modules=audit.MODULES,
            **values,
        )


def _qualified(imports: Iterable[str]) -> tuple[str, ...]:
    own = (name if name.startswith(_OTHER_ROOTS) else f"Certgen.{name}" for name in imports)
    return tuple(dict.fromkeys([*_PRELUDE, *own]))


def modules_required(library: Library, texts: Iterable[str]) -> set[str]:
    return {module for text in texts for module in library.required_by(text.encode())}
