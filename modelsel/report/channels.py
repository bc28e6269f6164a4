"""Tell when the predictors are ordered channels, such as a spectrum, and so should be drawn along an axis."""

import re
from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.study.study import Study

FEWEST_CHANNELS = 20
# Numbered names alone prove nothing: x1 to x500 may be in any order. Neighbouring channels move together.
NEIGHBOUR_CORRELATION = 0.85
_NUMBERED = re.compile(r"(\D*)(\d{1,15}(?:\.\d+)?)(\D*)")


@dataclass(frozen=True, eq=False)
class Channels:
    positions: Floats
    label: str


def channels_of(study: Study) -> Channels | None:
    encoder, totals = study.design.encoder, study.rows.totals
    if totals.width < FEWEST_CHANNELS or not encoder.is_plain:
        return None
    parts = [match.groups() for name in encoder.inputs if (match := _NUMBERED.fullmatch(name))]
    if len(parts) != totals.width or len({(before, after) for before, _, after in parts}) > 1:
        return None
    positions = np.array([float(digits) for _, digits, _ in parts])
    if not (np.all(np.diff(positions) > 0) or np.all(np.diff(positions) < 0)):
        return None
    root, norms = totals.root[:, :-1], np.where(totals.norms > 0, totals.norms, np.inf)[:-1]
    if np.median(np.einsum("ij,ij->j", root[:, 1:], root[:, :-1]) / norms[1:] / norms[:-1]) < NEIGHBOUR_CORRELATION:
        return None
    before, after = (text.strip(" _.-") for text in parts[0][::2])
    return Channels(positions, (before if len(before) > 1 else "Channel") + (f" ({after})" if after else ""))


def standard_deviations(study: Study) -> Floats:
    """Of each column in the training rows and, last, of the response."""
    totals = study.rows.totals
    return totals.norms / np.sqrt(totals.weight * (1 - 1 / totals.count))


def spreads(study: Study) -> Floats:
    """What turns each column's slope into a standardised coefficient."""
    return standard_deviations(study)[:-1]
