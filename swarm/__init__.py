"""Fills the `sorry`s of Lean 4 files."""
