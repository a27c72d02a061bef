"""BERT, RoBERTa and XLM-R, read straight from their checkpoints.

`transformers` takes seconds to import, which is longer than most documents take to parse.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.model_files.checkpoint import Shape, position_count

SHAPE_KEYS = [
    *("model_type", "vocab_size", "pad_token_id", "max_position_embeddings", "layer_norm_eps"),
    *("hidden_size", "intermediate_size", "num_attention_heads", "num_hidden_layers"),
]
"""What `Bert` reads of a Hugging Face config."""

AttentionMask = Tensor | None
"""[windows, subwords], and false for padding."""


class _Linear(nn.Linear):
    """A linear layer that skips the random initialisation."""

    def reset_parameters(self) -> None:
        """A checkpoint supplies every weight."""
        nn.init.zeros_(self.bias)


def _bf16_attention(qkv: Tensor) -> Tensor:
    """torch's fused kernel is twice as fast as plain products with AMX, and half as fast without it or backward."""
    if not qkv.requires_grad and torch.cpu.get_capabilities().get("amx_bf16"):
        return functional.scaled_dot_product_attention(*qkv.to(torch.bfloat16))
    query, key, value = qkv.to(torch.bfloat16, memory_format=torch.contiguous_format)
    # This changes no softmax, and leaves smaller logits to round.
    key = key - key.mean(-2, keepdim=True)
    return ((query * query.shape[-1] ** -0.5) @ key.mT).softmax(-1) @ value


class Layer(nn.Module):
    """Self-attention and a feed-forward block, each with a residual connection and then a layer norm."""

    def __init__(self, config: Shape) -> None:
        super().__init__()
        size, intermediate_size = config["hidden_size"], config["intermediate_size"]
        self.heads: int = config["num_attention_heads"]
        self.attends_in_bf16 = False
        self.qkv_projection = _Linear(size, 3 * size)
        self.attention_output = _Linear(size, size)
        self.attention_norm = nn.LayerNorm(size, config["layer_norm_eps"])
        self.up_projection = _Linear(size, intermediate_size)
        self.down_projection = _Linear(intermediate_size, size)
        self.output_norm = nn.LayerNorm(size, config["layer_norm_eps"])

    def forward(self, hidden: Tensor, attention_mask: AttentionMask) -> Tensor:  # [windows, subwords, size]
        rows = hidden.flatten(0, 1)
        # [3, windows, heads, subwords, head size]
        qkv = self.qkv_projection(rows).view(*hidden.shape[:2], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        if attention_mask is not None:
            context = functional.scaled_dot_product_attention(qkv[0], qkv[1], qkv[2], attention_mask[:, None, None])
        else:
            context = _bf16_attention(qkv) if self.attends_in_bf16 else functional.scaled_dot_product_attention(*qkv)
        context = context.transpose(1, 2).reshape(rows.shape)
        rows = self.attention_norm(rows + self.attention_output(context.to(rows.dtype)))
        rows = self.output_norm(rows + self.down_projection(functional.gelu(self.up_projection(rows))))
        return rows.view(hidden.shape)


class Bert(nn.Module):
    """From subword ids, [windows, subwords], to their vectors, [windows, subwords, size]."""

    def __init__(self, config: Shape) -> None:
        super().__init__()
        size = config["hidden_size"]
        self.words = nn.Parameter(torch.empty(config["vocab_size"], size))
        self.positions = nn.Parameter(torch.empty(position_count(config), size))
        self.shapes: nn.Parameter | None = None
        """If there are any, an id is its subword's plus its shape times the size of the vocabulary."""
        self.norm = nn.LayerNorm(size, config["layer_norm_eps"])
        self.layers = nn.ModuleList(Layer(config) for _ in range(config["num_hidden_layers"]))

    def forward(self, ids: Tensor, attention_mask: AttentionMask = None) -> Tensor:
        return self.run_layers(self.embed(ids), attention_mask)

    def embed(self, ids: Tensor) -> Tensor:
        vectors = functional.embedding(ids % len(self.words), self.words) + self.positions[: ids.shape[1]]
        if self.shapes is not None:
            vectors = vectors + functional.embedding(ids // len(self.words), self.shapes)
        return self.norm(vectors)

    def run_layers(
        self, hidden: Tensor, attention_mask: AttentionMask, start: int = 0, stop: int | None = None
    ) -> Tensor:
        for layer in list(self.layers)[start:stop]:
            hidden = layer(hidden, attention_mask)
        return hidden
