"""Model folders: where they are, what they hold, and saving and loading them."""
