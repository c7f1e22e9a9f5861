"""A backward `goto`. Its block becomes a loop that starts by jumping ahead to the chosen label."""

from collections.abc import Iterator

from pycparser import c_ast

from certgen import tree
from certgen.frontend.code import SKIP, Block, Code, Restart, is_open, sequence
from certgen.frontend.syntax import Node, descendants
from certgen.tree import IntType, Stmt

_LOOPS = (c_ast.For, c_ast.While, c_ast.DoWhile)


def targets_in(items: list[Node]) -> list[str]:
    """The labels of a block that are jumped back to. Empty if a loop would capture a `break`."""
    passed, targets = set(), {}
    if any(isinstance(item, c_ast.Label) for item in items) and not any(map(_leaves, items)):
        for item in items:
            if isinstance(item, c_ast.Label):
                passed.add(item.name)
            else:
                targets |= {name: None for name in _gotos(item) if name in passed}
    return list(targets)


def _gotos(node: Node) -> Iterator[str]:
    return (inner.name for inner in descendants(node) if isinstance(inner, c_ast.Goto))


def _leaves(node: Node, in_switch: bool = False) -> bool:
    """Whether it holds a `break`, a `continue` or a `case` of a statement around it."""
    if isinstance(node, c_ast.Continue):
        return True
    if isinstance(node, c_ast.Break | c_ast.Case | c_ast.Default) and not in_switch:
        return True
    inside = in_switch or isinstance(node, c_ast.Switch)
    return not isinstance(node, _LOOPS) and any(_leaves(child, inside) for child in node)


def begin(code: Code, block: Block, targets: list[str]) -> None:
    """Emits the jumps with which each pass through the block starts."""
    labels = {name: block.labels_ahead[name] for name in targets}
    block.restart = Restart(code.register("resume", IntType.I32), code.new_label(), labels)
    for label in labels.values():
        is_chosen = tree.Compare(tree.Relation.EQ, tree.Var(block.restart.choice), tree.Int(label))
        code.emit(tree.If(is_chosen, tree.Goto(label, span=code.span), SKIP, span=code.span))


def jump(code: Code, restart: Restart, name: str) -> None:
    code.emit(
        tree.Set(restart.choice, tree.Int(restart.targets[name]), span=code.span),
        tree.Goto(restart.label, span=code.span),
    )


def looped(code: Code, restart: Restart, statements: list[Stmt]) -> list[Stmt]:
    span = code.span
    if any(map(is_open, statements)):
        reason = "a backward `goto` beside a variable-length array is not supported"
        statements = [tree.Abort(reason, False, span=span), *statements]
    one_pass = tree.Block(restart.label, sequence([*statements, tree.Break(span=span)]), span=span)
    start = tree.Set(restart.choice, tree.Int(0), span=span)
    return [start, tree.Loop(tree.Int(1), one_pass, SKIP, span=span)]
