"""Loading a pretrained encoder and its tokenizer, from a folder or from Hugging Face."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from rsttools.core.errors import ModelError
from rsttools.model_files import checkpoint
from rsttools.model_files.settings import EncoderSettings
from rsttools.neural.encoders.bert import SHAPE_KEYS, Bert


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
    folder = checkpoint.encoder_folder(settings)
    revision = None if Path(settings.name).is_dir() else folder.name
    with checkpoint.explaining_damage(folder, settings):
        if (bert := checkpoint.read_bert(folder, settings)) is None:
            return _load_with_transformers(folder, settings)._replace(revision=revision)
        shape, tokenizer = bert
        model = Bert(shape)
        weights = checkpoint.bert_weights(checkpoint.bert_tensors(folder), shape)
        model.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()}, assign=True)
        return Pretrained(model, tokenizer, shape, len(model.positions), revision)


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
    config.update({"num_hidden_layers": checkpoint.layer_count(available, settings)})
    # Some settings have a value for each layer, such as Longformer's attention windows.
    for name, value in list(vars(config).items()):
        if isinstance(value, list) and len(value) == available:
            setattr(config, name, value[: config.num_hidden_layers])
    model = transformers.AutoModel.from_pretrained(folder, config=config, dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    shape = {"hidden_size": config.hidden_size, "num_hidden_layers": config.num_hidden_layers}
    limit = min(tokenizer.model_max_length, _learnt_positions(model) or tokenizer.model_max_length)
    return Pretrained(_LastHiddenState(model), checkpoint.for_pieces(tokenizer.backend_tokenizer), shape, limit)


def _learnt_positions(model: nn.Module) -> int | None:
    """Some tokenizers, such as Longformer's, state no limit though their model has one."""
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    if not isinstance(table, nn.Embedding):
        return None
    return table.num_embeddings - (0 if table.padding_idx is None else table.padding_idx + 1)


def describe_encoder(pretrained: Pretrained) -> str:
    """For an encoder that travels inside its model's folder, which then needs no download."""
    config = {key: pretrained.config[key] for key in SHAPE_KEYS}
    description = {"config": config, "tokenizer": json.loads(pretrained.tokenizer.to_str())}
    return json.dumps(description, ensure_ascii=False, separators=(",", ":")) + "\n"


def read_embedded_encoder(folder: Path) -> Pretrained:
    shape, tokenizer = checkpoint.read_embedded_bert(folder)
    return Pretrained(Bert(shape), tokenizer, shape, checkpoint.position_count(shape))


def with_vocabulary(pretrained: Pretrained, size: int) -> Pretrained:
    """Keep `size` WordPieces: those that spell any word, then the commonest, which BERT lists first."""
    description = json.loads(pretrained.tokenizer.to_str())
    if description["model"]["type"] != "WordPiece" or not isinstance(pretrained.model, Bert):
        raise ModelError("encoder.vocabulary can prune only BERT's WordPiece vocabularies")
    old: dict[str, int] = description["model"]["vocab"]
    special = {token["content"] for token in description["added_tokens"]}

    def rank(piece: str) -> tuple[bool, int]:
        stem = piece.removeprefix("##")
        needed = piece in special or len(stem) == 1 and ord(stem) < 0x2500 or piece != stem and len(stem) <= 3
        foreign = len(stem) == 1 or piece.startswith("[unused")
        return not needed, old[piece] + len(old) * foreign

    kept = sorted(sorted(old, key=rank)[:size], key=old.__getitem__)
    new = description["model"]["vocab"] = {piece: id for id, piece in enumerate(kept)}
    for token in description["added_tokens"]:
        token["id"] = new[token["content"]]
    for entry in description["post_processor"]["special_tokens"].values():
        entry["ids"] = [new[piece] for piece in entry["tokens"]]
    pretrained.model.words = nn.Parameter(pretrained.model.words[[old[piece] for piece in kept]].detach())
    tokenizer = checkpoint.for_pieces(Tokenizer.from_str(json.dumps(description)))
    return pretrained._replace(tokenizer=tokenizer, config=pretrained.config | {"vocab_size": len(kept)})
