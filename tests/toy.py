"""A made-up treebank that a tiny model can learn in seconds, and tiny encoders to learn it with."""

import random

from rsttools.model_files.settings import EncoderSettings
from rsttools.runtime.hardware import Hardware
from rsttools.training.config_file import load_stages
from rsttools.training.corpus import load_corpora
from tests.support import document

_SUBJECTS = ["the cat", "a farmer", "my aunt", "the old ship", "our guide"]
_VERBS = ["slept", "left early", "sang", "was late", "came home"]
_WORDS = f"{' '.join(_SUBJECTS + _VERBS)} because if and , ."


def toy_documents(count, seed=0, cause="reason", condition="condition", both="list", then="sequence"):
    generator = random.Random(seed)

    def clause():
        return f"{generator.choice(_SUBJECTS)} {generator.choice(_VERBS)}"

    def sentence():
        return generator.choice(
            [
                f"(NS:{cause} (EDU {clause()}) (EDU because {clause()} .))",
                f"(SN:{condition} (EDU if {clause()} ,) (EDU {clause()} .))",
                f"(NN:{both} (EDU {clause()}) (EDU and {clause()} .))",
            ]
        )

    documents = []
    for number in range(count):
        brackets = sentence()
        for _ in range(generator.randint(1, 2)):
            brackets = f"(NN:{then} {sentence()} {brackets})"
        documents.append(document(brackets))
        documents[-1].id = f"toy_{seed}{number:03}"
    return documents


def save_tiny_encoder(folder, kind):
    import tokenizers
    import torch
    import transformers

    vocabulary = {word: id for id, word in enumerate(["<s>", "<pad>", "</s>", "<unk>", *sorted(set(_WORDS.split()))])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    template = "$A </s> <s>" if kind == "xlnet" else "<s> $A </s>"
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        template, special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    limit = {"model_max_length": 64} if kind == "roberta" else {}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="<unk>", **limit).save_pretrained(folder)
    if kind in ("roberta", "longformer"):
        windows = {"attention_window": [8] * 4} if kind == "longformer" else {}
        config = transformers.AutoConfig.for_model(
            kind,
            **windows,
            vocab_size=len(vocabulary),
            hidden_size=32,
            num_hidden_layers=4,
            num_attention_heads=2,
            intermediate_size=32,
            max_position_embeddings=66,
        )
    else:
        config = transformers.XLNetConfig(vocab_size=len(vocabulary), d_model=32, n_layer=5, n_head=2, d_inner=32)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def save_tiny_bert(folder):
    import torch
    import transformers

    letters = [prefix + letter for prefix in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyz"]
    pieces = ["[PAD]", "[unused0]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *sorted(set(_WORDS.split()) - {"a"})]
    transformers.BertTokenizer(vocab={piece: id for id, piece in enumerate(pieces)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=32
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def encoder_settings(name, **settings):
    """For a tiny encoder, which has too few layers for the defaults."""
    return EncoderSettings(
        name=str(name), **{"window": 20, "context": 4, "mixed_layer": 0, "tuned_layers": 0} | settings
    )


def load_corpus(config):
    return load_corpora([config])[0]


def train(config, output, *settings, **flags):
    from rsttools.training.recipe import train_recipe

    train_recipe(load_stages(config, settings), output, hardware=Hardware("cpu"), **flags)
    return output


def interrupt_after_an_epoch(monkeypatch, stage=1):
    """As Ctrl-C would, once that stage has saved a model and its checkpoint."""
    from rsttools.training.progress import Progress

    save = Progress.save

    def save_and_stop(progress, path):
        save(progress, path)
        if progress.epochs_scored and f"stage-{stage}-" in str(path):
            raise KeyboardInterrupt

    monkeypatch.setattr(Progress, "save", save_and_stop)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())
