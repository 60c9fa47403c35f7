"""Which photos show one plant, and when and where they were taken."""

from typing import Literal

import polars as pl

from florula.catalog.frame import CARRIED, FOLDER, PLACE, Catalog
from florula.errors import FlorulaError
from florula.tables import cells

Grouping = Literal["folder", "all"]


def by_observation(catalog: Catalog, group: Grouping | None = None, *, by_species: bool = False) -> Catalog:
    """Adds `observation` (a name) and `group` (0, 1, ... in input order), and sorts the photos by it.

    Ids count within one input, and with `by_species` within one label.
    """
    keys = [pl.lit(0)]
    if group == "all":
        name = pl.lit("all")
    elif group == "folder":
        name = FOLDER
    elif group is None:
        name = pl.coalesce("observation_id", "path")
        alone = pl.when(pl.col("observation_id").is_null()).then(pl.col("group"))
        keys = [pl.col("origin"), alone, *([pl.col("label")] if by_species else [])]
    else:
        raise FlorulaError(f"--group takes 'folder' or 'all', not '{group}'.")
    frame = catalog.frame.with_row_index("group").with_columns(observation=name)
    first = pl.col("group").min().over("observation", *(key.alias(f"key{n}") for n, key in enumerate(keys)))
    frame = frame.with_columns(group=first).with_columns(pl.col("group").rank("dense") - 1)
    return catalog.with_frame(frame if frame["group"].is_sorted() else frame.sort("group", maintain_order=True))


def with_places(catalog: Catalog) -> Catalog:
    """`observed_on` as ISO text and the coordinates as numbers. Each table has its own date order."""
    frame = catalog.frame
    if frame["latitude"].dtype == pl.Float64 or all(frame[column].null_count() == frame.height for column in PLACE):
        return catalog.with_frame(frame.with_columns(pl.col("latitude", "longitude").cast(pl.Float64)))
    parts = []
    for (origin,), part in frame.group_by("origin", maintain_order=True):
        name = catalog.origins[origin]
        parts.append(
            part.with_columns(
                cells.dates(part["observed_on"], name),
                cells.degrees(part["latitude"], 90, part["line"], name),
                cells.degrees(part["longitude"], 180, part["line"], name),
            )
        )
    return catalog.with_frame(pl.concat(parts))


def with_dates_alone(catalog: Catalog) -> Catalog:
    """Without coordinates or the table's own columns, which learning neither needs nor should refuse for a fault."""
    unused = (pl.lit(None, pl.String).alias(name) for name in ("latitude", "longitude"))
    return with_places(catalog.with_frame(catalog.frame.drop(pl.selectors.starts_with(CARRIED)).with_columns(unused)))
