"""Coarse relation classes, and users' own mappings."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from rsttools.core.errors import ConfigError, DataError
from rsttools.core.relation_classes import COMMON_CLASSES, GUM_CLASSES, GUM_IN_RSTDT, RSTDT_CLASSES


@dataclass(frozen=True)
class LabelMap:
    name: str
    lookup: Callable[[str], str | None]
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False)

    def __call__(self, label: str) -> str:
        """The label's class. A label that the map lacks stays as it is."""
        name = self.lookup(label) or label
        return self.spellings.get(name.lower(), name)

    def unknown(self, labels: Collection[str]) -> list[str]:
        return sorted(label for label in labels if self.lookup(label) is None)


def _common_class(label: str) -> str | None:
    plain = "".join(c for c in unicodedata.normalize("NFD", label.lower()) if not unicodedata.combining(c))
    return COMMON_CLASSES.get(re.sub(r"(-[ens]|-[mn]n|mult){1,3}$", "", re.sub(r"[\s_]", "-", plain)))


def _own_rstdt_class(label: str) -> str | None:
    return RSTDT_CLASSES.get(re.sub(r"(-[ens])+$", "", label.lower()))


def _rstdt_class(label: str) -> str | None:
    return _own_rstdt_class(label) or GUM_IN_RSTDT.get(label.lower()) or GUM_IN_RSTDT.get(_common_class(label) or "")


FINE = LabelMap("fine", lambda label: label)
LOWERCASE = LabelMap("lowercase", str.lower)
GUM = LabelMap("gum", lambda label: GUM_CLASSES.get(label.lower()))
RSTDT = LabelMap("rstdt", _rstdt_class)
"""RST-DT's classes, for its own labels, for GUM's, and through GUM's classes for any other treebank's."""
_RSTDT_ALONE = LabelMap("rstdt", _own_rstdt_class)
COMMON = LabelMap("common", _common_class)
"""GUM's classes for the labels of every treebank that we know, so that languages can be compared."""
TABLES = {table.name: table for table in (FINE, LOWERCASE, GUM, RSTDT, COMMON)}


_MULTINUCLEAR = re.compile(
    r"list|(?:inverted-)?sequence|(?:adversative-)?contrast|joint(?:-\w+)?|conjunction|disjunction|same-unit"
    r"|restatement-repetition|textual-?organization|.+(?:-mn|-nn|mult)"
)


def is_multinuclear_name(label: str) -> bool:
    """Whether the treebanks that we know use it only between nuclei."""
    return _MULTINUCLEAR.fullmatch(label.lower()) is not None


def label_map(name: str, labels: Collection[str] = (), declared: Collection[str] = ()) -> LabelMap:
    """The map that `--labels` names. `coarse` is a table that has all of `labels`.

    If several do, it is the one that has most of the `declared` labels too.
    """
    if name in TABLES:
        return TABLES[name]
    if name != "coarse":
        return _read_mapping(Path(name))
    # Where both fit, they give the same classes but for case, and GUM never capitalises.
    candidates = (_RSTDT_ALONE, GUM) if any(label != label.lower() for label in labels) else (GUM, _RSTDT_ALONE)
    nearest = min(*candidates, COMMON, key=lambda table: (len(table.unknown(labels)), len(table.unknown(declared))))
    if unknown := nearest.unknown(labels):
        raise DataError(
            f"neither GUM's nor RST-DT's classes fit these labels ({nearest.name} lacks {', '.join(unknown[:5])}); "
            "give --labels a mapping file"
        )
    return TABLES[nearest.name]


def with_one_spelling(table: LabelMap, labels: Collection[str]) -> LabelMap:
    """`table`, with one name for classes that differ only by case: the lower-case one, if that is among them."""
    spellings = {name.lower(): name for name in sorted(map(table, labels))}
    return LabelMap(table.name, table.lookup, spellings)


def _read_mapping(path: Path) -> LabelMap:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeError as error:
        raise ConfigError("its encoding is not UTF-8; save it as UTF-8", str(path)) from error
    except OSError as error:
        raise ConfigError(
            f"labels must be coarse, {', '.join(TABLES)} or a mapping file, and {path}: {error.strerror}"
        ) from error
    mapping: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        fields = re.split(r"[\t,;]" if re.search(r"[\t,;]", line) else r"\s+", line)
        fields = [cell for cell in (cell.strip().strip('"').strip() for cell in fields) if cell]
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
