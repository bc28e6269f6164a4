"""The axis and the scale on which a study's columns are drawn."""

import numpy as np

from modelsel.design import Channels
from modelsel.numerics.arrays import Floats
from modelsel.study import Study


def channels_of(study: Study) -> Channels | None:
    """None unless the columns are all channels, in their order, and so can be drawn along one axis."""
    channels = study.channels
    return channels if channels and np.array_equal(channels.columns, np.arange(study.design.width)) else None


def standard_deviations(study: Study) -> Floats:
    """Of each column in the training rows and, last, of the response."""
    totals = study.totals
    return totals.norms / np.sqrt(totals.weight * (1 - 1 / totals.count))


def spreads(study: Study) -> Floats:
    """What turns each column's slope into a standardised coefficient."""
    return standard_deviations(study)[:-1]
