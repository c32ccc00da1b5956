"""spaCy's part: tokenising, mention heads and character offsets."""
