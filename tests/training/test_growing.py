import io
import logging
import shutil

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import Base
from samples import SPECIES, encoded, plant, plant_folder, put

import florula
from florula import FlorulaError
from florula.encoding.encoder import Compute
from florula.model import memory
from florula.model.scoring import score_photos
from florula.training.referencing import most_representative

A, B, C, D, E = SPECIES
PHOTOS = [plant(name, 300) for name in SPECIES]


def logits(model):
    identifier = model.folder.identifier
    return score_photos(identifier, PHOTOS, [None] * 5, np.arange(5), Compute())[1].logits


@pytest.fixture
def data(flora, tmp_path):
    return shutil.copytree(flora / "train", tmp_path / "data")


@pytest.fixture(params=["whole memory", "sampled memory"])
def start(request, model, flora, recipe, monkeypatch):
    if request.param == "whole memory":
        return model
    monkeypatch.setattr(memory.rows_to_keep, "__defaults__", (6,))
    return florula.train(flora, recipe=recipe)


def test_adding_equals_training_on_everything(start, data, recipe, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    new = plant_folder(tmp_path / "new", {A: 9, D: 4})  # eight of A are known
    grown = start.add(new)
    assert (grown.species, grown.photos) == ([A, D, B, C], 29)
    assert "8 photos are already learned" in caplog.text
    assert logits(grown) == pytest.approx(logits(florula.train([data, new], recipe=recipe)), abs=0.02)
    assert len(grown.references(D)) >= 1


def test_a_learned_photo_with_a_new_label_moves(start, data, recipe, tmp_path, caplog):
    for number in range(3):
        moved = (data / A / f"{number}.jpg").rename(data / B / f"was-a-{number}.jpg")
        put(tmp_path / "fix" / B / moved.name, moved.read_bytes())
    grown = start.add(tmp_path / "fix")
    assert f"from {A} to {B}" in caplog.text
    assert grown.photos == 24
    assert logits(grown) == pytest.approx(logits(florula.train(data, recipe=recipe)), abs=0.02)


def test_removing_equals_never_having_learned(model, data, recipe):
    shutil.rmtree(data / B)
    smaller = model.add(remove="carex nigra")
    assert (smaller.species, smaller.references(B), smaller.info()["calibration"]["observations"]) == ([A, C], {}, 16)
    assert logits(smaller) == pytest.approx(logits(florula.train(data, recipe=recipe)), abs=0.02)


def test_renaming_merges_swaps_and_keeps_the_old_name_as_a_synonym(model, flora):
    assert model.add(rename={B: A}).identify(PHOTOS[:3])["species_1"].to_list() == [A, A, C]
    assert model.add(rename={A: B, B: A}).identify(PHOTOS[:3])["species_1"].to_list() == [B, A, C]
    renamed = model.add(rename={A: E})
    assert renamed.folder.labels.table["genus"].to_list() == ["Carex", "Salix", "Viola"]
    assert renamed.evaluate(flora).top1 == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"remove": [A, B]}, "fewer than two"),
        ({"remove": [E]}, "no species 'Salix"),
        ({"rename": {A: "unknown"}}, "--remove"),
        ({}, "nothing to add"),
    ],
)
def test_refusals(model, change, message):
    with pytest.raises(FlorulaError, match=message):
        model.add(**change)


def test_a_softmax_model_is_refused_with_a_remedy_that_works(softmax_model, flora):
    with pytest.raises(FlorulaError, match="--set start_from="):
        softmax_model.add(flora)
    assert florula.train(flora, settings={"start_from": softmax_model.path}).add(remove=[A]).species == [B, C]


def test_references_stand_for_each_kind_of_photo():
    leaves_and_a_flower = np.array([[1, 0.1], [1, 0], [1, -0.1], [1, 0.05], [0, 1]], np.float32)
    assert 4 in most_representative(leaves_and_a_flower, 2)


def test_references_are_stripped_bounded_optional_and_named_in_answers(tmp_path, recipe):
    exif = Image.Exif()
    exif[Base.Artist] = "a secret"
    for name in (A, B):
        for seed in range(3):
            put(tmp_path / name / f"{seed}.jpg", encoded(plant(name, seed, (900, 700)), exif=exif))
    model = florula.train(tmp_path, recipe=recipe)
    assert [Image.open(io.BytesIO(kept)).size for kept in model.references(A).values()] == [(192, 149)] * 3
    assert not any(b"a secret" in path.read_bytes() for path in model.path.rglob("*.*"))
    assert [names.split("|")[0] for names in model.identify(tmp_path / A)["similar_references"]] == [
        "0.jpg",
        "1.jpg",
        "2.jpg",
    ]
    assert florula.train(tmp_path, recipe=recipe, settings={"reference_photos": 0}).info()["references"] == 0
    assert 0 < florula.train(tmp_path, recipe=recipe, settings={"reference_megabytes": 0.005}).info()["references"] < 6
