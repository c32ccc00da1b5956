"""A file for each format. `documents.py` and `writing.py` choose among those that hold documents."""

from .documents import read_documents
from .writing import write_documents

__all__ = ["read_documents", "write_documents"]
