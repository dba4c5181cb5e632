"""All that talks to Lean: toolchains, Lake projects, holes, edits and verdicts."""
