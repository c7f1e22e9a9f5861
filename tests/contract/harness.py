"""From C text to claims, and from statements to coqc."""

import tempfile
from pathlib import Path

from certgen.contract.claims import claims_of
from certgen.frontend.load import load
from certgen.statement.consistency import checked
from certgen.statement.render import program_file, statement_file
from certgen.toolchain.compiled_library import CompiledLibrary
from certgen.toolchain.coq import find_coq
from certgen.toolchain.library import Library

PRELUDE = "#include <math.h>\n#include <complex.h>\n#include <stddef.h>\n"
SIGNATURE = "double g(int n, int m, double h, double c, const double *x, double *y)"


def loaded(source):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "code.c").write_text(source)
        return load([Path("code.c")], root=Path(folder))


def claims(source, **overrides):
    subjects = loaded(source).subjects
    return [checked(claim) for subject in subjects for claim in claims_of(subject, overrides)]


def function(contract, signature=SIGNATURE, body="return 0;", before=""):
    """The contract starts on line 1 of what follows `before`."""
    return f"{before}/*@ {contract} */\n{signature} {{ {body} }}\n"


def claim(*arguments, **keywords):
    (only,) = claims(function(*arguments, **keywords))
    return only


def compile_statements(folder, stated, more=""):
    """What coqc makes of Statement.v, with `more` appended."""
    texts = {"Program.v": program_file(stated), "Statement.v": statement_file(stated) + more}
    coq, library = find_coq(), Library()
    modules = {module for text in texts.values() for module in library.required_by(text.encode())}
    compiled = CompiledLibrary(coq, library, modules)
    compiled.build(lambda *_: None)
    compiled.link_into(folder)
    for name, text in texts.items():
        (folder / "certificate" / name).write_text(text)
        finished = coq.compile(folder, f"certificate/{name}")
        if finished.status:
            break
    return finished
