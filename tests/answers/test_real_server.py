"""The whole path against llama.cpp's server. So small a model proves the protocol, and no more."""

import json
import os
import shutil
import subprocess
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest

from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from tests.support.recipes import recipe
from tests.support.services import free_port, wait_until
from tests.support.sites import html

KEY = "a-key-for-this-test"


@pytest.fixture
def environment():
    server, model = shutil.which(os.getenv("LLAMA_SERVER", "llama-server")), os.getenv("TINY_MODEL")
    if not (server and model):
        pytest.skip("needs llama-server, and in TINY_MODEL the file of tests.support.tiny_model")
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} -c 2048 -np 1 -t 1 -n 400 --offline --api-key {KEY}"
    # Without the penalty this model repeats itself until it is cut off.
    command = [server, "-m", model, *options.split(), "--repeat-penalty", "1.3", "--no-warmup"]

    def is_ready():
        assert process.poll() is None
        try:
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health").read()
        except (URLError, ConnectionError):
            return False

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(is_ready)
            url = f"http://127.0.0.1:{port}/v1"
            yield {"GENRECRAWL_LLM_URL": url, "GENRECRAWL_LLM_MODEL": "tiny"}
        finally:
            process.kill()


def test_a_crawl_and_label_get_answers(environment, crawl, serve, command, monkeypatch, tmp_path):
    pages = {f"/{dish}": recipe(dish) for dish in ("soup", "risotto", "chowder")}
    site = serve({"/": html("Our recipes", list(pages)), **pages})
    no_terms = {"genre": "", "content": ""}
    env = environment | {"GENRECRAWL_LLM_KEY": KEY}
    ended = crawl(site, want="Soup recipes", llm=2, env=env, **no_terms)
    assert "2 calls" in ended.stdout + ended.stderr
    assert "did not fit" not in ended.stderr
    with Run.open(crawl.path) as run:
        [opinion] = Answers(run).opinions().values()
    assert opinion.model == "tiny"

    for name, value in (environment | {"GENRECRAWL_LLM_KEY": "wrong"}).items():
        monkeypatch.setenv(name, value)
    assert "refused the key" in command("label", crawl.path, "--llm", 3).stderr
    monkeypatch.setenv("GENRECRAWL_LLM_KEY", KEY)
    used = json.loads(command("label", crawl.path, "--llm", 3, "--json").stdout)["llm"]
    assert (used["calls"], used["unanswered"], used["tokens"] > 200) == (1, 0, True)
