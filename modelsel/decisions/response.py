"""The family that the response's values call for, and the limits that they show."""

from collections.abc import Iterator

import numpy as np

from modelsel.decisions.decision import Decision
from modelsel.decisions.dependence import ranks_in_time
from modelsel.decisions.understanding import Understanding


def family(table: Understanding) -> Iterator[Decision]:
    chosen = table.designed.design.family
    if table.options.family == "auto" and not table.options.as_given and (guess := chosen.guess()):
        evidence, flag = guess
        columns = table.source.response_inputs
        yield Decision(
            columns, f"The model is a {chosen.regression}.", evidence, flag, settled=["--family", chosen.name]
        )


def limits(table: Understanding) -> Iterator[Decision]:
    """Each fold learns its own. These are those of all the rows."""
    design = table.designed.design
    if not (table.options.learns_limits and table.request.holds_to_range and design.is_of_one_number):
        return
    times = ranks_in_time(table)
    y = design.observed.to_numpy()[:, 0]
    ends = dict(zip(("below", "above"), design.family.possible_range(y, times), strict=True))
    for side, end in ends.items():
        if np.isfinite(end):
            count = np.count_nonzero(y == end)
            evidence = f"No row lies {side} it" + (f", and {count:,} lie on it." if count > 1 else ".")
            yield Decision(
                table.source.response_inputs, f"No prediction goes {side} {end:g}.", evidence, "--limits none"
            )
