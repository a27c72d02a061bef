"""A pretrained encoder's files: where they are, and a BERT's shape, tokenizer and weights."""

import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from rsttools.core.arrays import Array
from rsttools.core.errors import ModelError
from rsttools.core.files import write_atomically
from rsttools.model_files import hub
from rsttools.model_files.cache import cache_path
from rsttools.model_files.hub import CHECKPOINT, CONFIG, PICKLED_CHECKPOINT, TOKENIZER
from rsttools.model_files.settings import EncoderSettings
from rsttools.model_files.weight_file import mapped_tensors

ENCODER_FILE = "encoder.json"
"""The shape and tokenizer of an encoder that travels inside its model's folder. Its weights are among the model's."""

Shape = dict[str, Any]
"""An encoder's Hugging Face config."""

_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME")
_VOCABULARY_FILES = ("*vocab*", "merges.txt", "*.model")
_LAYER_PARTS = {
    "attention_output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "up_projection": "intermediate.dense",
    "down_projection": "output.dense",
    "output_norm": "output.LayerNorm",
}


def encoder_folder(settings: EncoderSettings) -> Path:
    """A download's folder is named after its commit. It is remembered, as the hub's client is slow to import."""
    if Path(settings.name).is_dir():
        return Path(settings.name)
    caches = list(map(os.environ.get, _CACHE_VARIABLES))
    note = cache_path("encoder", (settings.name, settings.revision, caches))
    with suppress(OSError, ValueError):
        files = list(map(Path, json.loads(note.read_bytes())))
        if all(file.exists() for file in files):
            return files[0].parent
    folder = hub.snapshot(settings)
    with suppress(OSError):
        write_atomically(note, json.dumps(list(map(str, folder.absolute().iterdir()))))
    return folder


def encoder_at_hand(settings: EncoderSettings) -> Path | None:
    """Its folder, unless that would take a download."""
    return Path(settings.name) if Path(settings.name).is_dir() else hub.cached_snapshot(settings)


@contextmanager
def explaining_damage(folder: Path, settings: EncoderSettings) -> Iterator[None]:
    try:
        yield
    except (ModelError, MemoryError, ModuleNotFoundError):
        raise
    except Exception as error:  # `tokenizers` raises nothing narrower, and `transformers` anything.
        if damaged := next(filter(_is_damaged, sorted(folder.iterdir())), None):
            is_local = Path(settings.name).is_dir()
            remedy = "copy or save the encoder again" if is_local else "delete it, and the next run downloads it again"
            # In the cache the name is a link, and deleting only the link would bring the same file back.
            cause = f"the encoder's {damaged.name} is cut short or damaged; {remedy}"
            raise ModelError(cause, str(damaged.resolve())) from error
        cause = (str(error) or type(error).__name__).strip().splitlines()[0]
        raise ModelError(f"cannot load the encoder {settings.name}: {cause}") from error


def _is_damaged(file: Path) -> bool:
    try:
        if file.name == TOKENIZER:
            Tokenizer.from_buffer(file.read_bytes())
        elif file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.name == CHECKPOINT:
            mapped_tensors(file)
    except (PermissionError, MemoryError):
        return False
    except Exception:
        return True
    return file.name == PICKLED_CHECKPOINT and not zipfile.is_zipfile(file)


def tokenizer_files(folder: Path) -> list[Path]:
    return list(folder.glob(TOKENIZER)) or sorted(file for name in _VOCABULARY_FILES for file in folder.glob(name))


def require_tokenizer(folder: Path) -> None:
    """`transformers` would make up one that knows no word."""
    if not tokenizer_files(folder):
        cause = f"the encoder has no tokenizer, such as {TOKENIZER}; copy it here, or run tokenizer.save_pretrained()"
        raise ModelError(cause, str(folder))


def read_bert(folder: Path, settings: EncoderSettings) -> tuple[Shape, Tokenizer] | None:
    """None unless it is a BERT, RoBERTa or XLM-R in the usual files, which we run without `transformers`."""
    shape = json.loads((folder / CONFIG).read_bytes())
    require_tokenizer(folder)
    if (
        shape.get("model_type") not in ("bert", "roberta", "xlm-roberta")
        or shape.get("hidden_act") != "gelu"
        or shape.get("position_embedding_type", "absolute") != "absolute"
        or not ((folder / CHECKPOINT).exists() and (folder / TOKENIZER).exists())
    ):
        return None
    shape["num_hidden_layers"] = layer_count(shape["num_hidden_layers"], settings)
    return shape, for_pieces(Tokenizer.from_file(str(folder / TOKENIZER)))


def read_embedded_bert(model_folder: Path) -> tuple[Shape, Tokenizer]:
    path = model_folder / ENCODER_FILE
    try:
        description = json.loads(path.read_bytes())
        return description["config"], for_pieces(Tokenizer.from_str(json.dumps(description["tokenizer"])))
    except Exception as error:  # `tokenizers` raises nothing narrower.
        raise ModelError("this file is missing or damaged; copy the model again", str(path)) from error


def layer_count(available: int, settings: EncoderSettings) -> int:
    if settings.layers > available:
        raise ModelError(f"encoder.layers is at most {available} for {settings.name}")
    return settings.layers or available


def position_count(shape: Shape) -> int:
    """RoBERTa counts positions from after its padding id."""
    return int(shape["max_position_embeddings"] - (0 if shape["model_type"] == "bert" else shape["pad_token_id"] + 1))


def bert_tensors(folder: Path) -> dict[str, Array]:
    return {_current_name(name): weight for name, weight in mapped_tensors(folder / CHECKPOINT).items()}


def _current_name(name: str) -> str:
    name = name.removeprefix("roberta.").removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")
    return "words" if name == "embeddings.word_embeddings.weight" else name


def bert_weights(stored: Mapping[str, Array], shape: Shape) -> dict[str, Array]:
    """`bert_tensors` under our own names, in fp32."""
    positions = stored["embeddings.position_embeddings.weight"][-position_count(shape) :]
    weights = {"words": stored["words"], "positions": positions + stored["embeddings.token_type_embeddings.weight"][0]}
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = stored[f"embeddings.LayerNorm.{kind}"]
        for index in range(shape["num_hidden_layers"]):
            stem = f"encoder.layer.{index}"
            parts = [stored[f"{stem}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            weights[f"layers.{index}.qkv_projection.{kind}"] = np.concatenate(parts)
            weights |= {f"layers.{index}.{a}.{kind}": stored[f"{stem}.{b}.{kind}"] for a, b in _LAYER_PARTS.items()}
    return {name: weight.astype(np.float32, copy=False) for name, weight in weights.items()}


def for_pieces(tokenizer: Tokenizer) -> Tokenizer:
    """It will be given one token at a time, with the space before it if there is one."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    if isinstance(tokenizer.model, models.Unigram):
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    return tokenizer
