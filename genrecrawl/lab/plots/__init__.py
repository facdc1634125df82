"""Plots as picture files."""
