"""Decoding in processes, for a GPU: threads share one interpreter, which gives out before a GPU does."""

import mmap
import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from florula.encoding.pipeline import Batch, Embedded, batch_of, inspect_photo
from florula.encoding.shards import EmbeddingCache
from florula.photos.files import Source
from florula.photos.views import Pixels, View
from florula.threads import batched, cores

_MOST_WORKERS = 32
_worker: dict[str, Any] = {}


def _begin(slots: Pixels, view: View, cache: Path | None) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()  # an orphan would keep the output locked
    os.nice(5)  # so that the process that drives the GPU never waits for a core
    _worker.update(slots=slots, view=view, cache=EmbeddingCache(cache) if cache else None)


def _fill(slot: int, sources: list[Source]) -> tuple[list[Embedded], int]:
    inspected = [inspect_photo(source, _worker["view"], _worker["cache"]) for source in sources]
    batch = batch_of(inspected, _worker["slots"][slot])
    return batch.photos, 0 if batch.pixels is None else len(batch.pixels)


def batches_in_processes(
    sources: Iterable[Source], view: View, cache: Path | None, size: int, in_use: int
) -> Iterator[Batch]:
    """Pixels come back through shared memory, and a batch's are overwritten once `in_use` more have been taken.

    The workers are forked, so this is for Linux; spawning would run the user's script again.
    """
    workers = min(cores(), _MOST_WORKERS)
    ahead = workers + workers // 2 + 1
    shape = (ahead + in_use + 1, size * view.count, view.size, view.size, 3)
    slots = np.frombuffer(mmap.mmap(-1, int(np.prod(shape))), np.uint8).reshape(shape)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (slots, view, cache))
    pending: deque[tuple[int, Future[tuple[list[Embedded], int]]]] = deque()

    def finished() -> Batch:
        slot, future = pending.popleft()
        photos, views = future.result()
        return Batch(photos, slots[slot, :views] if views else None)

    try:
        with warnings.catch_warnings(
            action="ignore"
        ):  # about forking with threads; the workers use none of their locks
            pool.submit(int).result()
        for number, batch in enumerate(batched(sources, size)):
            pending.append((number % len(slots), pool.submit(_fill, number % len(slots), batch)))
            if len(pending) >= ahead:
                yield finished()
        while pending:
            yield finished()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
