"""The time and peak memory of whole commands, and the machine that they ran on."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from experiments import markdown
from rsttools.runtime.hardware import Hardware
from rsttools.serving.server import SOCKET_VARIABLE

PARAGRAPH = "The ferry is back in service, although one engine is still out. Board at the market until it is mended."
# A longer measurement evens out a busy machine's noise by itself.
_ENOUGH_SECONDS = 120


class Cost(NamedTuple):
    seconds: float
    megabytes: int
    cpu_seconds: float = 0


def cost_of(*arguments: object) -> Cost:
    return cost_of_pipe(arguments)


def cost_of_pipe(*commands: Sequence[object]) -> Cost:
    """The time until all have ended, and the sum of their peaks. None of them uses a server of the user's."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    environment = os.environ | {"PATH": path, SOCKET_VARIABLE: ""}
    started = time.monotonic()
    processes: list[subprocess.Popen[bytes]] = []
    for number, arguments in enumerate(commands, 1):
        source = processes[-1].stdout if processes else None
        output = subprocess.PIPE if number < len(commands) else subprocess.DEVNULL
        processes.append(subprocess.Popen(list(map(str, arguments)), env=environment, stdin=source, stdout=output))
        if source:
            source.close()
    peak_bytes, cpu_seconds = 0, 0.0
    for process in processes:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        cpu_seconds += usage.ru_utime + usage.ru_stime
        peak_bytes += usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    for process in processes:
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.monotonic() - started, round(peak_bytes / 1e6), cpu_seconds)


def median_cost(costs: Sequence[Cost]) -> Cost:
    seconds, megabytes, cpu_seconds = map(median, zip(*costs, strict=True))
    return Cost(seconds, round(megabytes), cpu_seconds)


def typical(measure: Callable[[], Cost], runs: int) -> Cost:
    """The median of up to `runs` measurements."""
    costs = [measure()]
    while len(costs) < runs and costs[0].seconds < _ENOUGH_SECONDS:
        costs.append(measure())
    return median_cost(costs)


def typical_cost(runs: int, *arguments: object) -> Cost:
    return typical(lambda: cost_of(*arguments), runs)


def publish(
    page: Path, name: str, header: Sequence[str], rows: Iterable[Sequence[object]], runs: int, *facts: str
) -> None:
    """Rewrite one table of the page, and print it. Call this last: it imports torch."""
    notes = "; ".join([_machine(), "one run" if runs == 1 else f"up to {runs} runs", *facts])
    table = f"{markdown.table(header, rows)}\n{notes}.\n"
    markdown.fill(page, {name: table})
    click.echo(table)


def _machine() -> str:
    import torch

    found = torch.cpu.get_capabilities()
    features = list(filter(found.get, ("avx2", "avx512_f", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8")))
    threads = Hardware().thread_count
    processor = f"{found.get('cpu_name')} ({', '.join(features) or found['architecture']})"
    return f"{processor}, {threads} threads" if threads > 1 else f"{processor}, one thread"
