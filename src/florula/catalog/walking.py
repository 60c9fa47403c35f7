"""Finding the photos in a folder."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from florula.errors import FlorulaError
from florula.photos.files import PHOTO_SUFFIXES
from florula.progress import log

MAX_DEPTH = 64
_SYSTEM_FOLDERS = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "system volume information"}
_RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2"}


def photos_under(root: Path) -> list[tuple[str, ...]]:
    """Each photo's path below `root`, in parts, sorted. Hidden and system entries are passed over."""
    raw: Counter[str] = Counter()

    def walk(folder: Path, parts: tuple[str, ...], above: frozenset[Path]) -> Iterator[tuple[str, ...]]:
        if (real := folder.resolve()) in above:  # a link that leads back up
            return
        if len(parts) > MAX_DEPTH:
            raise FlorulaError(f"{root} has folders nested deeper than the limit of {MAX_DEPTH}.")
        with os.scandir(folder) as found:
            entries = sorted(found, key=lambda entry: entry.name)
        for entry in entries:
            name = entry.name.lower()
            if name.startswith(".") or name in _SYSTEM_FOLDERS:
                continue
            if entry.is_dir():
                yield from walk(folder / entry.name, (*parts, entry.name), above | {real})
            elif (suffix := name[name.rfind(".") :]) in PHOTO_SUFFIXES:
                yield (*parts, entry.name)
            elif suffix in _RAW_SUFFIXES:
                raw[suffix] += 1

    photos = list(walk(root, (), frozenset()))
    if raw:
        log.warning("%s: %d camera raw files are passed over; export them as JPEG.", root, raw.total())
    if not photos:
        raise FlorulaError(f"{root} holds no photos (JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or GIF).")
    return photos
