"""An encoder that travels inside its model's folder, which then needs no download."""

import json
from pathlib import Path

from tokenizers import Tokenizer
from torch import nn

from rsttools.core.errors import ModelError
from rsttools.model_files.checkpoint import for_pieces, position_count, read_embedded_bert
from rsttools.neural.encoders.bert import SHAPE_KEYS, Bert
from rsttools.neural.encoders.pretrained import Pretrained


def describe_encoder(pretrained: Pretrained) -> str:
    config = {key: pretrained.config[key] for key in SHAPE_KEYS}
    description = {"config": config, "tokenizer": json.loads(pretrained.tokenizer.to_str())}
    return json.dumps(description, ensure_ascii=False, separators=(",", ":")) + "\n"


def read_embedded_encoder(folder: Path) -> Pretrained:
    shape, tokenizer = read_embedded_bert(folder)
    return Pretrained(Bert(shape), tokenizer, shape, position_count(shape))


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
    tokenizer = for_pieces(Tokenizer.from_str(json.dumps(description)))
    return pretrained._replace(tokenizer=tokenizer, config=pretrained.config | {"vocab_size": len(kept)})
