"""What a traced run reports as it goes."""

from certgen import tree
from certgen.evaluator.memory import Block, Value


class Monitor:
    """Override what is of interest. Each event comes after its effect, except `entered`."""

    def assigned(self, statement: tree.Set, value: Value) -> None:
        pass

    def shared(self, node: tree.Node, register: tree.Register, writes: bool) -> None:
        """A use, inside a parallel loop, of a register that its threads share."""

    def read(self, node: tree.Load | tree.Copy, block: Block, offset: int, size: int) -> None:
        pass

    def stored(self, statement: tree.Store, block: Block, offset: int, value: Value) -> None:
        pass

    def filled(
        self, statement: tree.Zero | tree.Copy, block: Block, offset: int, size: int
    ) -> None:
        pass

    def allocated(self, statement: tree.Local | tree.Malloc, block: Block) -> None:
        pass

    def entered(self, statement: tree.Loop | tree.Call, arguments: tuple[Value, ...]) -> None:
        """A loop's arguments are pointers to the objects that are private to each thread."""

    def iterated(self, loop: tree.Loop) -> None:
        """The test held, and the body is about to run."""

    def left(self, statement: tree.Loop | tree.Call) -> None:
        pass
