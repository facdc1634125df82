"""A run as a list to search, filter and correct, apart from how it is shown."""
