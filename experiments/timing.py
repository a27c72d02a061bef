"""The time and peak memory of a whole command."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

from rsttools.runtime.serving.transport import SOCKET_VARIABLE

# A longer measurement evens out a busy machine's noise by itself.
_ENOUGH_SECONDS = 120


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def cost_of(*arguments: object) -> Cost:
    """With this installation's commands first on the path, and none of the user's servers."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    environment = os.environ | {"PATH": path, SOCKET_VARIABLE: ""}
    started = time.monotonic()
    with subprocess.Popen(list(map(str, arguments)), env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), process.args)
    return Cost(time.monotonic() - started, round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)))


def typical(measure: Callable[[], Cost], runs: int) -> Cost:
    """The median of up to `runs` measurements."""
    costs = [measure()]
    while len(costs) < runs and costs[0].seconds < _ENOUGH_SECONDS:
        costs.append(measure())
    return Cost(median(cost.seconds for cost in costs), round(median(cost.megabytes for cost in costs)))


def typical_cost(runs: int, *arguments: object) -> Cost:
    return typical(lambda: cost_of(*arguments), runs)
