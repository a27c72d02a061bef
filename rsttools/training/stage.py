"""One stage of a recipe: what it reads, where it writes, and how it builds its network."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import torch

from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.model_files.checkpoint import ENCODER_FILE
from rsttools.model_files.local_encoder import fingerprint
from rsttools.model_files.manifest import LocalEncoder, Manifest
from rsttools.model_files.settings import Vocabularies
from rsttools.neural.building import build_network
from rsttools.neural.network import Network
from rsttools.training.config import INHERITED, Config, expand_path
from rsttools.training.held_out import SeenTexts
from rsttools.training.output_folder import WORK_FOLDER
from rsttools.training.start_model import starting_weights
from rsttools.training.tuning import prepare_for_training

# Paths are the trainer's own business, and a model is made to be shared.
_PATHS = ("cache", "start_from", "teacher")


@dataclass(frozen=True)
class Stage:
    config: Config
    train: list[Document]
    dev: list[Document]
    encoder: LocalEncoder | None
    identity: str
    """A digest of all that decides its weights."""
    start: Path | None
    output: Path
    is_first: bool
    device: torch.device
    precision: str

    @property
    def work(self) -> Path:
        return self.output / WORK_FOLDER

    @property
    def cache(self) -> Path:
        return Path(expand_path(self.config.training.cache)) if self.config.training.cache else self.work / "cache"

    def network(self, config: Config, vocabularies: Vocabularies, weights: Mapping[str, Array]) -> Network:
        """Ready to train, from `weights` of the start model's shape, if there is one."""
        prepare = partial(
            prepare_for_training, start=weights, cache=self.cache, precision=self.precision, device=self.device
        )
        embedding = self.start if self.start and (self.start / ENCODER_FILE).exists() else None
        network = build_network(config, vocabularies, prepare, embedding)
        if self.start:
            start = Manifest.read(self.start)
            fitted = starting_weights(config, vocabularies, network.stored_weights(), start, weights)
            for name, weight in network.trained_weights().items():
                if name in fitted:
                    weight.data = torch.tensor(fitted[name])
        return network.to(self.device)

    def manifest(self, config: Config, scores: dict[str, float], epoch: int | None = None) -> Manifest:
        """All but what the network knows of itself."""
        training, unused = asdict(config.training), config.unused_keys()
        recipe = {
            key: value for key, value in training.items() if key not in _PATHS and f"training.{key}" not in unused
        }
        if config.thinning.share:
            thinning = {key: value for key, value in asdict(config.thinning).items() if f"thinning.{key}" not in unused}
            recipe["thinning"] = thinning
        else:
            recipe["kept_epoch"] = epoch
        if share := config.thinning.share or self.start and Manifest.read(self.start).training.get("thinned_share"):
            recipe["thinned_share"] = share
        # As they were given. `config` may have lowered them for a small treebank.
        recipe["for_tuning"] = {key: getattr(self.config.training, key) for key in INHERITED}
        # The start model and the teacher live on in these weights, and so do the terms of what they learnt from.
        sources = (self.start, config.model_folder("teacher")) if config.architecture != "signals" else ()
        inherited = tuple(corpus for folder in sources if folder for corpus in Manifest.read(folder).corpora)
        return Manifest(
            architecture=config.architecture,
            language=config.language,
            corpora=tuple(dict.fromkeys(inherited + config.corpora)),
            scores=scores,
            training={**recipe, "seed": config.seed, "run": self.identity},
            sha256="",
            local_encoder=None if config.embeds_encoder else self.encoder,
        )

    def list_seen_texts(self) -> None:
        """The start model's list goes on, so that a later tuning can choose dev documents that none has seen."""
        seen = SeenTexts.read([self.start])
        if self.config.architecture != "signals":
            has_learnt = Manifest.read(self.output).training.get("kept_epoch") != 0
            held_out = [document for document in self.dev if not self.config.treebanks[str(document.language)].dev]
            seen = seen.with_more(self.train if has_learnt else [], held_out)
        seen.write(self.output)


def local_encoder(config: Config) -> LocalEncoder | None:
    name = config.encoder.name
    if "encoder" not in config.sections or not os.path.isdir(name):
        return None
    path = None if os.path.isabs(name) else os.path.abspath(name)
    return LocalEncoder(fingerprint=fingerprint(Path(name), config.encoder), path=path)
