"""Telling a compound that a line's end cuts, as in `well-known`, from a suspended hyphen: `pre- and post-war`."""

import re

AFTER_SUSPENDED = re.compile(
    r"(?:and|or|und|oder|beziehungsweise|sowie|als auch|rather than|but not|as well as)\b(?!-)"
    r"|(?:vs|bzw)\.|(?:to|bis|versus) (?:\d|\w+-)|bis [A-ZÄÖÜ]"
)
"""`to` may also end a word, so it needs the other half of the pair."""
ENDS_NO_COMPOUND = re.compile(
    r"(?i:well|no|yeah|sorry|I mean|wait|oh),|never mind"
    r"|(?:uh|um|er|erm|which|so|but|is|are|was|because|you know|we|they|he|she|(?:no|some|any|every)body)\b(?!-)"
    r"|(?:en|och|og|eller|ja|tai|et|ou|y|e|i|és|vagy|и|или) "
    r"|(?:through|into|nor|wie|als|noch|zu[mr]?|statt|sondern|nicht|keine?|ich) "
)
"""What a speaker says after breaking off, and the conjunctions of more languages. Each may end a word that TeX cut."""
CUT_COMPOUND = re.compile(
    rf"(?<=[^\W\d_]{{2}}[-\u2010\u2011])\n(?!{AFTER_SUSPENDED.pattern}|{ENDS_NO_COMPOUND.pattern})"
    r"((?:[a-zß-ÿа-я]{4}|\w+-\w|up\b)\S*)( ?)"
)
"""The line break, the compound's second half, and any space after that. A shorter word more likely stands alone."""
