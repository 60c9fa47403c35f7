import os
import sys

import pytest
from samples import put

from florula import FlorulaError
from florula.catalog.frame import Reading
from florula.catalog.inputs import read_catalog
from florula.catalog.observations import by_observation
from florula.catalog.selection import named_photos


def read(root, paths, *columns, level=None):
    for path in paths:
        put(root / path)
    catalog = named_photos(read_catalog(root, Reading(level), labelled=True), "not learned")
    return catalog.frame.select(columns or "species").rows()


def test_only_photos_are_photos(tmp_path):
    junk = ["a/._x.jpg", "__MACOSX/a/x.jpg", "a/.ipynb_checkpoints/x.jpg", "a/notes.txt", "docs/a.pdf"]
    assert read(tmp_path, [*junk, "a/A.JPG", "b/b.Jpeg"]) == [("a",), ("b",)]


def test_splits_observations_and_organs(tmp_path):
    paths = ["Test/Carex nigra/7/x.jpg", "train/Carex nigra/Flowers/x.jpg", "valid/Carex nigra/x.jpg"]
    assert read(tmp_path, paths, "species", "split", "observation_id", "organ") == [
        ("Carex nigra", "test", "Carex nigra/7", None),
        ("Carex nigra", "train", None, "flower"),
        ("Carex nigra", "val", None, None),
    ]


@pytest.mark.parametrize(
    "paths",
    [
        ["Site A/Acer rubrum/x.jpg", "Site B/Carex nigra/x.jpg", "Site B/Carex sp./x.jpg", "Site B/x.jpg"],
        ["2024/Bog/Acer rubrum/1/x.jpg", "Carex nigra/x.jpg", "unsorted/x.jpg"],
        ["Aceraceae/Acer/Acer rubrum/x.jpg", "Cyperaceae/Carex/Carex nigra/x.jpg"],
        ["Acer/rubrum/x.jpg", "Carex/nigra/x.jpg"],
        ["Acer rubrum/Acer rubrum 2/x.jpg", "Carex nigra/by the pond/x.jpg", "_review/Salix alba/x.jpg"],
    ],
)
def test_the_level_with_the_names_is_the_species(tmp_path, paths):
    assert read(tmp_path, paths) == [("Acer rubrum",), ("Carex nigra",)]


def test_everyday_names_above_numbered_observations(tmp_path):
    assert read(tmp_path, ["daisy/obs1/x.jpg", "oak/obs1/x.jpg"]) == [("daisy",), ("oak",)]


@pytest.mark.parametrize("tops", [("Site A", "Site B"), ("bog", "meadow")])
def test_an_unclear_tree_shows_its_readings(tmp_path, tops):
    paths = [f"{top}/{name}/x.jpg" for top in tops for name in ("daisy", "oak")]
    with pytest.raises(FlorulaError, match=f"--species-level 1: {tops[0]}.*\n.*--species-level 2: daisy, oak"):
        read(tmp_path, paths)
    assert read(tmp_path, paths, level=2) == [("daisy",), ("oak",)] * 2


def test_photos_that_name_no_species_are_listed(tmp_path, caplog):
    assert read(tmp_path, ["Carex sp./x.jpg", "loose.jpg", "oak/x.jpg"]) == [("oak",)]
    assert "Carex sp. (1" in caplog.text
    assert "loose.jpg" in caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and file names that are not text")
def test_a_link_loop_ends_and_any_file_name_is_reachable(tmp_path):
    put(tmp_path / "a" / os.fsdecode(b"caf\xe9.jpg"), b"here")
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    catalog = read_catalog(tmp_path, labelled=False)
    assert [source.read_bytes() for source in catalog.sources(catalog.frame)] == [b"here"]


def test_wildcards_are_expanded_but_a_real_name_comes_first(tmp_path):
    for name in ("a.jpg", "b.jpg", "[a].jpg", "notes.txt"):
        put(tmp_path / name)
    assert len(read_catalog(tmp_path / "*", labelled=False)) == 3
    assert read_catalog(tmp_path / "[a].jpg", labelled=False).frame["path"].to_list() == [str(tmp_path / "[a].jpg")]


@pytest.mark.parametrize(("group", "expected"), [(None, [0, 1, 2]), ("folder", [0, 0, 1]), ("all", [0, 0, 0])])
def test_grouping(tmp_path, group, expected):
    for name in ("a/1.jpg", "a/2.jpg", "b/1.jpg"):
        put(tmp_path / name)
    assert by_observation(read_catalog(tmp_path, labelled=False), group).frame["group"].to_list() == expected
