"""Running a catalog through a model, a chunk of whole observations at a time."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from florula import cluster
from florula.arrays import Floats, Indices, starts_of
from florula.catalog.frame import Catalog
from florula.encoding.encoder import Compute
from florula.encoding.pipeline import Embedded
from florula.model.identifier import Embeddings, Identifier
from florula.progress import bar
from florula.threads import batched

T = TypeVar("T")

_CHUNK_PHOTOS = 256


@dataclass(frozen=True)
class Scored:
    photos: pl.DataFrame
    """The catalog's rows, with what `described` adds."""
    logits: Floats
    """[observations with a readable photo, species]"""
    groups: Indices
    """The catalog's `group` of each row of `logits`."""
    counts: Indices
    """How many photos each row of `logits` rests on."""
    effective_photos: Floats
    embeddings: Embeddings
    """Of the readable photos."""
    routes: NDArray[np.bool_]

    @property
    def photo_rows(self) -> Indices:
        """Each readable photo's row of `logits`."""
        return np.repeat(np.arange(len(self.counts)), self.counts)


def described(rows: pl.DataFrame, results: list[Embedded]) -> pl.DataFrame:
    """Adds each photo's `digest`, `sketch`, `is_grey` and `error`, and fills its date and place from EXIF."""
    schema = {"observed_on": pl.String, "latitude": pl.Float64, "longitude": pl.Float64}
    exif = pl.DataFrame([result.capture for result in results], schema=schema, orient="row")
    unplaced = pl.col("latitude").is_null() & pl.col("longitude").is_null()
    return rows.with_columns(
        pl.col("observed_on").fill_null(exif["observed_on"]),
        *(pl.when(unplaced).then(exif[name]).otherwise(name).alias(name) for name in ("latitude", "longitude")),
        digest=pl.Series([result.digest for result in results], dtype=pl.Binary),
        sketch=pl.Series([result.sketch for result in results], dtype=pl.Binary),
        is_grey=pl.Series([result.is_grey for result in results], dtype=pl.Boolean),
        error=pl.Series([result.error for result in results], dtype=pl.String),
    )


def chunks_of(frame: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """Slices of about `size` photos that end where an observation does."""
    starts = starts_of(frame["group"].to_numpy())
    cuts = [*starts[starts_of(starts // size)].tolist(), frame.height]
    return (frame.slice(start, end - start) for start, end in pairwise(cuts))


def score_chunk(
    identifier: Identifier, catalog: Catalog, rows: pl.DataFrame, compute: Compute, advance: Callable[[int], None]
) -> Scored:
    sources = catalog.sources(rows)
    routes = identifier.routes(rows["organ"].to_list())
    results = [Embedded()] * len(sources)
    embeddings = {}
    for key, encoder in identifier.encoders.items():
        needed = np.flatnonzero(routes[[member.encoder.key == key for member in identifier.members]].any(axis=0))
        vectors = np.zeros((len(sources), encoder.view.count, encoder.bundle.network.width), np.float16)
        for index, result in zip(needed, encoder.embed([sources[i] for i in needed], compute), strict=True):
            if result.vector is not None:
                vectors[index] = result.vector
            if results[index].error is None:
                results[index] = result
            advance(1)
        advance(len(sources) - len(needed))
        embeddings[key] = vectors
    photos = described(rows, results)
    good = photos["error"].is_null().to_numpy()
    groups, numbers, counts = np.unique(rows["group"].to_numpy()[good], return_inverse=True, return_counts=True)
    embeddings, routes = {key: vectors[good] for key, vectors in embeddings.items()}, routes[:, good]
    logits = identifier.logits(embeddings, numbers, routes)
    effective = identifier.effective_photos(embeddings, numbers)
    return Scored(photos, logits, groups.astype(np.int64), counts, effective, embeddings, routes)


def score_catalog(identifier: Identifier, catalog: Catalog, compute: Compute, digest: Callable[[Scored], T]) -> Iterator[T]:
    """What `digest` makes of each chunk, in order. Workers take turns at chunks, and all get every result.

    `catalog` comes from `with_places` and `by_observation`.
    """
    passes, workers = len(identifier.encoders), cluster.size()
    most = _CHUNK_PHOTOS if compute.device == "cpu" else 8 * _CHUNK_PHOTOS
    size = math.ceil(len(catalog) / (workers * math.ceil(len(catalog) / (workers * most))))
    with bar("Identifying", len(catalog) * passes, "photos" if passes == 1 else "embeddings") as advance:
        for turn in batched(chunks_of(catalog.frame, size), workers):
            mine = turn[cluster.rank() : cluster.rank() + 1]
            done = [digest(score_chunk(identifier, catalog, rows, compute, lambda n: advance(n * workers))) for rows in mine]
            for results in cluster.gather(done):
                yield from results
