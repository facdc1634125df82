"""The three theses, as `method=classic` runs them."""
