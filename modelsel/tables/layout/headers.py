"""Finding the row that names the columns, and the rows of units below it."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, takewhile

import numpy as np

from modelsel.tables.formats.grid import DATE, NUMBER, WORD, shape_of
from modelsel.tables.layout.body import Body
from modelsel.tables.values.numerals import read_numeral

_ROWS_SEARCHED, _CELLS_SEARCHED = 150, 2000
_LONGEST_DETAILS = 20
_EXPORT_DETAIL = re.compile(r".*[:=]|(?:exported|generated|created|printed|downloaded|prepared) \w+", re.IGNORECASE)
_DETAIL_KEY = re.compile(r"title|source|author|report|project|operator|instrument|user|file|export.*", re.IGNORECASE)
_LAST_KEY = re.compile(r".*(?:notes?|units?|source|comments?|frequency):?", re.IGNORECASE)
_SYMBOL = (
    r"(?:[kMGmcdµμunh]?(?:g|m|s|l|L|Pa|W|Wh|J|V|A|N|Hz|mol|M|bar|B|cal)|°\s?[CFK]?|deg\w*|[CFKth]|%|‰|[$€£¥]|USD|EUR|GBP"
    r"|pp[mb]|rpm|mp[gh]|psi|hp|lbs?|oz|ft|in|mi|ha|mmHg|AU|a\.u\.|min|sec|hrs?|yrs?"
    r"|(?i:units?|years?|months?|days?|hours?|minutes?|seconds?|percent|counts?|dollars?|euros?|inches|feet))"
    r"\^?-?[23²³]?"
)
_UNIT = re.compile(rf"[(\[].*[)\]]|(?:1/)?{_SYMBOL}(?:[/·* ]{_SYMBOL})*")


def find_top(body: Body, rows: np.ndarray) -> int:
    """The position in `rows` of the table's first row, be it names or data."""
    searched = rows[:_ROWS_SEARCHED].tolist()
    top = next((at for at, row in enumerate(searched) if body.is_wide(row)), 0)
    data_rows = 0
    for at in range(top + 1, len(searched)):
        row = searched[at]
        could_name = body.is_wordy(row) or (data_rows < 3 and _is_axis(body, row, rows[at + 1 :]))
        if body.is_wide(row) and could_name and _is_preamble(body, searched[top:at], row, len(rows) - at - 1):
            top, data_rows = at, 0
        data_rows += body.is_data(row)
        if data_rows > max(4, _CELLS_SEARCHED // body.width):
            break
    return top


def count_details(body: Body, rows: np.ndarray) -> int:
    """How many lines of a key and its value open a table of two columns that has no names; 0 if it is no such table."""
    if body.width != 2 or 1 not in body.numeric:
        return 0
    grid = body.grid
    keyed = list(takewhile(lambda row: not re.search(r"\d", grid.cells(row)[0]), rows[:_LONGEST_DETAILS].tolist()))
    values = [shape[1] for shape in map(grid.shape, keyed) if len(shape) > 1 and shape[0] == WORD]
    if not 2 < len(keyed) < min(len(rows), _LONGEST_DETAILS) or values.count(WORD) <= max(1, values.count(NUMBER)):
        return 0
    if grid.widths[rows[: len(keyed) + 1]].max() > 2:
        return 0
    first, last = (grid.cells(row)[0] for row in (keyed[0], keyed[-1]))
    ends_in_names = body.is_wide(keyed[-1]) and body.is_wordy(keyed[-1]) and not _LAST_KEY.fullmatch(last)
    return len(keyed) if (len(keyed) > 3 or _DETAIL_KEY.fullmatch(first)) and not ends_in_names else 0


def names_only_the_labels(body: Body, row: int) -> bool:
    """Whether the row is like the "Date,," that pandas writes under a header of several rows."""
    return body.grid.shape(row).rstrip() == WORD and body.grid.widths[row] == body.width > 1


def is_header(body: Body, row: int, below: np.ndarray) -> bool:
    letters, shape = body.in_numeric_columns(row), body.grid.shape(row)
    if not letters:
        return WORD in shape
    if body.is_wordy(row) or _is_axis(body, row, below):
        return True
    if WORD not in letters:
        return False
    # A word among numbers is a name, unless those numbers look just like the data under them.
    values, lowest, highest = _with_ranges(body, row, below)
    return len(values) == 0 or bool(np.mean((lowest <= values) & (values <= highest)) <= 0.5)


def is_subheader(body: Body, row: int) -> bool:
    """Whether a row just under the names holds units or more names."""
    words = _words_over_numbers(body, row)
    letters = body.in_numeric_columns(row)
    # One word in every place is a mark for no value, unless the row has no label either.
    has_label = body.grid.shape(row).count(WORD) > len(words)
    are_names = len(set(words)) > 1 or (len(words) > 1 and not has_label and len(body.dense) > len(letters))
    return is_units(body, row) or (are_names and NUMBER not in letters and DATE not in letters)


def is_units(body: Body, row: int) -> bool:
    words = [word for word in _words_over_numbers(body, row) if word not in ("-", "–")]
    return body.is_wordy(row) and 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) >= max(1, len(words))


