import csv
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from florula.taxonomy.names import parse_name


@pytest.mark.parametrize(
    ("genus", "spellings"),
    [
        (
            "Mentha",
            ["Mentha × piperita", "Mentha ×piperita", "Mentha x piperita", "mentha_x_piperita", "Mentha X piperita L."],
        ),
        (
            "Carex",
            ["Carex nigra", "CAREX NIGRA", "Carex Nigra", " carex  nigra", "Carex nigra (L.) Reichard", "carex-nigra"],
        ),
        ("Carex", ["Carex nigra subsp. juncea", "Carex nigra ssp. juncea (Fr.) Soó"]),
        ("Salix", ["Salix alba × fragilis", "Salix alba x Salix fragilis"]),
        ("Xanthium", ["Xanthium strumarium", "xanthium_strumarium"]),
        (None, ["Érable", unicodedata.normalize("NFD", "Érable"), "érable"]),
    ],
)
def test_spellings_of_one_name_meet(genus, spellings):
    assert len({parse_name(spelling).key for spelling in spellings}) == 1
    assert {parse_name(spelling).genus for spelling in spellings} == {genus}


def test_different_taxa_stay_apart():
    labels = [
        "Carex nigra",
        "Carex nigra subsp. juncea",
        "Carex nigra agg.",
        "Carex nigra 2",
        "Rosa 'Peace'",
        "Rosa 'Iceberg'",
        "Tomato leaf Mold",
        "Tomato leaf Spot",
        "2",
        "02",
        "Salix alba",
        "Salix alba × fragilis",
    ]
    assert len({parse_name(label).key for label in labels}) == len(labels)


@pytest.mark.parametrize(
    "label", ["pink primrose", "Pink primrose", "black-grass", "California poppy", "Common crocus", "Site A", "007",
              "St. John's wort", "Virginia creeper", "Other-leaved pondweed", "spurge", "Miscanthus"]
)  # fmt: skip
def test_other_labels_are_species_with_no_genus(label):
    assert parse_name(label)[1:] == (None, True)


@pytest.mark.parametrize(
    "label", ["unknown", "Unsorted", "Unknown 2", "Carex sp.", "carex_sp", "Carex spp.", "Carex sp. 1", "cf.",
              "Carex cf. nigra", "cf. Carex nigra", "Carex aff. nigra", "Carex nigra?", "Poaceae indet.", "NA"]
)  # fmt: skip
def test_labels_that_name_no_species(label):
    assert not parse_name(label).is_species


@given(st.text(alphabet="abcxe ×_.()L-é'", max_size=25))
def test_padding_underscores_and_accents_never_change_a_name(label):
    assert parse_name(f" {unicodedata.normalize('NFD', label).replace(' ', '_')} ") == parse_name(label)


def test_real_scientific_names_keep_their_genus_and_real_common_names_get_none(shared):
    with (shared / "formats/plantclef2022-species.csv").open(encoding="utf-8") as file:
        names = [row["species name"] for row in csv.DictReader(file)][::20]
    assert all(parse_name(name).is_species for name in names)
    for spellings in (names, [" ".join(name.split()[:2]) for name in names]):
        assert sum(parse_name(name).genus == name.split()[0] for name in spellings) > 0.99 * len(names)
    with (shared / "photos/colorado/train.csv").open(encoding="utf-8") as file:
        common = {row["common_name"] for row in csv.DictReader(file)}
    assert sum(parse_name(name).genus is not None for name in common) < 0.03 * len(common)
