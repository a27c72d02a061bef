"""Coarse relation classes, and users' own mappings."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from rsttools.core.errors import ConfigError, DataError

_GUM_LABELS = {
    "adversative": "antithesis concession contrast",
    "attribution": "negative positive",
    "causal": "cause result",
    "context": "background circumstance",
    "contingency": "condition",
    "elaboration": "additional attribute",
    "evaluation": "comment",
    "explanation": "evidence justify motivation",
    "joint": "disjunction list other sequence",
    "mode": "manner means",
    "organization": "heading phatic preparation",
    "purpose": "attribute goal",
    "restatement": "partial repetition",
    "topic": "question solutionhood",
}
_GUM = {
    "same-unit": "same-unit",
    **{name: name for name in _GUM_LABELS},
    **{f"{name}-{kind}": name for name, kinds in _GUM_LABELS.items() for kind in kinds.split()},
}

_RSTDT_LABELS = {
    "Attribution": "attribution-negative",
    "Background": "circumstance",
    "Cause": "result cause-result consequence",
    "Comparison": "preference analogy proportion",
    "Condition": "hypothetical contingency otherwise",
    "Contrast": "concession antithesis",
    "Elaboration": "elaboration-additional elaboration-general-specific elaboration-part-whole "
    "elaboration-process-step elaboration-object-attribute elaboration-set-member example definition",
    "Enablement": "purpose",
    "Evaluation": "interpretation conclusion comment",
    "Explanation": "evidence explanation-argumentative reason",
    "Joint": "list disjunction",
    "Manner-Means": "manner means",
    "Topic-Comment": "problem-solution question-answer statement-response comment-topic rhetorical-question",
    "Summary": "restatement",
    "Temporal": "temporal-before temporal-after temporal-same-time sequence inverted-sequence",
    "Topic-Change": "topic-shift topic-drift",
    "Textual-Organization": "textualorganization",
    "Same-Unit": "",
}
_RSTDT = {label: name for name, labels in _RSTDT_LABELS.items() for label in [name.lower(), *labels.split()]}


@dataclass(frozen=True)
class LabelMap:
    name: str
    lookup: Callable[[str], str | None]

    def __call__(self, label: str) -> str:
        """The label's class. A label that the map lacks stays as it is."""
        return self.lookup(label) or label

    def unknown(self, labels: Collection[str]) -> list[str]:
        return sorted(label for label in labels if self.lookup(label) is None)


FINE = LabelMap("fine", lambda label: label)
GUM = LabelMap("gum", lambda label: _GUM.get(label.lower()))
RSTDT = LabelMap("rstdt", lambda label: _RSTDT.get(re.sub(r"(-[ens])+$", "", label.lower())))


def label_map(name: str, labels: Collection[str] = (), preferred: LabelMap = GUM) -> LabelMap:
    """The map that `--labels` names. `coarse` is whichever table has all of `labels`, and `preferred` if both do."""
    tables = {table.name: table for table in (FINE, GUM, RSTDT)}
    if name in tables:
        return tables[name]
    if name != "coarse":
        return _read_mapping(Path(name))
    if any(label != label.lower() for label in labels):
        preferred = RSTDT  # GUM never capitalises.
    nearest = min(preferred, GUM, RSTDT, key=lambda table: len(table.unknown(labels)))
    if unknown := nearest.unknown(labels):
        raise DataError(
            f"neither GUM's nor RST-DT's classes fit these labels ({nearest.name} lacks {', '.join(unknown[:5])}); "
            "give --labels a mapping file"
        )
    return nearest


def _read_mapping(path: Path) -> LabelMap:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeError as error:
        raise ConfigError("its encoding is not UTF-8; save it as UTF-8", str(path)) from error
    except OSError as error:
        raise ConfigError(
            f"labels must be fine, coarse, gum, rstdt or a mapping file, and {path}: {error.strerror}"
        ) from error
    mapping: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        fields = re.split(r"[\t,;]" if re.search(r"[\t,;]", line) else r"\s+", line)
        fields = [field for field in (field.strip().strip('"').strip() for field in fields) if field]
        if not fields or fields[0].startswith("#"):
            continue
        if len(fields) != 2:
            raise ConfigError("a line needs a label and its class, parted by a tab, comma or space", str(path), number)
        if fields[1] == "span":
            raise ConfigError("'span' marks a nucleus, so it cannot be a class", str(path), number)
        if mapping.setdefault(fields[0].lower(), fields[1]) != fields[1]:
            raise ConfigError(f"{fields[0]} already has the class {mapping[fields[0].lower()]}", str(path), number)
    # A class maps to itself, so that trees already in classes can be scored against fine ones.
    table = {name.lower(): name for name in mapping.values()} | mapping
    digest = sha256(repr(sorted(mapping.items())).encode()).hexdigest()[:8]
    return LabelMap(f"file-{digest}", lambda label: table.get(label.lower()))
