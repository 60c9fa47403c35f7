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


def reliability(probabilities: Floats, is_right: NDArray[np.bool_], bins: int = 15) -> tuple[Floats, Floats, Indices]:
    """The mean probability, the share right and the count in each of `bins` equal bins that holds anything."""
    places = np.minimum((probabilities * bins).astype(int), bins - 1)
    counts = np.bincount(places)
    claimed, found = (
        np.bincount(places, values)[counts > 0] / counts[counts > 0] for values in (probabilities, is_right)
    )
    return claimed, found, counts[counts > 0]


def calibration_error(probabilities: Floats, is_right: NDArray[np.bool_]) -> float:
    claimed, found, counts = reliability(probabilities, is_right)
    return float(np.abs(claimed - found) @ counts / counts.sum())


def intervals(ranks: Indices, species: NDArray[np.integer], rounds: int = 1000) -> dict[str, tuple[float, float]]:
    """95% bootstrap intervals. MA-MRR is a mean over species, so for it the species are drawn again."""
    random = np.random.default_rng(0)
    scores, members = reciprocal(ranks), np.unique(species, return_inverse=True)[1]
    by_species = np.bincount(members, scores) / np.bincount(members)
    samples = {"top1": ranks == 1, "top5": (ranks >= 1) & (ranks <= 5), "mrr": scores, "ma_mrr": by_species}
    found = {}
    for name, sample in samples.items():
        values, counts = np.unique(sample, return_counts=True)
        means = [random.multinomial(len(sample), counts / len(sample)) @ values / len(sample) for _ in range(rounds)]
        low, high = np.quantile(means, [0.025, 0.975])
        found[name] = float(low), float(high)
    return found
