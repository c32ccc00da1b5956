"""Labelled text. `formats/` reads and writes files, `corpora/` has the named ones, `corpus.py` opens any."""
