"""Reading JSON strictly enough that whatever is read can be written again."""

import json
import logging
import math
import re
from collections.abc import Callable
from typing import Any

log = logging.getLogger(__name__)

MAX_JSON_DEPTH = 100
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def loads(text: str, nan_as_null: bool = False, on_mending: Callable[[str], None] = log.warning) -> Any:
    """As `json.loads`, but ValueError for NaN and for nesting past the limit. Half a surrogate pair becomes U+FFFD."""
    constant = (lambda name: None) if nan_as_null else _refuse_constant

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(last := dict(pairs)) < len(pairs):
            for key, lost in ((key, value) for key, value in pairs if value != last[key]):
                on_mending(f"the key {key!r} comes twice, so only its last value is read, and not {lost!r:.80}")
        return last

    try:
        value = json.loads(text, object_pairs_hook=table, parse_constant=constant, parse_float=_finite, strict=False)
    except RecursionError:
        raise _too_deep() from None
    _check_depth(value)
    if _SURROGATE_ESCAPE.search(text):
        mended, count = LONE_SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
        if count:
            on_mending("half a surrogate pair, as when an emoji is cut in two, is read as U+FFFD")
            return json.loads(mended)
    return value


def writable(meta: dict[str, Any]) -> dict[str, Any]:
    """Metadata as JSON values. Given in Python, it may hold NumPy's numbers, NaN for a missing value, or dates."""
    text = json.dumps(meta, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value))
    return dict(json.loads(text, parse_constant=lambda name: None))


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list)]
        if not containers:
            break
        level = [item for container in containers for item in container]
    else:
        raise _too_deep()


def _too_deep() -> ValueError:
    return ValueError(f"it is nested deeper than the limit of {MAX_JSON_DEPTH} levels")


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(f"{text} is too large")
    return float(text)
