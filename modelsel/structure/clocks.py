"""The ways in which a table may date its rows: by dates or by periods, in its columns or its row labels."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelsel.design import Source, clean
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats
from modelsel.numerics.sampling import ROWS_FOR_A_KIND
from modelsel.tables import Plan, column_kinds, learn_plan
from modelsel.tables.columns.kinds import TIME_NAME, may_hold_dates
from modelsel.tables.columns.plan import DECIMAL_YEARS
from modelsel.tables.values.dates import QUARTER
from modelsel.tables.values.numbered_dates import are_decimal_years

_BIRTH = re.compile(r"birth|born|\bdob\b", re.IGNORECASE)
_ROW_NAMES = re.compile(r"\s*|Unnamed: \d+|\.\.\.\d+|row[ _.]?names?", re.IGNORECASE)
_PERIODS = ("date", "year", "period", "quarter", "month", "week", "day")
# As in 1959Q1, Q1 1959, 04/1959 and 19590401.
_YEAR_AND_PART = r"^\D*(?:(\d\d?)\D+)?((?:1[5-9]|2[01])\d\d)\D*(\d{1,4})?\D*$"
MOST_PERIODS = 400  # within a longer one, as the days of a year are
MOST_UNDATED = 0.1
# A correlation that leaves room for a span that was rounded, or taken in logarithms.
SAME_SPAN = 0.9


@dataclass(frozen=True, eq=False)
class Clock:
    """Its `columns` are one of dates, which `plan` reads, or periods, the longest first. With none, it is the index."""

    name: str
    columns: tuple[str, ...] = ()
    plan: Plan | None = None
    only_counts: bool = False  # whether nothing but its values says that it is a time

    @property
    def role(self) -> str:
        return f"time by {self.name} {self.plan}"

    def times(self, table: pd.DataFrame) -> Floats:
        """Numbers that rise with time, and NaN for a row with no date."""
        table, names = (table, self.columns) if self.columns else (_labels(table, self.name), (self.name,))
        if self.plan is not None:
            try:
                return np.asarray(clean(table, names, self.plan)[self.name], dtype=float)
            except InputError:  # a column that cannot be read dates nothing
                return np.full(len(table), np.nan)
        times = np.zeros(len(table))
        for name in names:
            times = times * MOST_PERIODS + _period_numbers(table[name])
        return times


def clocks_of(source: Source) -> Iterator[Clock]:
    """Periods count only if no two rows share them, since a car's model year makes no series."""
    table = source.table
    table = table if table.columns.is_unique else table.loc[:, ~table.columns.duplicated(False)]
    yield from clocks_named(table, [])
    written = [c for c in _written(table) if c.name not in source.response_inputs and not _BIRTH.search(c.name)]
    yield from written
    # A year that the user models on purpose, or that is all there is to model, is a predictor like any other.
    spared = source.inputs if source.names_predictors or len(source.inputs) == 1 else []
    named = [name for name in table.columns.tolist() if name.lower() in _PERIODS and _holds_periods(table[name])]
    periods = sorted(set(named) - {*spared, *source.response_inputs}, key=lambda n: (_PERIODS.index(n.lower()), n))
    leading = (Clock(" and ".join(periods[: k + 1]), tuple(periods[: k + 1])) for k in range(len(periods)))
    yield from [clock for clock in leading if _tells_rows_apart(clock, table)][:1]
    taken = {*spared, *source.response_inputs, *periods, *(clock.name for clock in written)}
    yield from (clock for clock in _counters(table) if clock.name not in taken)


def clocks_named(table: pd.DataFrame, columns: Sequence[str]) -> list[Clock]:
    """The ways to read these columns as a time or, if there are none, the row labels."""
    if not columns:
        has_labels = table.index.nlevels == 1 and table.index.dtype.kind not in "iuf"
        readings = _written(_labels(table, str(table.index.name or "index"))) if has_labels else []
        return [replace(clock, columns=()) for clock in readings]
    dates = list(_written(table[list(columns)])) if len(columns) == 1 else []
    return dates or [Clock(" and ".join(columns), tuple(columns))]


def ends_the_response(times: Floats, starts: Iterable[Floats], y: Floats) -> bool:
    """Whether y is the time from another date to this one, as a stay is from admission to discharge."""
    response = pd.Series(y)
    with np.errstate(all="ignore"):
        alone = abs(response.corr(pd.Series(times)))
        spans = [response.corr(pd.Series(times - start)) for start in starts]
    return any(span > max(SAME_SPAN, alone + 1e-9) for span in spans)


def _counters(table: pd.DataFrame) -> Iterator[Clock]:
    """Columns that number the rows in order, and those that are named as times and tell the rows apart."""
    numbers = table.iloc[:3].select_dtypes("number")
    steps = np.diff(numbers.to_numpy(float, na_value=np.nan), axis=0)
    for name, may_count in zip(numbers.columns.tolist(), (steps == 1).all(axis=0).tolist(), strict=True):
        clock = Clock(name, (name,), only_counts=not TIME_NAME.fullmatch(name))
        if (not clock.only_counts and _tells_rows_apart(clock, table)) or (
            may_count and not _ROW_NAMES.fullmatch(name) and (np.diff(clock.times(table)) == 1).all()
        ):
            yield clock


