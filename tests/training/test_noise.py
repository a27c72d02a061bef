import rsttools
from rsttools.training.config_file import load_config
from rsttools.training.corpus import in_lower_case, without_punctuation
from tests.support import read_one
from tests.toy import load_corpus


def test_noise_keeps_each_edus_words_and_the_paragraphs():
    document = rsttools.load().tokenize(read_one("İz said,\n...\n\n“We won't pay $3.50”\n(as it rained).", "edus"))
    noisy = in_lower_case(without_punctuation(document))
    assert noisy.edus == ["iz said", "...", "we won't pay $3.50", "as it rained"]
    assert noisy.paragraphs == [noisy.boundaries[2].offset]
    assert all(noisy.text[token.start : token.end].strip() for token in noisy.tokens)


def test_noisy_copies_join_the_training_documents_and_not_dev(toy_config):
    train, dev = load_corpus(load_config(toy_config, ["data.noise=0.25"]))
    assert (len(train), len(dev), len({document.id for document in train})) == (50, 6, 40)
