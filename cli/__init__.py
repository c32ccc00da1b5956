"""The `advcoref` command. Each file holds one subcommand, and imports the library only when it runs."""
