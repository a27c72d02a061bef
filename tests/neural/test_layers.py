import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import rsttools
from rsttools.core.errors import ModelError
from rsttools.engines.windows import plan_windows
from rsttools.model_files.settings import EncoderSettings, ParserSettings
from rsttools.neural.baselines.word_features import feature_rows
from rsttools.neural.encoders.bert import _bf16_attention
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import WINDOWS_A_BATCH, Reader
from rsttools.neural.heads import edu_encoder, scorers
from rsttools.neural.heads.edu_encoder import EduEncoder, Edus
from rsttools.neural.kernels.gru import Gru
from rsttools.training.tuning import prepare_for_training
from tests.support import read_one
from tests.toy import encoder_settings, toy_documents


def test_a_gru_over_several_sequences_gives_each_its_own_states():
    torch.manual_seed(0)
    gru = Gru(5, 4, 2, bidirectional=True)
    inputs, initial = [torch.randn(length, 5) for length in (3, 7, 1)], torch.randn(4, 3, 4)
    alone = [gru.run([steps], initial[:, [index]])[0] for index, steps in enumerate(inputs)]
    torch.testing.assert_close(gru.run(inputs, initial), alone)


@given(st.integers(1, 3000), st.integers(1, 200), st.integers(0, 40))
def test_windows_keep_each_subword_once_with_its_context(length, room, context):
    windows = plan_windows(length, room + 2 * context, context)
    assert [index for window in windows for index in range(window.keep_start, window.keep_end)] == list(range(length))
    (size,) = {window.end - window.start for window in windows}
    assert size <= room + 2 * context
    for start, end, keep_start, keep_end in windows:
        assert start == keep_start == 0 or keep_start - start >= context
        assert end == keep_end == length or end - keep_end >= context


@pytest.mark.parametrize("start", ["", " "])
def test_tokenised_text_reaches_the_encoder_as_prose(start):
    encoder = Encoder(EncoderSettings(layers=1, mixed_layer=0, tuned_layers=0, bare_start=not start))
    for text in ['He said, "I didn\'t (yet)."', 'He said , " I did n\'t ( yet ) . "', "He said, “I didn’t (yet).”"]:
        ids = encoder.tokenizer.subwords(rsttools.load().tokenize(text)).ids
        assert encoder.pretrained.tokenizer.decode(ids) == start + 'He said, "I didn\'t (yet)."'


@pytest.mark.parametrize("has_amx", [False, True])
def test_attention_in_bf16_is_close_to_torchs_even_where_keys_share_a_large_part(monkeypatch, has_amx):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"amx_bf16": has_amx})
    torch.manual_seed(0)
    parts = torch.randn(3, 1, 2, 9, 16)
    parts[1] += 4
    exact = torch.nn.functional.scaled_dot_product_attention(*parts)
    torch.testing.assert_close(_bf16_attention(parts).float(), exact, atol=0.05, rtol=0)


@pytest.mark.parametrize(
    "kind, window, mixed", [("tiny_roberta", 20, 0), ("tiny_roberta", 20, 1), ("tiny_xlnet", 0, 0)]
)
def test_cached_layers_give_what_the_whole_encoder_gives(request, tmp_path, kind, window, mixed):
    ids = torch.randint(4, 20, (150,)).tolist()
    for tuned in (3, 1, 0):
        name = str(request.getfixturevalue(kind))
        settings = {"window": window, "context": 4, "tuned_layers": tuned, "mixed_layer": mixed}
        encoder = Encoder(encoder_settings(name, tuning="full", **settings))
        whole = Reader(encoder).read([ids])[0]
        caching = prepare_for_training(encoder, {}, tmp_path, "fp32", torch.device("cpu"))
        torch.testing.assert_close(caching.read([ids])[0], whole, atol=0.1, rtol=0)
        caching._output_of = None
        torch.testing.assert_close(caching.read([ids])[0], whole, atol=0.1, rtol=0)
        assert caching.read([ids])[0].requires_grad == bool(tuned or mixed)


@pytest.mark.parametrize("tuned", [3, 4])
def test_a_tuned_layer_can_be_the_mixed_one(tiny_roberta, tmp_path, tuned):
    ids = torch.randint(4, 20, (50,)).tolist()
    settings = {"window": 20, "context": 4, "tuned_layers": tuned, "mixed_layer": 2}
    encoder = Encoder(encoder_settings(tiny_roberta, tuning="full", **settings))
    caching = prepare_for_training(encoder, {}, tmp_path, "fp32", torch.device("cpu"))
    before = caching.read([ids])[0]
    encoder.model.layers[1].output_norm.bias.data += 1
    torch.testing.assert_close(caching.read([ids])[0], Reader(encoder).read([ids])[0], atol=0.02, rtol=0)
    assert not torch.allclose(caching.read([ids])[0], before, atol=0.2)


