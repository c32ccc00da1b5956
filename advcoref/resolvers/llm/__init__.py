"""A prompted language model as a resolver, on any server that speaks the OpenAI chat API."""
