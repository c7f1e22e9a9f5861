"""The front end's entry point: from C files to the functions to certify."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from certgen.errors import InputError, Span
from certgen.frontend import limits
from certgen.frontend.comments import Comment, read_source, spec_groups
from certgen.frontend.linker import Linker
from certgen.frontend.model import Subject
from certgen.frontend.parsed import Parsed
from certgen.frontend.preprocess import Options, expand, preprocess
from certgen.frontend.subjects import Heading, heading_of, subject_of, written_headings
from certgen.frontend.symbols import Definition

_FRAMES_PER_LEVEL = 20
"""Of Python's stack, for each level of a syntax tree."""


@dataclass(frozen=True)
class Loaded:
    subjects: tuple[Subject, ...]
    """The functions that have contracts, in the order of the source."""
    sources: tuple[Path, ...]
    """Every file of the user's that was read, spelt as it was given or included."""
    functions: tuple[str, ...]
    """The name of every function that the user's files define."""
    _files: tuple[Parsed, ...]

    @property
    def may_use_openmp(self) -> bool:
        return any(file.source.may_use_openmp for file in self._files)

    def subject(self, name: str, before: str = "", inside: Mapping[int, str] = {}) -> Subject:
        """Any function, with the given contracts in place of those written before it.

        `inside` gives contracts for its body, each to stand just before the code of that line.
        """
        linker = Linker(self._files)
        definition = _named(linker, name, None)[0]
        if inside:
            file = definition.span.file
            linker = Linker([_with_contracts(source, file, inside) for source in self._files])
            definition = linker.definitions[definition.key]
        comment = Comment(0, 0, before, definition.span)
        headings = [_foreign_heading(definition, comment)] if before else []
        return subject_of(linker, definition, headings)

    def text_of(self, file: str) -> str:
        texts = (parsed.source.texts for parsed in self._files)
        return next((text[file] for text in texts if file in text), "")

    def closing_lines(self, name: str) -> dict[int, int]:
        """From the line that heads a block of a function to the line that starts with its `}`."""
        definition = _named(Linker(self._files), name, None)[0]
        tokens = definition.unit.tokens[definition.declaration.start : definition.declaration.end]
        opened: list[int] = []
        closing = {}
        for before, token in pairwise(tokens):
            if token.text == "{":
                opened.append(before.span.line)
            elif token.text == "}" and (line := opened.pop()) <= before.span.line < token.span.line:
                closing[line] = token.span.line
        return closing

    def start_of(self, name: str) -> Span:
        """Where a function's definition starts. Its type may stand on a line above its name."""
        definition = _named(Linker(self._files), name, None)[0]
        first = definition.unit.tokens[definition.declaration.start].span
        is_above = first.file == definition.span.file and first.line < definition.span.line
        return first if is_above else definition.span


def load(
    files: Sequence[Path],
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    spec: Path | None = None,
    function: str | None = None,
    root: Path = Path(),
    is_threaded: bool = False,
) -> Loaded:
    """Relative paths start from `root`. `defines` are `NAME` or `NAME=VALUE`."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_PER_LEVEL * limits.TREE_DEPTH))
    files = list(dict.fromkeys(files))
    options = Options(include_dirs, defines, root, is_threaded)
    sources = tuple(Parsed(preprocess(str(file), options)) for file in files)
    linker = Linker(sources)
    functions = tuple(dict.fromkeys(d.name for d in _own_definitions(linker)))
    specs = _spec_files(files, spec, root)
    headings = _headings(linker, specs, root)
    if function is not None and all(definition.name != function for definition in headings):
        _named(linker, function, None)
    chosen = [definition for definition in headings if function in (None, definition.name)]
    subjects = [subject_of(linker, d, headings[d]) for d in _distinct(linker, chosen)]
    headers = [Path(header) for parsed in sources for header in parsed.source.stream.headers]
    read = tuple(dict.fromkeys([*files, *headers, *specs]))
    return Loaded(tuple(subjects), read, functions, sources)


def files_read(
    files: Sequence[Path],
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    spec: Path | None = None,
    root: Path = Path(),
) -> list[str]:
    """The `sources` that `load` would give, found without parsing."""
    options = Options(include_dirs, defines, root)
    read = [Path(name) for file in files for name in expand(str(file), options)[1]]
    specs = _spec_files(files, spec, root)
    for file in specs:
        read_source(str(file), root)  # Raises if it is no text.
    return [str(file) for file in dict.fromkeys([*files, *read, *specs])]


def _spec_files(files: Sequence[Path], spec: Path | None, root: Path) -> list[Path]:
    beside = [file.with_suffix(".spec") for file in files]
    found = [path for path in beside if (root / path).exists()] + ([spec] if spec else [])
    return list({(root / path).resolve(): path for path in found}.values())


def _own_definitions(linker: Linker) -> list[Definition]:
    return _in_order(linker, [d for d in linker.definitions.values() if d.span.file])


def _in_order(linker: Linker, definitions: list[Definition]) -> list[Definition]:
    return sorted(definitions, key=lambda d: (linker.units.index(d.unit), d.declaration.start))


def _named(linker: Linker, name: str, span: Span | None) -> list[Definition]:
    definitions = [d for d in _own_definitions(linker) if d.name == name]
    if not definitions:
        raise InputError(f"these files define no function `{name}`", span)
    return definitions


def _headings(linker: Linker, specs: list[Path], root: Path) -> dict[Definition, list[Heading]]:
    """For each function that has a contract, those that stand before it."""
    headings: dict[Definition, dict[Span, Heading]] = {
        definition: {}
        for definition in _own_definitions(linker)
        if definition.unit.contracts_inside(definition.declaration)
    }
    for definition, heading in written_headings(linker):
        found, span = headings.setdefault(definition, {}), heading.contract.comment.span
        if span not in found or heading.unit is definition.unit:  # Files may share a header.
            found[span] = heading
    for spec in specs:
        for name, comment in spec_groups(str(spec), root):
            definitions = _named(linker, name, comment.span)
            beside = [d for d in definitions if Path(d.span.file).with_suffix(".spec") == spec]
            for definition in beside or definitions:
                found = headings.setdefault(definition, {})
                found[comment.span] = _foreign_heading(definition, comment)
    return {definition: list(found.values()) for definition, found in headings.items()}


def _foreign_heading(definition: Definition, comment: Comment) -> Heading:
    return heading_of(definition, definition.unit.contract_at(definition.span, comment))


def _distinct(linker: Linker, definitions: list[Definition]) -> list[Definition]:
    """A static function of a header is certified once, if every file reads it alike."""
    distinct: list[Definition] = []
    for definition in _in_order(linker, definitions):
        twins = [d for d in distinct if (d.span, d.name) == (definition.span, definition.name)]
        body = linker.translated(definition.key).function.body
        if all(linker.translated(twin.key).function.body != body for twin in twins):
            distinct.append(definition)
    return distinct


def _with_contracts(parsed: Parsed, file: str, texts: Mapping[int, str]) -> Parsed:
    source, added = parsed.source, []
    for line, text in texts.items():
        spans = enumerate(token.span for token in source.stream.tokens)
        index = next((at for at, span in spans if span.file == file and span.line >= line), None)
        if index is not None:
            added.append((index, Comment(0, 0, text, Span(file, line))))
    contracts = sorted([*source.contracts, *added], key=lambda pair: pair[0])
    return Parsed(replace(source, contracts=contracts)) if added else parsed
