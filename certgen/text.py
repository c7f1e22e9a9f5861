"""Users' text, made ready to be shown."""

import re


def source_lines(content: bytes) -> list[str]:
    """Only what ends a line for a C compiler ends one here."""
    return re.split(r"\r\n|\r|\n", content.decode("utf-8-sig", errors="replace"))


def printable(text: object) -> str:
    """Users' text on one line, with nothing that a terminal would obey."""
    one_line = " ".join(str(text).split())
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in one_line)
