"""The models and tokenizers that install with the package."""

from functools import cache
from pathlib import Path

from rsttools.core.errors import ModelError
from rsttools.model_files.transfer_languages import borrowed_tokenizer, code_advice

_PACKAGE = Path(__file__).resolve().parents[1]
# An installed package has the folder inside it, and a checkout has it beside.
FOLDER = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


@cache
def model_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in FOLDER.glob("*/manifest.json"))


def shipped_name(name_or_path: str | Path) -> str | None:
    return name_or_path if isinstance(name_or_path, str) and name_or_path in model_names() else None


def successor(stored_name: str) -> str:
    """A stored stream or config may name a model that no longer ships."""
    return "multi" if stored_name == "multi-stage1" else stored_name


def model_folder(name_or_path: str | Path) -> Path:
    """A shipped name wins over a folder of that name here, which `./name` reaches."""
    if name := shipped_name(name_or_path):
        return FOLDER / name
    if not Path(name_or_path).is_dir():
        raise ModelError(f"no model {str(name_or_path)!r}; give a model folder, or one of: {', '.join(model_names())}")
    return Path(name_or_path)


def _tokenizers() -> dict[str, Path]:
    return {file.stem: file for file in sorted(FOLDER.glob("tokenizers/*.udpipe"))}


def tokenizer_path(language_or_path: str | Path) -> Path:
    return _tokenizers().get(str(language_or_path), Path(language_or_path))


def tokenizer_file(language: str) -> Path:
    files = _tokenizers()
    # A treebank's code, such as en-umuc, starts with its language.
    code = language.partition("-")[0]
    if file := files.get(code) or files.get(borrowed_tokenizer(code) or code):
        return file
    raise ModelError(f"no tokenizer for the language {language!r}; give a UDPipe file, {code_advice(files)}")
