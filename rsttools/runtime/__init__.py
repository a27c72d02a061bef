"""Finding, loading and serving models, and the hardware that they run on."""
