"""Cluster metrics, GAP, WinoBias and significance tests. Nothing here imports torch or spaCy."""
