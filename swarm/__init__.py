"""Fills the `sorry`s of Lean 4 files. The Python API is in `swarm.api`."""
