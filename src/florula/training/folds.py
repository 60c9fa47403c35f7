"""Cross-validating dictionary members from a model's memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from florula.answers.held_out import HeldOut
from florula.arrays import Floats, Indices, starts_of
from florula.catalog.splits import assign_folds
from florula.evaluation.metrics import ranks_of, summarise
from florula.model.identifier import Identifier
from florula.model.memory import Memory, rows_to_keep
from florula.model.shortlisting import accelerated
from florula.progress import bar
from florula.training.dictionaries import refitted, take_in

MOST_HELD_OUT = 10_000
_SCORED_AT_ONCE = 256


@dataclass(frozen=True)
class Fold:
    """Some held-out photos, and a way to score them with the model that did not learn them."""

    photos: pl.DataFrame
    """Rows of the memory, with their `row` there."""
    identifier: Identifier
    memory: Memory

    def scores(self, rows: Indices, groups: Indices) -> Iterator[tuple[Indices, Floats, Floats]]:
        """For the memory's `rows`, in sorted `groups`: each group's first row, logits and effective photos."""
        starts = starts_of(groups)
        organs = self.memory.photos["organ"]
        for first in range(0, len(starts), _SCORED_AT_ONCE):
            ends = [*starts[first + _SCORED_AT_ONCE : first + _SCORED_AT_ONCE + 1], len(rows)]
            part = slice(starts[first], ends[0])
            embeddings = {
                self.identifier.members[index].encoder.key: recall.vectors_of(rows[part])
                for index, recall in self.memory.recalls.items()
            }
            numbers = np.unique(groups[part], return_inverse=True)[1]
            routes = self.identifier.routes(organs.gather(rows[part]).to_list())
            logits = self.identifier.logits(embeddings, numbers, routes)
            yield (rows[part][starts_of(numbers)], logits, self.identifier.effective_photos(embeddings, numbers))


def folds_of(
    identifier: Identifier, memory: Memory, count: int, seed: int, most: int = MOST_HELD_OUT
) -> Iterator[Fold]:
    """Holds out whole plants, by subtracting them from the statistics, until about `most` photos have been."""
    photos = memory.photos.with_row_index("row").with_columns(pl.col("row").cast(pl.Int64))
    labels, plants = photos["label"].to_numpy(), photos["plant"].to_numpy()
    eligible = np.zeros(photos.height, bool)
    eligible[reduce(np.intersect1d, (recall.rows for recall in memory.recalls.values()))] = True
    eligible &= ~photos["tuned_on"].to_numpy()
    eligible &= ~np.isin(plants, plants[~eligible])
    folds = assign_folds(labels, plants, count, seed)
    for fold in range(count):
        rows = np.flatnonzero(eligible & (folds == fold))
        rows = rows[rows_to_keep(plants[rows], max(most, 1))]
        if not len(rows):
            continue
        members = list(identifier.members)
        for index, recall in memory.recalls.items():
            statistics = recall.statistics.copy()
            take_in(statistics, recall.rule, recall.vectors_of(rows), labels[rows], recall.weights[rows], sign=-1)
            members[index] = refitted(members[index], recall.rule, statistics, identifier.labels)
        yield Fold(photos[rows], accelerated(replace(identifier, members=members), "cpu", len(rows)), memory)
        if (most := most - len(rows)) < 100:
            return


def cross_validate(
    identifier: Identifier, memory: Memory, count: int = 5, seed: int = 0
) -> tuple[dict[str, float | int | str] | None, list[HeldOut]]:
    """An estimate of the model's scores on new plants, if any can be held out, and material to calibrate it."""
    labels = memory.photos["label"].to_numpy()
    held: list[HeldOut] = []
    ranks, truths = [], []
    alone = pl.when(pl.col("observation_id").is_null()).then("row")
    with bar("Cross-validating", count, "folds") as advance:
        for fold in folds_of(identifier, memory, count, seed):
            photos = fold.photos.with_columns(group=pl.col("row").min().over("label", "observation_id", alone))
            photos = photos.sort("group", "row")
            for firsts, logits, effective in fold.scores(photos["row"].to_numpy(), photos["group"].to_numpy()):
                ranks.append(ranks_of(logits, labels[firsts]))
                truths.append(labels[firsts])
                held.append(HeldOut.of(logits, labels[firsts], effective))
            # Calibration needs both single photos and fused ones, whichever kind the data has.
            in_threes = pl.int_range(pl.len()).over("label") // 3
            if photos["group"].n_unique() > 0.8 * photos.height:
                other = photos.with_columns(group=pl.col("row").min().over("label", in_threes))
                other = other.filter(pl.col("group").is_duplicated()).sort("group")
            else:
                other = photos.filter(pl.col("group").is_duplicated()).with_columns(group="row").sort("group")
            for firsts, logits, effective in fold.scores(other["row"].to_numpy(), other["group"].to_numpy()):
                held.append(HeldOut.of(logits, labels[firsts], effective, is_simulated=True))
            advance(1)
    if not ranks:
        return None, held
    truth = np.concatenate(truths)
    species = len(np.unique(truth))
    counts = {"observations": len(truth), "species": species, "species_omitted": len(identifier.labels) - species}
    return {"method": "cross-validation", **counts, **summarise(np.concatenate(ranks), truth)}, held
