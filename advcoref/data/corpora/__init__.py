"""A file for each named corpus, the catalogue that lists them, and their downloads."""
