"""What a user may choose about how models run. Checking it needs no torch."""

import os
import re
from dataclasses import dataclass

from rsttools.core.errors import ConfigError
from rsttools.runtime.scheduler import Scheduler, scheduler_for

PRECISIONS = ("auto", "fp32", "bf16", "fp16", "int8")
# Python runs one thread's own code at a time, so more would mostly wait.
_MOST_THREADS = 16


@dataclass(frozen=True)
class Hardware:
    device: str = "auto"
    precision: str = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d{1,2})?", self.device):
            raise ConfigError(f"unknown device {self.device!r}; use auto, cpu, cuda, cuda:N or mps")
        if self.precision not in PRECISIONS:
            raise ConfigError(f"unknown precision {self.precision!r}; use one of: {', '.join(PRECISIONS)}")
        if self.threads is not None and self.threads < 1:
            raise ConfigError("threads must be at least 1")

    @property
    def thread_count(self) -> int:
        if self.device == "mps":
            return 1  # Calling Apple's GPU from two threads crashes torch (pytorch#197805).
        if self.threads:
            return self.threads
        if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
            return max(1, int(asked))
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(cores, _MOST_THREADS)

    @property
    def scheduler(self) -> Scheduler:
        return scheduler_for(self.thread_count)


AUTOMATIC = Hardware()
