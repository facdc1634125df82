"""Taking every page of a site, with no topic."""
