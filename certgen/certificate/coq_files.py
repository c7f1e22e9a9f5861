"""The Coq text of a certificate, for any set of certified claims."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from certgen.certificate import audit
from certgen.certificate.attempts import Attempt, Certified
from certgen.certificate.sources import Sources
from certgen.statement.render import Stated, program_file, statement_file
from certgen.templating import render
from certgen.toolchain.library import Library

MILESTONE = "certgen: milestone"
_OTHER_ROOTS = ("Coq.", "Coquelicot.", "Flocq.", "Interval.", "Bignums.")
_REQUIRE = re.compile(r"^From (\w+) Require (Import )?([\w.\s]+?)\.\n", re.MULTILINE)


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
        self._program = program_file(stated, sources.line_finder())
        self._statement = statement_file(stated)
        self._modules = [
            _Module(a.name, _qualified(c.proof.imports), text, c.proof.exports)
            for (a, c), text in zip(certified, _with_runs_shared(certified), strict=True)
        ]

    def shipped(self, milestone: str = "") -> dict[str, str]:
        required: dict[str, list[str]] = {}
        for name in dict.fromkeys(name for module in self._modules for name in module.imports):
            root, rest = name.split(".", 1)
            required.setdefault(root, []).append(rest)
        modules = self._modules
        return {
            "Program.v": self._program,
            "Statement.v": self._statement,
            "Proof.v": render(
                "certificate/Proof.v.j2", modules=modules, required=required, milestone=milestone
            ),
            "Audit.v": render("certificate/Audit.v.j2", modules=modules, axioms=audit.MODULES),
        }

    def joined(self) -> str:
        """The four files as the modules of one, `Certificate.v`, which loads each library once.

        Every name is what it is in the separate files. It prints `MILESTONE` before the first
        proof and after each.
        """
        parts = [
            (name.removesuffix(".v"), _REQUIRE.findall(text), _REQUIRE.sub("", text))
            for name, text in self.shipped(MILESTONE).items()
        ]
        return render("certificate/Certificate.v.j2", parts=parts)


def _with_runs_shared(certified: Sequence[tuple[Attempt, Certified]]) -> Iterator[str]:
    """Each proof's text. A run that several have is a module of the first, which all include."""
    uses = Counter(run for _, c in certified for run in c.proof.runs)
    homes: dict[str, str] = {}
    for attempt, outcome in certified:
        text = outcome.proof.text
        for number, run in enumerate(outcome.proof.runs, 1):
            if uses[run] > 1 and run in text:
                name, home = f"Run{number}", homes.get(run)
                shared = render("certificate/run.v.j2", name=name, home=home, text=run.strip())
                text = text.replace(run, shared)
                homes.setdefault(run, f"{attempt.name}.{name}")
        yield text.strip()


def _qualified(imports: Iterable[str]) -> tuple[str, ...]:
    own = (name if name.startswith(_OTHER_ROOTS) else f"Certgen.{name}" for name in imports)
    return tuple(dict.fromkeys(own))


def modules_required(library: Library, texts: Iterable[str]) -> set[str]:
    return {module for text in texts for module in library.required_by(text.encode())}
