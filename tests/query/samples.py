"""A small document with every kind of relation that the queries treat differently."""

import json
from dataclasses import replace

from rsttools.core.document import Document
from tests.forking import call
from tests.support import ROOT, document

EDUS = [
    "Although it rained,",
    "the team,",
    "which was tired,",
    "played on.",
    "They ran,",
    "they passed",
    "and they scored.",
    "Fans said",
    "that it was fine because it was close.",
]
BRACKETS = """(NS:evaluation-comment
  (NS:elaboration-additional
    (SN:adversative-concession (EDU a) (NN:same-unit (NS:elaboration-attribute (EDU b) (EDU c)) (EDU d)))
    (NNN:joint-list (EDU e) (EDU f) (EDU g)))
  (SN:attribution-positive (EDU h) (EDU i)))"""


def game(id="game", **meta):
    """Two paragraphs; the second starts at `Fans`."""
    return replace(Document.from_edus(id, EDUS, {7}).with_tree(document(BRACKETS).tree), meta=meta)


def run(*command, **options):
    return call(command, cwd=ROOT, **options)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]
