"""A small program of a C file, a header and a `.spec` file, with two cheap claims."""

import hashlib
import json

FILES = {
    "scale.c": """#include "include/gain.h"

/*@ ensures doubled: forall {int i | 0 <= i < n} y[i] == 2*x[i]; */
void scale(int n, const double *x, double *y)
{
    for (int i = 0; i < n; i++)
        y[i] = GAIN * x[i];
}

double shift(double x)
{
    return x + 7;
}
""",
    "include/gain.h": "#define GAIN 2\n",
    "scale.spec": "function shift:\n  ensures larger: \\result > x;\n",
}


def write_program(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "scale.c"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def edit_manifest(certificate, change=lambda manifest: None):
    """Applies `change` and brings every digest up to date, as a careful forger would."""
    manifest = json.loads((certificate / "manifest.json").read_text())
    change(manifest)
    for name in manifest["files"]:
        if (certificate / name).is_file():
            manifest["files"][name] = hashlib.sha256((certificate / name).read_bytes()).hexdigest()
    (certificate / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")


def snapshot(folder):
    """Every stored file."""
    files = (file for file in folder.rglob("*") if file.is_file())
    names = {file.relative_to(folder).as_posix(): file for file in files}
    return {
        name: file.read_bytes() for name, file in names.items() if not name.startswith("build/")
    }


def verdicts(report):
    assert report.errors == ()
    return {claim.name: claim.verdict for claim in report.claims}


PROVED = {"doubled": "proved", "larger": "proved"}
