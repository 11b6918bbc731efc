"""Two threads: the event loop in the background, and all slow work on the thread that called.

Learning on the loop would stall every message. Learning on a pool could not be interrupted, and would share an
owlready2 World between threads. On the calling thread Ctrl-C lands inside the fit itself, and a caller that has a
loop of its own, such as a notebook, is not disturbed.
"""

import asyncio
import queue
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

STOP_SECONDS = 3


class Worker:
    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        self.held: set[ExitStack] = set()
        """What jobs have opened, such as run folders. `run` releases whatever is left when it ends."""

    async def call(self, work: Callable[..., T], *arguments: object) -> T:
        """From the loop: have the worker's thread do `work`. Jobs are done one at a time, in order."""
        future: Future[T] = Future()
        self._jobs.put((future, partial(work, *arguments)))
        return await asyncio.wrap_future(future)

    def release(self, held: ExitStack, failure: BaseException | None) -> None:
        """The failure is passed on, so that a run folder can record it."""
        self.held.discard(held)
        held.__exit__(failure and type(failure), failure, failure and failure.__traceback__)

    def run(self, main: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Run `main` on a new loop, and do its jobs on this thread until it returns."""
        loop = asyncio.new_event_loop()
        task = loop.create_task(main())
        thread = threading.Thread(target=self._run_loop, args=(loop, task), name="ostend-xmpp", daemon=True)
        thread.start()
        try:
            while job := self._jobs.get():
                future, work = job
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(work())
                    except Exception as error:
                        future.set_exception(error)
            return task.result()
        finally:
            failure = sys.exception()
            with suppress(RuntimeError):  # The loop is closed already.
                loop.call_soon_threadsafe(task.cancel)
            thread.join(STOP_SECONDS)
            for held in list(self.held):
                self.release(held, failure)

    def _run_loop(self, loop: asyncio.AbstractEventLoop, task: asyncio.Task[Any]) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(asyncio.wait([task]))
        finally:
            self._jobs.put(None)
