"""Cluster metrics, GAP's, significance tests and effects over seeds. Nothing here imports torch or spaCy."""
