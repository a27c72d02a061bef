"""The head that finds EDU boundaries."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.model_files.settings import SegmenterSettings
from rsttools.neural.device import on_device
from rsttools.neural.heads.encoding import Encoding, Outputs

_TOKENS_A_BATCH = 8192


class SegmenterHead(nn.Module):
    """Scores each token as an EDU start, from the subwords on both sides of it. It never sees sentence ends."""

    def __init__(self, settings: SegmenterSettings, size: int) -> None:
        super().__init__()
        self.settings = settings
        self.norm = nn.LayerNorm(size)
        self.mlp = nn.Sequential(
            nn.Linear(2 * size, self.settings.hidden_size),
            nn.GELU(),
            nn.Dropout(self.settings.dropout),
            nn.Linear(self.settings.hidden_size, 1),
        )

    def forward(self, encoding: Encoding, subwords: list[int]) -> Tensor:
        """The logit that an EDU starts at each of `subwords`."""
        (starts,) = on_device(encoding.vectors.device, [np.array(subwords)])
        logits = []
        for sides in torch.stack([(starts - 1).clamp(min=0), starts], 1).split(_TOKENS_A_BATCH):
            vectors = encoding.vectors[sides].float()  # [tokens, 2, size]
            if encoding.treebanks:
                vectors = vectors + encoding.treebanks.embedding(encoding.document.language)
            logits.append(self.mlp(self.norm(vectors).flatten(1))[:, 0])
        return torch.cat(logits)

    def loss_and_outputs(self, encodings: list[Encoding]) -> tuple[Tensor, Outputs]:
        is_boundary: list[float] = []
        for document, subwords, *_ in encodings:
            starts = {boundary.offset for boundary in document.boundaries}
            is_boundary += (float(start in starts) for start, _ in subwords.pieces)
        logits = torch.cat([self(encoding, encoding.subwords.starts[:-1]) for encoding in encodings])
        (targets,) = on_device(logits.device, [np.array(is_boundary, np.float32)])
        loss = functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        return self.settings.loss_weight * loss, {"boundaries": logits}
