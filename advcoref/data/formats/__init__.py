"""A file for each format. `documents.py` chooses among those that hold documents."""

from .documents import read_documents, write_documents

__all__ = ["read_documents", "write_documents"]
