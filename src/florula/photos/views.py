"""How a photo becomes the square arrays that a network takes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Fit = Literal["centre", "squash"]
Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class View:
    size: int
    fit: Fit = "centre"
    """The centre square, or the whole frame squashed to a square."""
    ten_crop: float = 0.0
    """If above 0, ten crops are taken, each with this share of the square's side."""
    zoom: float = 1.0
    """The share of each side that is kept, around the centre."""

    @property
    def count(self) -> int:
        return 10 if self.ten_crop else 1

    @property
    def side(self) -> int:
        """The least side that a photo must be decoded at."""
        return round(self.size / self.zoom)

    def box(self, width: int, height: int) -> tuple[float, float, float, float]:
        across, down = (self.zoom * (min(width, height) if self.fit == "centre" else side) for side in (width, height))
        return (width - across) / 2, (height - down) / 2, (width + across) / 2, (height + down) / 2

    def square(self, image: Image.Image) -> Image.Image:
        return image.resize((self.size, self.size), Image.Resampling.BICUBIC, self.box(*image.size))

    def arrays(self, image: Image.Image) -> Pixels:
        """[count, size, size, 3]. Ten crops are the four corners and the centre, then their mirrors."""
        square = self.square(image)
        if not self.ten_crop:
            return np.array(square)[None]
        boxes = crop_boxes(self.size, round(self.size * self.ten_crop))
        crops = np.array([square.crop(box).resize(square.size, Image.Resampling.BILINEAR) for box in boxes])
        return np.concatenate([crops, crops[:, :, ::-1]])


def sketch_of(image: Image.Image) -> bytes:
    """8 x 8 grey values: enough to tell whether two photos have the same composition."""
    return image.resize((8, 8), Image.Resampling.BOX).convert("L").tobytes()


def is_grey(pixels: Pixels) -> bool:
    """By its pixels, since sketches and maps are often saved as RGB."""
    return bool(np.abs(pixels[..., :2].astype(np.int16) - pixels[..., 1:]).max() <= 3)


def crop_boxes(size: int, crop: int) -> list[tuple[int, int, int, int]]:
    far = size - crop
    corners = [(0, 0), (far, 0), (0, far), (far, far), (far // 2, far // 2)]
    return [(left, top, left + crop, top + crop) for left, top in corners]
