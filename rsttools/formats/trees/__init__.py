"""The field's treebank formats."""
