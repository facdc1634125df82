"""A made-up web without end, served as a loopback proxy: SCRIPT HOSTS LATENCY. Prints its address.

A page has 20 KB and 50 links: its site's menu, and twelve to pages that are likely new. One page
in ten is a bread recipe.
"""

import asyncio
import random
import sys

NEW_LINKS = 12
MENU_LINKS = 38
_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstvz" for vowel in "aeiou"]
_RECIPE = "<h2>Ingredients</h2><p>This bread recipe needs flour and yeast. Knead the bread.</p>"


class EndlessWeb:
    def __init__(self, hosts: int, latency: float) -> None:
        self._hosts, self._latency = hosts, latency
        rng = random.Random(1)
        self._words = ["".join(rng.choices(_SYLLABLES, k=3)) for _ in range(30_000)]
        zipf = rng.choices(self._words, [1 / rank for rank in range(1, 30_001)], k=1_200_000)
        self._paragraphs = [
            f'<div class="text"><p>{" ".join(zipf[start : start + 60])}.</p></div>'
            for start in range(0, len(zipf), 60)
        ]
        self._menu = "".join(
            f'<li><a href="/about/{word}">{word}</a></li>' for word in self._words[:MENU_LINKS]
        )

    def page(self, url: str) -> bytes:
        rng = random.Random(url)
        links = ""
        for number in range(NEW_LINKS):
            site = f"http://site{rng.randrange(self._hosts)}.example" if number < 3 else ""
            folder, words = rng.choice(self._words[:20]), rng.choices(self._words, k=2)
            links += f'<li><a href="{site}/{folder}/{"-".join(words)}">{" ".join(words)}</a></li>'
        is_recipe = rng.random() < 0.1
        title = "Bread recipe " * is_recipe + " ".join(rng.choices(self._words, k=4))
        text = _RECIPE * is_recipe + "".join(rng.choices(self._paragraphs, k=39))
        return (
            f"<html><head><title>{title}</title></head><body><nav><ul>{self._menu}</ul></nav>"
            f"<h1>{title}</h1>{text}<ul>{links}</ul></body></html>"
        ).encode()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                url = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode()
                body = b"" if url.endswith("/robots.txt") else self.page(url)
                await asyncio.sleep(self._latency)
                head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(body)}"
                writer.write(head.encode() + b"\r\n\r\n" + body)
        except (asyncio.IncompleteReadError, OSError):
            writer.close()


async def main(hosts: str, latency: str) -> None:
    web = EndlessWeb(int(hosts), float(latency))
    server = await asyncio.start_server(web.serve, "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
