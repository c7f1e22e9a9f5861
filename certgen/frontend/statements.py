"""Translates statements."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Void
from certgen.errors import UnsupportedError
from certgen.frontend import backward_jumps, declarators, expressions, openmp, threads, variables
from certgen.frontend.code import NOTHING, SKIP, Block, Value, is_open, scalar, sequence
from certgen.frontend.conversions import convert, promoted
from certgen.frontend.syntax import Node, contract_number, descendants
from certgen.tree import Expr, IntType, Stmt

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_LABELS = (c_ast.Label, c_ast.Case, c_ast.Default)
_JUMPS = (c_ast.Break, c_ast.Continue, c_ast.Goto, c_ast.Return)


@contextmanager
def block(context: Context, items: list[Node]) -> Iterator[None]:
    """A scope, and the lifetime of its objects. `items` are as `items_of` gives them."""
    labels = [item for item in items if isinstance(item, _LABELS)]
    names = {item.name: context.new_label() for item in labels if isinstance(item, c_ast.Label)}
    current = Block(has_labels=bool(labels), labels_ahead=names)
    context.blocks.append(current)
    try:
        with context.nested_scope(), context.captured() as statements:
            if targets := backward_jumps.targets_in(items):
                backward_jumps.begin(context, current, targets)
            yield
    finally:
        context.blocks.pop()
    if current.restart:
        statements = backward_jumps.looped(context, current.restart, statements)
    context.emit(sequence([*current.hoisted, *statements]))


def items_of(node: Node | None) -> list[Node]:
    """The statements of a block, with each label as an item of its own before its statements."""
    items: list[Node] = []
    pending = list(reversed(node.block_items or [])) if isinstance(node, c_ast.Compound) else [node]
    while pending:
        item = pending.pop()
        if item is not None:
            items.append(item)
        if isinstance(item, _LABELS):
            pending += [item.stmt] if isinstance(item, c_ast.Label) else reversed(item.stmts)
    return items


def translate_items(
    context: Context, items: list[Node], cases: dict[Node, int] | None = None
) -> None:
    """Inside `block`. `cases` gives the labels of the switch whose body this is."""
    openmp.note_lines(context, items)
    directive = None
    for item in items:
        if isinstance(item, c_ast.Label):
            _close_block(context, context.blocks[-1].labels_ahead.pop(item.name))
        elif cases and item in cases:
            _close_block(context, cases[item])
        elif isinstance(item, c_ast.Pragma):
            if next_directive := _pragma(context, item):
                directive = threads.pending(context, next_directive.after(directive))
        else:
            with context.at(item), context.guarded():
                _statement(context, item, directive)
            directive = None


def _close_block(context: Context, label: int) -> None:
    """Wraps what precedes the label. No jump enters the scope of a variable-length array."""
    statements = context.statements
    start = max(
        (at + 1 for at, statement in enumerate(statements) if is_open(statement)), default=0
    )
    statements[start:] = [tree.Block(label, sequence(statements[start:]), span=context.span)]


def _pragma(context: Context, node: Node) -> openmp.Directive | None:
    number = contract_number(f"#pragma {node.string}")
    if number is None:
        return openmp.parse(node.string, context.unit.span_of(node))
    context.observed[number] = context.local_names()
    context.emit(context.unit.observation(number))
    return None


def _nested(context: Context, node: Node | None, directive: openmp.Directive | None = None) -> Stmt:
    """A branch or a loop's body, which is a block even without braces."""
    items = items_of(node)
    with context.captured() as statements, block(context, items):
        if directive is not None and len(items) == 1:
            with context.at(items[0]):
                _statement(context, items[0], directive)
        else:
            translate_items(context, items)
    return sequence(statements)


def _statement(context: Context, node: Node, directive: openmp.Directive | None) -> None:
    if directive is None or isinstance(node, c_ast.Decl | c_ast.Typedef):
        _plain_statement(context, node, None)
    else:
        with threads.construct(context, directive, node):
            _plain_statement(context, node, directive)


def _plain_statement(context: Context, node: Node, directive: openmp.Directive | None) -> None:
    span = context.span
    match node:
        case c_ast.Decl() | c_ast.Typedef():
            variables.declare(context, node)
        case c_ast.For():
            with block(context, []):
                _for(context, node, directive)
        case c_ast.Compound():
            context.emit(_nested(context, node))
        case c_ast.If():
            test = _guarded_test(context, node.cond)
            yes, no = _nested(context, node.iftrue), _nested(context, node.iffalse)
            context.emit(tree.If(test, yes, no, span=span))
        case c_ast.While():
            _loop(context, node.cond, node.stmt, None, None)
        case c_ast.DoWhile():
            _do_while(context, node)
        case c_ast.Switch():
            _switch(context, node)
        case c_ast.Break():
            label = context.break_label
            context.emit(tree.Break(span=span) if label is None else tree.Goto(label, span=span))
        case c_ast.Continue():
            context.emit(tree.Continue(span=span))
        case c_ast.Goto():
            _goto(context, node.name)
        case c_ast.Return():
            _return(context, node.expr)
        case c_ast.Case() | c_ast.Default():
            raise UnsupportedError("a `case` inside a nested statement is not supported")
        case c_ast.EmptyStatement() | c_ast.StaticAssert():
            pass
        case _:
            expressions.perform(context, node)


