"""The installed adversaries. Finding one imports that one alone."""

from ..core.plugins import Registry
from .contract import Adversary

ADVERSARIES = Registry("advcoref.adversaries", Adversary)
