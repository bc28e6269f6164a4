"""Taking the table out of a grid."""

from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import listed
from modelsel.tables.formats.grid import NUMBER, Grid, NoTableError, evenly_spread
from modelsel.tables.layout.locating import find_comments, find_layout
from modelsel.tables.layout.sections import Section, find_sections
from modelsel.tables.layout.summaries import find_summaries
from modelsel.tables.options import ReadOptions
from modelsel.tables.values.distinct import LONG_CODE, MOST_LEVELS, folded
from modelsel.tables.values.numerals import MISSING_MARKS, PLAIN_NUMBER


@dataclass
class Table:
    """One file's cells, with plain numbers parsed, before its columns are named and its row labels are set apart."""

    frame: pd.DataFrame
    names: list[str] | None
    lines: np.ndarray
    written: pd.DataFrame | None = None
    format: str = ""
    decimal: str | None = None
    notes: list[str] = field(default_factory=list)
    row_word: str = "row"
    header_line: int = 0
    has_numbers: bool = True
    fractions: list[int] = field(default_factory=list)  # the columns that are formatted as percentages


def extract_table(grid: Grid, options: ReadOptions) -> Table:
    """The first of the grid's tables, or those that `options.table` asks for."""
    rows = np.flatnonzero(~grid.is_blank)
    comments = find_comments(grid, rows)
    rows = rows[~np.isin(rows, comments)] if comments else rows
    if not len(rows):
        raise NoTableError(f"{grid.name} has no rows of data.")
    sections = find_sections(grid, rows, options.header)
    # A title that only repeats, as on each page of a printout, starts no new table.
    tables = [list(same) for _, same in groupby(sections, lambda section: section.title or section.top)]
    choices = [f"{number} ({_described(grid, table[0])})" for number, table in enumerate(tables, 1)]
    if len(tables) > 1 and (grid.is_cut_above or grid.is_cut_below):
        raise InputError(f"{grid.name} holds a second table, at {choices[1][3:-1]}. Out of core, a file holds one.")
    number = options.table if isinstance(options.table, int) else 1
    if number > len(tables):
        raise InputError(f"{grid.name} has no table {number}. With --table you can choose {listed(choices, 8, 'or')}.")

    chosen = sections if options.table == "all" else tables[number - 1]
    parts = [_extract(grid, section, sections[0], comments, options) for section in chosen]
    table = _stacked(grid, parts)
    if options.table == "all" and len(tables) > 1:
        titles = [section.title or f"Table {at}" for at, same in enumerate(tables, 1) for section in same]
        _add_titles(table, pd.Categorical(np.repeat(titles, [len(p.frame) for p in parts]), [*dict.fromkeys(titles)]))
    elif len(tables) > 1:
        others = listed([*choices[: number - 1], *choices[number:], "all"], conjunction="or")
        table.notes.insert(0, f"Read table {choices[number - 1]}. With --table you can choose {others}.")
    return table


def _described(grid: Grid, section: Section) -> str:
    return ", ".join(filter(None, [section.title and f'"{section.title[:50]}"', grid.place([section.top])]))


