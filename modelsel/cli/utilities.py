"""The commands that choose no model: inspect, predict and reproduce."""

import sys
from collections.abc import Container
from dataclasses import asdict
from pathlib import Path

import modelsel as ms
from modelsel.cli.analysing import reading_options
from modelsel.cli.flags import Reading, number_or_text
from modelsel.cli.paths import check_ending, check_outputs
from modelsel.cli.terminal import inert, say, say_json, say_table, showing_progress, warn
from modelsel.errors import InputError
from modelsel.files import write_atomically
from modelsel.phrases import counted


def inspect(data: list[str], reading: Reading, as_json: bool) -> None:
    from modelsel.plain_data import plain
    from modelsel.tables import describe_columns, origin

    with showing_progress():
        table = ms.read_table(data, **reading_options(reading))
        source, columns = origin(table), describe_columns(table)
    if as_json:
        say_json(plain({"rows": len(table), "columns": columns, "format": source.format, "notes": source.notes}))
        return
    say(f"{source.name}: {source.format}; {counted(len(table), 'row')}, {counted(table.shape[1], 'column')}.")
    for note in source.notes:
        say(note)
    say()
    say_table(columns, digits=6)


def predict(model_path: Path, data: list[str], reading: Reading, interval: str, output: Path | None) -> None:
    import numpy as np

    from modelsel.report.spreadsheet import csv_safe
    from modelsel.tables import origin, read_cells

    level = None if interval.lower() == "none" else number_or_text(interval)
    if level is not None and not (isinstance(level, float) and 0 < level < 1):
        raise InputError(f"--interval must lie between 0 and 1, as 0.95 does, or be none; not {interval!r}.")
    check_outputs([output], [model_path, *data])
    check_ending(output, ".csv")
    with showing_progress():
        model = ms.load_model(model_path)
        table, cells = read_cells(data, model.plan, **reading_options(reading))
        added = model.predict_interval(table, level)
        protect = inert if output is None and sys.stdout.isatty() else str
        written = cells.set_axis([_unlike(name, added, cells) for name in cells.columns], axis=1)
        written = written.assign(**{name: values.to_numpy() for name, values in added.items()})
        for place in np.flatnonzero(written.dtypes != np.float64):
            texts = written.iloc[:, place].map(lambda cell: protect(csv_safe(cell)) if isinstance(cell, str) else cell)
            written.isetitem(place, texts)
        names = [protect(csv_safe(name)) for name in written.columns]
        content = written.to_csv(index=False, header=names, lineterminator="\n").encode()
    for note in origin(table).notes:
        warn(f"Note: {note}")
    if "(" in model.response and model.response not in model.layouts[-1]:
        original = "" if model.back is None else f"; the column original is in the units of {model.back.column}"
        warn(f"Note: The predictions are of {model.response}, on that scale{original}.")
    if output is None:
        sys.stdout.buffer.write(content)
    else:
        write_atomically(output, content)
        say(f"Predictions of {model.response} for {counted(len(table), 'row')}: {output}")


def _unlike(name: str, added: Container[str], cells: Container[str]) -> str:
    """An input column's name, prefixed where one of our columns has it."""
    if name in added:
        while name in added or name in cells:
            name = f"input_{name}"
    return name


def reproduce(name: str | None, data: Path | None, output: Path | None, as_json: bool) -> bool:
    """Whether no figure differs."""
    from modelsel.assignments import names_from, run_assignment

    folder = output or (None if as_json else Path("reports"))
    pages = {name: folder and folder / f"{name}.html" for name in names_from(name, data)}
    check_outputs(list(pages.values()), [])
    checks = {}
    with showing_progress():
        for name, page in pages.items():
            checks[name], report = run_assignment(name, data)
            if page is not None:
                report.write(page)
    every = [check for found in checks.values() for check in found]
    if as_json:
        say_json({"checks": [asdict(check) for check in every]})
        return all(check.status != "differs" for check in every)
    for name, found in checks.items():
        statuses = [check.status for check in found]
        counts = ", ".join(f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses))
        say(f"{name}: {counts}. Report: {pages[name]}")
        for check in found:
            if check.status == "differs":
                say(f"  differs: {check.figure}: published {check.published}, computed {check.computed}")
    if any(check.status == "needs-data" for check in every):
        say("The figures that need data come from the course's four files: modelsel reproduce polynomial --data DIR")
    return all(check.status != "differs" for check in every)
