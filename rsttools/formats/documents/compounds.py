"""Telling a compound that a line's end cuts, as in `well-known`, from a suspended hyphen: `pre- and post-war`."""

import re

AFTER_SUSPENDED = re.compile(
    r"(?:and|or|und|oder|sowie|als auch|rather than|but not|as well as)\b(?!-)"
    r"|(?:vs|bzw)\.|(?:to|bis|versus) (?:\d|\w+-)|bis [A-ZÄÖÜ]"
)
"""`to` may also end a word, so it needs the other half of the pair."""
CUT_COMPOUND = re.compile(rf"(?<=[^\W\d_]{{2}}[-\u2010\u2011])\n(?!{AFTER_SUSPENDED.pattern})([a-zß-ÿа-я]\S*)( ?)")
"""The line break, the compound's second half, and any space after that."""
