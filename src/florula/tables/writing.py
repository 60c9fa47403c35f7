"""Result tables, written a chunk at a time, with users' text kept as text."""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from florula.errors import FlorulaError

_SHEET_ROWS = 1_048_576


def _inert(cells: pl.Series) -> pl.Series:
    """Puts an apostrophe before what a spreadsheet would run as a formula. Numbers are left alone."""
    risky = cells.str.contains(r"^[=+\-@\t\r]") & ~cells.str.contains(r"^[+-]?[\d.,]*([eE][+-]?\d+)?$")
    return ("'" + cells).zip_with(risky.fill_null(False), cells).alias(cells.name)


def as_csv(table: pl.DataFrame, header: bool = True, separator: str = ",") -> bytes:
    safe = pl.DataFrame([_inert(column) if column.dtype == pl.String else column for column in table])
    safe.columns = _inert(pl.Series(table.columns)).to_list()
    return safe.write_csv(include_header=header, separator=separator).encode()


def _csv(chunks: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(as_csv(chunk, header=index == 0) for index, chunk in enumerate(chunks))


def _jsonl(chunks: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for chunk in chunks:
            file.write(chunk.write_ndjson().encode())


def _parquet(chunks: Iterable[pl.DataFrame], path: Path) -> None:
    with TemporaryDirectory(dir=path.parent) as folder:
        parts = []
        for index, chunk in enumerate(chunks):
            parts.append(Path(folder, f"{index}.parquet"))
            chunk.write_parquet(parts[-1])
        pl.scan_parquet(parts, glob=False).sink_parquet(path)


def _xlsx(chunks: Iterable[pl.DataFrame], path: Path) -> None:
    from xlsxwriter import Workbook

    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as book:
        sheet, row = None, 0
        for chunk in chunks:
            for values in chunk.iter_rows() if chunk.height else [()]:
                if sheet is None or row == _SHEET_ROWS:
                    sheet, row = book.add_worksheet(), 1
                    sheet.freeze_panes(1, 0)
                    sheet.set_column(0, chunk.width - 1, 22)
                    bold = book.add_format({"bold": True})
                    for column, heading in enumerate(chunk.columns):
                        sheet.write_string(0, column, heading, bold)
                for column, value in enumerate(values):
                    (sheet.write_string if isinstance(value, str) else sheet.write)(row, column, value)
                row += 1


_WRITERS = {".csv": _csv, ".xlsx": _xlsx, ".jsonl": _jsonl, ".parquet": _parquet}


def writer_for(path: Path) -> Callable[[Iterable[pl.DataFrame], Path], None]:
    if path.suffix.lower() not in _WRITERS:
        raise FlorulaError(f"{path} must end in one of {', '.join(_WRITERS)}, which chooses its format.")
    return _WRITERS[path.suffix.lower()]
