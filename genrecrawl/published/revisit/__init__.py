"""How often pages change, and when to visit them again."""
