"""What any engine is asked, and all that is decided from its answers. `onnx` is one engine, and `neural` the other."""
