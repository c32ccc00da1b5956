"""Scores any function from documents to clusters on a corpus. Nothing here knows of a model."""

from .documents import evaluate_documents
from .result import Resolver, Result

__all__ = ["Resolver", "Result", "evaluate_documents"]
