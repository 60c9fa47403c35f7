"""What a model remembers of its photos, so that it can grow and be calibrated again without them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from florula.arrays import Indices
from florula.heads.dictionary import DictionaryRule
from florula.heads.statistics import Statistics

MOST_EMBEDDINGS = 50_000

PHOTO_SCHEMA = pl.Schema(
    {
        "digest": pl.Binary,
        "sketch": pl.Binary,
        "label": pl.Int64,
        "plant": pl.Int64,  # shared by photos that must not be split
        "observation_id": pl.String,
        "observed_on": pl.String,
        "organ": pl.String,
        "tuned_on": pl.Boolean,  # a network has seen it, so it cannot serve as a held-out photo
    }
)


@dataclass(frozen=True)
class Recall:
    """The memory of one dictionary member."""

    rule: DictionaryRule
    statistics: Statistics
    """Over all rows of the label table."""
    weights: NDArray[np.float32]
    """[photos]: what each counts for in the statistics; 0 for those that this member did not learn."""
    rows: Indices
    """The photos whose embeddings are kept, ascending."""
    vectors: NDArray[np.float16]
    """[len(rows), 1, width]"""

    def vectors_of(self, rows: Indices) -> NDArray[np.float16]:
        return self.vectors[np.searchsorted(self.rows, rows)]


@dataclass(frozen=True)
class Memory:
    photos: pl.DataFrame
    """`PHOTO_SCHEMA`"""
    recalls: Mapping[int, Recall]
    """By member index. Softmax members have none."""


def rows_to_keep(plants: Indices, most: int = MOST_EMBEDDINGS) -> Indices:
    """Past the budget, a seeded sample of whole plants, so that each can still be held out."""
    if len(plants) <= most:
        return np.arange(len(plants))
    sizes = np.bincount(plants)
    order = np.random.default_rng(0).permutation(len(sizes))
    order = order[sizes[order] <= max(most // 100, 1)]
    kept = np.zeros(len(sizes), bool)
    kept[order[np.cumsum(sizes[order]) <= most]] = True
    return np.flatnonzero(kept[plants])
