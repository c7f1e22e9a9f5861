"""Smooth functions, derivatives and integrals in the words of `Spec/Calculus.v`. Trusted.

Names are Coq names, and the text of each argument is already parenthesised.
"""

from collections.abc import Iterable, Sequence

from certgen.contract.terms import Apply, SmoothFunction

MODULE = "Spec.Calculus"


def function_type(function: SmoothFunction) -> str:
    """The same for every function: `smooth` gives the number of arguments."""
    return "partials"


def smooth(function: SmoothFunction, name: str) -> str:
    """The hypothesis that a `C(p)` declaration makes."""
    return f"smooth {len(function.arguments)} {function.smoothness} {name}"


def apply(term: Apply, name: str, arguments: Sequence[str]) -> str:
    return derivative(name, term.orders, arguments)


def derivative(name: str, orders: Iterable[int], arguments: Sequence[str]) -> str:
    """With all orders 0, this is the function itself, as a callback computes it."""
    return f"{name} [{'; '.join(map(str, orders))}]%nat [{'; '.join(arguments)}]%R"


def integral(name: str, low: str, high: str) -> str:
    return f"integral {name} {low} {high}"
