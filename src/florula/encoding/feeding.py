"""Decoding in processes, for a GPU: threads share one interpreter, which gives out before a GPU does."""

import math
import mmap
import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from florula.encoding.pipeline import Batch, Embedded, batch_of, cached, inspect_photo
from florula.encoding.shards import EmbeddingCache
from florula.photos.decoding import plain_jpeg
from florula.photos.files import Source, UnreadablePhotoError, digest_of, opened
from florula.photos.views import Pixels, View
from florula.threads import batched, cores

Packed = dict[int, Pixels]
"""The bytes of the JPEGs that are left for the GPU, by their place in a batch."""

_MOST_WORKERS = 32
_CELL_BYTES = 400_000
_worker: dict[str, Any] = {}


def _begin(slots: Pixels, cells: Pixels | None, view: View, cache: Path | None) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()  # an orphan would keep the output locked
    os.nice(5)  # so that the process that drives the GPU never waits for a core
    _worker.update(slots=slots, cells=cells, view=view, cache=EmbeddingCache(cache) if cache else None)


def _small_file(source: Source) -> bytes | None:
    if isinstance(source, Path | bytes):
        with suppress(UnreadablePhotoError), opened(source) as file:
            content = file.read(_CELL_BYTES + 1)
            return content if len(content) <= _CELL_BYTES else None
    return None


def _fill(slot: int, sources: list[Source]) -> tuple[list[Embedded], int, dict[int, int]]:
    """The photos, how many views were written to the slot, and the length of each JPEG that was left packed."""
    view, cache, cells = _worker["view"], _worker["cache"], _worker["cells"]
    inspected: list[tuple[Embedded, Pixels | None]] = []
    lengths = {}
    for index, source in enumerate(sources):
        content = None if cells is None else _small_file(source)
        if content is None or (capture := plain_jpeg(content)) is None:
            inspected.append(inspect_photo(content or source, view, cache))
        elif found := cached(digest := digest_of(content), view, cache):
            inspected.append((found, None))
        else:
            cells[slot, index, : len(content)] = np.frombuffer(content, np.uint8)
            lengths[index] = len(content)
            inspected.append((Embedded(digest, capture), None))
    batch = batch_of(inspected, _worker["slots"][slot])
    return batch.photos, 0 if batch.pixels is None else len(batch.pixels), lengths


def _shared(*shape: int) -> Pixels:
    return np.frombuffer(mmap.mmap(-1, math.prod(shape)), np.uint8).reshape(shape)


def batches_in_processes(
    sources: Iterable[Source], view: View, cache: Path | None, size: int, in_use: int, leave_packed: bool = False
) -> Iterator[tuple[Batch, Packed]]:
    """Pixels come back through shared memory, and a batch's are overwritten once `in_use` more have been taken.

    The workers are forked, so this is for Linux; spawning would run the user's script again.
    """
    workers = min(cores(), _MOST_WORKERS)
    ahead = workers + workers // 2 + 1
    slots = _shared(ahead + in_use + 1, size * view.count, view.size, view.size, 3)
    cells = _shared(len(slots), size, _CELL_BYTES)
    settings = slots, cells if leave_packed else None, view, cache
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, settings)
    pending: deque[tuple[int, Future[tuple[list[Embedded], int, dict[int, int]]]]] = deque()

    def finished() -> tuple[Batch, Packed]:
        slot, future = pending.popleft()
        photos, views, lengths = future.result()
        packed = {index: cells[slot, index, :length] for index, length in lengths.items()}
        return Batch(photos, slots[slot, :views] if views else None), packed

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
