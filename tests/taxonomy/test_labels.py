import polars as pl

from florula.catalog.frame import conform
from florula.taxonomy.labels import Labels


def rows(species, **columns):
    return conform(pl.DataFrame({"species": species, **columns}))


def test_the_commonest_spelling_names_the_class():
    labels = Labels.from_rows(rows(["mentha_x_piperita", "Mentha × piperita", "Mentha × piperita", "Acer rubrum"]))
    assert labels.table.select("species", "genus").rows() == [("Acer rubrum", "Acer"), ("Mentha × piperita", "Mentha")]
    assert labels.index_of(rows(["Mentha x piperita L.", "Salix alba", "acer rubrum"])).tolist() == [1, -1, 0]


def test_homonyms_with_different_ids_are_two_classes(caplog):
    given = rows(["Lactuca virosa L.", "Lactuca virosa Habl."], class_id=["1", "2"])
    labels = Labels.from_rows(given)
    labels.report_spellings(given["species"])
    assert "separate classes" in caplog.text
    asked = rows(["Lactuca virosa", "Lactuca virosa Habl.", "1"], class_id=["2", None, "1"])
    assert labels.index_of(asked).tolist() == [1, 1, 0]


def test_blank_families_are_not_pooled_but_a_genus_shares_its_own():
    species = ["Acer rubrum", "Carex flava", "Carex nigra", "pink primrose"]
    labels = Labels.from_rows(rows(species, family=[None, "CYPERACEAE", None, None]))
    names, members = labels.groups("family")
    assert (names, members.tolist()) == (["Cyperaceae"], [-1, 0, 0, -1])


def test_a_known_genus_vouches_for_an_odd_epithet_and_is_itself_no_species():
    labels = Labels.from_rows(rows(["Prunus avium", "Prunus mahaleb", "Prunus"]))
    assert labels.table.select("species", "genus").rows() == [("Prunus avium", "Prunus"), ("Prunus mahaleb", "Prunus")]
