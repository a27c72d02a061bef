"""What a model folder holds, and where its pretrained encoder comes from. Nothing here needs an engine."""
