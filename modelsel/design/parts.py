"""Which terms of a model make up each column's part in a prediction."""

import numpy as np

from modelsel.design.encoder import Encoder
from modelsel.design.expressions import columns_of
from modelsel.design.steps.filling import indicator_of
from modelsel.numerics.arrays import Floats


def terms_by_part(encoder: Encoder) -> dict[str, list[int]]:
    """A part is named by the column that its terms read, as `age`, by several, as `age:sex`, or by a gap, as
    `is.na(age)`."""
    names: dict[frozenset[str], str] = {}
    parts: dict[str, list[int]] = {}
    for place, term in enumerate(encoder.terms):
        read = columns_of(*(encoder.variables[member].expression for member in term.variables))
        parts.setdefault(names.setdefault(frozenset(read), ":".join(read) or term.name), []).append(place)
    return parts


def average_row(encoder: Encoder, means: Floats) -> Floats:
    """The columns' `means`, but with nothing missing, so that a gap has a part only where there is one."""
    gaps = {indicator_of(name) for name in encoder.fill.indicators} if encoder.fill else set()
    terms = [term for name, own in terms_by_part(encoder).items() if name in gaps for term in own]
    return np.where(np.repeat(np.isin(np.arange(len(encoder.terms)), terms), np.diff(encoder.starts)), 0.0, means)
