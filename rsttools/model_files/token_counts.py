"""Counting a text's tokens as a Hugging Face model would."""

from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer

from rsttools.core.errors import ModelError
from rsttools.model_files import hub


def token_counter(name_or_path: str) -> Callable[[str], int]:
    """With the special tokens. A tokenizer's own truncation and padding would hide a text's length."""
    path = Path(name_or_path)
    file = path / hub.TOKENIZER if path.is_dir() else path if path.exists() else hub.tokenizer_file(name_or_path)
    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # `tokenizers` raises nothing narrower.
        raise ModelError(f"this is no {hub.TOKENIZER} of Hugging Face's: {error}", str(file)) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text))
