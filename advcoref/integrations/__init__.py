"""The model inside other libraries: a transformers pipeline, a spaCy component and an `evaluate` metric."""
