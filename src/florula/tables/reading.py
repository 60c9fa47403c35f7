"""One reader for every table: all cells as trimmed text, below whichever row is the header."""

import mmap
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from florula.errors import FlorulaError
from florula.tables import delimited
from florula.tables.columns import fold
from florula.tables.delimited import LINE
from florula.threads import cores, ordered_map

MAX_TABLE_BYTES = 8 << 30
MAX_WORKBOOK_BYTES = 1 << 30
TEXT_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".psv"}
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
TABLE_SUFFIXES = TEXT_SUFFIXES | WORKBOOK_SUFFIXES | {".parquet", ".jsonl"}

_FOOTER = re.compile(r"(grand )?totals?:?|```", re.IGNORECASE)
_PADDING = " \t\r\n\xa0\u200b\u202f\ufeff"


def read_table(path: Path, known: set[str], *, header_optional: bool = False) -> pl.DataFrame:
    """The table's `LINE` numbers and its columns, under their own headings; empty cells are null.

    The header is the early row with the most `known` (folded) headings. With `header_optional`, a table
    with none is all data, and its columns are named "0", "1", ...
    """
    if not path.is_file():
        raise FlorulaError(f"{path} does not exist.")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise FlorulaError(f"{path} is larger than the limit of {MAX_TABLE_BYTES >> 30} GB. Split it up.")
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            return from_frame(pl.read_parquet(path, glob=False))
        if suffix == ".jsonl":
            return from_frame(pl.read_ndjson(path.read_bytes(), infer_schema_length=None))
        if suffix in WORKBOOK_SUFFIXES:
            return _read_workbook(path, known, header_optional)
        if not path.stat().st_size:
            raise FlorulaError(f"{path} is empty.")
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return read_text(content, str(path), known, header_optional)
    except (pl.exceptions.PolarsError, UnicodeError) as error:
        reason = str(error).splitlines()[0]
        raise FlorulaError(f"{path} cannot be read as a table ({reason}). Save it as CSV in UTF-8.") from None


