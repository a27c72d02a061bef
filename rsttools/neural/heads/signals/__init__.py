"""The head that finds eRST's signals and secondary edges, given a tree."""