def panel_clocks(table: pd.DataFrame) -> Iterator[Clock]:
    """Whatever could be the time of a panel, in which many rows share each."""
    yield from dates_of(table)
    named = [name for name in table.columns.tolist() if TIME_NAME.fullmatch(name) and _holds_periods(table[name])]
    periods = sorted((name for name in named if name.lower() in _PERIODS), key=lambda n: _PERIODS.index(n.lower()))
    yield from (Clock(" and ".join(periods[: k + 1]), tuple(periods[: k + 1])) for k in range(len(periods)))
    yield from (Clock(name, (name,)) for name in named if name not in periods[:1])


def dates_of(table: pd.DataFrame) -> list[Clock]:
    """A clock for each column of dates. Of two ways to read one, that with the evener steps is taken."""

    def unevenness(clock: Clock) -> float:
        steps = np.diff(np.unique(clock.times(table.iloc[:ROWS_FOR_A_KIND])))
        return float(steps.max() / np.median(steps)) if len(steps) and np.isfinite(steps).all() else np.inf

    readings: dict[str, list[Clock]] = {}
    for clock in _written(table):
        if clock.plan is not None and not _BIRTH.search(clock.name):
            readings.setdefault(clock.name, []).append(clock)
    return [min(each, key=unevenness) if len(each) > 1 else each[0] for each in readings.values()]


def _written(table: pd.DataFrame) -> Iterator[Clock]:
    """A clock for each column of dates, or of periods as text."""
    yield from _numbered(table)
    if not (worded := [place for place, dtype in enumerate(table.dtypes.tolist()) if dtype.kind not in "iufb"]):
        return
    head = table.iloc[:ROWS_FOR_A_KIND, worded]
    for name, kind in zip(head.columns.tolist(), column_kinds(head), strict=True):
        if kind == "date" and (plan := learn_plan(table, [name]))[name].kind == "date":
            # Where nothing says whether 01/04/1959 is in April, the reading that shows a series is taken.
            is_open = plan[name].day_first is None and np.isnan(Clock(name, (name,), plan).times(head)).all()
            for day_first in (True, False) if is_open else (plan[name].day_first,):
                yield Clock(name, (name,), replace(plan, columns={name: replace(plan[name], day_first=day_first)}))
        elif _texts(head[name].dropna()).is_unique and _tells_rows_apart(clock := Clock(name, (name,)), head):
            yield from [clock] if _tells_rows_apart(clock, table) else []


def _numbered(table: pd.DataFrame) -> Iterator[Clock]:
    """A clock for each column of numbers that are dates."""
    names = table.columns.tolist()
    suspects = [name for name, suspect in zip(names, may_hold_dates(table), strict=True) if suspect]
    plan = learn_plan(table, suspects) if suspects else Plan()
    for name, dtype in zip(names, table.dtypes.tolist(), strict=True):
        if dtype.kind in "iuf" and plan[name].kind == "date":
            yield Clock(name, (name,), plan.restricted_to([name]))
        elif dtype.kind == "f" and TIME_NAME.fullmatch(name) and are_decimal_years(table[name]):
            yield Clock(name, (name,), Plan({name: DECIMAL_YEARS}))


def _tells_rows_apart(clock: Clock, table: pd.DataFrame) -> bool:
    times = pd.Series(clock.times(table))
    return bool(times.isna().mean() < MOST_UNDATED and times.dropna().is_unique)


def _labels(table: pd.DataFrame, name: str) -> pd.DataFrame:
    index = table.index.to_timestamp() if isinstance(table.index, pd.PeriodIndex) else table.index
    return index.to_frame(index=False, name=name)


def _texts(column: pd.Series) -> pd.Series:
    """A cell may hold any object, such as a list or bytes that are no text."""
    return pd.Series(map(str, column), dtype=object)


def _holds_periods(column: pd.Series) -> bool:
    return bool(np.isnan(_period_numbers(column.iloc[:ROWS_FOR_A_KIND])).mean() < MOST_UNDATED)


def _period_numbers(column: pd.Series) -> Floats:
    if column.dtype.kind in "iuf":
        return np.asarray(column.to_numpy(float, na_value=np.nan))
    text = _texts(column)
    before, year, after = text.str.extract(_YEAR_AND_PART).to_numpy(float, na_value=np.nan).T
    months = pd.to_datetime(text, format="%b-%y", errors="coerce").dt  # a spreadsheet's Jan-59
    readings = [
        year * 10_000 + np.nan_to_num(np.fmax(before, after)),
        months.year * 12 + months.month,
        pd.to_datetime(text.str[:3], format="%b", errors="coerce").dt.month,
        text.str.extract(QUARTER, flags=re.IGNORECASE)[0].astype(float),
    ]
    return np.asarray(np.fmax.reduce(readings))
