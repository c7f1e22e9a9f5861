"""Typed data to JSON and back, guided by type annotations.

Stored hints may come from a stranger, and end up in Coq text. So decoding builds only the classes
that the expected type names, and a string must be an identifier: it cannot end a Coq sentence,
open a comment or start a term. The exceptions are in `_LOOSER`, and are printed only in comments.
"""

import dataclasses
import math
import re
import types
import typing
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar

from certgen.contract.terms import OrderTerm
from certgen.errors import Span
from certgen.tree import Register

T = TypeVar("T")

_IDENTIFIER = re.compile(r"(?:[\w$'#@]|(?:\.|->)(?=\w)|\[\d*\]|\\(?=\w))*")
_ANYTHING = re.compile(r".*", re.DOTALL)
_FRACTION = re.compile(r"-?\d+(/0*[1-9]\d*)?", re.ASCII)
_LOOSER = {
    Span: _ANYTHING,
    OrderTerm: re.compile(r"(?!.*(\(\*|\*\)|\.\s|\.$))[^\";:]*", re.DOTALL),
    Register: re.compile(r"\\?\w+([.#]\w+|\[\d*\]|\\(?=\w))*", re.ASCII),
}
_NONE = type(None)


class CodecError(ValueError):
    """The data does not have the expected type."""


def encode(value: object, kind: object) -> object:
    kind, origin, arguments = _analyse(kind)
    if origin is types.UnionType:
        member = _member_for(value, arguments)
        if member is _NONE or _only_optional(arguments):
            return encode(value, member)
        return {_tag(member): encode(value, member)}
    if _is_record(origin):
        return {name: encode(getattr(value, name), of) for name, of in _fields(origin).items()}
    if origin is dict and isinstance(value, Mapping):
        if arguments[0] is str:
            return {key: encode(item, arguments[1]) for key, item in value.items()}
        return [[encode(key, arguments[0]), encode(v, arguments[1])] for key, v in value.items()]
    if origin in (tuple, list, frozenset) and isinstance(value, tuple | list | frozenset):
        kinds = _item_kinds(origin, arguments, len(value))
        items = [encode(item, of) for item, of in zip(value, kinds, strict=True)]
        return sorted(items, key=repr) if origin is frozenset else items
    if isinstance(value, Enum):
        return value.name
    if origin is Fraction:
        return str(value)
    if origin in (int, float) and isinstance(value, typing.SupportsFloat):
        return origin(value)
    return value


def decode(data: object, kind: type[T], *, prose: bool = False) -> T:
    """`prose` allows any string and any JSON value, for data that never reaches Coq."""
    try:
        return typing.cast(T, _decode(data, kind, _ANYTHING if prose else _IDENTIFIER))
    except RecursionError as error:
        raise CodecError("the data is nested too deeply") from error


def _decode(data: Any, kind: object, strings: re.Pattern[str]) -> Any:
    kind, origin, arguments = _analyse(kind)
    match data:
        case _ if origin is object and strings is _ANYTHING:
            return data
        case None if origin is _NONE or (origin is types.UnionType and _NONE in arguments):
            return None
        case _ if origin is types.UnionType and (member := _only_optional(arguments)):
            return _decode(data, member, strings)
        case dict() if origin is types.UnionType and len(data) == 1:
            for member in arguments:
                if _tag(member) in data:
                    return _decode(data[_tag(member)], member, strings)
        case dict() if _is_record(origin) and _required(origin) <= {*data} <= {*_fields(origin)}:
            inner = strings if strings is _ANYTHING else _LOOSER.get(origin, _IDENTIFIER)
            fields = _fields(origin).items()
            return origin(
                **{
                    name: _decode(data[name], of, _within(of, inner, strings))
                    for name, of in fields
                    if name in data
                }
            )
        case dict() if origin is dict and arguments[0] is str:
            return _decode_pairs(list(map(list, data.items())), arguments, strings)
        case list() if origin is dict:
            return _decode_pairs(data, arguments, strings)
        case list() if origin in (tuple, list, frozenset):
            kinds = _item_kinds(origin, arguments, len(data))
            return origin(_decode(item, of, strings) for item, of in zip(data, kinds, strict=True))
        case str() if isinstance(origin, type) and issubclass(origin, Enum):
            if data in origin.__members__:
                return origin[data]
        case str() if origin is Fraction and _FRACTION.fullmatch(data):
            return Fraction(data)
        case str() if origin is str and strings.fullmatch(data):
            return data
        case _ if origin is typing.Literal and data in arguments:
            return data
        case bool() | int() if origin is type(data):
            return data
        case float() if origin is float and (math.isfinite(data) or strings is _ANYTHING):
            return data
    raise CodecError(f"expected {_tag(kind)}, found {data!r:.60}")


def _within(kind: object, own: re.Pattern[str], inherited: re.Pattern[str]) -> re.Pattern[str]:
    """A class's looser rule covers its own strings, not those of the values inside it."""
    return own if kind is str else inherited


def _decode_pairs(pairs: list[Any], kinds: tuple[Any, ...], strings: re.Pattern[str]) -> Any:
    pair = types.GenericAlias(tuple, kinds)
    return dict(_decode(item, pair, strings) for item in pairs)


@cache
def _analyse(kind: Any) -> tuple[Any, Any, tuple[Any, ...]]:
    if isinstance(kind, typing.NewType):
        return _analyse(kind.__supertype__)
    origin = typing.get_origin(kind) or kind
    same = {typing.Union: types.UnionType, Mapping: dict, typing.get_origin(typing.Sequence): tuple}
    arguments = typing.get_args(kind)
    if same.get(origin) is tuple:
        arguments = (*arguments, ...)
    return kind, same.get(origin, origin), arguments


def _is_record(kind: object) -> bool:
    return dataclasses.is_dataclass(kind)


@cache
def _fields(kind: Any) -> dict[str, Any]:
    annotations = typing.get_type_hints(kind)
    return {field.name: annotations[field.name] for field in dataclasses.fields(kind) if field.init}


def _required(kind: Any) -> set[str]:
    """A field with a default may be newer than the record."""
    plain = (f for f in dataclasses.fields(kind) if f.default is dataclasses.MISSING)
    return {field.name for field in plain if field.init and field.default_factory is field.default}


def _item_kinds(origin: type, arguments: tuple[Any, ...], count: int) -> tuple[Any, ...]:
    if origin is not tuple or arguments[-1:] == (...,):
        return (arguments[0],) * count
    if len(arguments) != count:
        raise CodecError(f"expected {len(arguments)} items, found {count}")
    return arguments


def _only_optional(members: tuple[Any, ...]) -> Any:
    """`X`, if the union is `X | None`, which needs no tag."""
    others = [member for member in members if member is not _NONE]
    return others[0] if len(others) == 1 else None


def _member_for(value: object, members: tuple[Any, ...]) -> Any:
    origins = {_analyse(member)[1]: member for member in members}
    for origin in (*type(value).__mro__, *((Fraction, float) if isinstance(value, int) else ())):
        if origin in origins:
            return origins[origin]
    raise CodecError(f"{value!r:.60} is not one of {', '.join(map(_tag, members))}")


def _tag(kind: object) -> str:
    origin = _analyse(kind)[1]
    return "one of several kinds" if origin is types.UnionType else str(origin.__name__)
