"""Typed dataclasses from TOML or JSON, with errors that name the key."""

import dataclasses
import difflib
import types
from functools import cache
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")

_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}
_hints: Any = cache(get_type_hints)


class SchemaError(ValueError):
    pass


def at_least(minimum: float, *, default: float) -> Any:
    return dataclasses.field(default=default, metadata={"minimum": minimum})


def fraction(*, default: float) -> Any:
    return dataclasses.field(default=default, metadata={"minimum": 0, "below": 1})


def build(kind: type[T], table: Any, path: str = "") -> T:
    if not isinstance(table, dict):
        raise SchemaError(f"{path.rstrip('.') or 'the top level'} must be a table of keys")
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    hints = _hints(kind)
    values = {}
    for key, value in table.items():
        if key not in fields:
            close = difflib.get_close_matches(key, fields, 1)
            advice = f"did you mean {path}{close[0]}?" if close else f"the keys there are {', '.join(fields)}"
            raise SchemaError(f"unknown key {path}{key}; {advice}")
        values[key] = _convert(hints[key], value, path + key)
        limits = fields[key].metadata
        if "minimum" in limits and not value >= limits["minimum"]:
            raise SchemaError(f"{path}{key} must be at least {limits['minimum']}")
        if "below" in limits and value >= limits["below"]:
            raise SchemaError(f"{path}{key} must be below {limits['below']}")
    for key, field in fields.items():
        if key not in values and field.default is field.default_factory is dataclasses.MISSING:
            raise SchemaError(f"{path}{key} is missing")
    return kind(**values)


@cache
def _parts(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    return get_origin(hint), get_args(hint)


def _convert(hint: Any, value: Any, key: str) -> Any:
    if hint is Any or type(value) is hint:
        return value
    origin, arguments = _parts(hint)
    if origin in (Union, types.UnionType):
        return None if value is None else _convert(arguments[0], value, key)
    if dataclasses.is_dataclass(hint):
        return build(hint, value, key + ".")  # type: ignore[arg-type]
    if origin is Literal:
        if value not in arguments:
            raise SchemaError(f"{key} must be one of {', '.join(arguments)}, not {value!r}")
        return value
    if origin in (tuple, list):
        items = value if isinstance(value, list | tuple) else [value]
        return origin(_convert(arguments[0], item, key) for item in items)
    if origin is dict:
        if not isinstance(value, dict):
            raise SchemaError(f"{key} must be a table of keys")
        return {name: _convert(arguments[1], item, f"{key}.{name}") for name, item in value.items()}
    is_number = type(value) is int or type(value) is float and value.is_integer()
    if not (is_number and hint in (int, float)):
        raise SchemaError(f"{key} must be {_NAMES[hint]}, not {value!r}")
    return hint(value)
