"""What each comparison of reals in a program can choose: its course, a real, or nothing."""

from certgen import tree
from certgen.frontend.traverse import kind_of, walk, walk_bodies


def steers_by_reals(program: tree.Program) -> bool:
    """Whether a comparison of reals may choose more than a real, such as a count or an index."""
    bodies = [function.body for function in program.functions.values()]
    return bool(_real_comparisons(*bodies) - choosers_of_reals(program))


def choosers_of_reals(program: tree.Program) -> set[int]:
    """The identities of the comparisons of reals that choose nothing but reals."""
    tests: list[tree.Node] = []
    for node in walk_bodies(program):
        match node:
            case tree.If(test) | tree.Cond(test) if _gives_only_reals(node):
                tests.append(test)
            case tree.ToReal(_, tree.Cond(test, tree.Int(), tree.Int()) | (tree.Compare() as test)):
                tests.append(test)
    return _real_comparisons(*tests)


def idle_comparisons(program: tree.Program) -> set[int]:
    """Those that only choose what is printed, such as the greatest imaginary residue."""
    idle = [node for f in program.functions.values() for node in _idle_branches(f.body)]
    return _real_comparisons(*idle)


def _idle_branches(body: tree.Stmt) -> list[tree.If]:
    """They set only registers that nothing reads but other such branches, and output."""
    lasting = tree.Store | tree.Return | tree.ToInt
    idle = [
        node
        for node in walk(body)
        if isinstance(node, tree.If)
        and _gives_only_reals(node)
        and not any(isinstance(part, lasting) for part in walk(node))
    ]
    printed = [node for node in walk(body) if isinstance(node, tree.Discard)]
    while idle:
        unseen = {id(node) for node in walk(*idle, *printed)}
        read = {n.register for n in walk(body) if isinstance(n, tree.Var) and id(n) not in unseen}
        kept = [
            branch
            for branch in idle
            if not any(isinstance(n, tree.Set) and n.target in read for n in walk(branch))
        ]
        if len(kept) == len(idle):
            break
        idle = kept
    return idle


def _real_comparisons(*roots: tree.Node) -> set[int]:
    found = (node for node in walk(*roots) if isinstance(node, tree.Compare))
    return {id(node) for node in found if kind_of(node.left) is tree.Precision}


def _gives_only_reals(node: tree.Node) -> bool:
    match node:
        case tree.If(_, yes, no):
            return _gives_only_reals(yes) and _gives_only_reals(no)
        case tree.Seq(parts) | tree.Return(parts):
            return all(map(_gives_only_reals, parts))
        case tree.Set(_, value) | tree.Store(_, _, value):
            return _gives_only_reals(value)
        case tree.Discard():
            return True
    return isinstance(node, tree.Expr) and kind_of(node) is tree.Precision
