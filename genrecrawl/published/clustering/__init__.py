"""Grouping a collection's pages by their words."""
