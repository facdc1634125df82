"""A language model, behind any OpenAI-compatible service, as one who answers questions."""
