"""The symbolic workers."""
