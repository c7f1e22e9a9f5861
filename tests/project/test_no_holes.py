"""No proof in the library or the templates is assumed."""

import re

from certgen.templating import data_folder

HOLE = re.compile(
    r"^\s*(Axioms?|Conjectures?|Parameters?)\b|\b(Admitted|admit)\s*\."
    r"|Unset (Guard|Positivity|Universe) Checking|bypass_check",
    re.MULTILINE,
)


def test_library_and_templates_assume_nothing():
    files = [*data_folder("coq").rglob("*.v"), *data_folder("templates").rglob("*.v.j2")]
    assert files
    assert [str(file) for file in files if HOLE.search(file.read_text())] == []
