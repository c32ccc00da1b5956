"""From a study's runs to its differences and verdicts."""
