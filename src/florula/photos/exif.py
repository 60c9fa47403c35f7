"""When and where a photo was taken."""

import math
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

DRAWN_MARK = "Drawn by Florula"
"""The EXIF Software tag of the demo's leaves, which must never calibrate a graph."""


class Capture(NamedTuple):
    observed_on: str | None = None
    latitude: float | None = None
    longitude: float | None = None


def _degrees(parts: Any, side: Any, limit: int) -> float:
    value = sum(float(part) / 60**index for index, part in enumerate(parts))
    if not math.isfinite(value) or value > limit:
        raise ValueError
    return round(-value if str(side).strip("\0 ").upper() in {"S", "W"} else value, 7)


def capture_of(exif: Image.Exif) -> Capture:
    """Cameras write all manner of broken tags; those count as absent."""
    capture = Capture()
    with suppress(Exception):
        stamp = exif.get_ifd(IFD.Exif).get(Base.DateTimeOriginal) or exif[Base.DateTimeOriginal]
        capture = Capture(datetime.strptime(stamp[:19], "%Y:%m:%d %H:%M:%S").isoformat())
    with suppress(Exception):
        gps = exif.get_ifd(IFD.GPSInfo)
        latitude = _degrees(gps[GPS.GPSLatitude], gps.get(GPS.GPSLatitudeRef), 90)
        longitude = _degrees(gps[GPS.GPSLongitude], gps.get(GPS.GPSLongitudeRef), 180)
        if latitude or longitude:  # phones with no fix write 0, 0
            capture = Capture(capture.observed_on, latitude, longitude)
    return capture
