"""Top-1, top-5, MRR and MA-MRR."""

import numpy as np
from numpy.typing import NDArray

from florula.arrays import Floats, Indices, top_k

LISTED = 30
"""As in a PlantCLEF run file, a species that is not among the first 30 scores nothing."""


def ranks_of(logits: Floats, truth: Indices) -> Indices:
    """The place of each row's true species, from 1; 0 where it is not listed or, as -1, not known."""
    found = top_k(logits, LISTED) == truth[:, None]
    return np.where(found.any(axis=1), found.argmax(axis=1) + 1, 0)


def reciprocal(ranks: Indices) -> NDArray[np.float64]:
    return (ranks > 0) / np.maximum(ranks, 1)


def summarise(ranks: Indices, species: NDArray[np.integer]) -> dict[str, float]:
    """MA-MRR is the mean reciprocal rank within each true species, and then over the species."""
    scores = reciprocal(ranks)
    members = np.unique(species, return_inverse=True)[1]
    return {
        "top1": float(np.mean(ranks == 1)),
        "top5": float(np.mean((ranks >= 1) & (ranks <= 5))),
        "mrr": float(scores.mean()),
        "ma_mrr": float((np.bincount(members, scores) / np.bincount(members)).mean()),
    }
