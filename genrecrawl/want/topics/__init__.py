"""Topic files, the bundled genres, and advice on terms."""
