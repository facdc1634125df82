import asyncio

from genrecrawl.crawl.loop import batching


def test_half_the_leases_leave_together_and_a_cancelled_one_holds_up_none(monkeypatch):
    monkeypatch.setattr(batching, "GAP_SECONDS", 3600)

    async def arrive():
        batcher = batching.ResponseBatcher()
        early = [asyncio.ensure_future(batcher.wait(8)) for _ in range(3)]
        left, _ = await asyncio.wait(early, timeout=0.05)
        assert not left
        early.pop(0).cancel()
        await asyncio.wait_for(asyncio.gather(*early, batcher.wait(8)), 60)

    asyncio.run(arrive())


def test_a_response_does_not_wait_for_leases_that_never_answer():
    asyncio.run(asyncio.wait_for(batching.ResponseBatcher().wait(100), 60))
