"""From a catalog to the photos that a model learns: readable, labelled, each once, and grouped by plant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from florula.arrays import Vectors
from florula.catalog.frame import Catalog
from florula.catalog.splits import plant_groups
from florula.encoding.encoder import Compute, Encoder
from florula.encoding.pipeline import Embedded
from florula.encoding.store import calibration_photos
from florula.errors import FlorulaError, some
from florula.model.scoring import described
from florula.photos.views import Pixels, View
from florula.progress import bar, log
from florula.taxonomy.labels import Labels
from florula.training.spill import Spill

_CHUNK = 8192
_CALIBRATION_CANDIDATES = 400


@dataclass(frozen=True)
class Workshop:
    compute: Compute
    folder: Path
    """For this run's own files. With an output, it outlives an interruption."""


def sample_for_calibration(catalog: Catalog, view: View) -> Pixels | None:
    rows = catalog.frame.sample(min(len(catalog), _CALIBRATION_CANDIDATES), shuffle=True, seed=0)
    return calibration_photos(catalog.sources(rows), view)


def refuse_if_mostly_unreadable(failed: pl.DataFrame, total: int) -> None:
    if 10 * failed.height > total:
        listed = some(
            (f"{path} ({error})" for path, error in failed.select("path", "error").iter_rows()), failed.height
        )
        raise FlorulaError(f"More than a tenth of the {total} photos cannot be read: {listed}. Mend or remove them.")


def survey(catalog: Catalog, results: Iterable[Embedded], title: str) -> pl.DataFrame:
    """The catalog's rows with what reading each photo found. Stops as soon as a tenth have failed."""
    parts: list[pl.DataFrame] = []
    stream = iter(results)
    with bar(title, len(catalog)) as advance:
        for rows in catalog.frame.iter_slices(_CHUNK):
            found = []
            for result in islice(stream, rows.height):
                found.append(result)
                advance(1)
            parts.append(described(rows, found))
            if parts[-1]["error"].count():
                refuse_if_mostly_unreadable(pl.concat(part.drop_nulls("error") for part in parts), len(catalog))
    next(stream, None)  # lets it finish, and save what it holds
    return pl.concat(parts)


def embed_catalog(catalog: Catalog, encoder: Encoder, workshop: Workshop) -> tuple[pl.DataFrame, Spill]:
    """Each photo's embedding is the mean over its views; that of an unreadable one is zero."""
    width = encoder.bundle.network.width
    path = workshop.folder / f"{encoder.key}.embeddings"

    def results() -> Iterable[Embedded]:
        with path.open("wb") as file:
            for rows in catalog.frame.iter_slices(_CHUNK):
                for result in encoder.embed(catalog.sources(rows), workshop.compute):
                    vector = np.zeros(width) if result.vector is None else result.vector.mean(0, dtype=np.float32)
                    file.write(vector.astype(np.float16).tobytes())
                    yield result

    return survey(catalog, results(), "Learning"), Spill(path, width, np.arange(len(catalog)))


def readable(photos: pl.DataFrame) -> pl.DataFrame:
    """Adds `row`, each photo's place in the survey, and lists and drops those that failed."""
    failed = photos.drop_nulls("error")
    for path, error in failed.select("path", "error").head(100).iter_rows():
        log.warning("Skipped %s: %s.", path, error)
    if failed.height > 100:
        log.warning("Skipped %d more; `florula check` lists them all.", failed.height - 100)
    return photos.with_row_index("row").filter(pl.col("error").is_null())


def label_photos(photos: pl.DataFrame) -> tuple[Labels, pl.DataFrame]:
    labels = Labels.from_rows(photos)
    if len(labels) < 2:
        found = f"only {labels.table['species'][0]}" if len(labels) else "no species"
        raise FlorulaError(f"The training photos show {found}. An identifier needs at least two species.")
    return labels, photos.with_columns(label=labels.index_of(photos))


def each_once(photos: pl.DataFrame, vectors: Vectors | None, seen: Sequence[str] = ("digest", "label")) -> pl.DataFrame:
    """Adds `plant`, and then drops copies of one file, which may have tied two observations together."""
    photos = photos.with_columns(plant=plant_groups(photos, vectors))
    kept = photos.filter(pl.struct(*seen).is_first_distinct())
    if kept.height < photos.height:
        log.info("%d photos are copies of others, and count once.", photos.height - kept.height)
    twice = kept.filter(pl.col("digest").is_duplicated())["path"]
    if twice.len():
        log.warning("The same photo is filed under different species: %s.", some(twice, twice.len(), 6))
    return kept
