import openpyxl
import polars as pl
import pytest
from samples import rows_of

from florula.tables.reading import read_table
from florula.tables.writing import as_csv, writer_for

TABLE = pl.DataFrame({"species": ["=1+1", "@x", "-36.5", "http://a.example/"], "=id": ["007", "+A1", None, "1"]})


def test_formulas_stay_text_in_csv_and_numbers_stay_numbers():
    rows = rows_of(as_csv(TABLE).decode())
    assert [row["species"] for row in rows] == ["'=1+1", "'@x", "-36.5", "http://a.example/"]
    assert rows[1]["'=id"] == "'+A1"


def test_every_cell_of_text_is_text_in_a_workbook(tmp_path):
    writer_for(tmp_path / "t.xlsx")([TABLE], tmp_path / "t.xlsx")
    column = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in column] == [
        (s, "s", None) for s in TABLE["species"]
    ]


@pytest.mark.parametrize("name", ["t.csv", "t.XLSX", "t.jsonl", "t.parquet"])
def test_what_is_written_in_chunks_reads_back_the_same(tmp_path, name):
    writer_for(tmp_path / name)([TABLE[:1], TABLE[1:]], tmp_path / name)
    assert read_table(tmp_path / name, {"species"})[:, 1:].rows() == TABLE.rows()
