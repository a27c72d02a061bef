"""The YAML or TOML that opens a Markdown file."""

import json
import re
import tomllib
from typing import Any

import yaml

from rsttools.core import json_values
from rsttools.formats.documents.completeness import quotation, warn_quoting
from rsttools.formats.source import Source

MAX_FRONT_MATTER = 100_000
"""In characters."""

# A rule with prose below it starts the same way, so the first line that counts must look like a key.
_YAML = re.compile(
    r"\s*+---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*+(?:[^\s:]+|[^\n:]{1,40}):\s(?s:.*?))^(?:---|\.\.\.)[ \t]*$", re.M
)
_TOML = re.compile(r"\s*+\+\+\+[ \t]*\n((?s:.*?))^\+\+\+[ \t]*$", re.M)


class _Loader(yaml.SafeLoader):
    """Takes for a number or a truth value only what JSON writes the same way, so `no` and `01234` stay as typed."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012


for _kind, _pattern in {
    "bool": "true|false",
    "int": "0|-?[1-9][0-9]{0,14}",
    "float": r"-?(?:0(?!\.0{4})|[1-9][0-9]{0,6})\.(?:0|[0-9]{0,6}[1-9])",
    "null": "null|~|",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_kind}", re.compile(f"(?:{_pattern})$"), None)  # type: ignore[no-untyped-call]


def split_off(source: Source, text: str) -> tuple[dict[str, Any] | None, str]:
    """The front matter's fields, if there is any, and the text with blank lines in its place."""
    match = _YAML.match(text) or _TOML.match(text)
    # Below a rule and a blank line, `Chapter one: he woke.` is prose, and `#` starts a heading.
    if not match or match.re is _YAML and re.match(r"(?s)[ \t]*\n(?:\s*+(?![a-z_][\w-]*:)|.*\n#+ )", match[1]):
        return None, text
    if len(match[1]) > MAX_FRONT_MATTER:
        raise source.error(f"its front matter is longer than the limit of {MAX_FRONT_MATTER:,} characters", 1)
    try:
        fields = _as_json(yaml.load(match[1], _Loader) if match.re is _YAML else tomllib.loads(match[1]))
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        if re.match(r"[ \t]*\n", match[1]):
            return None, text
        cause = "it nests too deeply" if isinstance(error, RecursionError) else getattr(error, "problem", error)
        source.warn(f"its front matter cannot be read ({cause}), so this is left out: {quotation(match[1])}")
        fields = {}
    if fields and match.re is _YAML:
        warn_quoting(source, "its front matter repeats a key, so this is left out", _overruled(match[1]))
    return fields, "\n" * match.group().count("\n") + text[match.end() :]


def _overruled(text: str) -> list[str]:
    pairs = getattr(yaml.compose(text, _Loader), "value", [])
    last = {key.value: value for key, value in pairs}
    return [text[key.start_mark.index : value.end_mark.index] for key, value in pairs if last[key.value] is not value]


def _as_json(fields: Any) -> dict[str, Any]:
    if not isinstance(fields, dict):
        raise ValueError("it is no table of keys and values")
    parts, length = [], 0
    for part in json.JSONEncoder(default=str).iterencode(fields):
        parts.append(part)
        length += len(part)
        if length > 12 * MAX_FRONT_MATTER:
            raise ValueError("its aliases make it too long")
    return dict(json_values.loads("".join(parts), nan_as_null=True))
