"""The engine for CPUs, on ONNX Runtime. It imports no torch."""
