"""Threads that each run torch on one core.

Whole windows on separate cores scale better than every product split across them, two filters in a pipe don't
spin against each other, and the result does not depend on the number of threads.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch


def workers_for(device: torch.device, count: int) -> ThreadPoolExecutor:
    return _mps_worker() if device.type == "mps" else single_core_workers(count)


@cache
def _mps_worker() -> ThreadPoolExecutor:
    """Calling Apple's GPU from two threads crashes torch (pytorch#197805), so all models share one."""
    return single_core_workers(1)


def single_core_workers(count: int) -> ThreadPoolExecutor:
    # torch fixes a thread's setting at its first use, so this keeps the caller's own.
    torch.get_num_threads()
    return ThreadPoolExecutor(count, initializer=_use_one_core)


def _use_one_core() -> None:
    torch.get_num_threads()
    torch.set_num_threads(1)
