import pytest

from rsttools.core.analysis import EXPECTED_TREE, GREEDY, Search
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, ModelError
from rsttools.model_files.settings import ParserSettings
from rsttools.runtime.choices import Choices
from rsttools.runtime.stages import ParseOptions


@pytest.mark.parametrize(
    "asked, stream, chosen",
    [
        ({}, {}, ("en", "en", "gum")),
        ({"language": "de"}, {}, ("de", "multi", "pcc")),
        ({}, {"language": "ru"}, ("ru", "multi", "rrg")),
        ({}, {"language": "en", "model": "en-fast"}, ("en", "en-fast", "gum")),
        ({}, {"model": "en-large"}, ("en", "en-large", "gum")),
        ({}, {"language": "de", "model": "multi-stage1"}, ("de", "multi", "pcc")),
        ({"language": "en"}, {"language": "en", "model": "en-fast"}, ("en", "en-fast", "gum")),
        ({"language": "de"}, {"language": "en", "model": "en-fast", "scheme": "gum"}, ("de", "multi", "pcc")),
        ({"model": "en"}, {"language": "de", "model": "multi", "scheme": "pcc"}, ("en", "en", "gum")),
        ({"language": "de", "model": "en-fast"}, {}, ("de", "en-fast", "gum")),
        ({"model": "multi"}, {}, ("en", "multi", "gum")),
        ({"model": "multi"}, {"language": "de"}, ("de", "multi", "pcc")),
        ({"model": "multi", "language": "en-umuc"}, {}, ("en-umuc", "multi", "umuc")),
        ({"language": "pl"}, {}, ("pl", "multi", "gum")),
        ({"language": "fr"}, {}, ("fr", "multi", "annodis")),
        ({"scheme": "gum"}, {"language": "de", "scheme": "pcc"}, ("de", "multi", "gum")),
        ({}, {"language": "de", "scheme": "gum"}, ("de", "multi", "gum")),
        ({"scheme": "native"}, {"language": "de", "scheme": "gum"}, ("de", "multi", "pcc")),
    ],
)
def test_the_user_wins_over_the_stream_and_the_stream_over_the_defaults(asked, stream, chosen):
    choices = Choices(**asked)
    document = choices.with_language(Document("short", "Hello.", **stream))
    model = choices.model_for(document)
    assert (document.language, model.shipped_name, choices.with_scheme(document, model).scheme) == chosen


def test_a_model_that_no_longer_ships_cannot_be_asked_for():
    with pytest.raises(ModelError, match="no model 'multi-stage1'"):
        Choices("multi-stage1")


@pytest.mark.parametrize(
    "options, model, search",
    [
        ({}, {"decoder": "expected"}, EXPECTED_TREE),
        ({}, {"decoder": "beam", "beam": 3}, Search("beam", 3)),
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
