"""The built-in adversaries. They are found through entry points, exactly as an outsider's are."""
