"""Cluster metrics, GAP's, and intervals and tests of differences. Nothing here imports torch or spaCy."""
