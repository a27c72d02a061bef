"""Loading a pretrained encoder and its tokenizer, from a folder or from Hugging Face."""

import io
import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor, nn

from rsttools.core.errors import ModelError
from rsttools.neural.encoders.bert import Bert, is_bert
from rsttools.neural.encoders.hub_cache import CONFIG, PICKLED_WEIGHTS, TOKENIZER, WEIGHTS, has_usual_files, snapshots
from rsttools.neural.settings import EncoderSettings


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
    is_local = Path(settings.name).is_dir()
    folder = Path(settings.name) if is_local else _snapshot(settings)
    try:
        return _load(folder, settings)._replace(revision=None if is_local else folder.name)
    except (ModelError, MemoryError):
        raise
    except Exception as error:  # `tokenizers` raises nothing narrower, and `transformers` anything.
        if damaged := next(filter(_is_damaged, sorted(folder.iterdir())), None):
            remedy = "copy or save the encoder again" if is_local else "delete it, and the next run downloads it again"
            # In the cache the name is a link, and deleting only the link would bring the same file back.
            raise ModelError(
                f"the encoder's {damaged.name} is cut short or damaged; {remedy}", str(damaged.resolve())
            ) from error
        cause = (str(error) or type(error).__name__).strip().splitlines()[0]
        raise ModelError(f"cannot load the encoder {settings.name}: {cause}") from error


def _snapshot(settings: EncoderSettings) -> Path:
    cached = snapshots(settings)
    if folder := next(filter(has_usual_files, cached), None):
        return folder
    from rsttools.neural.encoders import hub

    return next((folder for folder in cached if hub.is_complete(settings.name, folder)), None) or hub.download(settings)


def _is_damaged(file: Path) -> bool:
    try:
        if file.name == TOKENIZER:
            Tokenizer.from_buffer(file.read_bytes())
        elif file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.name == WEIGHTS:
            load_file(file)
        elif file.name == PICKLED_WEIGHTS:
            torch.load(io.BytesIO(file.read_bytes()), map_location="meta", weights_only=True)
    except (PermissionError, MemoryError):
        return False
    except Exception:
        return True
    return False


def _load(folder: Path, settings: EncoderSettings) -> Pretrained:
    config = json.loads((folder / CONFIG).read_bytes())
    weights, tokenizer = folder / WEIGHTS, folder / TOKENIZER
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

    def forward(self, ids: Tensor, attention_mask: Tensor | None = None) -> Tensor:
        mask = None if attention_mask is None else attention_mask.long()
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state


def _load_with_transformers(folder: Path, settings: EncoderSettings) -> Pretrained:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(folder)
    available = config.num_hidden_layers
    config.update(_layer_count(available, settings))
    # Some settings have a value for each layer, such as Longformer's attention windows.
    for name, value in list(vars(config).items()):
        if isinstance(value, list) and len(value) == available:
            setattr(config, name, value[: config.num_hidden_layers])
    model = transformers.AutoModel.from_pretrained(folder, config=config, dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    shape = {"hidden_size": config.hidden_size, "num_hidden_layers": config.num_hidden_layers}
    limit = min(tokenizer.model_max_length, _learnt_positions(model) or tokenizer.model_max_length)
    return Pretrained(_LastHiddenState(model), for_pieces(tokenizer.backend_tokenizer), shape, limit)


def _learnt_positions(model: nn.Module) -> int | None:
    """Some tokenizers, such as Longformer's, state no limit though their model has one."""
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    if not isinstance(table, nn.Embedding):
        return None
    return table.num_embeddings - (0 if table.padding_idx is None else table.padding_idx + 1)


def for_pieces(tokenizer: Tokenizer) -> Tokenizer:
    """It will be given one token at a time, with the space before it if there is one."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    if isinstance(tokenizer.model, models.Unigram):
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    return tokenizer
