import pytest
from tokenizers import Tokenizer, models

import rsttools
from rsttools.core.document import Sentence, Token
from rsttools.engines.subwords import SubwordTokenizer, possible_starts
from rsttools.model_files.checkpoint import for_pieces
from rsttools.model_files.settings import EncoderSettings


@pytest.mark.parametrize(("first", "inner_subword"), [("▁下雨", 1), ("▁", 2)])
def test_an_edu_may_start_inside_any_chinese_token_even_the_first(first, inner_subword):
    pieces = ["<unk>", first, "下雨", "所以", "我们", "回家"]
    tokenizer = for_pieces(Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0)))
    tokens = [Token(0, 4, []), Token(4, 8, [])]
    document = rsttools.Document("a", "下雨所以我们回家", sentences=[Sentence([], [], tokens)])
    starts = possible_starts(document.text, SubwordTokenizer(tokenizer, {}, EncoderSettings()).subwords(document))
    assert starts == {0: 0, 2: inner_subword, 4: inner_subword + 1, 6: inner_subword + 2}
