"""A make rule that lists the sources of a certificate, as `cc -MD -MP` writes for an object."""

import os
import re
from collections.abc import Iterable


def dependency_rule(target: str, sources: Iterable[str]) -> bytes:
    """Each source also gets an empty rule, so that make goes on when one is deleted."""
    names = [_escaped(source) for source in sources]
    lines = [f"{_escaped(target)}: {' '.join(names)}", *(f"{name}:" for name in names)]
    return os.fsencode("\n".join(lines) + "\n")


def _escaped(name: str) -> str:
    """make has no way to quote some characters, so a wildcard stands for those."""
    quoted = re.sub(r"([ #:*?\[\]])", r"\\\1", name.replace("$", "$$"))
    return re.sub(r"[=;|%()]|\\(?![ #:*?\[\]])|[\x00-\x1f]", "?", quoted)
