"""Offline work over a crawl's log: measure, rescore, replay and cluster."""
