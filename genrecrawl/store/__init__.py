"""A run's database and both frontiers. All SQL is here."""
