"""What one does with a run: crawl into it, ingest, judge, label, explain, export, merge."""
