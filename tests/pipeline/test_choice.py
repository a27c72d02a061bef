import pytest

from rsttools.core.analysis import EXPECTED_TREE, GREEDY, Search
from rsttools.core.errors import ConfigError
from rsttools.model_files.settings import ParserSettings
from rsttools.runtime.choice import Choice, choose
from rsttools.runtime.parse_options import ParseOptions

NOTHING = Choice()


@pytest.mark.parametrize(
    "asked, stream, its_languages, chosen",
    [
        (NOTHING, NOTHING, [], ("en", "en", "en")),
        (Choice("de"), NOTHING, [], ("de", "multi", "de")),
        (NOTHING, Choice("ru"), [], ("ru", "multi", "ru")),
        (NOTHING, Choice("en", "en-fast"), [], ("en", "en-fast", "en")),
        (NOTHING, Choice(None, "en-large"), [], ("en", "en-large", "en")),
        (Choice("en"), Choice("en", "en-fast"), [], ("en", "en-fast", "en")),
        (Choice("de"), Choice("en", "en-fast"), [], ("de", "multi", "de")),
        (Choice(None, "en"), Choice("de", "multi"), ["en"], ("en", "en", "en")),
        (Choice("de", "en-fast"), NOTHING, ["en"], ("de", "en-fast", "de")),
        (Choice(None, "./italian"), NOTHING, ["it"], ("it", "./italian", "it")),
        (Choice(None, "multi"), NOTHING, ["en", "de"], ("en", "multi", "en")),
        (Choice(None, "multi"), Choice("de"), ["en", "de"], ("de", "multi", "de")),
        (Choice("en-umuc", "./mine"), NOTHING, ["en", "en-umuc"], ("en-umuc", "./mine", "en")),
        (Choice("de", None, "my.udpipe"), NOTHING, [], ("de", "multi", "my.udpipe")),
        (Choice("pl"), NOTHING, [], ("pl", "multi", "pl")),
        (Choice("xx"), NOTHING, [], ("xx", None, "xx")),
    ],
)
def test_the_user_wins_over_the_stream_and_the_stream_over_the_defaults(asked, stream, its_languages, chosen):
    assert choose(asked, stream, its_languages) == chosen


@pytest.mark.parametrize(
    "options, model, search",
    [
        ({}, {"decoder": "expected"}, EXPECTED_TREE),
        ({}, {"beam": 3}, Search("beam", 3)),
        ({"beam": 2}, {"decoder": "expected"}, Search("beam", 2)),
        ({"decoder": "greedy"}, {"beam": 3}, GREEDY),
        ({"decoder": "beam"}, {"beam": 3}, Search("beam", 3)),
        ({"decoder": "beam"}, {"decoder": "expected"}, Search("beam", 5)),
        ({"decoder": "expected"}, {"beam": 3}, EXPECTED_TREE),
    ],
)
def test_the_search(options, model, search):
    assert ParseOptions(**options).search(ParserSettings(**model)) == search


@pytest.mark.parametrize(
    "options",
    [
        {"beam": 0},
        {"decoder": "best"},
        {"decoder": "expected", "beam": 2},
        {"keep": frozenset({"words"})},
        {"keep_structure": True, "units": "sentence"},
    ],
)
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(ConfigError):
        ParseOptions(**options)
