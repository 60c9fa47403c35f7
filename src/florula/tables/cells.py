"""Numbers, coordinates and dates, however they were typed."""

import re
from datetime import datetime, timedelta

import polars as pl

from florula.errors import FlorulaError
from florula.progress import log

MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "—", "–", "?", "\\n"]
"""What people and programs write for "no value", in lower case."""

_DEGREES = re.compile(
    r"(?P<before>[NSEW+-])?\s*(?P<degrees>\d+(?:\.\d+)?)\s*[°º]?\s*(?:(?P<minutes>\d+(?:\.\d+)?)\s*['′’]?\s*)?"
    r"""(?:(?P<seconds>\d+(?:\.\d+)?)\s*(?:["″”]|'')?\s*)?(?P<after>[NSEW])?"""
)
_CLOCK = re.compile(r"(?:^|[T ,]+)(\d{1,2}):(\d\d)(?::(\d\d))?(?:\.\d+)?\s*([AP]M)?.*$", re.IGNORECASE)
_EITHER_ORDER = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d\d)\.?")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"]


def blank_to_null(cells: pl.Series) -> pl.Series:
    distinct = cells.filter(cells.str.len_bytes() <= 4).unique()
    blanks = distinct.filter(distinct.str.to_lowercase().is_in(MISSING)).to_list()
    return cells.set(cells.is_in(blanks).fill_null(False), None) if blanks else cells


def whole_ids(cells: pl.Series) -> pl.Series:
    """Spreadsheets and data frames write the id 12 as 12.0."""
    return cells.str.replace(r"^(\d+)\.0$", "$1") if cells.str.ends_with(".0").any() else cells


def refuse_first(bad: pl.Series, cells: pl.Series, lines: pl.Series, table: str, fault: str) -> None:
    if bad.any():
        row = bad.arg_true()[0]
        raise FlorulaError(f"{table}, line {lines[row]}: {cells.name} '{cells[row] or ''}' {fault}.")


def _plain_numbers(cells: pl.Series) -> pl.Series:
    values = cells.cast(pl.Float64, strict=False)
    if values.null_count() == cells.null_count():
        return values.fill_nan(None)
    text = cells.str.replace_many([",", "−", "–", "\xa0"], [".", "-", "-", " "])
    percent = (text.str.extract(r"^(.*?) ?%$") + "e-2").cast(pl.Float64, strict=False)
    return text.cast(pl.Float64, strict=False).fill_null(percent).fill_nan(None)


def probabilities(cells: pl.Series, lines: pl.Series, table: str) -> pl.Series:
    cells = blank_to_null(cells)
    values = _plain_numbers(cells)
    bad = cells.is_not_null() & ~values.is_between(0, 1 + 1e-6).fill_null(False)
    refuse_first(bad, cells, lines, table, "is not a number from 0 to 1")
    return values


def _sexagesimal(text: str) -> float | None:
    found = _DEGREES.fullmatch(text.upper().replace(",", ".").replace("−", "-"))
    if found is None or max(float(found["minutes"] or 0), float(found["seconds"] or 0)) >= 60:
        return None
    value = float(found["degrees"]) + float(found["minutes"] or 0) / 60 + float(found["seconds"] or 0) / 3600
    return -value if {found["before"], found["after"]} & {"S", "W", "-"} else value


def degrees(cells: pl.Series, limit: int, lines: pl.Series, table: str) -> pl.Series:
    cells = blank_to_null(cells)
    values = _plain_numbers(cells)
    if odd := cells.filter(values.is_null()).drop_nulls().unique().to_list():
        read = {text: _sexagesimal(text) for text in odd}
        values = values.fill_null(cells.replace_strict(read, default=None, return_dtype=pl.Float64))
    bad = cells.is_not_null() & ~values.is_between(-limit, limit).fill_null(False)
    refuse_first(bad, cells, lines, table, f"is not in degrees from -{limit} to {limit}")
    return values


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year


def _day(text: str, day_first: bool) -> datetime:
    if found := re.fullmatch(r"(\d{4})[-/.: ]?(\d\d)[-/.: ]?(\d\d)|(\d{4})[-/.](\d\d?)[-/.](\d\d?)\.?", text):
        year, month, day = (int(part) for part in found.groups() if part)
        return datetime(year, month, day)
    if found := _EITHER_ORDER.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        return datetime(_year(found[4]), *((second, first) if day_first else (first, second)))
    if re.fullmatch(r"[1-6]\d{4}(\.\d+)?", text):  # a spreadsheet's count of days
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
    words = re.findall(r"[a-z]+", text.lower())
    months = [_MONTHS.index(word[:3]) for word in words if word[:3] in _MONTHS]
    (month,) = months or [_ROMAN.index(word) for word in words]
    day_digits, year_digits = sorted(re.findall(r"\d+", text), key=lambda digits: len(digits) == 4)
    return datetime(_year(year_digits), month + 1, int(day_digits))


def _iso(text: str, day_first: bool) -> str | None:
    try:
        moment = _day(_CLOCK.sub("", text), day_first)
        if clock := _CLOCK.search(text):
            hour = int(clock[1]) % 12 + 12 * (clock[4].upper() == "PM") if clock[4] else int(clock[1])
            moment = moment.replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0))
    except ValueError:
        return None
    return moment.isoformat().removesuffix("T00:00:00")


def dates(cells: pl.Series, table: str) -> pl.Series:
    """ISO dates, with the local time where one is given. What cannot be read for sure stays as written."""
    cells = blank_to_null(cells)
    distinct = cells.drop_nulls().unique(maintain_order=True)
    is_iso = distinct.str.contains(r"^\d{4}(-\d\d(-\d\d(T\d\d:\d\d:\d\d)?)?)?$")
    texts = distinct.filter(~is_iso).to_list()
    pairs = [found for text in texts if (found := _EITHER_ORDER.match(text))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in pairs)
    month_first = any(int(found[3]) > 12 for found in pairs)
    read: dict[str, str] = {}
    unsure = []
    for text in texts:
        orders = [day_first] if day_first != month_first else [True, False]
        readings = {iso for order in orders if (iso := _iso(text, order))}
        if len(readings) == 1:
            read[text] = readings.pop()
        else:
            unsure.append((text, "could be day first or month first" if readings else "is not a date"))
    if unsure:
        log.warning(
            "%s: %s '%s' %s, so it and %d others stay as written. Write dates as YYYY-MM-DD.",
            *(table, cells.name, *unsure[0], len(unsure) - 1),
        )
    return cells.replace(read) if read else cells
