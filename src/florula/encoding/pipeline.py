"""Photos to embeddings: threads hash, look up and decode while the network runs."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from florula.encoding.shards import EmbeddingCache, Entry
from florula.photos.decoding import decode
from florula.photos.exif import Capture
from florula.photos.files import Source, UnreadablePhotoError, digest_of
from florula.photos.views import Pixels, View, is_grey, sketch_of
from florula.threads import batched, cores, ordered_map

_SECONDS_BETWEEN_SAVES = 2


class Runtime(Protocol):
    name: str
    batch: int
    """Views that one call should take."""
    lanes: int
    """Calls that can run at once."""

    def __call__(self, pixels: Pixels) -> NDArray[np.float32]: ...


@dataclass(slots=True)
class Embedded:
    digest: bytes | None = None
    capture: Capture = Capture()  # noqa: RUF009 - a tuple
    sketch: bytes = b""
    is_grey: bool = False
    vector: NDArray[np.float16] | None = None
    """[views, width]. Always half precision, so that a cached answer equals a fresh one."""
    error: str | None = None
    pixels: Pixels | None = None
    is_fresh: bool = False


def inspect_photo(source: Source, view: View | None = None, cache: EmbeddingCache | None = None) -> Embedded:
    """Everything but a fresh embedding: the cached one, or else the pixels of `view`."""
    try:
        digest = digest_of(source)
        if view and cache and (entry := cache.get(digest)):
            return Embedded(digest, entry.capture, entry.sketch, entry.is_grey, entry.vector.reshape(view.count, -1))
        photo = decode(source, view.side if view else 64)
    except UnreadablePhotoError as error:
        return Embedded(error=str(error))
    pixels = view.arrays(photo.image) if view else None
    return Embedded(digest, photo.capture, sketch_of(photo.image), is_grey(photo.image), pixels=pixels, is_fresh=True)


def embed_photos(
    sources: Sequence[Source],
    view: View,
    runtime: Callable[[], Callable[[Pixels], NDArray[np.float32]]],
    cache: EmbeddingCache | None,
    batch: int,
    lanes: int,
) -> Iterator[Embedded]:
    """One result a source, in order. `runtime` is called only if some photo is not in the cache."""

    def run(photos: list[Embedded]) -> list[Embedded]:
        waiting = [(photo, photo.pixels) for photo in photos if photo.pixels is not None]
        if waiting:
            vectors = runtime()(np.concatenate([pixels for _, pixels in waiting]))
            vectors = vectors.clip(-65504, 65504).reshape(len(waiting), view.count, -1)
            for (photo, _), vector in zip(waiting, vectors.astype(np.float16), strict=True):
                photo.vector, photo.pixels = vector, None
        return photos

    size = max(batch // view.count, 1)
    prepared = ordered_map(lambda source: inspect_photo(source, view, cache), sources, cores(), 2 * size + 4 * cores())
    unsaved: list[tuple[bytes, Entry]] = []
    saved_at = time.monotonic()
    try:
        for photos in ordered_map(run, batched(prepared, size), lanes, ahead=3 * lanes):
            for photo in photos:
                if cache and photo.is_fresh and photo.digest and photo.vector is not None:
                    unsaved.append((photo.digest, Entry(photo.vector, photo.capture, photo.sketch, photo.is_grey)))
            if cache and time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                cache.put(unsaved)
                unsaved, saved_at = [], time.monotonic()
            yield from photos
    finally:
        if cache:
            cache.put(unsaved)
