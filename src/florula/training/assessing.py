"""Giving a new model its estimate and its calibration, from photos that it did not learn."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from florula.answers.calibration import calibrate
from florula.answers.held_out import HeldOut
from florula.catalog.frame import Catalog
from florula.encoding.encoder import Compute
from florula.evaluation.measuring import measure, truth_of
from florula.evaluation.metrics import METRICS
from florula.model.identifier import Identifier
from florula.model.memory import Memory
from florula.model.scoring import Scored
from florula.progress import log
from florula.training.folds import MOST_HELD_OUT, cross_validate


def assess(
    identifier: Identifier, memory: Memory, validation: Catalog | None, compute: Compute, folds: int = 5, seed: int = 0
) -> tuple[Identifier, dict[str, Any]]:
    """The calibrated model, and the facts that its folder records."""
    estimate: dict[str, Any] | None = None
    held: list[HeldOut] = []
    if len(memory.recalls) == len(identifier.members):
        estimate, held = cross_validate(identifier, memory, folds, seed)
    if validation:
        learned = memory.photos["digest"].implode()
        stride = math.ceil(len(validation) / MOST_HELD_OUT)

        def held_out(scored: Scored) -> HeldOut:
            seen = scored.photos.filter(scored.photos["digest"].is_in(learned))["group"].to_numpy()
            unwanted = np.isin(scored.groups, seen) | (scored.groups % stride > 0)
            return HeldOut.of(scored.logits, np.where(unwanted, -1, truth_of(scored)), scored.effective_photos)

        found = measure(identifier, validation, memory.photos, compute, held_out)
        held += found.extracts
        known = found.species - len(found.unknown_species)
        estimate = {"method": "validation", "species_omitted": len(identifier.labels) - known}
        estimate |= {key: getattr(found, key) for key in ("observations", "species", *METRICS)}
    calibration = calibrate(held)
    if not calibration.observations:
        log.warning("Too few observations could be held out to calibrate, so probabilities are kept cautious.")
    return replace(identifier, calibration=calibration), {**memory.counts, "estimate": estimate}
