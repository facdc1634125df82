"""Users' files: topics, lists, tables and dates."""
