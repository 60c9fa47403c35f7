"""Stand-ins for phone photos: real ones enlarged to 12 megapixels, with noise so that they pack as a camera's do."""

import io

import numpy as np
import pillow_heif
from harness import WORK, rows_of, table_of, write_rows
from PIL import Image


def _encoded(path, size, kind):
    image = Image.open(path).convert("RGB")
    if size:
        noise = np.random.default_rng(0).integers(-7, 8, (*size[::-1], 1), np.int16)
        image = Image.fromarray((np.asarray(image.resize(size)) + noise).clip(0, 255).astype(np.uint8))
    file = io.BytesIO()
    if kind == "heic":
        pillow_heif.from_pillow(image).save(file, quality=45, enc_params={"preset": "ultrafast"}, tile_size=512)
    else:
        image.save(file, "JPEG", quality=92)
    return file.getvalue()


def photo_table(count, kind="jpg", size=(3024, 4032)):
    """Four pictures over and over, each copy with different last bytes."""
    folder = WORK / f"{kind}-{size[0] if size else 'small'}"
    paths = [folder / f"{number}.{kind}" for number in range(count)]
    if not paths[-1].exists():
        folder.mkdir(exist_ok=True)
        pictures = [_encoded(row["path"], size, kind) for row in rows_of(table_of("santa-cruz", "test"))[:400:100]]
        for number, path in enumerate(paths):
            path.write_bytes(pictures[number % 4] + b"\0\0\0\x0cfree" + number.to_bytes(4))
    return write_rows(folder / f"{count}.csv", [{"path": path} for path in paths])
