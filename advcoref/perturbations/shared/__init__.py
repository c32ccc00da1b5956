"""What several built-in perturbations use: word lists, people, pronouns and agreement."""
