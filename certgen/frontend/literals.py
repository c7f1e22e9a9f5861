"""The types and values of C's literals."""

import re
from fractions import Fraction

from certgen import tree
from certgen.arithmetic import wrap
from certgen.errors import Span, UnsupportedError
from certgen.frontend import readings
from certgen.frontend.tokens import NOWHERE
from certgen.tree import IntType, Precision

_DECIMAL = re.compile(r"(\d*)\.?(\d*)(?:e([-+]?\d{1,4}))?([fl]?)")
_HEXADECIMAL = re.compile(r"0x([\da-f]*)\.?([\da-f]*)p([-+]?\d{1,5})([fl]?)")
_LONGEST = 1000
PRECISION_OF_SUFFIX = {"f": Precision.SINGLE, "": Precision.DOUBLE, "l": Precision.EXTENDED}
_EXPONENTS = {
    Precision.SINGLE: (-149, 128),
    Precision.DOUBLE: (-1074, 1024),
    Precision.EXTENDED: (-16445, 16384),
}
_CHARACTER = re.compile(rb"\\([0-7]{1,3})|\\x([0-9a-fA-F]+)|\\(.)|(.)", re.DOTALL)
_ESCAPES = dict(zip(b"abefnrtv", b"\a\b\x1b\f\n\r\t\v", strict=True))


def integer_literal(text: str) -> tuple[IntType, int]:
    digits = text.lower().rstrip("ul")
    suffix = text.lower()[len(digits) :]
    base = {"0x": 16, "0b": 2}.get(digits[:2], 8 if digits[0] == "0" else 10)
    if len(digits) <= _LONGEST:
        value = int(digits, base)
        for type in (IntType.I32, IntType.U32, IntType.I64, IntType.U64):
            has_sign = "u" not in suffix if type.signed else "u" in suffix or base != 10
            if has_sign and ("l" not in suffix or type.size == 8) and value <= type.max:
                return type, value
    raise UnsupportedError("an integer literal this large is not supported")


def real_literal(text: str, span: Span = NOWHERE) -> tree.Real:
    is_hexadecimal = text.lower().startswith("0x")
    found = (_HEXADECIMAL if is_hexadecimal else _DECIMAL).fullmatch(text.lower())
    if found is None or len(text) > _LONGEST:
        raise UnsupportedError("this floating literal is not supported")
    whole, fraction, exponent, suffix = found.groups()
    base, scale = (16, 2) if is_hexadecimal else (10, 10)
    written = Fraction(int(whole + fraction, base), base ** len(fraction))
    written *= Fraction(scale) ** int(exponent or 0)
    precision = PRECISION_OF_SUFFIX[suffix]
    lowest, highest = _EXPONENTS[precision]
    if written and not Fraction(2) ** (lowest - 1) < written < 2**highest:
        raise UnsupportedError(f"the literal {text} is outside the range of its type")
    digits = len((whole + fraction).lstrip("0"))
    if is_hexadecimal:  # It has no decimal digits to cut, so only its rounded value counts.
        digits = 40 if digits > 5 else 0
    return tree.Real(precision, written, readings.reading(written, digits, precision), span=span)


def string_literal(text: str) -> bytes:
    """With its final zero."""
    if not text.startswith(('"', 'u8"')):
        raise UnsupportedError("a wide string is not supported")
    pieces = re.findall(r'"((?:\\.|[^"\\])*)"', text)
    return b"".join(_characters(piece) for piece in pieces) + b"\0"


def character_literal(text: str) -> int:
    characters = _characters(text[1:-1])
    if not text.startswith("'") or len(characters) != 1:
        raise UnsupportedError("a wide or multiple character is not supported")
    return wrap(IntType.I8, characters[0])


def _characters(text: str) -> bytes:
    result = bytearray()
    for octal, hexadecimal, escaped, plain in _CHARACTER.findall(
        text.encode(errors="surrogateescape")
    ):
        if escaped in (b"u", b"U"):
            raise UnsupportedError("a universal character name is not supported")
        if octal or hexadecimal:
            result.append((int(octal, 8) if octal else int(hexadecimal, 16)) % 256)
        else:
            result.append(_ESCAPES.get(escaped[0], escaped[0]) if escaped else plain[0])
    return bytes(result)
