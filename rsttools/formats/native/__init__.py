"""Our JSON, which holds every layer."""
