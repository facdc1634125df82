"""The project's spiders, and the place for your own."""
