"""Corpora: a file for each format, the catalogue of named corpora, and the starter corpus."""
