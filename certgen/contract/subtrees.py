"""What contracts ask of a function's tree: its registers, and what it calls."""

from certgen import tree
from certgen.frontend.traverse import walk


def assigned(root: tree.Node) -> list[tree.Register]:
    """Each register, once for each statement that gives it a value."""
    found: list[tree.Register] = []
    for node in walk(root):
        match node:
            case tree.Set(target) | tree.Choose(target) | tree.Local(target) | tree.Malloc(target):
                found.append(target)
            case tree.Call(targets):
                found += targets
    return found


def registers(function: tree.Function) -> list[tree.Register]:
    """In order of their numbers."""
    found = {*function.parameters, *assigned(function)}
    for node in walk(function):
        match node:
            case tree.Var(register) | tree.Unset(register):
                found.add(register)
    return sorted(found, key=lambda register: register.number)


def addressed_functions(program: tree.Program) -> list[str]:
    """The functions that are called or pointed to, in order of first appearance."""
    roots = (*program.functions.values(), *program.globals.values())
    found = (node for root in roots for node in walk(root))
    return list(dict.fromkeys(n.name for n in found if isinstance(n, tree.FunctionAddress)))
