"""Top-1, top-5, MRR and MA-MRR."""

import numpy as np
from numpy.typing import NDArray

from florula.arrays import Floats, Indices, top_k

METRICS = ("top1", "top5", "mrr", "ma_mrr")
LISTED = 30
"""As in a PlantCLEF run file, a species that is not among the first 30 scores nothing."""


def ranks_of(logits: Floats, truth: Indices) -> Indices:
    """The place of each row's true species, from 1; 0 where it is not listed or, as -1, not known."""
    found = top_k(logits, LISTED) == truth[:, None]
    return np.where(found.any(axis=1), found.argmax(axis=1) + 1, 0)


def reciprocal(ranks: Indices) -> NDArray[np.float64]:
    return (ranks > 0) / np.maximum(ranks, 1)


def by_species(values: NDArray[np.float64], species: NDArray[np.integer]) -> NDArray[np.float64]:
    members = np.unique(species, return_inverse=True)[1]
    return np.bincount(members, values) / np.bincount(members)


def _samples(ranks: Indices, species: NDArray[np.integer]) -> dict[str, Floats]:
    """What each metric is the mean of. For MA-MRR, that is each true species' mean reciprocal rank."""
    scores = reciprocal(ranks)
    return {
        "top1": ranks == 1,
        "top5": (ranks >= 1) & (ranks <= 5),
        "mrr": scores,
        "ma_mrr": by_species(scores, species),
    }


def summarise(ranks: Indices, species: NDArray[np.integer]) -> dict[str, float]:
    return {name: float(sample.mean()) for name, sample in _samples(ranks, species).items()}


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
    found = {}
    for name, sample in _samples(ranks, species).items():
        values, counts = np.unique(sample, return_counts=True)
        means = [random.multinomial(len(sample), counts / len(sample)) @ values / len(sample) for _ in range(rounds)]
        low, high = np.quantile(means, [0.025, 0.975])
        found[name] = float(low), float(high)
    return found


def is_clearly_better(ranks: Indices, others: Indices, species: NDArray[np.integer]) -> bool:
    """Whether MA-MRR is higher than the others' on the same observations, by more than two standard errors."""
    gains = by_species(reciprocal(ranks) - reciprocal(others), species)
    return len(gains) > 1 and bool(gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)))
