"""Expands C macros in a contract. Trusted.

The contract is parsed first, so that keywords, binders and the names that it declares are never
taken for macros. A macro's arguments are put in as text, as C does it. An object-like macro gets
parentheses, and the `/`, `^` and numbers of any macro's body are marked to keep C's meaning.
"""

import re
from collections.abc import Iterator, Mapping, Set

from certgen.contract.syntax import LONGEST_CONTRACT, Syntax, parse
from certgen.ctype import CType
from certgen.errors import InputError
from certgen.frontend.model import ScopedAnnotation
from certgen.tree import IntType, Precision

_TOKEN = re.compile(r"[^\W\d]\w*|(?P<marked>\.?[0-9](?:[eEpP][+-]|[\w.])*|[/^])")
_PARENTHESISED_NAME = re.compile(r"(?<!\w)(?<!sizeof )\(\s*(\w+)\s*\)")
_ARGUMENT = re.compile(r"\b__argument_([0-9]+)\b")


def expanded(contract: Syntax, scoped: ScopedAnnotation, protected: Set[str]) -> Syntax:
    """`contract` with the macros expanded and no line moved. `protected` names are not macros."""
    annotation = scoped.annotation
    uses = dict(_uses(contract, frozenset(protected)))
    fragments = list(dict.fromkeys(uses.values()))
    results = annotation.expand(fragments) if fragments else []
    bodies = {
        fragment: _marked(_with_plain_casts(result, scoped.typedefs))
        for fragment, result in zip(fragments, results, strict=True)
        if "".join(fragment.split()) != "".join(result.split())
    }
    if not bodies:
        return contract
    changes = {use: bodies[fragment] for use, fragment in uses.items() if fragment in bodies}
    text = contract.source
    return parse(
        text[: contract.start] + _text(contract, changes) + text[contract.end :], annotation.span
    )


def _uses(node: Syntax, protected: frozenset[str]) -> Iterator[tuple[Syntax, str]]:
    """Each node that might be a macro, with the fragment that would expand it."""
    parts = node.parts
    match node.kind:
        case "forall" | "exists":
            protected |= {name.text for name in parts[0].parts if name.kind == "NAME"}
        case "input" | "output":
            protected |= {bound.parts[0].text for bound in parts[1].parts}
        case "hint":
            return
        case "member" | "arrow" if parts[1].text not in protected:
            yield parts[1], parts[1].text
        case "name" | "call" if parts[0].kind == "NAME" and parts[0].text not in protected:
            arguments = ", ".join(f"__argument_{i}" for i in range(len(parts) - 1))
            yield node, f"{parts[0].text}({arguments})" if arguments else parts[0].text
    for part in parts:
        yield from _uses(part, protected)


def _with_plain_casts(body: str, typedefs: Mapping[str, CType]) -> str:
    def plain(cast: re.Match[str]) -> str:
        type = typedefs.get(cast[1])
        if isinstance(type, IntType) and type is not IntType.BOOL:
            return f"({'' if type.signed else 'u'}int{8 * type.size}_t)"
        return "(double)" if isinstance(type, Precision) else cast[0]

    return _PARENTHESISED_NAME.sub(plain, body)


def _marked(body: str) -> str:
    one_line = " ".join(body.replace("@", "#").split())
    return _TOKEN.sub(lambda token: f"@{token[0]}" if token["marked"] else token[0], one_line)


def _text(node: Syntax, changes: Mapping[Syntax, str]) -> str:
    if node in changes:
        return _expansion(node, changes) + "\n" * node.source.count("\n", node.start, node.end)
    pieces, done = [], node.start
    for part in node.parts:
        pieces += [node.source[done : part.start], _text(part, changes)]
        done = part.end
    return "".join([*pieces, node.source[done : node.end]])


def _expansion(use: Syntax, changes: Mapping[Syntax, str]) -> str:
    body = changes[use]
    if use.kind == "NAME":
        return body
    try:
        parse(body, use.span, "expression")
    except InputError:
        return f" @?{use.parts[0].text} "
    arguments = [_text(part, changes).replace("\n", " ") for part in use.parts[1:]]
    if sum(map(len, arguments)) * len(_ARGUMENT.findall(body)) > LONGEST_CONTRACT:
        raise use.error("this macro's expansion is too long")
    if not arguments:
        return body if re.fullmatch(r"\w+", body) else f"({body})"

    def argument(found: re.Match[str]) -> str:
        return f" {arguments[int(found[1])]} " if int(found[1]) < len(arguments) else found[0]

    return f" {_ARGUMENT.sub(argument, body)} "
