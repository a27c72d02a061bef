"""What the Makefile runs to fetch corpora and to reproduce published figures. Run each as `python -m`."""
