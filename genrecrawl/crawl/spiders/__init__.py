"""The spiders, which hand their work to a `Job`."""
