"""The folder for what a first run makes and later runs reuse. Anything in it may be deleted."""

import os
from hashlib import sha256
from pathlib import Path


def cache_path(kind: str, identity: object) -> Path:
    """`identity` is all that the entry depends on."""
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.environ.get("RSTTOOLS_CACHE") or Path(root, "rsttools"))
    return folder / f"{kind}-{sha256(repr(identity).encode()).hexdigest()[:32]}"
