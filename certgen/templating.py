"""The Jinja environment, and the data folders that ship beside the code."""

from functools import cache
from pathlib import Path

import jinja2


def data_folder(name: str) -> Path:
    """`templates` or `coq`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def coq_comment(text: object) -> str:
    """Makes users' text safe inside a Coq comment, where quotes and comments nest."""
    one_line = " ".join(str(text).split()).encode("ascii", "backslashreplace").decode()
    return one_line.replace('"', "'").replace("(*", "( *").replace("*)", "* )")


def smt_comment(text: object) -> str:
    """Makes users' text safe after a `;`."""
    return " ".join(str(text).split()).encode("ascii", "backslashreplace").decode()


def printable(text: object) -> str:
    """Users' text on one line, with nothing that a terminal would obey."""
    one_line = " ".join(str(text).split())
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in one_line)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(data_folder("templates")),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        coq_comment=coq_comment, smt_comment=smt_comment, printable=printable
    )
    return environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)
