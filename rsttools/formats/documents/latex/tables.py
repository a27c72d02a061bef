"""A table's rows and cells, with what its column types print, hide or join."""

import re
from dataclasses import dataclass

from rsttools.formats.documents.latex.definitions import Definitions
from rsttools.formats.documents.latex.tokens import LENGTH, tokens_of

_RULE_TRIM = re.compile(r"\s*(?:\[[^\]]*\])?(?:\([^()]*\))?")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_COLUMN = re.compile(rf"([@!<>]?)\s*({_GROUP})|\[[^\[\]]*\]|\\\w+|([A-Za-z])")
_PRINTS_NOTHING = re.compile(
    rf"\\(?!pm|pounds|euro|times|to|cdot|sim|text|[a-z]*arrow)[A-Za-z]+\*?(?:{_GROUP}|\[.*?\]|\s*=?{LENGTH})*"
    r"|\\[ ,;:!\\]|[\s~${}]"
)
_INTO_A_BOX = re.compile(r"\\setbox|\\begin\s*\{lrbox|\\lrbox")
_ENDS_A_CELL = re.compile(r"|&|\\(?:\\|tabularnewline|cr|end.*|multicolumn|caption)")


@dataclass
class _Table:
    depth: int
    """Of braces. Any deeper, `\\\\` ends no row."""
    joins: dict[int, str]
    """What `@{...}` prints before a column, which makes one cell of the two."""
    looks: dict[str, bool]
    """Those that its cells start in. A colour or size that is set in one ends with it."""
    hidden: set[int]
    """The columns that are set in a box which is never printed."""
    column: int = 0


class Tables:
    def __init__(self, definitions: Definitions) -> None:
        self.definitions, self.tokens = definitions, definitions.tokens
        self.open: list[_Table] = []
        self.column_types: dict[str, str] = {}
        self.has_data = "\\startdata" in self.tokens
        self._head: list[str] = []

    def take(self, name: str) -> bool:
        """Carry out the command, if it arranges a table."""
        tokens = self.tokens
        if name in ("endfirsthead", "endhead"):
            self._rest_of_long_table()
        elif name == "newcolumntype":
            letter, _, columns = map("".join, tokens.arguments("mom"))
            self.column_types[letter] = re.sub(r"#\d", "1", self._plain_columns(columns))
        elif name == "multicolumn":
            span, _, content = tokens.name(), tokens.argument(), tokens.argument()
            tokens.put_back([*content, *["\\@span"] * (int(span) - 1 if re.fullmatch("[0-9]{1,2}", span) else 0)])
        elif (
            name == "tablehead" and self.has_data
        ):  # AASTeX's, like the next two. Its rows follow the head at any distance.
            self._head = [*tokens.argument(), "\\\\"]
        elif name == "startdata":
            tokens.put_back([*tokens_of(r"\begin{tabular}{}"), *self._head])
            self._head = []
        elif name == "enddata":
            tokens.put_back(tokens_of(r"\end{tabular}"))
        elif name == "cmidrule":
            tokens.skip(_RULE_TRIM)
            tokens.argument()
        else:
            return False
        return True

    def end_row(self, depth: int) -> bool:
        """Whether a line break at this depth of braces ends one."""
        if not self.open or self.open[-1].depth != depth:
            return False
        self.open[-1].column = 0
        self._skip_hidden_cell()
        self._reset_looks(self.open[-1])
        return True

    def start(self, typed: str, depth: int) -> None:
        joins, hidden, unread, count, columns = {}, set(), [], 0, self._plain_columns(typed)
        for sign, text, letter in _COLUMN.findall(columns):
            count += bool(letter)
            if sign == ">" and _INTO_A_BOX.search(text):
                hidden.add(count)
            elif sign == "<" and count - 1 in hidden and re.search(r"\\(?:use|unh)?(?:box|copy)", text):
                hidden.remove(count - 1)
            elif sign and _PRINTS_NOTHING.sub("", text):
                if sign in "@!":
                    joins[count] = text
                else:
                    unread.append(text)
        unread += [joins.pop(at) for at in (0, count) if at in joins]  # At a row's edges.
        self.tokens.guesses += [f"{text} among a table's columns" for text in unread]
        self.open.append(_Table(depth, joins, dict(self.definitions.looks), hidden))
        self._skip_hidden_cell()
        if "\\columncolor" in columns:
            self.definitions.set_look("painted", True)

    def take_caption(self) -> list[str]:
        """A long table has it in its first row."""
        self.tokens.skip_spaces()
        if self.tokens.ahead().strip() != "\\caption":
            return []
        return self.tokens.until("\\tabularnewline", "\\\\") or self.tokens.until("\\\\", "\\end") or []

    def next_cell(self, html: list[str], is_spanned: bool) -> None:
        table = self.open[-1]
        table.column += 1
        self._reset_looks(table)
        if table.column in table.hidden or table.hidden.issuperset(range(table.column)):
            html.append(" ")
            self._skip_hidden_cell()
        elif table.column not in table.joins:
            html.append("<th>")
        elif not is_spanned:
            html[-1:] = ["".join(html[-1:]).rstrip()]
            self.tokens.skip_spaces()
            self.tokens.put_back(tokens_of(table.joins[table.column]))

    def _plain_columns(self, columns: str) -> str:
        """Without repetitions and the file's own types."""
        columns = re.sub(rf"\*\s*\{{(\d\d?)\}}\s*({_GROUP})", lambda many: many[2][1:-1] * int(many[1]), columns[:2000])
        return _COLUMN.sub(lambda found: self.column_types.get(found[0], found[0]), columns)[:2000]

    def _rest_of_long_table(self) -> None:
        """As it is printed on one page: below the head that has been read come its rows and its last foot."""
        parts: dict[str, list[str]] = {}
        rows, depth = [], 0
        while self.tokens.ahead() and (depth or self.tokens.ahead() != "\\end"):
            rows.append(token := self.tokens.take())
            depth += {"\\begin": 1, "\\end": -1}.get(token, 0)
            if not depth and token in ("\\endfirsthead", "\\endhead", "\\endfoot", "\\endlastfoot"):
                parts[token], rows = rows[:-1], []
        foot = parts.get("\\endlastfoot", parts.get("\\endfoot"))
        self.tokens.put_back([*parts.get("\\endfirsthead", []), *rows, *(["\\\\", *foot] if foot else [])])

    def _skip_hidden_cell(self) -> None:
        while self.open[-1].column in self.open[-1].hidden:
            self.tokens.skip_spaces()
            if _ENDS_A_CELL.fullmatch(self.tokens.ahead()):
                break
            if self.tokens.take() == "{":
                self.tokens.until("}")

    def _reset_looks(self, table: _Table) -> None:
        for name in ("white", "tiny"):
            self.definitions.set_look(name, table.looks[name])
