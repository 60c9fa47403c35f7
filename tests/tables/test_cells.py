import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from florula import FlorulaError
from florula.tables import cells

LINE = pl.Series([7])


@pytest.mark.parametrize(
    "text",
    ["2024-03-18", "2024/3/18", "18.03.2024", "18/3/24", "3/18/2024", "18 March 2024", "Mar 18, 2024", "18-Mar-24",
     "18.iii.2024", "20240318", "45369", "2024-03-18 00:00:00", "Monday, March 18th 2024"],
)  # fmt: skip
def test_date_spellings(text):
    assert cells.dates(pl.Series([text]), "t").to_list() == ["2024-03-18"]


@pytest.mark.parametrize("text", ["2024:03:18 14:05:00", "3/18/2024 2:05 PM", "2024-03-18T14:05:00+02:00"])
def test_local_times_are_kept(text):
    assert cells.dates(pl.Series([text]), "t").to_list() == ["2024-03-18T14:05:00"]


def test_one_clear_date_settles_the_order_of_its_column():
    assert cells.dates(pl.Series(["01/02/2024", "13/02/2024"]), "t")[0] == "2024-02-01"
    assert cells.dates(pl.Series(["01/02/2024", "02/13/2024"]), "t")[0] == "2024-01-02"


def test_an_ambiguous_date_is_not_guessed(caplog):
    assert cells.dates(pl.Series(["01/02/2024"]), "t").to_list() == ["01/02/2024"]
    assert "day first or month first" in caplog.text


@given(st.dates().filter(lambda day: day.year > 1700), st.sampled_from(["%d.%m.%Y", "%Y/%m/%d", "%d %B %Y"]))
def test_any_date_is_read_back(day, spelling):
    assert cells.dates(pl.Series([day.strftime(spelling)]), "t")[0] == day.isoformat()


@pytest.mark.parametrize("text", ["-36.5", "-36,5", "−36.5", "36.5 S", "S 36.5°", "36°30'S", "36°30′0″S"])
def test_coordinate_spellings(text):
    assert cells.degrees(pl.Series([text]), 90, LINE, "t").to_list() == [-36.5]


@pytest.mark.parametrize("text", ["136.5", "north", "36°75'"])
def test_impossible_coordinates_are_refused_by_line(text):
    with pytest.raises(FlorulaError, match="line 7"):
        cells.degrees(pl.Series([text]), 90, LINE, "t")


def test_probability_spellings():
    found = cells.probabilities(pl.Series(["0.7", "0,7", "70%", "7e-1", "NA"]), pl.Series(range(5)), "t")
    assert found.to_list() == [0.7, 0.7, 0.7, 0.7, None]
