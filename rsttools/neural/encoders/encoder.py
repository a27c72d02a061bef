"""A pretrained encoder and its tokenizer: the backbone that a network's heads share."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from torch import Tensor, nn

from rsttools.core.arrays import Array
from rsttools.core.errors import ModelError
from rsttools.engines.subwords import SHAPES, SubwordTokenizer
from rsttools.model_files.encoder_weights import merged
from rsttools.model_files.settings import EncoderSettings
from rsttools.neural.encoders.bert import AttentionMask, Bert, Layer
from rsttools.neural.encoders.pretrained import Pretrained, load_pretrained, with_vocabulary
from rsttools.neural.kernels import int8

HALF_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}


class Encoder(nn.Module):
    """Encodes one batch of windows. A `Reader` runs it over a document."""

    def __init__(self, settings: EncoderSettings, embedded: Pretrained | None = None) -> None:
        super().__init__()
        self.pretrained = embedded or load_pretrained(settings)
        if settings.vocabulary and not embedded:
            self.pretrained = with_vocabulary(self.pretrained, settings.vocabulary)
        self.model, tokenizer, self.config, limit, revision = self.pretrained
        self.settings = settings if embedded else replace(settings, revision=revision)
        self.tokenizer = SubwordTokenizer(tokenizer, self.config, settings)
        self.size: int = self.config["hidden_size"]
        if settings.shapes and isinstance(self.model, Bert):
            self.model.shapes = nn.Parameter(torch.zeros(SHAPES, self.size))
        self.model.requires_grad_(False)
        self.absorbed: Mapping[str, Array] = {}
        room = limit - len(self.tokenizer.prefix) - len(self.tokenizer.suffix)
        if settings.window > room or not settings.window and room < 10**6:
            raise ModelError(f"{settings.name} reads {room} subwords at most; set encoder.window to that or less")
        if 0 < settings.window <= 2 * settings.context:
            raise ModelError("encoder.window must be more than twice encoder.context")
        if settings.mixed_layer:
            if not self.is_bert or settings.mixed_layer > self.config["num_hidden_layers"]:
                kind = "a BERT or RoBERTa encoder that has model.safetensors and tokenizer.json"
                raise ModelError(f"encoder.mixed_layer must be a layer of {kind}, or 0 for none")
            self.layer_weights = nn.Parameter(torch.tensor([[1.0], [0.4]]).repeat(1, self.size))

    def absorb(self, own: Mapping[str, Array]) -> None:
        """Lay a model's own weights over the pretrained ones. They will be saved again as they are."""
        pretrained = {name: weight.numpy(force=True) for name, weight in self.model.named_parameters()}
        for name, weight in merged(pretrained, own).items():
            self.model.get_parameter(name).data = torch.from_numpy(weight)
        self.absorbed = own

    @property
    def is_bert(self) -> bool:
        return isinstance(self.model, Bert)

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    def attend_in_bf16(self, enabled: bool) -> None:
        for layer in self.model.modules():
            if isinstance(layer, Layer):
                layer.attends_in_bf16 = enabled

    def set_precision(self, precision: str) -> None:
        """Of the frozen linear layers. Autocast would otherwise convert each one again for every batch."""
        if precision == "int8":
            int8.quantise(self.model, torch.tensor([self.tokenizer.sample_row()]))
        for part in self.model.modules():
            if isinstance(part, nn.Linear) and not part.weight.requires_grad and precision in HALF_TYPES:
                part.to(HALF_TYPES[precision])

    def train(self, mode: bool = True) -> "Encoder":
        # The encoder's own dropout stays off: on a CPU it costs 40% of the speed.
        return super().train(False)

    def forward(self, ids: Tensor, attention_mask: AttentionMask = None) -> Tensor:
        """From [windows, subwords] to [windows, subwords, size]."""
        if not (depth := self.settings.mixed_layer):
            return self.model(ids, attention_mask)
        assert isinstance(self.model, Bert)
        lower = self.model.run_layers(self.model.embed(ids), attention_mask, stop=depth)
        return self.mixed(self.model.run_layers(lower, attention_mask, start=depth), lower)

    def mixed(self, top: Tensor, lower: Tensor) -> Tensor:
        return torch.addcmul(top * self.layer_weights[0], lower, self.layer_weights[1])
