"""The head that finds EDU boundaries."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Boundary, Document
from rsttools.neural.encoders.subwords import possible_starts
from rsttools.neural.heads.head import Encoding, Head, Outputs
from rsttools.neural.settings import NetworkSettings, Vocabularies

_TOKENS_A_BATCH = 8192
_LEAST_ALTERNATIVE = 0.05


def decide_boundaries(candidates: list[Boundary], request: Request) -> Analysis:
    made = [boundary for boundary in candidates if (boundary.probability or 0) > 0.5]
    if not request.alternatives:
        return Analysis(made)
    return Analysis(made, [b for b in candidates if _LEAST_ALTERNATIVE < (b.probability or 0) <= 0.5])


class SegmenterHead(Head):
    """Scores each token as an EDU start, from the subwords on both sides of it. It never sees sentence ends."""

    def __init__(self, settings: NetworkSettings, vocabularies: Vocabularies, size: int) -> None:
        super().__init__(settings, vocabularies, size)
        self.settings = settings.segmenter
        self.norm = nn.LayerNorm(size)
        self.mlp = nn.Sequential(
            nn.Linear(2 * size, self.settings.hidden_size),
            nn.GELU(),
            nn.Dropout(self.settings.dropout),
            nn.Linear(self.settings.hidden_size, 1),
        )

    def forward(self, encoding: Encoding, subwords: list[int]) -> Tensor:
        """The logit that an EDU starts at each of `subwords`."""
        starts = torch.tensor(subwords, device=encoding.vectors.device)
        logits = []
        for sides in torch.stack([(starts - 1).clamp(min=0), starts], 1).split(_TOKENS_A_BATCH):
            vectors = encoding.vectors[sides].float()  # [tokens, 2, size]
            if encoding.treebanks:
                vectors = vectors + encoding.treebanks.embedding(str(encoding.document.language))
            logits.append(self.mlp(self.norm(vectors).flatten(1))[:, 0])
        return torch.cat(logits)

    def learns_from(self, gold: Document) -> bool:
        return True

    def loss_and_outputs(self, encodings: list[Encoding]) -> tuple[Tensor, Outputs]:
        is_boundary: list[float] = []
        for document, subwords, *_ in encodings:
            starts = {boundary.offset for boundary in document.boundaries}
            is_boundary += (float(start in starts) for start, _ in subwords.pieces)
        logits = torch.cat([self(encoding, encoding.subwords.starts[:-1]) for encoding in encodings])
        tokens = torch.cat([encoding.vectors[encoding.subwords.starts[:-1]] for encoding in encodings])
        loss = functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(is_boundary), reduction="sum")
        return self.settings.loss_weight * loss, {"tokens": tokens, "boundaries": logits}

    def candidates(self, encoding: Encoding) -> list[Boundary]:
        """Each place where an EDU may start, with its probability. Every paragraph starts one."""
        document, subwords = encoding.document, encoding.subwords
        certain = {subwords.pieces[0][0], *document.paragraphs}
        starts = possible_starts(document.text, subwords)
        probabilities = self(encoding, list(starts.values())).sigmoid().tolist()
        return [
            Boundary(start, probability=1.0 if start in certain else probability)
            for start, probability in zip(starts, probabilities, strict=True)
        ]

    def predict(self, encoding: Encoding, request: Request) -> Analysis:
        return decide_boundaries(self.candidates(encoding), request)
