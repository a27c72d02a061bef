"""Training text in which a cue spells out the relation, and the check of how many such texts a model gets right."""
