"""The axioms that a proof may use. Trusted.

`Print Assumptions` prints the shortest name of each axiom, which a proof file can imitate. So the
audit also has Coq locate every module that bears an allowed name, and each must belong to the
standard library.
"""

import re

CLASSICAL_REALS = (
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
)
PRIMITIVE_MODULES = (
    *("PrimInt63", "Uint63", "Sint63", "Uint63Axioms", "Sint63Axioms"),
    *("PrimFloat", "FloatAxioms"),
    *("PArray", "PrimArray", "ArrayAxioms"),
)
MODULES = (*dict.fromkeys(name.split(".")[0] for name in CLASSICAL_REALS), *PRIMITIVE_MODULES)

HEADING = "(Axioms:|Closed under the global context)"
ALLOWED_LINES = (
    HEADING,
    *(name.replace(".", "[.]") + "( :.*)?" for name in CLASSICAL_REALS),
    f"({'|'.join(PRIMITIVE_MODULES)})[.][A-Za-z0-9_]+( :.*)?",
    "Module (Coq|Stdlib|Corelib)[.].*",
    "Module Flocq[.]IEEE754[.]PrimFloat",  # Shares the name, and has theorems only.
    "No module of .*",
    "( .*)?",
)
"""Patterns for whole lines, which Python and the Makefile's `grep -E` read alike."""


def objections(output: str) -> list[str]:
    """The lines of the audit's output that are not allowed."""
    lines = output.split("\n")
    if not any(re.fullmatch(HEADING, line) for line in lines):
        return ["Coq printed no list of assumptions"]
    return [line for line in lines if not re.fullmatch("|".join(ALLOWED_LINES), line)]
