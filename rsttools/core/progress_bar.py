"""A progress bar on stderr, for work that turns out to be slow, if a person is there to see it."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 3


def with_progress_bar(items: Iterable[T], label: str, unit: str) -> Iterable[T]:
    if not (sys.stderr.isatty() and logging.getLogger(__name__).isEnabledFor(logging.INFO)):
        return items
    from tqdm import tqdm

    return tqdm(items, label, unit=f" {unit}", leave=False, delay=_QUIET_SECONDS)
