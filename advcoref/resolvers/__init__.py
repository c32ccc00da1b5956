"""Any coreference system behind one interface. `open_resolver` takes the spec that a user types."""

from .named import Failure, NamedResolver
from .naming import open_resolver

__all__ = ["Failure", "NamedResolver", "open_resolver"]
