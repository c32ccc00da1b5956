"""Text in, and chains, entities and resolved text out. It works from a model's links, without torch."""
