from genrecrawl.command_line import OfflineCommand

__all__ = ["OfflineCommand"]
