"""Reading any table of photos, by the usual names for its columns."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from florula.catalog import words
from florula.catalog.frame import CARRIED, PLACE, Reading, conform
from florula.errors import FlorulaError
from florula.photos.files import locate
from florula.tables import cells
from florula.tables.columns import Vocabulary
from florula.tables.delimited import LINE
from florula.taxonomy.labels import DETAILS
from florula.taxonomy.reference import DETAIL_SPELLINGS, NAME_SPELLINGS, names_in

SPELLINGS: Mapping[str, Sequence[str]] = {
    "path": (
        *("file", "file_name", "file_path", "image", "image_path", "image_name", "image_file"),
        *("img", "img_path", "photo", "photos", "photo_path", "photo_file", "picture"),
    ),
    "species": NAME_SPELLINGS,
    "class_id": ("species_id",),
    "observation_id": ("obs_id", "observation", "gbif_occurrence_id", "occurrence_id"),
    "organ": ("plant_part", "plant_organ"),
    "organ_probability": (),
    "source": (),
    "split": ("learn_tag",),
    **DETAIL_SPELLINGS,
    "latitude": ("lat", "decimal_latitude"),
    "longitude": ("lon", "lng", "long", "decimal_longitude"),
    "observed_on": ("date", "event_date", "observation_date", "date_observed", "date_taken"),
}
_SAMPLED_PATHS = 200


def vocabulary(reading: Reading) -> Vocabulary:
    return Vocabulary(SPELLINGS, reading.columns)


def _placed(paths: pl.Series, root: Path) -> pl.Series:
    written = paths if os.sep == "\\" else paths.str.replace_all("\\", "/", literal=True)
    if written.str.starts_with("~/").any():
        written = written.str.replace(r"^~", Path.home().as_posix().replace("$", "$$"))
    is_absolute = written.str.contains(r"^([/\\]|[A-Za-z]:[/\\])")
    files = written.cast(pl.Binary)
    prefix = os.fsencode(os.path.join(root, ""))  # noqa: PTH118
    return pl.select(pl.when(is_absolute).then(files).otherwise(pl.lit(prefix) + files)).to_series()


def _any_exists(files: pl.Series) -> bool:
    sample = files.gather_every(max(files.len() // _SAMPLED_PATHS, 1)).drop_nulls()
    return any(os.path.isfile(locate(Path(os.fsdecode(file)))) for file in sample)  # noqa: PTH113


def find_files(paths: pl.Series, folder: Path, reading: Reading, table: str) -> pl.Series:
    """Paths are relative to `folder` or to `--root`, which also stands in for another computer's folders."""
    root = reading.root or folder
    files = _placed(paths, root)
    if _any_exists(files):
        return files
    if reading.root:
        depth = len(re.split(r"[/\\]+", paths.drop_nulls()[0]))
        for dropped in range(1, depth):
            moved = _placed(paths.str.replace(rf"^([^/\\]*[/\\]+){{{dropped}}}", ""), root)
            # Dropping folders must not make two different paths into one.
            if moved.n_unique() == files.n_unique() and _any_exists(moved):
                return moved
    raise FlorulaError(
        f"The photos that {table} lists are not there; for example, {os.fsdecode(files.drop_nulls()[0])} "
        "does not exist. Pass --root with the folder that the paths start from."
    )


def interpret(table: pl.DataFrame, found: Mapping[str, str], name: str) -> pl.DataFrame:
    """The catalog's columns, except `file`, from a text table and the headings that `found` gives them."""
    lines = table[LINE]
    columns = {ours: table[theirs] for ours, theirs in found.items()}
    if "species" in columns and "genus" in columns:
        columns["species"] = names_in(table, {ours: found[ours] for ours in ("species", "genus")})
    for ours in {"class_id", "observation_id", "organ", "split", *DETAILS} & columns.keys():
        columns[ours] = cells.blank_to_null(columns[ours])
    if "class_id" in columns:
        ids = columns["class_id"] = columns["class_id"].str.strip_suffix(".0")
        columns["species"] = columns["species"].fill_null(ids) if "species" in columns else ids
    if "organ" in columns:
        columns["organ"] = words.organs(columns["organ"])
    if "organ_probability" in columns:
        columns["organ_probability"] = cells.probabilities(columns["organ_probability"], lines, name)
    if "split" in columns:
        splits = words.translated(columns["split"], words.SPLITS)
        bad = splits.is_null() & columns["split"].is_not_null()
        cells.refuse_first(bad, columns["split"], lines, name, "is not train, val or test")
        columns["split"] = splits
    shown_anyway = {found.get(ours) for ours in ("path", "observation_id", *PLACE)} | {LINE}
    carried = {CARRIED + heading: table[heading] for heading in table.columns if heading not in shown_anyway}
    return pl.DataFrame({"line": lines, **columns, **carried})


def with_files(frame: pl.DataFrame, folder: Path, reading: Reading, name: str) -> pl.DataFrame:
    if not reading.needs_photos:
        return conform(frame)
    if frame["path"].null_count() == frame.height:
        raise FlorulaError(f"{name} lists no photos.")
    frame = frame.with_columns(pl.col("path").fill_null(pl.format("(no path on line {})", "line")))
    return conform(frame.with_columns(file=find_files(frame["path"], folder, reading, name)))


def match_columns(table: pl.DataFrame, name: str, reading: Reading, labelled: bool) -> dict[str, str]:
    headings = table.columns[1:]
    found = vocabulary(reading).match(headings, name, ["path"] if reading.needs_photos else [])
    if "path" not in found:
        vocabulary(reading).match(headings, name, ["observation_id"])
    if labelled and "class_id" not in found:
        vocabulary(reading).match(headings, name, ["species"])
    return found


def read_plain_table(table: pl.DataFrame, folder: Path, name: str, reading: Reading, labelled: bool) -> pl.DataFrame:
    return with_files(interpret(table, match_columns(table, name, reading, labelled), name), folder, reading, name)
