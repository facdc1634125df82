"""Whether a page is of a kind that the user names, be it a learnt kind or any other."""
