"""`--sort-into`: a copy of each photo, in a folder for its answer."""

import os
import shutil
from pathlib import Path

import polars as pl
from PIL import Image

from florula.catalog.folder_names import REVIEW_FOLDER, folder_for, legal_name
from florula.catalog.frame import Catalog
from florula.photos.decoding import decode
from florula.photos.files import PHOTO_SUFFIXES, Source, locate


class Sorter:
    def __init__(self, folder: Path, catalog: Catalog) -> None:
        self._folder, self._catalog = folder, catalog
        self._next_number: dict[Path, int] = {}
        folder.mkdir()

    def _free(self, path: Path) -> Path:
        """Cameras repeat their file names, so a second IMG_1.jpg becomes IMG_1-2.jpg."""
        chosen = path
        while chosen.exists():
            number = self._next_number[path] = self._next_number.get(path, 1) + 1
            chosen = path.with_stem(f"{path.stem}-{number}")
        return chosen

    def _copy(self, source: Source, name: str, folder: Path) -> None:
        has_suffix = Path(name).suffix.lower() in PHOTO_SUFFIXES
        suffix = Path(name).suffix if has_suffix else ".png" if isinstance(source, Image.Image) else ".jpg"
        target = self._free(folder / (legal_name(name.removesuffix(suffix) or "photo") + suffix))
        if isinstance(source, Image.Image):
            decode(source, max(source.size)).image.save(target, "PNG")
        elif isinstance(source, bytes):
            target.write_bytes(source)
        else:
            shutil.copyfile(locate(source), target)
            original = locate(source).stat()
            os.utime(target, ns=(original.st_atime_ns, original.st_mtime_ns))

    def take(self, results: pl.DataFrame, photos: pl.DataFrame) -> None:
        """`photos` are the rows of the catalog behind `results`."""
        for row, (_, rows) in zip(
            results.iter_rows(named=True), photos.group_by("group", maintain_order=True), strict=True
        ):
            readable = rows.filter(pl.col("error").is_null())
            if not readable.height:
                continue
            folder = self._folder if row["answer_rank"] == "species" else self._folder / REVIEW_FOLDER
            folder /= folder_for(row["answer"] or "unknown")
            if readable.height > 1:  # so that `add` reads them as one observation
                folder = self._free(
                    folder / legal_name(f"observation {Path(row['observation']).name or row['observation']}")
                )
            folder.mkdir(parents=True, exist_ok=True)
            for source, path in zip(self._catalog.sources(readable), readable["path"], strict=True):
                self._copy(source, path.replace("\\", "/").rpartition("/")[2], folder)
