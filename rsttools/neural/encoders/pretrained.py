"""Loading a pretrained encoder and its tokenizer, from a folder or from Hugging Face."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor, nn

from rsttools.core.errors import ModelError
from rsttools.neural.encoders.bert import Bert, is_bert
from rsttools.neural.settings import EncoderSettings

_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"


class Pretrained(NamedTuple):
    model: nn.Module
    """From a batch of subword ids to their vectors."""
    tokenizer: Tokenizer
    config: dict[str, Any]
    limit: int
    """The most subwords that it reads at once."""
    revision: str | None = None
    """The commit that was loaded, so that a model trained on it can name it; None for a folder."""


def load_pretrained(settings: EncoderSettings) -> Pretrained:
    try:
        if Path(settings.name).is_dir():
            return _load(Path(settings.name), settings)
        try:
            folder = _pinned_snapshot(settings) or _snapshot(settings, offline=True)
            return _load(folder, settings)._replace(revision=folder.name)
        except (OSError, ValueError):
            folder = _snapshot(settings, offline=False)
            return _load(folder, settings)._replace(revision=folder.name)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise ModelError(f"cannot load the encoder {settings.name}: {str(error).splitlines()[0]}") from error


def _pinned_snapshot(settings: EncoderSettings) -> Path | None:
    """Where the hub's cache keeps a commit. Importing the hub's client to ask takes most of a second."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = Path(os.path.expanduser(os.environ.get("HF_HUB_CACHE") or Path(home, "hub")))
    folder = cache / f"models--{settings.name.replace('/', '--')}" / "snapshots" / str(settings.revision)
    return folder if all((folder / name).exists() for name in (_WEIGHTS, _TOKENIZER)) else None


def _snapshot(settings: EncoderSettings, offline: bool) -> Path:
    from rsttools.neural.encoders import hub

    return hub.snapshot(settings, offline)


def _load(folder: Path, settings: EncoderSettings) -> Pretrained:
    config = json.loads((folder / "config.json").read_bytes())
    weights, tokenizer = folder / _WEIGHTS, folder / _TOKENIZER
    if not (is_bert(config) and weights.exists() and tokenizer.exists()):
        return _load_with_transformers(folder, settings)
    config |= _layer_count(config["num_hidden_layers"], settings)
    model = Bert(config)
    model.load_checkpoint(load_file(weights))
    return Pretrained(model, for_pieces(Tokenizer.from_file(str(tokenizer))), config, len(model.positions))


def _layer_count(available: int, settings: EncoderSettings) -> dict[str, int]:
    if settings.layers > available:
        raise ModelError(f"encoder.layers is at most {available} for {settings.name}")
    return {"num_hidden_layers": settings.layers or available}


class _LastHiddenState(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor) -> Tensor:
        return self.model(input_ids=ids).last_hidden_state


def _load_with_transformers(folder: Path, settings: EncoderSettings) -> Pretrained:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(folder)
    config.update(_layer_count(config.num_hidden_layers, settings))
    model = transformers.AutoModel.from_pretrained(folder, config=config, dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    shape = {"hidden_size": config.hidden_size, "num_hidden_layers": config.num_hidden_layers}
    return Pretrained(
        _LastHiddenState(model), for_pieces(tokenizer.backend_tokenizer), shape, tokenizer.model_max_length
    )


def for_pieces(tokenizer: Tokenizer) -> Tokenizer:
    """It will be given one token at a time, with the space before it if there is one."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    if isinstance(tokenizer.model, models.Unigram):
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    return tokenizer
