"""A topic drawn from example pages."""
