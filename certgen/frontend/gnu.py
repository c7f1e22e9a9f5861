"""Rewrites GNU C into the tokens that pycparser reads."""

import re

from certgen.frontend.tokens import Token, after_group

REAL_PART = "__certgen_real"
IMAGINARY_PART = "__certgen_imag"
"""`__real__ z` and `__imag__ z` become casts to these two type names."""
IMAGINARY_UNIT = "__certgen_i"
REFUSAL = "#refuse "
"""Opens a token that makes its whole declaration unsupported, for the reason that follows."""
MENTION = "#mention "
"""Opens a token that keeps a name from a construct that was dropped."""
ALIGNED = "#aligned"
"""A token that matters only in the definition of a struct."""

_RESPELT = {
    **{
        f"__{word}{suffix}": (word,)
        for word in ("restrict", "inline", "const", "volatile", "signed", "typeof")
        for suffix in ("", "__")
    },
    "__extension__": (),
    "__alignof__": ("_Alignof",),
    "__complex__": ("_Complex",),
    "__thread": ("_Thread_local",),
    "__builtin_offsetof": ("offsetof",),
    "__real__": ("(", REAL_PART, ")"),
    "__imag__": ("(", IMAGINARY_PART, ")"),
    "__real": ("(", REAL_PART, ")"),
    "__imag": ("(", IMAGINARY_PART, ")"),
}
_HARMLESS_ATTRIBUTES = re.compile(
    r"""access|alloc_align|alloc_size|always_inline|artificial|assume_aligned|cold|const
      |deprecated|externally_visible|fallthrough|flatten|format|format_arg|gnu_inline|hot|leaf
      |malloc|maybe_unused|may_alias|noclone|nodiscard|noinline|noipa|nonnull|noreturn|nothrow
      |no_\w+|optimize|pure|returns_nonnull|section|sentinel|target|target_clones|unused|used|visibility
      |warn_unused_result|gnu""",
    re.VERBOSE,
)
_IMAGINARY_LITERAL = re.compile(r"((?:\d*\.\d*|\d+(?=[eE]))(?:[eE][-+]?\d+)?[fFlL]?)[ij]([fFlL]?)")


def standardise(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        words, end = _rewrite(tokens, index)
        result += [Token(word, tokens[index].span) for word in words]
        index = end
    return result


def _rewrite(tokens: list[Token], index: int) -> tuple[tuple[str, ...], int]:
    """What replaces the construct at `index`, and where that construct ends."""
    text = tokens[index].text
    if text in ("__attribute__", "__attribute"):
        end = after_group(tokens, index + 1)
        return _attributes(tokens[index + 3 : end - 2]), end
    if text == "[" and tokens[index + 1].text == "[":
        end = after_group(tokens, index)
        return _attributes(tokens[index + 2 : end - 2]), end
    if text == "_Alignas":
        return (ALIGNED,), after_group(tokens, index + 1)
    if text in ("asm", "__asm", "__asm__"):
        start = next(at for at in range(index, len(tokens)) if tokens[at].text == "(")
        end = after_group(tokens, start)
        names = [MENTION + word for word, _ in tokens[start:end] if word.isidentifier()]
        return (f"{REFUSAL}assembly code", *names), end
    if text[0] in ".0123456789" and (literal := _IMAGINARY_LITERAL.fullmatch(text)):
        return ("(", literal[1] + literal[2], "*", IMAGINARY_UNIT, ")"), index + 1
    return _RESPELT.get(text, (text,)), index + 1


def _attributes(tokens: list[Token]) -> tuple[str, ...]:
    words = []
    index = 0
    while index < len(tokens):
        name = tokens[index].text.strip("_")
        if name == "aligned":
            words.append(ALIGNED)
        elif name.isidentifier() and not _HARMLESS_ATTRIBUTES.fullmatch(name):
            words.append(f"{REFUSAL}the attribute `{name}`")
        index = after_group(tokens, index)
    return tuple(words)
