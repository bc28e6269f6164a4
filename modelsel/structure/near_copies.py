"""Find rows that measure one thing again, such as several scans of a sample.

Only measured columns count: those with many values. Rows that agree on factors and settings are replicates of a
design, and their errors are independent.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.checks.alike import shared_error
from modelsel.numerics.checks.screening import MOST_COLUMNS, standard_scores
from modelsel.numerics.sampling import ROWS_FOR_PAIRS
from modelsel.structure.copies import MIN_DISTINCT, linked
from modelsel.structure.groups import MOST_SETTINGS

FEWEST_MEASURED = 3
MOST_REPEATS = 32


@dataclass(frozen=True, eq=False)
class NearCopies:
    """Only near copies share a number in `units`. They lie within `radius` of each other in `columns`, each in units
    of its `spread`; or, if there is no radius, they share their response."""

    units: Indices
    columns: list[str]
    spread: Floats
    radius: float | None


@dataclass(frozen=True, eq=False)
class Anchors:
    """A sample of rows. Any other row goes to the fold of its nearest, which near copies nearly always share."""

    near: NearCopies
    centre: Floats
    scores: Floats
    units: Indices

    @staticmethod
    def of(near: NearCopies, radius: float, table: pd.DataFrame) -> "Anchors":
        scores = standard_scores(table[near.columns].to_numpy(), near.spread)
        return Anchors(near, table[near.columns].mean().to_numpy(), scores, _within(scores, radius))

    def nearest(self, table: pd.DataFrame) -> Indices:
        from sklearn.metrics import pairwise_distances_argmin

        scores = np.nan_to_num((table[self.near.columns].to_numpy() - self.centre) / self.near.spread)
        return np.asarray(self.units[pairwise_distances_argmin(scores, self.scores)])


def find_near_copies(table: pd.DataFrame, y: Floats, rows: Indices) -> NearCopies | None:
    """Among `rows`; None where there are none to speak of."""
    if len(rows) < 2 * MIN_DISTINCT or not y.any():
        return None
    numeric = np.flatnonzero(table.dtypes == np.float64)
    numeric = numeric[:: -(-len(numeric) // MOST_COLUMNS) or 1]
    spaced = table.iloc[rows[:: -(-len(rows) // ROWS_FOR_PAIRS)], numeric].to_numpy()
    measured = _distinct_values(spaced) > MOST_SETTINGS
    if measured.sum() < FEWEST_MEASURED:
        return None
    columns, spaced, y = table.iloc[:, numeric[measured]], spaced[:, measured], y[rows] / np.abs(y).max()
    size = np.nanmax(np.abs(spaced), axis=0)  # taken out before squaring, which could underflow
    spread = size * np.nanstd(spaced / size, axis=0)

    def scores(chosen: Indices) -> Floats:
        return standard_scores(columns.iloc[rows[chosen]].to_numpy(), spread)

    # A sample would part the copies, so a large table is probed in one of its neighbourhoods.
    probe = np.arange(len(rows))
    if len(rows) > ROWS_FOR_PAIRS:
        distance = sum(
            ((columns.iloc[:, j].to_numpy()[rows] - np.nanmedian(spaced[:, j])) / spread[j]) ** 2
            for j in range(FEWEST_MEASURED)
        )
        probe = np.argpartition(distance, ROWS_FOR_PAIRS)[:ROWS_FOR_PAIRS]
    near = scores(probe)
    radius = _copy_radius(near)
    if radius is not None and _repeat_measurements(near, y[probe], _within(near, radius)):
        units = _within(scores(np.arange(len(rows))), radius)
        if np.bincount(units).max() <= len(rows) // 5:
            return NearCopies(units, columns.columns.tolist(), spread, radius)
    units = _small_ties(y)
    if len(rows) - units.max() - 1 < len(rows) // 5:
        return None
    probe = np.argsort(y, kind="stable")[max(len(y) // 2 - ROWS_FOR_PAIRS, 0) :][: 2 * ROWS_FOR_PAIRS]
    are_alike = _ties_are_alike(scores(probe), y[probe], units[probe])
    return NearCopies(units, columns.columns.tolist(), spread, None) if are_alike else None


def _distinct_values(x: Floats) -> Indices:
    return np.asarray(1 + np.count_nonzero(np.diff(np.sort(x, axis=0), axis=0) > 0, axis=0))


def _copy_radius(scores: Floats) -> float | None:
    """A distance in the gap between rows' copies and their other neighbours, if enough rows have such a gap."""
    count = len(scores)
    if np.log(_distinct_values(scores)).sum() < np.log(10.0 * count**2):  # rows would coincide by chance
        return None
    norms = np.einsum("ij,ij->i", scores, scores)
    squares = np.sort(norms + norms[:, None] - 2 * scores @ scores.T, axis=1)[:, 1 : min(MOST_REPEATS, count // 5) + 2]
    distances = np.sqrt(np.maximum(squares, 1e-12))
    gaps = np.diff(np.log(distances), axis=1)
    # Among points scattered in d dimensions, d·k·(the k-th gap) is exponential with mean 1, whatever their density.
    scaled = gaps * np.arange(1, gaps.shape[1] + 1)
    wide = (gaps > np.log(2)) & (scaled * np.log(2) > 6 * np.median(scaled))
    found = np.flatnonzero(wide.any(axis=1))
    if len(found) < max(MIN_DISTINCT, count // 10):
        return None
    last = gaps.shape[1] - 1 - np.argmax(wide[found, ::-1], axis=1)
    inner, outer = distances[found, last], distances[found, last + 1]
    # No wider than the copies need, since the search of a large table slows with the radius.
    return float(min(np.sqrt(np.median(inner) * np.median(outer)), 2 * np.quantile(inner, 0.9)))


def _within(scores: Floats, radius: float) -> Indices:
    from scipy.spatial import KDTree

    tree = KDTree(scores, balanced_tree=False)
    neighbours = tree.query(scores[tree.indices], MOST_REPEATS // 2, distance_upper_bound=radius)[1]
    row, rank = np.nonzero(neighbours < len(scores))
    return linked(tree.indices[row], neighbours[row, rank], len(scores))


def _repeat_measurements(scores: Floats, y: Floats, units: Indices) -> bool:
    """Whether the clusters lie off any grid of settings, and their rows err alike."""
    first = np.unique(units, return_index=True)[1]
    if min(len(first), 2 * (len(y) - len(first))) < MIN_DISTINCT:
        return False
    scatter = np.sqrt(np.sum((scores - scores[first[units]]) ** 2, axis=0) / (2 * (len(y) - len(first))))
    on_grid = sum(_is_on_grid(column, own) for column, own in zip(scores[first].T, scatter, strict=True))
    # In ranks, or a skewed column's crowded end would seem to agree.
    ranks = standard_scores(pd.DataFrame(np.column_stack([y, scores[first[units]]])).rank().to_numpy())
    traits = ranks[:, 1 + np.argsort(-np.abs(ranks[:, 0] @ ranks[:, 1:]), kind="stable")[: len(first) // 4]]
    return scores.shape[1] - on_grid >= FEWEST_MEASURED and shared_error(traits[:, :0], traits, ranks[:, 0], units) > 0


def _is_on_grid(column: Floats, scatter: float) -> bool:
    """Whether the values are a few settings, each hit to within about `scatter`."""
    column = np.sort(column)
    settings = np.split(column, np.flatnonzero(np.diff(column) > 4 * scatter) + 1)
    are_few = len(settings) <= min(MOST_SETTINGS, len(column) // 2)
    return are_few and all(np.ptp(setting) <= 8 * scatter for setting in settings)


def _small_ties(y: Floats) -> Indices:
    """A number shared by rows with the same response, unless that value is common, as a zero or a class is."""
    codes = pd.factorize(y)[0]
    common = np.bincount(codes)[codes] > min(MOST_REPEATS, len(y) // MIN_DISTINCT)
    return np.asarray(pd.factorize(np.where(common, -1 - np.arange(len(y)), codes))[0] if common.any() else codes)


def _ties_are_alike(scores: Floats, y: Floats, units: Indices) -> bool:
    """Whether rows with one response are closer than rows with adjacent ones, in what y does not explain.

    This finds the repeats that noise has scattered among other samples' rows.
    """
    order = np.lexsort([np.random.default_rng(0).random(len(y)), y])
    steps = np.diff(scores[order], axis=0)
    rise, tied = np.diff(y[order]), np.diff(units[order]) == 0
    if min(tied.sum(), np.count_nonzero(rise)) < MIN_DISTINCT:
        return False
    tie_sizes = np.linalg.norm(steps[tied], axis=1)
    centred = y - y.mean()
    other_sizes = np.linalg.norm((steps - np.outer(rise, centred @ scores / (centred @ centred)))[rise > 0], axis=1)
    # The share of pairs in which the tie is the closer is Mann and Whitney's statistic.
    closer = np.mean(tie_sizes[:, None] < other_sizes)
    chance = np.sqrt((1 / len(tie_sizes) + 1 / len(other_sizes)) / 12)
    return bool(closer > 0.5 + max(0.25, 4 * chance))
