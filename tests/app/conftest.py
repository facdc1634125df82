import os
import threading

import pytest

from genrecrawl.app.server import address, open_server
from genrecrawl.app.workspace import Workspace
from genrecrawl.want.topic import Topic
from tests.support import kitchen, processes
from tests.support.app import PANS


class App:
    """The app on a free port, in this process. Its crawls are processes of their own."""

    def __init__(self, folder, settings, reviewed):
        self.workspace = Workspace(folder, ["DOWNLOAD_DELAY=0", *settings], reviewed)
        self.server = open_server(self.workspace, 0)
        self.url = address(self.server, self.workspace)
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def open_app(tmp_path, monkeypatch):
    """open_app(*settings, reviewed="") serves `tmp_path`."""
    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHONPATH", str(processes.ROOT))
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "settings.default")
    apps = []

    def start(*settings, reviewed=""):
        apps.append(App(tmp_path, settings, reviewed))
        return apps[-1]

    yield start
    for app in apps:
        app.close()
        for path in app.workspace.launcher.running():
            app.workspace.launcher.stop(path)


@pytest.fixture
def dinners(make_run):
    return make_run(kitchen.PAGES, kitchen.TOPIC, "dinners", **kitchen.CHOICES)


@pytest.fixture
def pans(make_run):
    topic = Topic("pans", ("buy",), ("pan",), columns=("price", "weight"))
    return make_run(PANS, topic, "pans", **kitchen.CHOICES)
