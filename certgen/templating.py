"""The Jinja environment, and the data folders that ship beside the code."""

import sys
from functools import cache
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from certgen.text import printable
from certgen.user_cache import Entry


def data_folder(name: str) -> Path:
    """`templates` or `coq`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def coq_comment(text: object) -> str:
    """Makes users' text safe inside a Coq comment, where quotes and comments nest."""
    return smt_comment(text).replace('"', "'").replace("(*", "( *").replace("*)", "* )")


def smt_comment(text: object) -> str:
    """Makes users' text safe after a `;`: one line of ASCII."""
    return " ".join(str(text).split()).encode("ascii", "backslashreplace").decode()


class _CompiledTemplates(jinja2.BytecodeCache):
    def __init__(self) -> None:
        self._settings = Path(__file__).read_bytes()

    def load_bytecode(self, bucket: Bucket) -> None:
        if stored := self._entry(bucket).read():
            bucket.bytecode_from_string(stored)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._entry(bucket).write(bucket.bytecode_to_string())

    def _entry(self, bucket: Bucket) -> Entry:
        versions = sys.version, jinja2.__version__
        return Entry("templates", versions, self._settings, bucket.key, bucket.checksum)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(data_folder("templates")),
        bytecode_cache=_CompiledTemplates(),
        auto_reload=False,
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
