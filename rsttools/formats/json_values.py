"""Reading JSON strictly enough that whatever is read can be written again."""

import json
import math
from typing import Any

MAX_JSON_DEPTH = 100


def loads(text: str, nan_as_null: bool = False) -> Any:
    """As `json.loads`, but ValueError for NaN, for half a surrogate pair, and for nesting past the limit."""
    constant = (lambda name: None) if nan_as_null else _refuse_constant
    try:
        value = json.loads(text, parse_constant=constant, parse_float=_finite, strict=False)
    except RecursionError:
        raise _too_deep() from None
    _check(value, text)
    return value


def writable(meta: dict[str, Any]) -> dict[str, Any]:
    """Metadata as JSON values. Given in Python, it may hold NumPy's numbers, NaN for a missing value, or dates."""
    text = json.dumps(meta, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value))
    return dict(json.loads(text, parse_constant=lambda name: None))


def _check(value: Any, text: str) -> None:
    """Raise ValueError if `value`, which was read from `text`, cannot be written again."""
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list)]
        if not containers:
            break
        level = [item for container in containers for item in container]
    else:
        raise _too_deep()
    if "\\ud" in text or "\\uD" in text:
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise ValueError(f"{error.object[error.start]!a} is half a surrogate pair, and no character") from None


def _too_deep() -> ValueError:
    return ValueError(f"it is nested deeper than the limit of {MAX_JSON_DEPTH} levels")


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(f"{text} is too large")
    return float(text)
