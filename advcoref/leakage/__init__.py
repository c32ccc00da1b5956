"""No Leakage: renames the people and places of a test set, so that none was seen in training."""

from .documents import Renamed, Renamer, rename_documents
from .gap import GapRenamer, RenamedGap, rename_gap

__all__ = ["GapRenamer", "Renamed", "RenamedGap", "Renamer", "rename_documents", "rename_gap"]
