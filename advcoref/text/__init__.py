"""Raw text and language: tokens, offsets, tags, mention heads and word lists."""