def names_in_comment(cells: list[str], width: int) -> list[str] | None:
    """The names in a comment such as "# x y", if it has one for each column."""
    names = [cells[0].lstrip("#").strip(), *cells[1:]]
    if not names[0]:
        names = names[1:] if len(names) > width else cells
    is_remark = any(name.endswith(":") for name in names) or (width == 1 and " " in "".join(names))
    return names if len(names) == width and shape_of(names[:1]) == WORD and not is_remark else None


def completed_names(body: Body, names: list[str], neighbour: int) -> list[str]:
    """A header of two rows: its other row names the columns that `names` leaves blank or cannot tell apart."""
    others, shape = body.grid.cells(neighbour), body.grid.shape(neighbour)
    filled = [cell for cell in others if cell]
    is_detail = bool(filled and (_EXPORT_DETAIL.fullmatch(filled[0]) or _DETAIL_KEY.fullmatch(filled[0])))
    if len(others) < len(names) or shape.count(WORD) < 2 or (is_detail and len(filled) == 2):
        return names
    counts = Counter(names)
    spanning: Iterable[str] = accumulate(others, lambda left, cell: cell or left)
    return [
        f"{group} {name}".strip() if name and counts[name] > 1 else name or other
        for name, other, group in zip(names, others, spanning, strict=False)
    ]


def _words_over_numbers(body: Body, row: int) -> list[str]:
    cells, shape = body.grid.cells(row), body.grid.shape(row)
    return [cell for column, cell in enumerate(cells) if shape[column] == WORD and column in body.numeric]


def _is_preamble(body: Body, above: list[int], row: int, rows_below: int) -> bool:
    """Whether the rows `above` are titles or export details, so that `row` starts the table."""
    first, names = ([cell for cell in body.grid.cells(at) if cell] for at in (above[0], row))
    data_above = sum(map(body.is_data, above[1:]))
    if first == names or rows_below == 0:
        return False
    if _follows_prose(body, above, row):
        return True
    if max(map(body.filled, above)) < body.filled(row) or (first and _EXPORT_DETAIL.fullmatch(first[0])):
        # Names under a spanning title fill more columns than it does, but so may units under names.
        return not (is_units(body, row) and len(first) > len(names) / 2 and any(map(_has_symbol, names)))
    if not body.is_wordy(row):
        return False
    is_set_off = body.follows_gap(row)
    several_words = body.in_numeric_columns(row).count(WORD) > 1
    if data_above:
        last = [cell for cell in body.grid.cells(above[-1]) if cell]
        if several_words and body.is_wordy(above[-1]) and _spans_groups(last) and len(set(names)) == len(names):
            return data_above < rows_below and len(above) <= _LONGEST_DETAILS
        is_short = len(above) <= _LONGEST_DETAILS and len(body.dense) > 1
        is_keyed = several_words and len(first) == 2 and not body.is_wordy(above[0])
        return data_above < rows_below and ((is_set_off and (is_short or several_words)) or (is_keyed and is_short))
    if is_units(body, row) and not is_set_off:
        return False
    if is_set_off:
        return not (is_units(body, row) and any(map(_has_symbol, names)))
    if len(body.dense) == 1:
        return bool(first) and len(first[0].split()) > max(2, len(names[0].split())) and not re.search(r"\d", names[0])
    spans_groups = _spans_groups(first) and len(set(names)) == len(names)
    is_detail = len(first) == 2 and (bool(_DETAIL_KEY.fullmatch(first[0])) or not body.is_wordy(above[0]))
    return several_words and (spans_groups or is_detail)


