import numpy as np
from PIL import Image

from florula.photos.views import View, crop_boxes


def test_centre_drops_the_sides_and_squash_keeps_them():
    pixels = np.zeros((40, 120, 3), np.uint8)
    pixels[:, 30:90] = 255
    image = Image.fromarray(pixels)
    assert View(20).arrays(image).min() == 255
    assert View(20, "squash").arrays(image)[0, 10, [0, 10, 19], 0].tolist() == [0, 255, 0]


def test_ten_crop_boxes_are_260_of_299():
    expected = [(0, 0, 260, 260), (39, 0, 299, 260), (0, 39, 260, 299), (39, 39, 299, 299), (19, 19, 279, 279)]
    assert crop_boxes(299, round(299 * 0.87)) == expected


def test_ten_crops_are_five_and_their_mirrors():
    across, down = np.meshgrid(np.arange(200), np.arange(200))
    image = Image.fromarray(np.dstack([across, down, down]).astype(np.uint8))
    crops = View(200, "squash", 0.5).arrays(image)
    assert crops.shape == (10, 200, 200, 3)
    first = [[0, 0], [100, 0], [0, 100], [100, 100], [50, 50]]
    assert crops[:, 0, 0, :2].tolist() == first + [[x + 99, y] for x, y in first]