def from_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """A typed frame in the form that `read_table` gives."""

    def as_text(column: pl.Series) -> pl.Series:
        if column.dtype.is_float():  # ids turn into floats in a column with gaps
            return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
            return pl.Series([None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String)
        return column.cast(pl.String)

    body = pl.DataFrame({str(index): as_text(column) for index, column in enumerate(frame)})
    return _tidy(body.with_row_index(LINE, offset=1), frame.columns, set())


def _header_score(cells: Sequence[str | None], known: set[str]) -> int:
    return len({fold(cell) for cell in cells if cell} & known)


def _filled(cells: Sequence[str | None]) -> int:
    return sum(bool(cell and cell.strip()) for cell in cells)


def _find_header(rows: Sequence[Sequence[str | None]], known: set[str]) -> tuple[int, int, int]:
    """The header's score, the usual number of cells in a row, and the header's index."""
    widths = Counter(filter(None, map(_filled, rows)))
    usual = max(widths, key=lambda width: (widths[width] * (width > 1), width), default=0)
    # A title such as "Species" or "Source,herbarium" has fewer cells than the rows below it.
    fit = [(_header_score(row, known) if 2 * _filled(row) > usual else 0, _filled(row)) for row in rows]
    best = max(fit, default=(0, 0))
    if best[0]:
        return best[0], usual, fit.index(best)
    return 0, usual, next((index for index, row in enumerate(rows) if _filled(row) >= usual), 0)


def read_text(data: delimited.Content, name: str, known: set[str], header_optional: bool = False) -> pl.DataFrame:
    data = delimited.as_utf8(data)
    lines = delimited.first_lines(data)
    if not any(line.strip() for line in lines):
        raise FlorulaError(f"{name} is empty.")
    split = {sep: [delimited.cells_of(line, sep) for line in lines] for sep in delimited.SEPARATORS}
    found = {sep: _find_header(rows, known) for sep, rows in split.items()}
    separator = max(found, key=lambda sep: found[sep][:2])
    score, _, index = found[separator]
    rows = split[separator]
    if header_optional and not score:
        width = max(map(len, rows))
        return _tidy(delimited.parse(data, separator, 0, width, name), [str(n) for n in range(width)], known)
    headings = rows[index]
    return _tidy(delimited.parse(data, separator, index + 1, len(headings), name), headings, known)


def _read_workbook(path: Path, known: set[str], header_optional: bool) -> pl.DataFrame:
    import fastexcel

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise FlorulaError(f"{path} expands past the limit of 1 GB for a workbook. Save it as CSV.")
    try:
        book = fastexcel.read_excel(path)
        sheets = [
            book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for title in book.sheet_names
        ]
    except fastexcel.FastExcelError as error:
        raise FlorulaError(f"{path} cannot be read as a workbook: {str(error).splitlines()[0]}") from None
    found = [_find_header(sheet.head(delimited.HEADER_SEARCH_ROWS).rows(), known) for sheet in sheets]
    ranked = [(score, usual > 0) for score, usual, _ in found]
    best = ranked.index(max(ranked))
    if not ranked[best][1]:
        raise FlorulaError(f"{path} is empty.")
    if ranked[best][0] and ranked.count(ranked[best]) > 1:
        titles = ", ".join(t for t, r in zip(book.sheet_names, ranked, strict=True) if r == ranked[best])
        raise FlorulaError(f"{path} has several sheets that could be the table: {titles}. Save one by itself.")
    sheet, (score, _, index) = sheets[best], found[best]
    numbers = [str(number) for number in range(sheet.width)]
    body = sheet.rename(dict(zip(sheet.columns, numbers, strict=True))).with_row_index(LINE, offset=1)
    if header_optional and not score:
        return _tidy(body, numbers, known)
    return _tidy(body.slice(index + 1), [cell or "" for cell in sheet.row(index)], known)


def _cleaned(cells: pl.Series) -> pl.Series:
    """Only cells that begin or end in something odd are touched, which spares a large table from being copied."""
    first, last = (cells.cast(pl.Binary).bin.get(index, null_on_oob=True) for index in (0, -1))
    is_plain = (first > ord("'")) & (first < 0x80) & (last > ord(" ")) & (last < 0x80)
    odd = (cells.is_not_null() & ~is_plain.fill_null(False)).arg_true()
    if not odd.len():
        return cells
    # The second step undoes the guard that `writing` puts before a formula.
    mended = cells.gather(odd).str.strip_chars(_PADDING).str.replace(r"^'([=+\-@])", "$1").replace("", None)
    return cells.clone().scatter(odd, mended)


def _tidy(body: pl.DataFrame, headings: Sequence[str], known: set[str]) -> pl.DataFrame:
    numbers = body.columns[1:]
    if not numbers:
        return body
    body = pl.DataFrame([body[LINE], *ordered_map(_cleaned, body.select(numbers), cores())])

    titles = dict(zip(numbers, (heading.strip(_PADDING) for heading in headings), strict=True))
    is_data = pl.any_horizontal(pl.col(numbers).is_not_null())
    if again := [pl.col(n).eq_missing(title) for n, title in titles.items() if fold(title) in known]:
        is_data &= ~pl.all_horizontal(again[:2])  # the header once more, where files were joined
    kept = body.select(is_data).to_series()
    body = body if kept.all() else body.filter(kept)
    if body.height and _FOOTER.fullmatch(next(filter(None, body.row(-1)[1:]))):
        body = body.head(-1)

    names: dict[str, str] = {}
    for number, title in titles.items():
        if title or body[number].null_count() < body.height:
            name = title or f"column {int(number) + 1}"
            while name in names.values() or name == LINE:
                name += "_"  # folds to the same heading, so a repeated column counts as ambiguous
            names[number] = name
    return pl.DataFrame([body[LINE], *(body[number].alias(name) for number, name in names.items())])
