"""`\\max_abs` and `\\round_error` in the words of `Spec/Rounding.v`. Trusted.

The text of each argument is already parenthesised.
"""

MODULE = "Spec.Rounding"

LIBM_ULPS = 2

CONDITIONS = (
    f"libm_within: math.h's functions are within {LIBM_ULPS} ulps, "
    "and sin, cos, exp, log, log2 and pow are exact where the type can hold the result",
)
"""What a claim about the machine assumes."""


def max_abs(shape: str, vector: str) -> str:
    """A real number."""
    return f"max_abs {shape} {vector}"


def machine_ensures(types: str) -> str:
    """Stands for `ensures exact w j`. `types` is the list of the parameters' scalar types."""
    return f"forall lib, libm_within {LIBM_ULPS} lib -> machine_ensures lib w j {types}"


def vector_error(scene: str, shape: str, view: str, relation: str, bound: str) -> str:
    """`\\round_error(view) <= bound`. `relation` is `<=` or `<`."""
    return f"round_errors {scene} {shape} {view} (fun e => e {relation} {bound})%R"


def scalar_error(value: str, relation: str, bound: str) -> str:
    """The same, where `value` is a `real_at` or a `real_in`."""
    return f"round_error {value} (fun e => e {relation} {bound})%R"
