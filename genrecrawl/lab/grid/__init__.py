"""The published grid of refinements."""
