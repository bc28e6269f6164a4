"""Which character separates the fields of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from modelsel.tables.formats.grid import DATE, EMPTY, NUMBER, WORD, shape_of
from modelsel.tables.formats.records import Records, csv_reader
from modelsel.tables.options import SPACES
from modelsel.tables.values.numerals import MISSING_MARKS

WIDE_GAPS = "  "
ONE_COLUMN = "\x1f"

_DELIMITERS = ("\t", ";", "|", ",")
_FIELD_BETWEEN = {SPACES: re.compile(r'(?:"[^"]*")+(?!\S)|\S+'), WIDE_GAPS: re.compile(r"\S+(?: \S+)*")}
_COMMA_NUMBER = re.compile(r"\s*[-+−]?\d+(?:\.\d{3})*(?:,\d+(?:[eE][-+]?\d+)?)?\s*")
# The time after a date is no sign that spaces separate fields.
_DATE_AND_TIME = re.compile(r"(\d[-/.]\d+\t\d+):(?=\d\d:)")
_FIRST_LINES, _LATER_LINES, _SAMPLE_CHARACTERS = 40, 60, 60_000


class _Trial(NamedTuple):
    """How the sample looks when split at one separator."""

    sep: str
    agreement: float  # share of lines that have the usual count of fields
    is_even: bool  # whether all lines with numbers have that count
    number_share: float
    header_fit: int  # 2 if the line above the data has that count too, 1 if it is one short as R writes it, else 0
    splits_header: bool  # False if the nearest line of words above the data stays whole


def with_tabs(lines: Iterable[str], sep: str) -> list[str]:
    """Aligned lines, with one tab between fields."""
    fields = _FIELD_BETWEEN[sep].findall
    return ["\t".join(line.split() if sep == SPACES and '"' not in line else fields(line)) for line in lines]


def detect_separator(lines: Records, first: int, decimal: str | None) -> str:
    """The separator of the lines from `first` on, or ONE_COLUMN."""
    sample = _sample(lines, first)
    trials = [trial for sep in (*_DELIMITERS, SPACES, WIDE_GAPS) if (trial := _try(sample, sep))]
    if _is_one_column_with_commas(sample, decimal):
        return ONE_COLUMN
    # Tabs that only align columns, one here and two there, are white space like any other.
    if any(trial.sep == SPACES and trial.is_even and trial.number_share and trial.header_fit == 2 for trial in trials):
        trials = [trial for trial in trials if trial.sep != "\t" or trial.is_even]
        # Commas that the header lacks, or whose number varies from row to row, are decimal marks.
        trials = [trial for trial in trials if trial.sep != "," or (trial.splits_header and trial.is_even)]
    delimited = [trial for trial in trials if trial.sep in _DELIMITERS]
    # Spaces also occur inside text, so they must bring out more numbers than any delimiter does.
    to_beat = max((trial.number_share for trial in delimited if trial.header_fit), default=0)
    # They must also split as many lines alike as a delimiter that splits the header too.
    to_match = max((trial.agreement for trial in delimited if trial.header_fit == 2), default=0)
    trials = [t for t in trials if t.sep in _DELIMITERS or (t.number_share > to_beat and t.agreement >= to_match)]
    if not trials:
        return ONE_COLUMN
    agreeing = 0.75 * max(trial.agreement for trial in trials)

    def merit(trial: _Trial) -> tuple[bool, bool, bool, int, bool]:
        splits_decimals = trial.sep == "," and any(other.number_share > trial.number_share for other in trials)
        agrees = trial.agreement >= agreeing
        return trial.number_share > 0, trial.header_fit > 0, agrees, trial.header_fit, not splits_decimals

    return max(trials, key=merit).sep


def _sample(lines: Records, first: int) -> list[str]:
    stride = max(1, len(lines) // _LATER_LINES) | 1  # odd, lest it hit only the blanks of a double-spaced file
    rows = range(first, len(lines))
    chosen = (lines[row] for row in (*rows[:_FIRST_LINES], *rows[_FIRST_LINES::stride]))
    filled = [line for line in chosen if line.strip(' \t,;|"')]
    sample = [line for line in filled if not re.match(r'[\s"]*#(?![,;|\t\d])', line)] or filled
    return sample[: max(8, _SAMPLE_CHARACTERS // max(map(len, sample), default=1))]


def _try(sample: list[str], sep: str) -> _Trial | None:
    lines, delimiter = (with_tabs(sample, sep), "\t") if sep in _FIELD_BETWEEN else (sample, sep)
    lines = [_DATE_AND_TIME.sub(r"\1h", line) for line in lines] if sep == SPACES else lines
    if not any(delimiter in line for line in lines):
        return None
    shapes = [shape_of(map(str.strip, split_line(line, delimiter))) for line in lines]
    numbered = [shape for shape in shapes if len(shape) > 1 and (NUMBER in shape or DATE in shape)]
    # Titles and notes can outnumber the rows of a short table, so lines with numbers count for more.
    width = Counter(map(len, [*reversed(shapes), *numbered, *numbered])).most_common(1)[0][0]
    if width == 1:
        return None
    usual = [shape for shape in shapes if len(shape) == width]
    letters = "".join(usual).replace(EMPTY, "")
    number_share = (letters.count(NUMBER) + letters.count(DATE)) / max(1, len(letters))
    is_even = all(len(shape) == width for shape in numbered)
    first = next((at for at, shape in enumerate(shapes) if len(shape) == width and shape in numbered), 0)
    fit_of_width = {width: 2, width - 1: int(width > 2 or lines[first].startswith('"'))}
    above = [shape for shape in shapes[max(0, first - 2) : first] if WORD in shape]
    header_fit = max((fit_of_width.get(len(shape), 0) for shape in above), default=2)
    if sep in _FIELD_BETWEEN and header_fit == 0 and number_share <= 0.5:
        return None  # names such as "Model 3"
    return _Trial(sep, len(usual) / len(shapes), is_even, number_share, header_fit, not above or len(above[-1]) > 1)


def split_line(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv_reader([line], delimiter))
    except csv.Error:
        return [line]


def _is_one_column_with_commas(sample: list[str], decimal: str | None) -> bool:
    """Whether lines such as 1,5 are single numbers and not pairs of whole numbers."""
    sample = [line for line in sample if line.strip(' "') not in MISSING_MARKS]
    numbers = [line.strip() for line in sample if _COMMA_NUMBER.fullmatch(line)]
    if 2 * len(numbers) < len(sample) - 1 or not any("," in number for number in numbers):
        return False
    if decimal == ",":
        return True
    first = next(at for at, line in enumerate(sample) if _COMMA_NUMBER.fullmatch(line))
    if first > 0:
        *higher, nearest = (split_line(line, ",") for line in sample[max(0, first - 2) : first])
        # A line further up may be the real header, unless its commas are those of a sentence.
        return len(nearest) == 1 and all(field.startswith(" ") for line in higher for field in line[1:])
    return any("," not in number or re.search(r",0\d", number) for number in numbers)
