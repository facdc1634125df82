"""One machine. The add-on brings the scheduler, pipelines, middlewares and safe defaults."""

BOT_NAME = "genrecrawl"
SPIDER_MODULES = ["spiders"]
COMMANDS_MODULE = "genrecrawl.commands"
ADDONS = {"genrecrawl.crawl.addon.Addon": 0}
