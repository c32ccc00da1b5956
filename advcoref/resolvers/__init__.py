"""Any coreference system behind one interface. `open_resolver` takes a model, a function or a spec."""

from .named import Failure, NamedResolver
from .naming import AnyResolver, open_resolver

__all__ = ["AnyResolver", "Failure", "NamedResolver", "open_resolver"]
