"""Starting, stopping and following crawls that run as processes of their own."""
