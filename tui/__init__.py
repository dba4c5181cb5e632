"""The terminal interface: reads the journal of a run and writes to its inbox."""
