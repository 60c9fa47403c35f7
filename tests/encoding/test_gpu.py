import sys

import numpy as np
import pytest
import torch
from PIL import Image
from PIL.ExifTags import Base
from samples import SPECIES, encoded, plant

import florula
from florula.encoding import encoder
from florula.encoding.backbones import load_backbone
from florula.encoding.feeding import batches_in_processes
from florula.encoding.pipeline import batches_on_threads
from florula.encoding.spec import Backbone
from florula.encoding.unpacking import unpacked
from florula.photos.views import View

DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
needs_gpu = pytest.mark.skipif(DEVICE is None, reason="there is no GPU")
PHOTOS = [b"junk" if seed == 7 else encoded(plant(SPECIES[seed % 3], seed + 300)) for seed in range(40)]


@pytest.mark.skipif(sys.platform != "linux", reason="the decoding processes are forked")
def test_processes_decode_as_threads_do():
    view = View(16, ten_crop=0.8)
    pairs = zip(
        batches_in_processes(PHOTOS, view, None, 3, in_use=1), batches_on_threads(PHOTOS, view, None, 3), strict=True
    )
    assert [
        (ours.photos == theirs.photos, np.array_equal(ours.pixels, theirs.pixels)) for (ours, _), theirs in pairs
    ] == [(True, True)] * 14


@pytest.mark.skipif(sys.platform != "linux", reason="the decoding processes are forked")
@pytest.mark.parametrize("fit", ["centre", "squash"])
def test_jpegs_left_packed_come_out_as_the_decoder_gives_them(fit):
    """On the GPU where there is one; torchvision runs the same code on a CPU."""
    turned = Image.Exif()
    turned[Base.Orientation] = 6
    awkward = [PHOTOS[0][:-300], encoded(plant(SPECIES[0], 1), exif=turned), encoded(plant(SPECIES[1], 1), "PNG")]
    photos = [PHOTOS[1], *awkward, encoded(plant(SPECIES[2], 1, (60, 100))), PHOTOS[2]]
    view = View(48, fit)
    ((batch, packed),) = batches_in_processes(photos, view, None, 6, 1, leave_packed=True)
    assert list(packed) == [0, 4, 5]
    ours, (theirs,) = (
        unpacked(batch, packed, view, "cuda" if DEVICE == "cuda" else "cpu"),
        batches_on_threads(photos, view, None, 6),
    )
    assert [(photo.digest, photo.error) for photo in ours.photos] == [
        (photo.digest, photo.error) for photo in theirs.photos
    ]
    assert np.abs(ours.pixels.cpu().numpy() - theirs.pixels.astype(int)).mean(axis=(1, 2, 3)).max() < 2


def test_the_lean_class_token_is_the_whole_networks(backbone):
    pixels = torch.tensor(View(64).arrays(plant(SPECIES[0], 1)))
    lean, whole = (
        load_backbone(Backbone(str(backbone), 64, pooling))(pixels).chunk(2, dim=1)[0] for pooling in ("lean", "tokens")
    )
    assert torch.cosine_similarity(lean, whole).item() == pytest.approx(1, abs=1e-5)


@needs_gpu
@pytest.mark.parametrize("least_for_processes", [1, 1000])
def test_a_gpu_gives_the_cpus_answers(model, monkeypatch, least_for_processes):
    monkeypatch.setattr(encoder, "_PHOTOS_THAT_REPAY_PROCESSES", least_for_processes)
    there, here = (model.identify(PHOTOS, device=device, cache=False) for device in (DEVICE, "cpu"))
    assert there["species_1"].to_list() == here["species_1"].to_list()
    assert (there["probability_1"] - here["probability_1"]).abs().max() < 0.05


@needs_gpu
@pytest.mark.parametrize("recipe_name", ["default", "neuon-2023", "finetune"])
def test_a_model_trained_on_a_gpu_answers_on_a_cpu(flora, quick, recipe_name):
    settings = quick | {"mixed_precision": True, "epochs": 0 if recipe_name == "default" else 10}
    assert (
        florula.train(flora, recipe=recipe_name, settings=settings, device=DEVICE).evaluate(flora, device="cpu").top1
        == 1
    )


@needs_gpu
def test_scoring_on_a_gpu():
    from florula.encoding.gpu import product_on

    matrix, queries = np.random.default_rng(0).normal(size=(2, 50, 16)).astype(np.float32)
    assert product_on(DEVICE, matrix)(queries) == pytest.approx(queries @ matrix.T, abs=1e-4)
