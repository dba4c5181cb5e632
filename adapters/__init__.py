"""The adapter format and its training, for any domain."""
