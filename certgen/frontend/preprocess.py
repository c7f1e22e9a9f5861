"""Preprocesses one file, and finds where its live contracts stand among its tokens.

The code always comes from a run on the user's own files. Keeping comments (`cc -C`) would change
how some lines are read, so contracts are placed by a second run, on copies in which each contract
is replaced by a marker. The two runs must agree on all else.
"""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from certgen.errors import InputError, Span
from certgen.frontend import compiler
from certgen.frontend.comments import Comment, contract_comments, read_source
from certgen.frontend.tokens import NOWHERE, Stream, Token, check_nesting, tokenise

_MARKER = "__certgen_contract_"
_SYSTEM_FOLDERS = (Path("/usr/include"), Path("/usr/local/include"))
"""As in gcc, `-I` does not put these before the standard headers."""
_OTHER_LANGUAGES = {".cpp", ".cc", ".cxx", ".c++", ".C", ".hpp", ".cu", ".m", ".f", ".f90"}


@dataclass(frozen=True)
class Options:
    include_dirs: Sequence[Path] = ()
    defines: Sequence[str] = ()
    root: Path = Path()
    """The folder that relative paths start from."""
    is_threaded: bool = False
    """Whether to read the OpenMP build, of which no theorem speaks."""

    def arguments(self, file: str, mirror: str = "") -> list[str]:
        """For reading `file`, with absolute paths moved under `mirror`."""

        def moved(path: str) -> str:
            if path.startswith(("-", "@", "=")):
                return f"./{path}"
            return mirror + path if path.startswith("/") else path

        return [
            *(
                ("-idirafter" if folder in _SYSTEM_FOLDERS else "-I") + moved(str(folder))
                for folder in self.include_dirs
            ),
            *["-D_OPENMP=201511"] * self.is_threaded,
            *(f"-D{define}" for define in self.defines if define),
            *("-isystem", str(compiler.HEADERS), moved(file)),
        ]


@dataclass(frozen=True)
class Preprocessed:
    stream: Stream
    contracts: list[tuple[int, Comment]]
    """Each live contract, with the number of tokens before it."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """Of the user's files."""
    is_threaded: bool = False

    @property
    def may_use_openmp(self) -> bool:
        has_pragma = any(text.startswith("#pragma omp") for text, _ in self.stream.tokens)
        return has_pragma or any("_OPENMP" in text for text in self.texts.values())


def expand(file: str, options: Options) -> tuple[Stream, dict[str, str]]:
    """The tokens of a file, and the text of each file of the user's that they come from."""
    if Path(file).suffix in _OTHER_LANGUAGES:
        message = (
            f"certgen reads only C, and compilers take `{Path(file).suffix}` for another language"
        )
        raise InputError(message, Span(file), "if it is C, give it the suffix `.c`")
    sources = {file: read_source(file, options.root)}
    output = compiler.run(["-E", "-dD", *options.arguments(file)], Span(file), cwd=options.root)
    stream = tokenise(output, Span(file))
    return stream, sources | {name: read_source(name, options.root) for name in stream.headers}


def preprocess(file: str, options: Options) -> Preprocessed:
    stream, sources = expand(file, options)
    check_nesting(stream.tokens)
    compiler.run(["-fsyntax-only", *options.arguments(file)], Span(file), cwd=options.root)
    comments = [
        comment for name, source in sources.items() for comment in contract_comments(source, name)
    ]
    if not comments:
        return Preprocessed(stream, [], sources, options.is_threaded)
    marked = _marked_tokens(file, options, sources, comments)
    return Preprocessed(
        stream, _place(comments, marked, stream.tokens), sources, options.is_threaded
    )


def preprocess_model(path: Path) -> Preprocessed:
    """One of certgen's library models, which lie among its headers."""
    output = compiler.run(["-E", *Options().arguments(str(path))], NOWHERE)
    return Preprocessed(tokenise(output, NOWHERE), [])


def _marked_tokens(
    file: str, options: Options, sources: dict[str, str], comments: list[Comment]
) -> list[Token]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name, source in sources.items():
            copy = _copy_of(options.root / name, root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(_mark(source, name, comments).encode(errors="surrogateescape"))
        cwd = _copy_of(options.root, root)
        cwd.mkdir(parents=True, exist_ok=True)
        output = compiler.run(["-E", *options.arguments(file, str(root))], Span(file), cwd=cwd)
    stream = tokenise(output, Span(file))
    for comment in comments:
        if comment.span.file.startswith("/") and comment.span.file in stream.headers:
            message = "a header with contracts cannot be included by an absolute path"
            raise InputError(message, comment.span, "name its folder with -I")
    return stream.tokens


def _copy_of(path: Path, root: Path) -> Path:
    copy = Path(f"{root}{Path.cwd() / path}")
    if not all(step.resolve().is_relative_to(root) for step in _steps(copy, root)):
        raise InputError("this path climbs above the root folder", Span(str(path)))
    return copy


def _steps(path: Path, root: Path) -> list[Path]:
    return [path, *(parent for parent in path.parents if parent.is_relative_to(root))]


def _mark(source: str, file: str, comments: list[Comment]) -> str:
    """Each marker follows its comment's line breaks, so that no line moves."""
    pieces, done = [], 0
    for number, comment in enumerate(comments):
        if comment.span.file == file:
            breaks = "\n" * source.count("\n", comment.start, comment.end)
            pieces += [source[done : comment.start], f" {breaks}{_MARKER}{number} "]
            done = comment.end
    return "".join([*pieces, source[done:]])


def _place(
    comments: list[Comment], marked: list[Token], plain: list[Token]
) -> list[tuple[int, Comment]]:
    markers = {f"{_MARKER}{number}": comment for number, comment in enumerate(comments)}
    code: list[Token] = []
    placed = []
    for token in marked:
        if comment := markers.get(token.text):
            if comment.problem:
                raise InputError(comment.problem, comment.span)
            placed.append((len(code), comment))
        else:
            code.append(token)
    for one, other in zip_longest(plain, code, fillvalue=Token("", comments[0].span)):
        are_strings = '"' in one.text and '"' in other.text  # `__FILE__` differs in the copy.
        if one.text != other.text and not are_strings:
            raise InputError("a contract cannot stand inside the use of a macro", one.span)
    return placed
