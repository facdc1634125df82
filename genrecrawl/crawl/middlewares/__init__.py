"""Downloader middlewares: what may be requested, when, and how much of it is read."""