def _extract(grid: Grid, section: Section, first: Section, comments: list[int], options: ReadOptions) -> Table:
    layout = find_layout(grid, section.rows, comments, options.header if section is first else options.header and None)
    if layout.names is None and section is not first:
        above = find_layout(grid, first.rows, comments, options.header)
        if above.columns == layout.columns:
            layout = replace(layout, names=above.names, notes=[])
    rows, columns, notes = layout.rows, layout.columns, list(layout.notes)
    decimal = options.decimal or grid.decimal_mark(rows, [column for column in columns if column in layout.numeric])
    empty = layout.empty_rows
    if options.echo:  # rows of empty fields stay, so that output lines up with input
        is_record = grid.widths[empty] >= grid.widths[rows].min()
        if len(columns) == 1:  # here an empty line is an empty field, unless the file is double-spaced
            is_record[:] = grid.row_word == "row" or len(empty) < len(rows) - 1 or len(rows) <= 2
        rows, empty = np.union1d(rows, empty[is_record]), empty[~is_record]
    if len(empty):
        notes.append(f"Skipped the empty {grid.place(empty)}.")

    # With no names, it is not yet known which columns a plan needs as text.
    names = layout.names or [next(iter(options.verbatim), "")] * len(columns)
    text = {column for column, name in zip(columns, names, strict=True) if folded(name) in options.verbatim}
    quoted = [column for column in grid.quoted_numbers(rows, layout.numeric) if column in columns]
    # Row labels keep their type, so that they match those of another file.
    quoted = [column for column in quoted if layout.names and layout.names[columns.index(column)]]
    text.update(quoted, _long_codes(grid, rows, columns))
    frame = grid.parse(rows, layout.numeric, text, decimal or ".")
    if len(columns) < frame.shape[1]:
        margin = frame.drop(columns=columns).dropna(axis="columns", how="all").columns
        if len(margin):
            places = listed([grid.column_name(column) for column in margin])
            notes.append(f"Skipped what stands beside the table, in column{'s' if len(margin) > 1 else ''} {places}.")
        frame = frame[columns]

    summaries, doubted = find_summaries(frame, decimal, grid)
    for position, label in doubted.items():
        place = grid.place([rows[position]])
        notes.append(f'Kept "{label}" on {place} as data, since its numbers do not summarise the other rows.')
    if 0 < len(summaries) < len(rows):
        labels = listed([*dict.fromkeys(summaries.values())], most=4)
        notes.append(f"Skipped {grid.place(rows[list(summaries)])} as a summary of other rows: {labels}.")
        rows = np.delete(rows, list(summaries))
        frame = grid.parse(rows, layout.numeric, text, decimal or ".")[columns]
    for column in quoted:
        if (factor := _numbered_factor(frame[column])) is not None:
            frame[column] = factor
            notes.append(f'Column "{names[columns.index(column)]}" is a factor, since the file quotes its numbers.')
    sample = grid.sample(rows)
    return Table(
        frame,
        layout.names,
        grid.lines[rows],
        grid.as_written(rows)[columns] if options.echo else None,
        decimal=decimal,
        notes=notes,
        row_word=grid.row_word,
        header_line=layout.header_line,
        has_numbers=2 * sum(NUMBER in grid.shape(row) for row in sample) > len(sample),
        fractions=[at for at, column in enumerate(columns) if grid.is_percent(rows, column)],
    )


def _long_codes(grid: Grid, rows: np.ndarray, columns: list[int]) -> list[int]:
    """The columns whose digits a float would lose."""
    cells = [grid.cells(row) for row in evenly_spread(rows, 3)]
    return [at for at in columns if any(at < len(row) and LONG_CODE.fullmatch(row[at]) for row in cells)]


def _numbered_factor(column: pd.Series) -> pd.Series | None:
    """Many distinct numbers in quotes are measurements that were stored as text."""
    present = column.mask(column.isin(MISSING_MARKS))
    levels = present.dropna().unique().tolist()
    if len(levels) > min(MOST_LEVELS, present.count() / 2) or not all(map(PLAIN_NUMBER.fullmatch, levels)):
        return None
    return present.astype(pd.CategoricalDtype(sorted(levels, key=float)))


def _stacked(grid: Grid, parts: list[Table]) -> Table:
    first = parts[0]
    for part in parts[1:]:
        if part.names != first.names or not part.frame.columns.equals(first.frame.columns):
            raise InputError(
                f"In {grid.name}, the tables at {grid.row_word}s {first.lines[0]} and {part.lines[0]} have different "
                "columns, so they cannot be stacked. Choose one with --table."
            )
    return replace(
        first,
        frame=pd.concat([part.frame for part in parts], ignore_index=True) if parts[1:] else first.frame,
        written=None if first.written is None else pd.concat([part.written for part in parts], ignore_index=True),
        lines=np.concatenate([part.lines for part in parts]),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _add_titles(table: Table, titles: pd.Categorical) -> None:
    names = table.names or [f"V{at + 1}" for at in range(table.frame.shape[1])]
    table.names = [*names, "table title" if "table" in names else "table"]
    table.frame = table.frame.assign(title=titles)
    table.written = None if table.written is None else table.written.assign(title=titles.astype(str))
    table.notes.insert(0, f'Stacked {len(titles.categories)} tables. Column "{table.names[-1]}" holds their titles.')
