"""What `app` and `review` share."""

import argparse
from typing import TYPE_CHECKING

from genrecrawl.memory import collect_seldom
from genrecrawl.terminal import tell

if TYPE_CHECKING:
    from genrecrawl.app.workspace import Workspace


def add_port_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", metavar="N", type=int, help="0 takes any free one (default: 8642 if free)"
    )


def serve(workspace: "Workspace", port: int | None, announcement: str) -> None:
    from genrecrawl.app.server import address, open_server

    collect_seldom()
    server = open_server(workspace, port)
    print(announcement, address(server, workspace))
    print("Each answer is saved at once. Press Ctrl-C to stop.", flush=True)
    server.serve_forever()
    for path in workspace.launcher.running():
        tell(f"The crawl into {path} goes on. Start the app again to follow or stop it.")
