"""Each language's word lists."""
