"""The Python source that a program is compiled to, and where each of its lines came from."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from certgen import tree
from certgen.errors import UnsupportedError
from certgen.frontend.choices import choosers_of_reals, idle_comparisons

_DEEPEST_INDENT = 95
"""CPython refuses 100 levels."""

Binding = Callable[[Any], object]
"""Gives a name its value for one `Machine`."""


class Source:
    """No text of the user's goes in the source: names are numbered, and all else is bound."""

    def __init__(self, traced: bool, precise: bool, program: tree.Program) -> None:
        self.traced = traced
        self.precise = precise
        """Whether the domain's sums and products are those of `PRECISE`, to be written inline."""
        self.choosers_of_reals = choosers_of_reals(program)
        self.idle_comparisons = idle_comparisons(program)
        self.lines: list[str] = []
        self.nodes: list[tree.Node] = []
        self.bindings: dict[str, Binding] = {}
        self.arms = 0
        self._known: dict[tuple[object, ...], str] = {}
        self._depth = 0
        self._temporaries = 0

    def line(self, node: tree.Node, text: str) -> None:
        self.lines.append(" " * self._depth + text)
        self.nodes.append(node)

    @contextmanager
    def suite(self, node: tree.Node, header: str) -> Iterator[None]:
        if self._depth >= _DEEPEST_INDENT:
            raise UnsupportedError("conditions are nested too deeply", node.span)
        self.line(node, header)
        self._depth += 1
        before, known = len(self.lines), set(self._known)
        yield
        self._known = {key: name for key, name in self._known.items() if key in known}
        if len(self.lines) == before:
            self.line(node, "pass")
        self._depth -= 1

    def temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def computed(self, node: tree.Node, text: str) -> str:
        name = self.temporary()
        self.line(node, f"{name} = {text}")
        return name

    def once(self, key: tuple[object, ...], compute: Callable[[], str]) -> str:
        """Reuses the result of a pure operation. `key` has the operation and its operands."""
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def forget(self, operand: str | None = None) -> None:
        """Drops the results that `once` has for an operand that has changed, or else all."""
        self._known = {k: name for k, name in self._known.items() if operand and operand not in k}

    def arm(self, node: tree.Node) -> None:
        """Notes that the run has come this way."""
        self.line(node, f"taken[{self.arms}] = True")
        self.arms += 1

    def bound(self, binding: Binding) -> str:
        name = f"k{len(self.bindings)}"
        self.bindings[name] = binding
        return name

    def constant(self, value: object) -> str:
        return self.bound(lambda _: value)

    def report(self, node: tree.Node, event: str, *arguments: object) -> None:
        """Calls a method of the `Monitor`, in a traced run."""
        if self.traced:
            listed = ", ".join(map(str, (self.constant(node), *arguments)))
            self.line(node, f"monitor.{event}({listed})")