def _guarded_test(context: Context, node: Node | None) -> Expr:
    """After an unsupported test the body is still translated, for the contracts in it."""
    test: Expr = tree.Int(1)
    if node is not None:
        with context.guarded():
            test = expressions.test_of(context, node)
    return test


@contextmanager
def _breaking_to(context: Context, label: int | None) -> Iterator[None]:
    outer, context.break_label = context.break_label, label
    try:
        yield
    finally:
        context.break_label = outer


def _for(context: Context, node: Node, directive: openmp.Directive | None) -> None:
    first = node.init.decls if isinstance(node.init, c_ast.DeclList) else items_of(node.init)
    translate_items(context, first)
    _loop(context, node.cond, node.stmt, node.next, directive and directive.for_loop(node))


def _loop(
    context: Context,
    test_node: Node | None,
    body_node: Node,
    step_node: Node | None,
    directive: openmp.Directive | None,
) -> None:
    span = context.span
    with context.captured() as effects:
        test = _guarded_test(context, test_node)
    with context.captured() as step:
        translate_items(context, items_of(step_node))
    parallel = openmp.parallel_loop(context, directive, body_node)
    with (
        context.captured() as trip,
        _breaking_to(context, None),
        threads.iteration(context, directive, parallel),
    ):
        context.emit(_nested(context, body_node, directive and directive.for_inner_loop(body_node)))
    body = trip[0] if len(trip) == 1 else sequence(trip)
    if effects:
        body = sequence([*effects, tree.If(test, SKIP, tree.Break(span=span), span=span), body])
        test = tree.Int(1)
    context.emit(tree.Loop(test, body, sequence(step), parallel, span=span))


def _do_while(context: Context, node: Node) -> None:
    span = context.span
    with _breaking_to(context, None):
        body = _nested(context, node.stmt)
    with context.at(node.cond), context.captured() as step:
        test = _guarded_test(context, node.cond)
        context.emit(tree.If(test, SKIP, tree.Break(span=context.span), span=context.span))
    has_jumps = any(isinstance(n, c_ast.Break | c_ast.Continue) for n in descendants(node.stmt))
    runs_once = test == tree.Int(0) and len(step) == 1 and not has_jumps
    context.emit(body if runs_once else tree.Loop(tree.Int(1), body, sequence(step), span=span))


def _switch(context: Context, node: Node) -> None:
    """A jump to the right label, in blocks that end at each label in turn."""
    items = items_of(node.stmt)
    cases = {n: context.new_label() for n in items if isinstance(n, c_ast.Case | c_ast.Default)}
    if any(inner not in cases for inner in _case_labels(node.stmt)):
        raise UnsupportedError("a `case` inside a nested statement is not supported")
    end, span = context.new_label(), context.span
    value = expressions.value_of(context, node.cond)
    value = context.shared(Value(promoted(value.type), value.parts))
    with context.captured() as body, _breaking_to(context, end), block(context, items):
        for case, label in cases.items():
            if isinstance(case, c_ast.Case):
                number = tree.Int(declarators.integer_constant(context, case.expr))
                wanted = convert(context, scalar(_WIDEST[number.value < 0], number), value.type)
                test = tree.Compare(tree.Relation.EQ, value.expr, wanted.expr, span=span)
                context.emit(tree.If(test, tree.Goto(label, span=span), SKIP, span=span))
        if not context.statements:
            context.emit(tree.Discard(value.parts, span=span))
        defaults = [label for case, label in cases.items() if isinstance(case, c_ast.Default)]
        context.emit(tree.Goto(defaults[0] if defaults else end, span=span))
        translate_items(context, items, cases)
    context.emit(tree.Block(end, sequence(body), span=span))


_WIDEST = {True: IntType.I64, False: IntType.U64}
"""A type that holds a constant, by whether it is negative."""


def _case_labels(node: Node) -> Iterator[Node]:
    if isinstance(node, c_ast.Case | c_ast.Default):
        yield node
    if not isinstance(node, c_ast.Switch):
        for child in node:
            yield from _case_labels(child)


def _goto(context: Context, name: str) -> None:
    for enclosing in context.blocks:
        if name in enclosing.labels_ahead:
            context.emit(tree.Goto(enclosing.labels_ahead[name], span=context.span))
            return
        if enclosing.restart and name in enclosing.restart.targets:
            backward_jumps.jump(context, enclosing.restart, name)
            return
    raise UnsupportedError("a `goto` into a block is not supported")


def _return(context: Context, node: Node | None) -> None:
    assert context.function is not None
    result = NOTHING
    if node is not None and isinstance(context.function.type.result, Void):
        expressions.perform(context, node)
    elif node is not None:
        result = convert(context, expressions.value_of(context, node), context.function.type.result)
    context.emit(tree.Return(result.parts, span=context.span))


def statement_expression(context: Context, node: Node) -> Value:
    """GNU C's `({ ...; value; })`."""
    items = items_of(node)
    if not items or any(isinstance(inner, _JUMPS + _LABELS) for inner in descendants(node)):
        raise UnsupportedError("a jump inside a statement expression is not supported")
    with block(context, items):
        translate_items(context, items[:-1])
        if isinstance(
            items[-1], c_ast.If | c_ast.For | c_ast.While | c_ast.DoWhile | c_ast.Compound
        ):
            translate_items(context, items[-1:])
            return NOTHING
        return context.pinned(expressions.value_of(context, items[-1]))
