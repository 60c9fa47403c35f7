"""Which of a source's photos to fetch, and in what order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from florula.catalog.formats.inaturalist import OPEN_DATA_HOST
from florula.catalog.frame import Catalog, conform
from florula.catalog.selection import named_photos
from florula.downloading.licences import SOME_CREATIVE_COMMONS, allowed_licences, licence_of
from florula.errors import FlorulaError
from florula.progress import log
from florula.taxonomy.checklist import listed_species
from florula.taxonomy.labels import Labels

Size = Literal["small", "medium", "large", "original"]
LONGEST_SIDES = {"small": 240, "medium": 500, "large": 1024, "original": None}


@dataclass(frozen=True)
class Order:
    per_species: int = 0
    """0 is no cap."""
    licences: Sequence[str] = ()
    size: Size = "medium"
    unverified: bool = False
    allow_private: bool = False

    def __post_init__(self) -> None:
        allowed_licences(self.licences)
        if self.per_species < 0 or self.size not in LONGEST_SIDES:
            raise FlorulaError(f"--per-species takes 0 or more, and --size one of: {', '.join(LONGEST_SIDES)}.")


def on_checklist(names: list[str]) -> Callable[[pl.Series], pl.Series]:
    def wanted(species: pl.Series) -> pl.Series:
        rows = conform(species.drop_nulls().unique().to_frame("species"))
        labels = Labels.from_rows(rows)
        index = labels.index_of(rows)
        is_listed = np.append(listed_species(names, labels, "the source"), False)[index]
        return species.is_in(rows["species"].filter(is_listed).implode()).fill_null(False)

    return wanted


def candidates(catalog: Catalog, order: Order) -> pl.DataFrame:
    """In order of preference: a photo of every observation before a second of any, and otherwise by seeded lot."""
    frame = catalog.frame.drop_nulls("url")
    if not frame.height:
        raise FlorulaError(f"{catalog.name} has no photo addresses. Name their column with --column url=HEADING.")
    frame = named_photos(catalog.with_frame(frame.with_columns(path="url")), "not fetched").frame
    is_doubtful = pl.col("quality").str.to_lowercase().is_in(["needs_id", "needs id", "casual"]).fill_null(False)
    if not order.unverified and (doubtful := frame.filter(is_doubtful).height):
        log.warning("%d photos are left out as not research grade; --unverified takes them.", doubtful)
        frame = frame.filter(~is_doubtful)

    implied = pl.when(pl.col("url").str.starts_with(f"https://{OPEN_DATA_HOST}/")).then(pl.lit(SOME_CREATIVE_COMMONS))
    frame = frame.with_columns(pl.col("licence").fill_null(implied))
    stated = frame["licence"].fill_null("")
    kinds = stated.replace_strict(
        {text: licence_of(text) for text in stated.unique()}, default=None, return_dtype=pl.String
    )
    is_allowed = kinds.is_in(list(allowed_licences(order.licences)))
    if not is_allowed.all():
        counts = ", ".join(
            f"{count:,} {kind}" for kind, count in kinds.filter(~is_allowed).value_counts(sort=True).iter_rows()
        )
        log.warning("Left out for their licences: %s. --licence chooses others, or any.", counts)
    frame = frame.filter(is_allowed).unique("url", keep="first", maintain_order=True)
    if not frame.height:
        raise FlorulaError(f"No photo of {catalog.name} is left to fetch. Widen --licence, or pass --unverified.")

    labels = Labels.from_rows(frame)
    label = labels.index_of(frame)
    frame = frame.with_columns(
        label=label, species=labels.table["species"].gather(label), lot=np.random.default_rng(0).random(frame.height)
    )
    return frame.sort(pl.int_range(pl.len()).over(pl.coalesce("observation_id", "url")), "lot")
