"""Embeddings kept in a file while a model is fitted, so that memory does not grow with the photos."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from florula.arrays import Indices

_BLOCK = 4096


@dataclass(frozen=True)
class Spill:
    path: Path
    """Rows of `width` float16 values."""
    width: int
    places: Indices
    """The file's row for each photo."""

    def __getitem__(self, rows: Indices) -> NDArray[np.float16]:
        """[len(rows), 1, width]"""
        places = self.places[rows]
        order = np.argsort(places, kind="stable")
        vectors = np.empty((len(rows), 1, self.width), np.float16)
        for start in range(0, len(rows), _BLOCK):  # a fresh map each time gives the last one's pages back
            block = order[start : start + _BLOCK]
            vectors[block, 0] = np.memmap(self.path, np.float16, "r").reshape(-1, self.width)[places[block]]
        return vectors

    def only(self, rows: Indices) -> "Spill":
        return Spill(self.path, self.width, self.places[rows])
