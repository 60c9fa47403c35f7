"""One vocabulary for splits, and one for organs."""

from collections.abc import Mapping

import polars as pl

SPLITS = {
    **dict.fromkeys(("train", "training", "images_train"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev", "images_val"), "val"),
    **dict.fromkeys(("test", "testing", "images_test"), "test"),
}
ORGANS = {
    **dict.fromkeys(("bark", "stem", "stems", "trunk"), "bark"),
    **dict.fromkeys(("flower", "flowers", "inflorescence", "blossom"), "flower"),
    **dict.fromkeys(("fruit", "fruits", "seed", "seeds", "cone", "cones"), "fruit"),
    **dict.fromkeys(("habit", "entire", "whole", "whole plant", "branch", "branches"), "habit"),
    **dict.fromkeys(("leaf", "leaves", "foliage", "leafscan", "scan"), "leaf"),
}
_NO_ORGAN = ["auto", "unknown"]


def translated(cells: pl.Series, words: Mapping[str, str | None], default: str | None = None) -> pl.Series:
    """Each cell as its word in the vocabulary, in any letter case."""
    distinct = cells.drop_nulls().unique()
    found = {cell: words.get(cell.casefold(), default) for cell in distinct}
    if all(cell == word for cell, word in found.items()):
        return cells
    return cells.replace_strict(found, default=None, return_dtype=pl.String)


def organs(cells: pl.Series) -> pl.Series:
    return translated(cells, {**ORGANS, **dict.fromkeys(_NO_ORGAN)}, default="other")
