"""A row that is predicted from its twin flatters the model, so copies stay in one fold."""

from collections.abc import Iterator

from modelsel.decisions.decision import Decision
from modelsel.decisions.dependence import are_counted_cases, distinct_rows
from modelsel.decisions.understanding import Understanding
from modelsel.notes import Note
from modelsel.phrases import counted
from modelsel.structure.copies import find_copies
from modelsel.structure.near_copies import find_near_copies


def exact(table: Understanding) -> Iterator[Decision]:
    options = table.options
    design = table.designed.design
    if not options.looks_for_copies or are_counted_cases(table) or (units := find_copies(design.x, design.y)) is None:
        return
    count = len(design) - int(units.max()) - 1
    found = f"{counted(count, 'row')} {'is an exact copy of another' if count == 1 else 'are exact copies of others'}."
    if options.draws_own_folds or options.roles["time"] is not None:
        decision = "Copies stay in one fold."
        how = "Copies stay in one fold, so that no row is predicted from its twin; --group none lets them part."
        ties = {"copies": units}
    else:
        decision = "The folds are used as they are, and may part copies."
        how = "These folds are used as they are and may part copies, which flatters cross-validated errors."
        ties = {}
    note = Note("copies", f"{found} {how}")
    yield Decision([], decision, found, "--copies none", settled=["--copies", "exact"], note=note, ties=ties)


def near(table: Understanding) -> Iterator[Decision]:
    if not table.options.looks_for_near_copies or table.is_grouped or are_counted_cases(table):
        return
    design = table.designed.design
    if (found := find_near_copies(design.table, design.y, distinct_rows(table))) is None:
        return
    seen = f"The {len(design):,} rows look like repeated measurements of {found.units.max() + 1:,} things."
    how = "Near copies stay in one fold, so that errors are those for a new one."
    yield Decision(
        [],
        "Near copies stay in one fold.",
        seen,
        "--copies exact",
        settled=["--copies", "near"],
        note=Note("group", f"{seen} {how} To treat the rows as independent, give --group none."),
        ties={"near": found},
    )
