"""Has a program that reaches `realloc` keep the sizes of its blocks. See `models/heap.c`."""

from dataclasses import replace

from certgen import tree
from certgen.frontend.linker import Linker
from certgen.frontend.symbols import Static
from certgen.frontend.traverse import has_parallel_loop, rewrite


def with_sizes_kept(linker: Linker, program: tree.Program) -> tree.Program:
    model = linker.models.get("heap.c")
    sizes = model.scope["__certgen_blocks"] if model else None
    if not isinstance(sizes, Static) or sizes.key not in program.globals:
        return program
    keys = {d.name: key for key, d in linker.definitions.items() if d.unit is model}
    malloc, free = (tree.FunctionAddress(keys[f"__certgen_{name}"]) for name in ("malloc", "free"))
    if has_parallel_loop(program):  # The threads would seem to race for the list.
        refusal = tree.Abort("`realloc` in a program with OpenMP loops is not supported", False)
        refused = replace(program.functions[keys["realloc"]], body=refusal)
        return replace(program, functions={**program.functions, keys["realloc"]: refused})

    def through_the_model(node: tree.Node) -> tree.Node | None:
        match node:
            case tree.Malloc(pointer, size):
                return tree.Call((pointer,), malloc, (size,), span=node.span)
            case tree.Free(pointer):
                return tree.Call((), free, (pointer,), span=node.span)
        return None

    functions = {
        key: function if key in keys.values() else rewrite(function, through_the_model)
        for key, function in program.functions.items()
    }
    return replace(
        program,
        functions={**functions, free.name: linker.translated(free.name).function},
    )