def _spans_groups(cells: list[str]) -> bool:
    """Whether most cells repeat, as the titles over groups of columns do. One name used twice does not."""
    counts = Counter(cells)
    return 2 * sum(counts[cell] > 1 for cell in cells) > len(cells)


def _follows_prose(body: Body, above: list[int], row: int) -> bool:
    """Whether the row has a name for each column of the data just below it, and a sentence above has more fields."""
    widths = body.grid.widths
    if not widths[above].max() > widths[row] == body.width or is_units(body, row):
        return False
    below = range(row + 1, min(row + 4, len(widths)))
    return any(WORD not in body.in_numeric_columns(at) and body.is_data(at) for at in below if widths[at] == body.width)


def _has_symbol(text: str) -> bool:
    """Tell "(kg)" and "m/s", which are surely units, from "t" and "year", which may be names."""
    return bool(_UNIT.fullmatch(text)) and not text.isalnum()


def _is_axis(body: Body, row: int, below: np.ndarray) -> bool:
    """Whether the row's numbers name the columns: wavelengths, years, or the 0, 1, 2 that pandas writes."""
    in_row = _values(body, row)
    values = in_row[~np.isnan(in_row)]
    steps = np.diff(values)
    if len(values) == 0 or len(below) == 0 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    has_name = WORD in body.grid.shape(row)
    is_even = len(values) > 2 and np.ptp(steps) <= 0.2 * abs(steps).max()
    are_years = (values % 1 == 0).all() and values.min() >= 1900 and values.max() <= 2100
    are_neighbours = len(values) == 2 and abs(steps[0]) < 0.05 * abs(values[0])
    is_counting = len(values) > 1 and (steps == 1).all() and (values[0] == 0 or (values[0] == 1 and len(values) > 2))
    if is_counting and len(below) > 1:
        beneath = _beneath(body, below)[:, ~np.isnan(in_row)]
        if ((beneath % 1 > 0).mean(axis=0) > 0.8).all():
            return True
    is_short_axis = (are_years and len(values) > 1) or (has_name and (are_years or are_neighbours))
    if not (is_even or len(values) > 4 or is_short_axis):
        return False
    _, lowest, highest = _with_ranges(body, row, below)
    if are_years and len(values) > 1 and (steps == 1).all():
        return len(values) > 3 or bool(np.mean((values < lowest) | (values > highest)) > 0.5)
    # A few rows say little about a column's range, so more is then asked of the row itself.
    if len(below) < 4 and not (is_even and (has_name or len(values) > 4)):
        return False
    margin = (highest - lowest) * (10 if len(values) < 3 else 3 if len(below) < 8 else 1)
    return bool(np.mean((values < lowest - margin) | (values > highest + margin)) > 0.8)


def _values(body: Body, row: int) -> np.ndarray:
    """The row's numbers in the numeric columns, with NaN for other cells."""
    cells = body.grid.cells(row)
    numerals = [read_numeral(cells[column]) if column < len(cells) else None for column in sorted(body.numeric)]
    readings = np.array([numeral[:2] if numeral else (np.nan, np.nan) for numeral in numerals]).reshape(-1, 2)
    values = np.fmin(readings[:, 0], readings[:, 1])
    return np.where(np.isfinite(values), values, np.nan)


def _beneath(body: Body, below: np.ndarray) -> np.ndarray:
    return np.array([_values(body, row) for row in body.grid.sample(below)]).reshape(-1, len(body.numeric))


def _with_ranges(body: Body, row: int, below: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row's numbers, and the least and greatest value under each."""
    values, beneath = _values(body, row), _beneath(body, below)
    present = ~np.isnan(values)
    lowest, highest = (extreme.reduce(beneath, initial=np.nan)[present] for extreme in (np.fmin, np.fmax))
    return values[present], lowest, highest
