"""Scrapy imports this folder's modules in order, and takes the `ScrapyCommand` of each."""

from scrapy.commands import ScrapyCommand

from genrecrawl.command_line import OfflineCommand

ScrapyCommand.register(OfflineCommand)  # type: ignore[type-abstract]
