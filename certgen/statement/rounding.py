"""`\\round_error` in the words of `Spec/Rounding.v`. Trusted.

The text of each argument is already parenthesised.
"""

from certgen import tree
from certgen.errors import UnsupportedError
from certgen.frontend.model import Subject
from certgen.frontend.traverse import walk

MODULE = "Spec.Rounding"

LIBM_ULPS = 2

CONDITIONS = (
    f"libm_within: math.h's functions are within {LIBM_ULPS} ulps, "
    "and sin, cos, exp, log, log2 and pow are exact where the type can hold the result",
)
"""What a claim about the machine assumes."""


_FAITHFUL_MODELS = ("fdim", "fma", "ldexp", "llround", "lround", "modf", "scalbn", "sincos")
"""Models that allow every result that the library can give."""


def require_known_rounding(subject: Subject) -> None:
    """Other models of libraries compute the right numbers, but do not round as the library does."""
    faithful = {name + suffix for name in _FAITHFUL_MODELS for suffix in ("", "f", "l")}
    models = {
        name
        for name, function in subject.program.functions.items()
        if name not in faithful and not function.span.file
        if any(isinstance(node, tree.RealBinary | tree.RealUnary) for node in walk(function.body))
    }
    if models:
        help = "an error bound needs the source of all the arithmetic but math.h's usual functions"
        raise UnsupportedError(f"how the library rounds in `{min(models)}` is not known", help=help)
    if any(line.startswith("complex division") for line in subject.assumptions):
        help = "divide by a real number, or write the division out"
        raise UnsupportedError("how complex division rounds is up to the compiler", help=help)


def machine_ensures(types: str) -> str:
    """Stands for `ensures exact w j`. `types` is the list of the parameters' scalar types."""
    return f"forall maths, libm_within {LIBM_ULPS} maths -> machine_ensures maths w j {types}"


def vector_error(scene: str, shape: str, view: str, relation: str, bound: str) -> str:
    """`\\round_error(view) <= bound`. `relation` is `<=` or `<`."""
    return f"round_errors {scene} {shape} {view} (fun e => e {relation} {bound})%R"


def scalar_error(value: str, relation: str, bound: str) -> str:
    """The same, where `value` is a `real_at` or a `real_in`."""
    return f"round_error {value} (fun e => e {relation} {bound})%R"
