"""What can be told of a page without a topic: its kind and its language."""
