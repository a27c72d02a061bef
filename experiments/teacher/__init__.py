"""Model-labelled trees for unlabelled text, which the students learn from before GUM."""
