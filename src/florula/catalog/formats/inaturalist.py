"""iNaturalist: the site's export, and its open data files."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from florula.catalog.frame import Reading, conform
from florula.catalog.plain_table import interpret, match_columns, remote, with_files
from florula.errors import FlorulaError
from florula.tables.columns import fold
from florula.tables.reading import from_frame
from florula.taxonomy.labels import RANKS

OPEN_DATA_HOST = "inaturalist-open-data.s3.amazonaws.com"
_SIZED = re.compile(rf"^(https?://(?:{re.escape(OPEN_DATA_HOST)}|static\.inaturalist\.org)/photos/\d+/)\w+(\.\w+)")
_FILES = ("photos", "observations", "taxa")


def at_size(url: str, size: str) -> str:
    """iNaturalist serves each photo in several sizes. Other addresses stay as they are."""
    return _SIZED.sub(rf"\g<1>{size}\2", url)


def read_export(table: pl.DataFrame, path: Path, reading: Reading, labelled: bool) -> pl.DataFrame | None:
    headings = {fold(heading): heading for heading in table.columns}
    if "imageurl" not in headings or not {"id", "scientificname", "taxonspeciesname"} & headings.keys():
        return None
    wanted = {
        "url": ("imageurl",),
        "observation_id": ("observationid", "id"),
        "species": ("species", "taxonspeciesname", "scientificname"),
        "credit": ("credit", "username", "userlogin"),
    }
    ours = {
        name: headings[found] for name, choices in wanted.items() for found in reversed(choices) if found in headings
    }
    reading = replace(reading, columns=ours | dict(reading.columns))
    found = match_columns(table, str(path), replace(reading, needs_photos=False), labelled)
    frame = interpret(table, found, str(path))
    if "species" in found and fold(found["species"]) != "species":  # one word is a genus or a family
        frame = frame.with_columns(pl.when(pl.col("species").str.contains(" ")).then("species").alias("species"))
    return (
        with_files(frame, [path.parent], reading, str(path)) if "path" in found else remote(frame, reading, str(path))
    )


def _lineages(taxa: pl.DataFrame) -> pl.DataFrame:
    """For each taxon at or below species rank, the name of its species and of each rank above."""
    steps = taxa.select(
        "taxon_id", step=pl.concat_str("ancestry", "taxon_id", separator="/", ignore_nulls=True).str.split("/")
    )
    ranked = taxa.filter(pl.col("rank").is_in(["species", "hybrid", *RANKS])).select(
        "name", pl.col("rank").replace("hybrid", "species"), step="taxon_id"
    )
    named = steps.explode("step").join(ranked, on="step")
    return named.group_by("taxon_id").agg(
        pl.col("name").filter(rank=rank).first().alias(rank) for rank in ("species", *RANKS)
    )


def read_open_data(folder: Path, reading: Reading) -> pl.DataFrame | None:
    paths = {
        name: next((p for p in (folder / f"{name}.csv", folder / f"{name}.csv.gz") if p.is_file()), None)
        for name in (*_FILES, "observers")
    }
    tables = {
        name: pl.scan_csv(path, separator="\t", quote_char=None, infer_schema=False, glob=False)
        for name, path in paths.items()
        if path
    }
    try:
        if not set(_FILES) <= tables.keys() or "photo_id" not in tables["photos"].collect_schema():
            return None
        reading.side_files.extend(str(path) for path in paths.values() if path)
        lineages = _lineages(tables["taxa"].collect())
        if reading.wanted:  # before the joins: the whole of iNaturalist does not fit in memory
            lineages = lineages.filter(reading.wanted(lineages["species"]))
        observations = (
            tables["observations"]
            .drop("observer_id")
            .join(lineages.lazy(), on="taxon_id", how="inner" if reading.wanted else "left")
        )
        photos = (
            tables["photos"]
            .join(observations, on="observation_uuid")
            .with_columns(credit=pl.format("iNaturalist user {}", "observer_id"))
        )
        if "observers" in tables:
            people = tables["observers"].select("observer_id", person=pl.coalesce("name", "login"))
            photos = photos.join(people, on="observer_id", how="left").with_columns(
                credit=pl.coalesce("person", "credit")
            )
        frame = photos.select(
            *("species", *RANKS, "latitude", "longitude", "observed_on", "credit"),
            path=pl.format("photos/{}/medium.{}", "photo_id", "extension"),
            observation_id="observation_uuid",
            licence="license",
            quality="quality_grade",
        ).sort("observation_id", "path").collect(engine="streaming")  # fmt: skip
    except pl.exceptions.PolarsError as error:
        raise FlorulaError(
            f"{folder} is not iNaturalist open data as published: {str(error).splitlines()[0]}"
        ) from None
    table = from_frame(frame.with_columns(url=f"https://{OPEN_DATA_HOST}/" + pl.col("path")))
    frame = interpret(table, {name: name for name in table.columns[1:]}, str(folder))
    if not ((reading.root or folder) / "photos").is_dir():
        return remote(frame, reading, str(folder))
    sizes = [frame["path"].str.replace("medium", size) for size in ("medium", "large", "original", "small")]
    return conform(with_files(frame, [folder], reading, str(folder), sizes))
