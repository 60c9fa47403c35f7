"""The result table: one row an observation."""

import numpy as np
import polars as pl

from florula.arrays import top_k
from florula.catalog.frame import CARRIED, PLACE
from florula.model.identifier import Identifier
from florula.model.scoring import Scored


def _observations(photos: pl.DataFrame) -> pl.DataFrame:
    failure = pl.format("{}: {}", "path", "error").drop_nulls()
    return (
        photos.group_by("group", maintain_order=True)
        .agg(
            pl.col("observation").first(),
            pl.col(*PLACE).drop_nulls().first(),
            pl.selectors.starts_with(CARRIED).drop_nulls().first(),
            photos=pl.col("path").str.join("|"),
            error=failure.str.join("; "),
        )
        .with_columns(pl.col("error").replace("", None), pl.col("group").cast(pl.Int64))
    )


def _carried_names(columns: list[str], taken: list[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for column in columns:
        if column.startswith(CARRIED):
            name = column.removeprefix(CARRIED)
            while name.casefold() in taken or name in names.values():
                name = f"input_{name}"
            names[column] = name
    return names


def _answers(identifier: Identifier, scored: Scored, top: int) -> pl.DataFrame:
    labels = identifier.labels.table
    probabilities = identifier.calibration.probabilities(scored.logits, scored.effective_photos)
    best = top_k(scored.logits, top)
    shares = np.take_along_axis(probabilities, best, axis=1).astype(np.float64).round(6)
    columns = {
        "group": pl.Series(scored.groups),
        "status": pl.repeat("identified", len(best), eager=True),
        "answer": labels["species"].gather(best[:, 0]),
        "answer_rank": pl.repeat("species", len(best), eager=True),
        "answer_probability": pl.Series(shares[:, 0]),
        "family": labels["family"].gather(best[:, 0]),
        "common_name": labels["common_name"].gather(best[:, 0]),
    }
    for place in range(best.shape[1]):
        columns[f"species_{place + 1}"] = labels["species"].gather(best[:, place])
        columns[f"probability_{place + 1}"] = pl.Series(shares[:, place])
    return pl.DataFrame(columns)


def result_table(identifier: Identifier, scored: Scored, top: int) -> pl.DataFrame:
    answers = _answers(identifier, scored, top)
    table = _observations(scored.photos).join(answers, on="group", how="left", maintain_order="left")
    table = table.with_columns(pl.col("status").fill_null("error"), model=pl.lit(identifier.id))
    ours = ["observation", "photos", *answers.columns[1:], "error", "model", *PLACE]
    carried = _carried_names(table.columns, ours)
    return pl.DataFrame([*table.select(ours), *(table[column].alias(name) for column, name in carried.items())])
