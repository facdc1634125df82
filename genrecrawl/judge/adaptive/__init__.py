"""The scorer of the default method."""
