"""A backward `goto`. Its block becomes a loop that starts by jumping ahead to the chosen label."""

from pycparser import c_ast

from certgen import tree
from certgen.frontend.code import SKIP, Block, Code, Restart, is_open, sequence
from certgen.frontend.syntax import Node, descendants
from certgen.frontend.traverse import rewrite
from certgen.tree import IntType, Stmt


def targets_in(items: list[Node]) -> list[str]:
    """The labels of a block that are jumped back to."""
    passed: set[str] = set()
    targets: list[str] = []
    for item in items:
        if isinstance(item, c_ast.Label):
            passed.add(item.name)
        elif passed:
            targets += [node.name for node in descendants(item) if _goes_to(node, passed)]
    return list(dict.fromkeys(targets))


def _goes_to(node: Node, names: set[str]) -> bool:
    return isinstance(node, c_ast.Goto) and node.name in names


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
    exits: dict[Stmt, int] = {}

    def leaving(node: tree.Node) -> tree.Node | None:
        """The new loop must not capture a `break` or a `continue` of a loop around it."""
        if isinstance(node, tree.Break | tree.Continue):
            return tree.Goto(exits.setdefault(node, code.new_label()), span=node.span)
        return node if isinstance(node, tree.Loop) else None

    end = code.new_label()
    one_pass = sequence([rewrite(sequence(statements), leaving), tree.Goto(end, span=span)])
    loop: Stmt = tree.Loop(tree.Int(1), tree.Block(restart.label, one_pass), SKIP, span=span)
    for jump_on, label in exits.items():
        loop = sequence([tree.Block(label, loop, span=span), jump_on])
    return [tree.Set(restart.choice, tree.Int(0), span=span), tree.Block(end, loop, span=span)]
