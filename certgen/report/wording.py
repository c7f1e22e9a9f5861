"""Contracts to paste and refuting inputs, as every style of report words them."""

import json
from collections.abc import Iterator, Mapping

from certgen.inference.model import Finding


def contracts_of(finding: Finding) -> list[tuple[int, str]]:
    """Each comment to paste, and the line that it goes above."""
    clauses = [(finding.span.line, finding.before), *sorted(finding.inside.items())]
    return [
        (line, "/*@ " + "\n    ".join(text.strip().splitlines()) + " */")
        for line, text in clauses
        if text
    ]


def describe_witness(witness: Mapping[str, object]) -> Iterator[str]:
    def listing(*keys: str) -> str:
        groups = [group for key in keys if isinstance(group := witness.get(key), Mapping)]
        pairs = [pair for group in groups for pair in group.items()]
        return ", ".join(f"{name} = {_brief(value)}" for name, value in pairs)

    if inputs := listing("arguments", "constants", "functions", "objects"):
        yield f"with {inputs}"
    if "expected" in witness and "actual" in witness:
        place = f"at {listing('at')}: " if listing("at") else ""
        yield f"{place}expected {_number(witness['expected'])}, got {_number(witness['actual'])}"


def _number(value: object) -> str:
    match value:
        case [float() | int() as real, float() | int() as imaginary]:
            return f"{real:.9g} {'-' if imaginary < 0 else '+'} {abs(imaginary):.9g}i"
    return _brief(value)


def _brief(value: object) -> str:
    if isinstance(value, Mapping) and "length" in value:
        cells = value.get("cells") or {}
        chosen = [f"[{index}] = {_brief(cell)}" for index, cell in list(cells.items())[:3]]
        rest = "..." if len(cells) > 3 else f"others {_brief(value.get('fill', 0))}"
        return "{" + ", ".join([*chosen, rest]) + "}"
    if isinstance(value, list):
        return "{" + ", ".join([*map(_brief, value[:6]), *["..."] * (len(value) > 6)]) + "}"
    if isinstance(value, float):
        return f"{value:.9g}"
    return value if isinstance(value, str) else json.dumps(value)
