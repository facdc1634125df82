"""A wheel holds `genrecrawl/` alone; scrapyd's egg also needs the spiders and settings."""

import os
import sys

from setuptools import find_packages, setup

packages = find_packages(include=["genrecrawl", "genrecrawl.*"])
entry_points = {"console_scripts": ["genrecrawl = genrecrawl.__main__:main"]}
if "bdist_egg" in sys.argv:
    packages += ["settings", "spiders"]
    profile = os.environ.get("SCRAPY_PROJECT", "default")
    entry_points["scrapy"] = [f"settings = settings.{profile}"]

setup(
    packages=packages,
    entry_points=entry_points,
    package_data={"genrecrawl": ["py.typed", "data/**/*", "app/assets/**/*"]},
)
