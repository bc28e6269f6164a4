"""Where a table ends: notes at its foot."""

import re

import numpy as np

from modelsel.tables.formats.grid import EMPTY, NUMBER, WORD
from modelsel.tables.layout.body import Body
from modelsel.tables.layout.summaries import SUMMARY_LABEL

_LONGEST_FOOT = 40
_REMARK = re.compile(r"(?:sources?|notes?|end of|exported|generated|printed)\b|[*†©(]|.*:(?: |$)|(?:\S+ ){5}", re.I)


def count_data_rows(body: Body, rows: np.ndarray, columns: list[int]) -> int:
    """How many of `rows`, from the first, belong to the table."""
    gaps = [] if body.is_double_spaced else (np.flatnonzero(np.diff(rows) > 1) + 1).tolist()
    end = len(rows)
    for gap in reversed([gap for gap in gaps if end - _LONGEST_FOOT <= gap < end]):
        if not all(_is_note(body, row, columns, is_set_off=True) for row in rows[gap:end].tolist()):
            break
        end = gap
    while end > 1 and _is_note(body, int(rows[end - 1]), columns, is_set_off=False):
        end -= 1
    return end


def _is_note(body: Body, row: int, columns: list[int], is_set_off: bool) -> bool:
    """Whether a row at the foot is no observation. One that an empty row sets off needs less to show it."""
    cells, shape = body.grid.cells(row), body.grid.shape(row)
    filled = [column for column in columns if column < len(shape) and shape[column] != EMPTY]
    if not filled or shape[filled[0]] != WORD:
        return False
    text, is_narrow = cells[filled[0]], len(shape) <= columns[-1]
    is_misplaced = filled[0] in body.numeric
    is_remark = bool(_REMARK.match(text))
    if len(columns) == 1:
        return is_misplaced and (is_remark or (is_set_off and not re.search(r"\d", text)))
    if is_narrow and (is_remark or is_set_off or NUMBER not in shape or SUMMARY_LABEL.fullmatch(text)):
        return True
    if len(filled) == 1:
        return (
            (is_misplaced and filled[0] == columns[0] and not re.search(r"\d", text))
            or is_remark
            or (is_set_off and bool(body.numeric))
        )
    return (is_set_off and (is_misplaced or is_remark)) or (is_misplaced and is_remark and len(filled) == 2)
