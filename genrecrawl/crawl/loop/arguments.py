"""Moved to `genrecrawl.want.arguments`."""

from genrecrawl.want.arguments import Arguments as Arguments
