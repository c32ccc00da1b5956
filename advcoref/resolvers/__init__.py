"""Any coreference system behind one interface. `open_resolver` takes the name that a user types."""

from .naming import NamedResolver, open_resolver

__all__ = ["NamedResolver", "open_resolver"]
