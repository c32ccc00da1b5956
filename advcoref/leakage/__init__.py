"""Finds the people and places of a text and draws new names for them, for the `rename` perturbation."""

from .documents import Renamed, Renamer
from .gap import GapRenamer, RenamedGap

__all__ = ["GapRenamer", "Renamed", "RenamedGap", "Renamer"]
