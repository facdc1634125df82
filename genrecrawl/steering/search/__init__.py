"""What to search for, and the services that answer."""
