"""A Darwin Core Archive, such as a GBIF download, zipped or not."""

import shutil
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element

import polars as pl

from florula.catalog.formats.safe_xml import parse_xml
from florula.catalog.frame import Reading
from florula.catalog.plain_table import interpret, remote, with_files
from florula.errors import FlorulaError
from florula.tables.reading import from_frame
from florula.taxonomy.labels import RANKS

MAX_EXPANDED_BYTES = 100 << 30
MAX_EXPANSION = 200
"""Times the packed size. GBIF's own tables expand 5 to 30 times."""

_CORE = {
    "species": ("species",),
    "name": ("acceptedScientificName", "scientificName"),
    "rank": ("taxonRank",),
    **{rank: (rank,) for rank in RANKS},
    "common_name": ("vernacularName",),
    "latitude": ("decimalLatitude",),
    "longitude": ("decimalLongitude",),
    "observed_on": ("eventDate",),
    "source": ("datasetName",),
}
_MEDIA = {
    "url": ("accessURI", "identifier"),
    "licence": ("license", "UsageTerms", "rights"),
    "credit": ("creator", "rightsHolder", "Owner"),
    "kind": ("type", "format"),
    "organ": ("subjectPart",),
}
_MEDIA_ROWS = ("/Multimedia", "/Image")


def _unpacker(archive: zipfile.ZipFile, base: str, folder: Path, name: str) -> Callable[[str], Path]:
    def unpack(location: str) -> Path:
        entry = archive.getinfo(base + location)
        if entry.file_size > min(MAX_EXPANDED_BYTES, max(MAX_EXPANSION * entry.compress_size, 16 << 20)):
            raise FlorulaError(
                f"{name}: {location} expands past the limit of 100 GB, or of {MAX_EXPANSION} times its packed size."
            )
        target = folder / f"{archive.infolist().index(entry)}.txt"
        with archive.open(entry) as packed, target.open("wb") as file:
            shutil.copyfileobj(packed, file)
        return target

    return unpack


def _inside(folder: Path, reading: Reading) -> Callable[[str], Path]:
    def find(location: str) -> Path:
        if not (folder / location).resolve().is_relative_to(folder.resolve()) or not (folder / location).is_file():
            raise KeyError(location)
        reading.side_files.append(str(folder / location))
        return folder / location

    return find


def _section(section: Element, terms: Mapping[str, Sequence[str]], find: Callable[[str], Path]) -> pl.DataFrame:
    """Only the wanted terms are read, of the 250 or so that GBIF gives."""
    path = find((section.findtext("{*}files/{*}location") or "").strip())
    encoding = section.get("encoding", "utf-8")
    rows = pl.scan_csv(
        path if encoding.lower().replace("-", "") == "utf8" else path.read_text(encoding).encode(),
        separator=section.get("fieldsTerminatedBy", ",").replace("\\t", "\t"),
        quote_char=section.get("fieldsEnclosedBy", '"') or None,
        has_header=False,
        skip_lines=0,
        infer_schema=False,
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
        glob=False,
    ).slice(int(section.get("ignoreHeaderLines", 0)))
    given = {}
    for field in section.findall("{*}field"):
        column = pl.nth(int(index)) if (index := field.get("index")) else pl.lit(None, pl.String)
        given[field.get("term", "").rpartition("/")[2]] = pl.coalesce(
            column.replace("", None), pl.lit(field.get("default"), pl.String)
        )
    key = next(child for child in section if child.tag.endswith(("id", "coreid")))
    columns = {
        ours: pl.coalesce(*(given[t] for t in theirs if t in given), pl.lit(None, pl.String))
        for ours, theirs in terms.items()
    }
    return rows.select(observation_id=pl.nth(int(key.get("index", 0))), **columns).collect(engine="streaming")


def _photos(find: Callable[[str], Path], name: str) -> pl.DataFrame:
    with find("meta.xml").open("rb") as file:
        meta = parse_xml(file, f"{name}: meta.xml")
    (core,) = meta.findall("{*}core")
    extension = next((e for e in meta.findall("{*}extension") if e.get("rowType", "").endswith(_MEDIA_ROWS)), None)
    if extension is not None:
        media = _section(extension, _MEDIA, find).filter(
            pl.col("kind").fill_null("image").str.contains("(?i)^(still ?)?image|/StillImage$")
        )
        photos = media.drop("kind").join(_section(core, _CORE, find), on="observation_id", maintain_order="left")
    else:
        photos = _section(
            core,
            _CORE | {"url": ("associatedMedia",), "licence": ("license",), "credit": ("rightsHolder", "recordedBy")},
            find,
        )
        photos = photos.with_columns(pl.col("url").str.split("|")).explode("url")
    above_species = (
        pl.col("rank").str.contains("(?i)genus|family|order|class|phylum|kingdom|tribe|section").fill_null(False)
    )
    own_name = pl.when(~above_species & pl.col("name").str.contains(r"^\S+ [a-z×]")).then("name")
    return photos.drop_nulls("url").with_columns(species=pl.coalesce("species", own_name)).drop("name", "rank")


def read(path: Path, reading: Reading) -> pl.DataFrame | None:
    name = str(path)
    if not (path.suffix.lower() == ".zip" and path.is_file()) and not (path / "meta.xml").is_file():
        return None
    try:
        with ExitStack() as stack:
            find = _inside(path, reading)
            if path.is_file():
                archive = stack.enter_context(zipfile.ZipFile(path))
                metas = [entry for entry in archive.namelist() if entry.rpartition("/")[2] == "meta.xml"]
                if not metas:
                    raise FlorulaError(
                        f"{name} has no meta.xml, so it is not a Darwin Core Archive. Unpack other archives first."
                    )
                folder = Path(stack.enter_context(TemporaryDirectory(prefix="florula-")))
                find = _unpacker(archive, min(metas, key=len).removesuffix("meta.xml"), folder, name)
            photos = _photos(find, name)
    except KeyError as error:
        raise FlorulaError(f"{name} lacks a file that its meta.xml names: {error.args[0]}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        LookupError,
        StopIteration,
        pl.exceptions.PolarsError,
    ) as error:
        raise FlorulaError(f"{name} is not a whole Darwin Core Archive: {str(error).partition(chr(10))[0]}") from None
    if not photos.height:
        raise FlorulaError(
            f"{name} lists no photos. On GBIF, choose the media type 'Image' and download a Darwin Core Archive."
        )
    table = from_frame(photos)
    frame = interpret(table, {column: column for column in table.columns[1:]}, name)
    if frame["url"].str.contains("://").any():
        return remote(frame, reading, name)
    return with_files(frame.with_columns(path="url", url=None), [path], reading, name)
