"""A quick guess at whether a program has a time loop, which only decides who tries first."""

from collections.abc import Iterator

from certgen import tree
from certgen.frontend.traverse import walk


def loops_in(program: tree.Program) -> Iterator[tree.Loop]:
    bodies = (function.body for function in program.functions.values())
    return (node for node in walk(*bodies) if isinstance(node, tree.Loop))


def has_time_loop(program: tree.Program) -> bool:
    """Whether some loop sweeps over the same indices on each trip."""
    return any(map(repeats_its_sweeps, loops_in(program)))


def repeats_its_sweeps(loop: tree.Loop) -> bool:
    sweeps = [node for node in walk(loop.body) if isinstance(node, tree.Loop | tree.Call)]
    inner = {id(node) for node in walk(*sweeps)}
    sets = [n for n in walk(loop) if isinstance(n, tree.Set) and id(n) not in inner]
    sets = [one for one in sets if isinstance(one.target.type, tree.IntType)]
    changing = {one.target for one in sets} & _read_by(loop.test, loop.step, *sets)
    for one in sets * len(sets):
        changing |= {one.target} if changing & _read_by(one) else set()
    return bool(sweeps and changing) and changing.isdisjoint(_read_by(*sweeps))


def _read_by(*nodes: tree.Node) -> set[tree.Register]:
    return {node.register for node in walk(*nodes) if isinstance(node, tree.Var)}
