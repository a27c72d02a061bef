"""Running a graph on the calling thread, so that its result cannot depend on the number of threads."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from rsttools.core.arrays import Array

_FATAL = 4
# Packing an encoder's weights takes about as long as it saves in this many runs.
_RUNS_BEFORE_PACKING = 16
# In seconds. In a forked process, a run that its parent began never ends.
_MOST_WAIT = 5


class Session:
    """ONNX Runtime copies weights into a layout that multiplies faster. A short job is done sooner without that.

    `packs_late` is for graphs in int8, whose sums are exact, and so are the same in either layout.
    """

    def __init__(self, graph: Path | bytes, packs_late: bool = False) -> None:
        self._graph, self._packs_late = graph, packs_late
        self._session = _open(graph, packs=not packs_late)
        self._turn, self._started, self._finished = threading.Condition(), 0, 0

    def __call__(self, **inputs: Array) -> list[Array]:
        with self._turn:
            self._turn.wait_for(lambda: not self._is_due_to_pack() or self._finished == self._started, _MOST_WAIT)
            if self._is_due_to_pack():
                self._pack()
            self._started += 1
            self._turn.notify_all()
        try:
            outputs: list[Array] = self._session.run(None, inputs)
        finally:
            with self._turn:
                self._finished += 1
                self._turn.notify_all()
        return outputs

    def _is_due_to_pack(self) -> bool:
        return self._packs_late and self._started == _RUNS_BEFORE_PACKING

    def _pack(self) -> None:
        """With no run under way, a fresh session lets go of the weights that were read, so they are not held twice."""
        with suppress(Exception):  # The cache may have been cleared since, and ONNX Runtime raises anything.
            self._session = _open(self._graph, packs=False)
            self._session = _open(self._graph, packs=True)


def _open(graph: Path | bytes, packs: bool) -> Any:
    # ONNX Runtime would otherwise report on its use to its maker, from the moment that it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL
    # Our graphs use the fused operators already, and a memory plan would be kept for each length of input.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.disable_prepacking", "0" if packs else "1")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=False)
