"""One screen for each kind of run."""