def test_documents_that_share_batches_get_their_own_vectors(tiny_roberta, monkeypatch):
    documents = [torch.randint(4, 20, (length,)).tolist() for length in (50, 3, 21)]
    reader = Reader(Encoder(encoder_settings(tiny_roberta, tuned_layers=0)))
    alone = [reader.read([own])[0] for own in documents]
    monkeypatch.setitem(WINDOWS_A_BATCH, "cpu", 3)
    torch.testing.assert_close(reader.read(documents), alone)


def test_xlnet_reads_a_whole_document_at_once(tiny_xlnet):
    encoder = Encoder(encoder_settings(tiny_xlnet, window=0))
    shapes = []
    encoder.register_forward_pre_hook(lambda _, given: shapes.append(given[0].shape))
    assert (Reader(encoder).read([[5] * 700])[0].shape, shapes) == ((700, 32), [(1, 702)])


@pytest.mark.parametrize("window", [0, 63])
def test_a_window_that_the_encoder_cannot_read_is_refused(tiny_roberta, window):
    with pytest.raises(ModelError, match="62 subwords at most"):
        Encoder(encoder_settings(tiny_roberta, window=window))


@pytest.mark.parametrize(
    "boundary, seen", [("both", [1, 0, 1]), ("left", [1, 0, 0]), ("right", [0, 0, 1]), ("none", [0, 0, 0])]
)
def test_boundary_settings_choose_the_tokens_that_are_added(boundary, seen):
    settings = ParserSettings(boundary=boundary, document_size=2, layer_norm=False)
    subwords = torch.randn(6, 4, requires_grad=True)
    encoded = EduEncoder(settings, 4, 0).eval()([Edus(subwords, np.array([[0, 2], [3, 5]]), np.zeros(2, int), [])])
    (gradient,) = torch.autograd.grad(encoded.vectors[0].sum(), subwords)
    # Averaging treats an EDU's subwords alike, so any that differs from the middle one was added.
    assert [int(not torch.allclose(row, gradient[1])) for row in gradient[:3]] == seen


def test_supertags():
    words = ["She PRON 2 nsubj", "reads VERB 0 root", "books NOUN 2 obj", "and CCONJ 5 cc", "sings VERB 2 conj"]
    rows = ["{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(id, *word.split()) for id, word in enumerate(words, 1)]
    features = ["hlab", "hhlab", "hdir", "hpos", "htok", "hhtok", "sleft", "sright"]
    assert list(map(" ".join, feature_rows(read_one("".join(rows)).sentences[0], features))) == [
        "nsubj root RIGHT VERB reads ROOT NONE NOUN_obj",
        "root NONE ROOT ROOT ROOT NONE NONE NONE",
        "obj root LEFT VERB reads ROOT NONE VERB_conj",
        "cc conj RIGHT VERB sings reads NONE NONE",
        "conj root LEFT VERB reads ROOT NOUN_obj NONE",
    ]


def test_shapes_show_an_uncased_encoder_capitals_and_spaces(tiny_bert):
    def vectors(encoder, text):
        return Reader(encoder).read([encoder.tokenizer.subwords(rsttools.load().tokenize(text)).ids])[0]

    plain, shaped = (Encoder(encoder_settings(tiny_bert, tuning="whole", shapes=on)) for on in (False, True))
    assert torch.equal(vectors(shaped, "the Cat (slept)"), vectors(plain, "the Cat (slept)"))
    torch.nn.init.normal_(shaped.model.shapes)
    for other in ("the cat (slept)", "the Cat(slept)"):
        assert torch.equal(vectors(plain, other), vectors(plain, "the Cat (slept)"))
        assert not torch.allclose(vectors(shaped, other), vectors(shaped, "the Cat (slept)"))


def test_a_long_documents_batches_and_half_precision_tables_keep_its_tree(toy_model, monkeypatch):
    text = " ".join(document.text for document in toy_documents(3))
    wanted = rsttools.write(rsttools.load(toy_model).parse(text))
    monkeypatch.setattr(edu_encoder, "_EDUS_A_BATCH", 2)
    monkeypatch.setattr(scorers, "_MOST_EDUS_IN_FP32", 2)
    assert rsttools.write(rsttools.load(toy_model).parse(text)) == wanted
