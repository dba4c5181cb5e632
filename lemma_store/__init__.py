"""SQLite storage: the library of lemmas and the journal of runs."""
