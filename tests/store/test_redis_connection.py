import shutil
import subprocess

import pytest

from genrecrawl.errors import UserError
from genrecrawl.store.redis.connection import Connection
from tests.support.services import free_port, listens, wait_until


@pytest.fixture
def cluster(tmp_path):
    """The port of a node whose every slot belongs to another."""
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on PATH")
    port, bus, other = free_port(), free_port(), free_port()
    (tmp_path / "nodes.conf").write_text(
        f"{'a' * 40} 127.0.0.1:{port}@{bus} myself,master - 0 0 1 connected\n"
        f"{'b' * 40} 127.0.0.1:{other}@{other} master - 0 0 2 connected 0-16383\n"
    )
    options = f"--bind 127.0.0.1 --port {port} --cluster-port {bus} --cluster-enabled yes"
    node = subprocess.Popen(["redis-server", *options.split()], cwd=tmp_path)
    wait_until(lambda: listens(port))
    yield port
    node.kill()
    node.wait()


def test_a_cluster_is_named(cluster):
    connection = Connection(f"redis://127.0.0.1:{cluster}/0", "test")
    with pytest.raises(UserError, match="Redis Cluster"):  # it is down while it starts
        connection("GET", "budget")
    wait_until(lambda: connection.client.cluster("INFO")["cluster_state"] == "ok")
    with pytest.raises(UserError, match="Redis Cluster"):
        connection("GET", "budget")
    with pytest.raises(UserError, match="Redis Cluster"):
        Connection(f"redis://127.0.0.1:{cluster}/1", "test")
