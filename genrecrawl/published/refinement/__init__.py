"""Better terms for a topic, learnt from pages."""
