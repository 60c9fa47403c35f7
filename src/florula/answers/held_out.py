"""A model's logits for observations that it has not learned, cut down to what calibration needs."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from florula.arrays import Floats, Indices, on_host, top_k

_RIVALS = 64
_TAIL = 192


@dataclass(frozen=True)
class HeldOut:
    logits: Floats
    """[n, columns]: the true species, its rivals from the strongest down, and a sample of the rest."""
    log_weights: Floats
    """[n, columns]: the log of how many species each column stands for."""
    photos: Floats
    """[n]: the effective number of photos."""
    species: Indices
    is_simulated: np.ndarray
    """[n]: made by grouping photos of different plants, only to learn how certainty grows with photos."""

    def __len__(self) -> int:
        return len(self.species)

    def __getitem__(self, rows: np.ndarray) -> "HeldOut":
        return HeldOut(*(getattr(self, part.name)[rows] for part in fields(self)))

    @classmethod
    def of(cls, logits: Floats, truth: Indices, photos: Floats, is_simulated: bool = False) -> "HeldOut":
        """From [n, species] logits. Rows whose `truth` is negative are left out."""
        logits, photos, truth = on_host(logits)[truth >= 0], photos[truth >= 0], truth[truth >= 0]
        rows, species = np.arange(len(truth))[:, None], logits.shape[1]
        true = logits[rows, truth[:, None]]
        logits[rows, truth[:, None]] = -np.inf
        rivals = top_k(logits, species - 1 if species <= _RIVALS + _TAIL else _RIVALS)
        parts = [true, logits[rows, rivals]]
        weights = np.zeros(1 + rivals.shape[1], np.float32)
        if species > _RIVALS + _TAIL:
            logits[rows, rivals] = -np.inf
            parts.append(logits[:, np.random.default_rng(0).choice(species, _TAIL, replace=False)])
            weights = np.append(weights, np.full(_TAIL, np.log(species / _TAIL), np.float32))
        kept = np.maximum(np.concatenate(parts, axis=1), np.float32(-1e4))
        return cls(kept, np.tile(weights, (len(truth), 1)), photos, truth, np.full(len(truth), is_simulated))

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        return cls(*(np.concatenate([getattr(part, name.name) for part in parts]) for name in fields(cls)))
