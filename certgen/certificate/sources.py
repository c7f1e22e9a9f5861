"""A certificate's own copy of the user's files.

Claims are always derived from this copy, laid out in a scratch folder, so that a certificate
does not depend on where its sources were, and `emit` and `check` read the same bytes.
"""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from certgen.errors import InputError, Span
from certgen.frontend.load import Loaded, files_read, load
from certgen.text import source_lines


@dataclass(frozen=True, slots=True)
class Options:
    """All that decides the claims, apart from the files' contents."""

    files: tuple[str, ...]
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    spec: str | None = None
    function: str | None = None
    instance: Mapping[str, int] = field(default_factory=dict)

    @property
    def paths(self) -> tuple[str, ...]:
        return (*self.files, *self.include_dirs, *filter(None, [self.spec]))

    def load(self, root: Path = Path(), is_threaded: bool = False) -> Loaded:
        return load(*self._program(), self.function, root, is_threaded)

    def files_read(self, root: Path = Path()) -> list[str]:
        return files_read(*self._program(), root=root)

    def _program(self) -> tuple[list[Path], list[Path], tuple[str, ...], Path | None]:
        for define in self.defines:
            if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\0\r\n]*)?", define):
                raise InputError(f"-D needs NAME or NAME=VALUE, not {define!r}")
        files, folders = list(map(Path, self.files)), list(map(Path, self.include_dirs))
        return files, folders, self.defines, Path(self.spec) if self.spec else None


@dataclass(frozen=True, slots=True)
class Sources:
    options: Options
    files: Mapping[str, bytes]
    """By their names in the certificate, which the options use too."""

    def line_finder(self) -> Callable[[Span], str]:
        lines = {name: source_lines(content) for name, content in self.files.items()}
        return lambda span: "".join(
            lines.get(os.path.normpath(span.file), [])[span.line - 1 : span.line]
        )

    @contextmanager
    def staged(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="certgen-") as scratch:
            write_files(Path(scratch), self.files)
            for folder in self.options.include_dirs:
                (Path(scratch) / folder).mkdir(parents=True, exist_ok=True)
            yield Path(scratch)


@dataclass(frozen=True, slots=True)
class Originals:
    """Where the copies came from."""

    root: Path
    paths: Mapping[str, str]
    """From each name in the certificate to the path that the user knows."""


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def unix_lines(content: bytes) -> bytes:
    """Undoes what a checkout with CRLF does. Keeps the meaning and line numbers of C."""
    return re.sub(rb"(?<!\r)\r\n", b"\n", content)


def lexical(path: str | Path) -> Path:
    """Absolute, with links left as they are, as the preprocessor sees them."""
    return Path(os.path.normpath(Path(path).absolute()))


def gather(options: Options) -> tuple[Sources, Originals]:
    """Copies every file that the program reads."""
    files = [*options.files, *options.files_read(), *filter(None, [options.spec])]
    include_dirs = [folder for folder in options.include_dirs if Path(folder).is_dir()]
    places = _places([*(lexical(file).parent for file in files), *map(lexical, include_dirs)])

    def name(path: str) -> str:
        root = next(root for root in places if lexical(path).is_relative_to(root))
        return (places[root] / lexical(path).relative_to(root)).as_posix()

    for file in files:
        if not name(file).isprintable():
            message = "a file's name must be UTF-8, with no control characters"
            raise InputError(message, Span(file))
    stored = replace(
        options,
        files=tuple(map(name, options.files)),
        include_dirs=tuple(map(name, include_dirs)),
        spec=options.spec and name(options.spec),
        instance=dict(sorted(options.instance.items())),
    )
    paths = {name(file): file for file in reversed(files)}
    contents = {name: unix_lines(Path(paths[name]).read_bytes()) for name in sorted(paths)}
    return Sources(stored, contents), Originals(next(iter(places)), paths)


def _places(folders: Iterable[Path]) -> dict[Path, Path]:
    """From the root of each tree of sources to its place in the certificate.

    Folders that share only `/` with the first are placed apart, so no absolute path is spelt out.
    """
    trees: dict[tuple[str, ...], list[Path]] = {}
    for folder in folders:
        trees.setdefault(folder.parts[:2], []).append(folder)
    if ("/",) in trees:
        return {Path("/"): Path()}
    roots = [Path(os.path.commonpath(tree)) for tree in trees.values()]
    return {root: Path(f"_external/{n}" if n else "") for n, root in enumerate(roots)}
