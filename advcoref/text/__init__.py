"""Raw text and language: tokens, offsets, mention heads, word lists and the resolved text."""
