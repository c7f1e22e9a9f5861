"""What inference reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from certgen.errors import Span


@dataclass(frozen=True, slots=True)
class Finding:
    """What one function computes. With no clauses, `meaning` is only the nearest one."""

    function: str
    span: Span
    meaning: str
    notes: tuple[str, ...] = ()
    before: str = ""
    """Clauses to stand before the function, one on each line."""
    inside: Mapping[int, str] = field(default_factory=dict)
    """Clauses to stand just before these lines of its body."""

    @property
    def has_contract(self) -> bool:
        return bool(self.before or self.inside)


def placed(clauses: Sequence[tuple[int | None, str]]) -> tuple[str, dict[int, str]]:
    """`before` and `inside`, from clauses that each have a line or None."""
    groups: dict[int | None, list[str]] = {}
    for line, clause in dict.fromkeys(clauses):
        groups.setdefault(line, []).append(clause)
    texts = {line: "\n".join(group) for line, group in groups.items()}
    return texts.get(None, ""), {line: text for line, text in texts.items() if line is not None}
