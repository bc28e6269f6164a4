"""Rows that belong together, and the panel that they make with a time."""

import re
from collections.abc import Iterator

from modelsel.decisions.decision import Decision
from modelsel.decisions.series import as_flags, still_predictors
from modelsel.decisions.understanding import Understanding
from modelsel.design import expressions, spelt_out
from modelsel.notes import Note
from modelsel.options import as_list
from modelsel.phrases import counted, listed
from modelsel.structure.groups import Grouping, GroupSearch, group_numbers


def found(table: Understanding) -> Iterator[Decision]:
    options = table.options
    if not options.looks_for("group") or table.is_grouped or table.probe is None:
        return
    tries_time = options.looks_for("time") and table.is_whole
    grouping = GroupSearch(table.source, table.probe, _spoken_for(table), tries_time).found()
    if grouping is None:
        return
    columns = grouping.columns
    keys = table.source.table[list(columns)].iloc[table.rows.positions]
    count = group_numbers(keys).max() + 1 - int(keys.isna().any(axis=1).sum())
    role = ", which may get its own intercept" if grouping.is_label else ""
    yield Decision(
        columns,
        f"Rows that agree in this are one of {counted(count, 'group')}{role}. A group stays in one fold.",
        grouping.evidence,
        "--group none",
        settled=["--group", ",".join(columns), *([] if grouping.is_label else still_predictors(table, columns))],
        note=_note(table, grouping, count),
        source={**(table.leaving_out(columns) if grouping.is_label else {}), "found_groups": columns},
    )
    if clock := grouping.clock:
        yield Decision(
            clock.columns,
            "The groups make a panel, so each fold is predicted from earlier rows of the same groups.",
            f"Each group has one row for each {clock.name}, and the groups mostly share those.",
            "--time none",
            settled=as_flags(table, clock),
            ties={"clock": clock},
        )


def _spoken_for(table: Understanding) -> set[str]:
    """The columns that the user has named for some other part than the group's."""
    source = table.source
    options = table.options
    named = spelt_out(source.table, [*as_list(options.keep), *as_list(options.predictors)])
    texts = (table.request.target, *table.request.rivals)
    formulas = [text for text in texts if isinstance(text, str) and "~" in text]
    # Without the columns that only `.` stands for.
    written = (
        name
        for name in source.inputs
        for text in formulas
        if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", text, re.IGNORECASE)
    )
    roles = (column for column in source.roles.values() if isinstance(column, str))
    offsets = expressions.columns_of(*source.specification.offsets)
    return {*named, *written, *roles, *source.typed, *source.response_inputs, *offsets}


def _note(table: Understanding, grouping: Grouping, count: int) -> Note:
    names = listed(grouping.columns)
    what = f"Rows with the same {names} belong together, in {counted(count, 'group')}"
    what += f". {names} only names the group." if grouping.is_label else "."
    time = grouping.clock.name if grouping.clock else table.options.roles["time"]
    if time is None:
        how = "A group stays in one fold, so that errors are those for a new one."
    else:
        how = (
            f"With {time if isinstance(time, str) else 'time'} they make a panel, so every fold is predicted from "
            "earlier rows of the same groups. For the error on a new group instead, give --time none."
        )
    return Note("group", f"{what} {how} To treat the rows as independent, give --group none.")
