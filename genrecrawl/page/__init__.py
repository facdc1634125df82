"""From a response's bytes to a document: its text, links and metadata."""
