"""Turning logits into probabilities that mean what they say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from florula.answers.held_out import HeldOut
from florula.answers.novelty import familiarity_threshold
from florula.arrays import Floats, softmax

LEAST_OBSERVATIONS = 15
_WRONG_LABELS = 0.01
MOST_FUSED = 5
"""More photos of one plant than this add no further certainty."""


@dataclass(frozen=True)
class Calibration:
    """The defaults are the cautious ones of a model with too little data. None changes the species' order."""

    sharpness: float = 1.0
    """Multiplies the logits of a single photo."""
    fusion: float = 0.0
    """With n effective photos, the logits are also multiplied by n to this power."""
    doubt: float = 0.2
    """The share of the probability that is spread evenly over all species."""
    familiar: float | None = None
    """The novelty gate: an observation whose best logit is lower gets no answer."""
    reliability: Sequence[float] = (1.0, 1.0, 1.0)
    """Multiplies an answer's probability at each rank, for a model that is known to meet mostly strangers."""
    observations: int = 0
    """How many held-out observations it was fitted on."""

    def factors(self, photos: Floats) -> Floats:
        return (self.sharpness * np.clip(photos, 1, MOST_FUSED) ** self.fusion).astype(np.float32)[:, None]

    def probabilities(self, logits: Floats, photos: Floats) -> Floats:
        """[observations, species], given each observation's effective number of photos."""
        shares = softmax(logits, self.factors(photos))[0]
        if self.doubt:
            shares *= 1 - self.doubt
            shares += self.doubt / logits.shape[1]
        return shares


def _loss(calibration: Calibration, held: HeldOut, wrong_labels: float) -> float:
    """Negative log likelihood, with one more observation that went to the strongest rival.

    Without that one, a run of right answers would make every answer certain. The share of `wrong_labels` keeps a
    few mislabelled photos from flattening every probability.
    """
    shares = softmax(held.logits * calibration.factors(held.photos) + held.log_weights)[0]
    true = (1 - wrong_labels) * shares[:, 0] + wrong_labels / np.exp(held.log_weights[0]).sum()
    return float(-np.log(true).sum() - np.log(shares[:, 1] + 1e-12).mean())


def _minimum(loss: Callable[[float], float], low: float, high: float) -> float:
    from scipy.optimize import minimize_scalar

    grid = np.linspace(low, high, 13)
    best = int(np.argmin([loss(value) for value in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    return float(minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 1e-3}).x)


def fit_sharpness(held: HeldOut, wrong_labels: float = _WRONG_LABELS) -> float:
    best = _minimum(lambda value: _loss(Calibration(sharpness=float(np.exp(value))), held, wrong_labels), -3, 2.5)
    return round(float(np.exp(best)), 4)


def calibrate(parts: Sequence[HeldOut]) -> Calibration:
    if sum(int((~part.is_simulated).sum()) for part in parts) < LEAST_OBSERVATIONS:
        return Calibration()
    held = HeldOut.joined(parts)
    real = held[~held.is_simulated]
    is_single = held.photos < 1.05
    fused = real[real.photos >= 1.05]
    fused = fused if len(fused) >= 2 * LEAST_OBSERVATIONS else held[~is_single]
    single = held[is_single] if is_single.sum() >= LEAST_OBSERVATIONS else real

    fitted = Calibration(doubt=0.0, observations=len(real))
    fitted = replace(fitted, sharpness=fit_sharpness(single))
    if len(fused) >= LEAST_OBSERVATIONS:
        fitted = replace(
            fitted,
            fusion=round(_minimum(lambda value: _loss(replace(fitted, fusion=value), fused, _WRONG_LABELS), 0, 1), 3),
        )
    return replace(fitted, familiar=familiarity_threshold(real, fitted.factors(real.photos)))
