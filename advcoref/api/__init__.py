"""One function for each command. `advcoref` exports them, and `cli/` only parses and prints."""
