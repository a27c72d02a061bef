"""`rst-grep`'s matches, as the lines of a concordance or the rows of a table."""

from rsttools.core.signals import described
from rsttools.query.match import Match
from rsttools.render.edu_table import rounded, signal_cells
from rsttools.render.spreadsheet import tsv_line

MATCH_COLUMNS = (
    *("document", "first_edu", "last_edu", "start", "end", "label", "nuclearity", "level", "probability"),
    *("nucleus", "satellite", "second_nucleus", "connective", "signals", "label_probability"),
    *("nucleus_role", "satellite_role", "nucleus_head", "satellite_head"),
)


def concordance_line(match: Match, width: int, with_signals: bool = False) -> str:
    roles = zip(match.nuclearity, match.node.children, strict=True)
    sides = (f"{role}: {match.text_of(child, width)}" for role, child in roles)
    fields = [match.document.id, f"{match.node.first + 1}-{match.node.last + 1}", match.label, *sides]
    if with_signals:
        fields.append("; ".join(described(signal, match.document) for signal in match.signals))
    return tsv_line(fields)


def match_row(match: Match, width: int) -> list[object]:
    """The cells of `MATCH_COLUMNS`. A second nucleus has its role and head where a satellite would."""
    nucleus, other = (match.text_of(side, width) for side in match.sides)
    place = [match.document.id, match.node.first + 1, match.node.last + 1, *match.offsets]
    relation = [match.label, match.nuclearity, match.level, rounded(match.probability)]
    sides = [nucleus, None, other] if match.node.multinuclear else [nucleus, other, None]
    signals = signal_cells(match.signals, match.document)
    return [*place, *relation, *sides, *signals, rounded(match.label_probability), *match.roles, *match.heads]
