"""Finding the words of a subject in pages, for a sentence or for examples."""
