"""An order-preserving parallel map with bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from signseek_engine.errors import SignSeekError

MAX_THREADS = 4  # each thread loads its own networks, about 100 MB


def map_in_parallel[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[tuple[Item, Result | SignSeekError]]:
    """Yield each item, in order, with the result of `function` or the SignSeekError it raised."""

    def process_item(item: Item) -> tuple[Item, Result | SignSeekError]:
        try:
            return item, function(item)
        except SignSeekError as error:
            return item, error

    thread_count = min(os.cpu_count() or 1, MAX_THREADS)
    executor = ThreadPoolExecutor(thread_count)
    pending: deque[Future[tuple[Item, Result | SignSeekError]]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(process_item, item))
            if len(pending) > 2 * thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a long video
