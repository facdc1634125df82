"""Plots, the HTML report and the review page."""
