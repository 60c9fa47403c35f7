"""The one error that Florula raises on purpose."""

from collections.abc import Iterable
from itertools import islice


class FlorulaError(Exception):
    """Refused input. The message names the cause and the remedy, and is shown with no traceback."""


def some(items: Iterable[object], total: int, most: int = 5) -> str:
    """The first few of `total` items, for a message."""
    shown = ", ".join(str(item) for item in islice(items, most))
    return shown if total <= most else f"{shown} and {total - most:,} more"
