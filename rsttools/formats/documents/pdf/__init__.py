"""Reading PDF, and undoing what printing on pages did to a text."""
