"""Running a graph on the calling thread, so that its result cannot depend on the number of threads."""

import os
from pathlib import Path

from rsttools.core.arrays import Array

_FATAL = 4


class Session:
    def __init__(self, graph: Path | bytes) -> None:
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
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=False)

    def __call__(self, **inputs: Array) -> list[Array]:
        outputs: list[Array] = self._session.run(None, inputs)
        return outputs
