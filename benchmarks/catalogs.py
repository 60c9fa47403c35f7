"""Loading a generated PlantCLEF 2023 table of 4 million rows, over the real 80,000 names, beside polars.read_csv."""

import numpy as np
import polars as pl
from harness import WORK, data, python, show

ROWS = 4_000_000
TIMED = """
import sys, time, polars as pl
{imports}
started = time.perf_counter()
rows = len({call})
print(time.perf_counter() - started, rows)
"""
table = WORK / "plantclef" / "PlantCLEF2023_trusted_training_metadata.csv"

if not table.exists():
    random = np.random.default_rng(0)
    names = pl.read_csv(data("formats", "plantclef2022-species.csv"), infer_schema=False)
    organs = pl.Series(["flower", "leaf", "habit", "fruit", "bark", None])
    rows = names[np.sort(random.integers(0, names.height, ROWS))].select(
        "classid",
        image_name=pl.Series(random.integers(0, 2**62, ROWS)).cast(pl.String) + ".jpg",
        species="species name",
        genus=pl.col("species name").str.extract(r"^(\S+)"),
        gbif_occurrence_id=np.arange(ROWS) // 2,
        manual_tag=organs.gather(random.integers(0, 18, ROWS).clip(max=5)),
        predicted_tag=organs.gather(random.integers(0, 5, ROWS)),
        predicted_tag_probability=random.random(ROWS).round(4),
    )
    higher = {
        rank: pl.col("genus").str.head(letters) + ending
        for rank, letters, ending in (("family", 3, "aceae"), ("order", 2, "ales"), ("class", 1, "opsida"))
    }
    rows = rows.with_columns(image_path=pl.col("classid") + "/" + pl.col("image_name"), **higher)
    first = table.parent / "images" / rows["image_path"][0]  # the reader checks that the photos are where it looks
    first.parent.mkdir(parents=True, exist_ok=True)
    first.touch()
    rows.write_csv(table, separator=";")

readers = {
    "polars.read_csv": {"imports": "pass", "call": "pl.read_csv(sys.argv[1], separator=';')"},
    "Florula's catalog": {
        "imports": "from florula.catalog.inputs import read_catalog",
        "call": "read_catalog(sys.argv[1], labelled=True)",
    },
}
results = []
for name, parts in readers.items():
    runs = [python("-c", TIMED.format(**parts), table) for _ in range(3)]
    assert all(int(run.output.split()[1]) == ROWS for run in runs)
    results.append([name, sorted(float(run.output.split()[0]) for run in runs)[1], max(run.megabytes for run in runs)])
headings = [f"Reading {table.stat().st_size / 1e6:.0f} MB", "Seconds", "Ratio", "Peak MB"]
show(
    "A generated table of 4 million rows",
    headings,
    [[n, f"{s:.2f}", f"{s / results[0][1]:.2f}", f"{m:.0f}"] for n, s, m in results],
)
