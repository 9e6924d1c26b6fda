"""Work off the event loop, on a few threads, with a queue of bounded length."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import Request

from slqa.runtime.cores import keep_to_one_core
from slqa.server import limits
from slqa.server.replies import Reply, busy, stopping


class Workers:
    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, "slqa-server")
        self._threads = threads
        self._taken = 0  # only the event loop changes it

    async def reply(self, request: Request, work: Callable[[], object]) -> Reply:
        """What `work` returns, as JSON. It is skipped if the client leaves before its turn."""
        await request.body()  # after it, the only message that can come is a disconnection
        if self._taken >= self._threads + limits.MOST_WAITING:
            raise busy()
        left = asyncio.ensure_future(request.receive())

        def take_turn() -> Reply:
            keep_to_one_core(self._taken >= self._threads)
            return Reply(None if left.done() else work())

        self._taken += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(take_turn))
        except asyncio.CancelledError:
            raise stopping() from None
        finally:
            self._taken -= 1
            left.cancel()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
