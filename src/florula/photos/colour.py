"""Any mode and colour space to 8-bit sRGB."""

import io
from contextlib import suppress
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms


def to_eight_bits(image: Image.Image) -> Image.Image:
    """In a mode that can be resampled: L, LA, RGB, RGBA or CMYK."""
    if image.mode == "F" or image.mode.startswith("I"):  # Pillow's own conversion clips at 255
        values = np.asarray(image)
        peak = np.nanmax(values)
        if image.mode.startswith("I;16"):
            full = 65535
        else:
            full = next(top for top in (1, 255, 65535, max(peak, 65535)) if not peak > top)
        scaled = np.empty(values.shape, np.uint8)
        for row in range(0, len(values), 256):
            scaled[row : row + 256] = np.nan_to_num(values[row : row + 256] * (255 / full) + 0.5).clip(0, 255)
        return Image.fromarray(scaled)
    if image.mode == "LAB":
        lab_to_rgb = ImageCms.buildTransform(ImageCms.createProfile("LAB"), _srgb(), "LAB", "RGB")
        return lab_to_rgb.apply(image)
    if image.has_transparency_data:
        return image if image.mode in {"LA", "RGBA"} else image.convert("RGBA")
    if image.mode in {"L", "RGB", "CMYK"}:
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _srgb() -> ImageCms.ImageCmsProfile:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


@lru_cache(maxsize=16)
def transform_to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    with suppress(OSError, ImageCms.PyCMSError):  # a broken profile counts as none
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "srgb" not in ImageCms.getProfileDescription(source).lower():
            # Without its one-pixel cache, a transform can be shared between threads.
            return ImageCms.buildTransform(source, _srgb(), mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    return None


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Lays transparency on white, and applies the embedded profile."""
    if image.mode in {"LA", "RGBA"}:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        image = image.convert("RGB")
    if profile and image.mode != "L" and (transform := transform_to_srgb(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")
