"""Florula turns labelled plant photos into a species identifier, measures it honestly and runs it."""

from florula.api.model import Model
from florula.api.verbs import demo, info, load, train
from florula.errors import FlorulaError
from florula.version import __version__

__all__ = ["FlorulaError", "Model", "__version__", "demo", "info", "load", "train"]
