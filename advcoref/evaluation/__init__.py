"""Scores any function from documents to clusters on a corpus. Nothing here knows of a model.

Each `prepare_` function does the slow work once, and returns a Benchmark: a function from Resolver to Result.
"""

from .benchmark import Benchmark, Resolver, evaluate_documents, prepare_corpus
from .no_leakage import prepare_no_leakage
from .result import Result

__all__ = ["Benchmark", "Resolver", "Result", "evaluate_documents", "prepare_corpus", "prepare_no_leakage"]
