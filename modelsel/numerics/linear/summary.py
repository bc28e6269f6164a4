"""Reduce rows to a small factor, from which every linear method can be fitted and scored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular

from modelsel.numerics.arrays import CHUNK_CELLS, EPSILON, Floats, Indices, chunks

# R's rule: a column is aliased when the earlier ones leave less than this share of its norm.
ALIAS_TOLERANCE = 1e-7
# Cross-products lose log10(condition) digits, so this bound leaves at least nine.
MAX_GRAM_CONDITION = 1e7
# Below this many multiplications a QR is too cheap to be worth avoiding.
CHEAP_QR = 2e6
GRAM_BAND = 256
MOST_ALIASED_WIDTH = 800


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Several linear models on one design: a row of `slopes` for each, over the `columns` that any of them uses."""

    intercepts: Floats
    slopes: Floats
    columns: Indices

    def dense(self, model: int, width: int) -> Floats:
        slopes = np.zeros(width)
        slopes[self.columns] = self.slopes[model]
        return slopes

    def first(self, count: int) -> "Coefficients":
        return Coefficients(self.intercepts[:count], self.slopes[:count], self.columns)

    def last(self) -> "Coefficients":
        return Coefficients(self.intercepts[-1:], self.slopes[-1:], self.columns)

    @staticmethod
    def stack(parts: Sequence["Coefficients"]) -> "Coefficients":
        if len(parts) == 1:
            return parts[0]
        columns = np.unique(np.concatenate([part.columns for part in parts]))
        intercepts = np.concatenate([part.intercepts for part in parts])
        slopes = np.zeros((len(intercepts), len(columns)))
        row = 0
        for part in parts:
            slopes[row : row + len(part.slopes), np.searchsorted(columns, part.columns)] = part.slopes
            row += len(part.slopes)
        return Coefficients(intercepts, slopes, columns)


@dataclass(frozen=True, eq=False)
class RowSummary:
    """What least squares needs to know about some rows of [X y].

    `root` has at most one row more than it has columns, and rootᵀ·root is the weighted cross-product about `mean`.
    `well_conditioned` promises that `root` is upper triangular and that its cross-products keep enough digits.
    """

    count: int
    weight: float
    log_weights: float
    mean: Floats
    root: Floats
    well_conditioned: bool = False
    has_intercept: bool = True

    @property
    def width(self) -> int:
        return len(self.mean) - 1

    @property
    def is_wide(self) -> bool:
        """Whether there are enough columns to pass through every row."""
        return self.width + self.has_intercept >= self.count

    @cached_property
    def norms(self) -> Floats:
        return np.sqrt(np.einsum("ij,ij->j", self.root, self.root))

    @cached_property
    def gram(self) -> Floats:
        """rootᵀ·root."""
        return self.root.T @ self.root

    @cached_property
    def alias_floors(self) -> Floats:
        """For each column, the remaining norm at or below which it adds no rank."""
        return np.maximum(ALIAS_TOLERANCE * self.norms, 8 * EPSILON * np.sqrt(self.weight) * np.abs(self.mean))

    @property
    def total_squares(self) -> float:
        return float(self.norms[-1] ** 2)

    @property
    def rss_floor(self) -> float:
        """The residual sum of squares below which a fit is perfect and the rest is rounding."""
        return 1e-22 * self.total_squares + self.weight * float(16 * EPSILON * self.mean[-1]) ** 2 + 1e-300

    def through_origin(self) -> "RowSummary":
        """The same rows, for a model with no intercept."""
        root = np.vstack([self.root, np.sqrt(self.weight) * self.mean])
        return RowSummary(self.count, self.weight, self.log_weights, np.zeros_like(self.mean), root, False, False)

    def restricted_to(self, columns: Indices) -> "RowSummary":
        kept = np.append(columns, self.width)
        root = self.root[:, kept]
        if len(root) > len(kept):
            root = triangular_factor(root)
        return RowSummary(self.count, self.weight, self.log_weights, self.mean[kept], root, False, self.has_intercept)

    def with_intercepts(self, slopes: Floats, columns: Indices) -> Coefficients:
        return Coefficients(self.mean[-1] - slopes @ self.mean[columns], slopes, columns)

    def squared_errors(self, models: Coefficients) -> Floats:
        """Each model's weighted sum of squared errors on these rows."""
        every_column = len(models.columns) == self.width
        design = self.root[:, :-1] if every_column else self.root[:, models.columns]
        spread = models.slopes @ design.T - self.root[:, -1]
        bias = models.intercepts + models.slopes @ self.mean[models.columns] - self.mean[-1]
        return np.einsum("ij,ij->i", spread, spread) + self.weight * bias**2


def summarise(x: Floats, y: Floats, weights: Floats | None = None, rows: Indices | None = None) -> RowSummary:
    """Summarise `rows` (all by default), copying no more than a chunk of a tall matrix at a time."""
    rows = np.arange(len(y)) if rows is None else rows
    count, width = len(rows), x.shape[1] + 1
    row_weights = np.ones(count) if weights is None else weights[rows]
    total, log_weights = float(row_weights.sum()), 0.0 if weights is None else float(np.log(row_weights).sum())
    step = max(CHUNK_CELLS // width, 1)
    # Measuring from the first row makes a constant column exactly zero and takes large offsets out early.
    origin = np.append(x[rows[0]], y[rows[0]])

    def fill(block: Floats, chosen: Indices, centre: Floats) -> Floats:
        for part in chunks(len(chosen), width):
            np.subtract(x[chosen[part]], centre[:-1], out=block[part, : width - 1])
        block[:, width - 1] = y[chosen] - centre[-1]
        return block

    if count <= max(width, step):
        if count < 2 * width and len(distinct := np.unique(rows)) < count:  # a resample's copies need one row
            rows, row_weights = distinct, np.bincount(np.searchsorted(distinct, rows), row_weights).astype(float)
        root = fill(np.empty((len(rows), width)), rows, origin)
        shift = row_weights @ root / total
        root -= shift
        if np.any(row_weights != 1):
            root *= np.sqrt(row_weights)[:, None]
        return RowSummary(count, total, log_weights, origin + shift, *_reduce(root))

    probe = rows[:: max(count // 64, 1)]
    centre = origin + fill(np.empty((len(probe), width)), probe, origin).mean(axis=0)

    def blocks(size: int) -> Iterator[Floats]:
        """[1, X − centre, y − centre], weighted: eliminating the ones finishes the centring."""
        buffer = np.empty((min(size, count), width + 1))
        for start in range(0, count, size):
            chosen = rows[start : start + size]
            block = buffer[: len(chosen)]
            block[:, 0] = 1.0
            fill(block[:, 1:], chosen, centre)
            if weights is not None:
                block *= np.sqrt(row_weights[start : start + size])[:, None]
            yield block

    gram = np.zeros((width + 1, width + 1))
    for block in blocks(step):
        # By bands of the upper triangle, so that no second matrix of this size is needed.
        for top in range(0, width + 1, GRAM_BAND):
            gram[top : top + GRAM_BAND, top:] += block[:, top : top + GRAM_BAND].T @ block[:, top:]
    mean = centre + gram[0, 1:] / total
    spare = gram.copy() if width <= MOST_ALIASED_WIDTH else None
    factor = _trusted_cholesky(gram)
    if factor is not None:
        return RowSummary(count, total, log_weights, mean, factor[1:, 1:], True)
    if spare is not None and (factor := _aliased_cholesky(spare, blocks(step))) is not None:
        return RowSummary(count, total, log_weights, mean, factor)
    factor = np.empty((0, width + 1))
    for block in blocks(max(step, 2 * width)):
        factor = triangular_factor(np.vstack([factor, block]))
    return RowSummary(count, total, log_weights, mean, factor[1:, 1:])


def merge(parts: Sequence[RowSummary]) -> RowSummary:
    """The summary of all the parts' rows together."""
    if len(parts) == 1:
        return parts[0]
    weights = np.array([part.weight for part in parts])
    offsets = np.array([part.mean for part in parts]) - parts[0].mean
    shift = weights @ offsets / weights.sum()
    stacked = np.vstack([*(part.root for part in parts), np.sqrt(weights)[:, None] * (offsets - shift)])
    count, log_weights = sum(part.count for part in parts), sum(part.log_weights for part in parts)
    return RowSummary(count, float(weights.sum()), log_weights, parts[0].mean + shift, *_reduce(stacked))


def without(whole: RowSummary, part: RowSummary) -> RowSummary | None:
    """The summary of the other rows, by subtracting cross-products; None where that would cancel digits."""
    weight = whole.weight - part.weight
    if not whole.well_conditioned or 2 * weight < whole.weight:
        return None
    offset = part.mean - whole.mean
    removed = np.vstack([part.root, np.sqrt(part.weight * whole.weight / weight) * offset])
    if np.any(2 * np.einsum("ij,ij->j", removed, removed) > whole.norms**2):
        return None
    gram = removed.T @ removed
    np.subtract(whole.gram, gram, out=gram)
    if (root := _trusted_cholesky(gram.copy())) is None:
        return None
    mean = whole.mean - offset * part.weight / weight
    rest = RowSummary(whole.count - part.count, weight, whole.log_weights - part.log_weights, mean, root, True)
    vars(rest)["gram"] = gram  # already at hand
    return rest


def triangular_factor(matrix: Floats) -> Floats:
    parts = chunks(len(matrix), matrix.shape[1], fewest=8 * matrix.shape[1])
    if len(parts) > 1:
        return triangular_factor(np.vstack([np.linalg.qr(matrix[part], mode="r") for part in parts]))
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _reduce(centred: Floats) -> tuple[Floats, bool]:
    height, width = centred.shape
    if height <= width:
        return centred, False
    if height * width**2 > CHEAP_QR and (factor := _trusted_cholesky(centred.T @ centred)) is not None:
        return factor, True
    return triangular_factor(centred), False


def _aliased_cholesky(gram: Floats, blocks: Iterator[Floats]) -> Floats | None:
    """A root about the means, where some columns are exact combinations of well-conditioned others, as dummies often
    are. Cross-products cannot tell exact from nearly, so the `blocks` of rows must confirm it."""
    whole, means = np.triu(gram) + np.triu(gram, 1).T, gram[0, 1:] / gram[0, 0]
    centred = whole[1:, 1:] - np.outer(means, whole[0, 1:])
    norms = np.sqrt(np.where(np.diag(centred) > 0, np.diag(centred), 1.0))
    upper, order, rank, _ = lapack.dpstrf(centred / np.outer(norms, norms), tol=1e-10)
    upper, order = np.triu(upper[:rank]), order - 1
    if not rank or lapack.dpocon(upper[:, :rank], np.sum(upper**2) / rank)[0] * MAX_GRAM_CONDITION < 1:
        return None
    relations = np.empty((len(order), len(order) - rank))
    relations[order] = np.vstack([solve_triangular(upper[:, :rank], upper[:, rank:]), -np.eye(len(order) - rank)])
    relations /= norms[:, None]
    if (
        sum(np.sum((block[:, 1:] @ relations - np.outer(block[:, 0], means @ relations)) ** 2) for block in blocks)
        > 1e-20
    ):
        return None
    return np.asarray(upper[:, np.argsort(order)] * norms)


def _trusted_cholesky(gram: Floats) -> Floats | None:
    """The Cholesky factor of `gram`'s upper triangle, written over it; None where it would lose too many digits."""
    norms = np.sqrt(np.diag(gram))
    divisors = np.where(norms > 0, norms, 1.0)
    gram /= divisors
    gram /= divisors[:, None]
    np.fill_diagonal(gram, 1.0)
    sums = np.full(len(gram), -1.0)  # of each column of the symmetric matrix, whose diagonal is met twice
    for top in range(0, len(gram), GRAM_BAND):
        band = np.abs(np.triu(gram[top : top + GRAM_BAND, top:]))
        sums[top:] += band.sum(axis=0)
        sums[top : top + GRAM_BAND] += band.sum(axis=1)
    lower, failed = lapack.dpotrf(gram.T, lower=True, overwrite_a=True)
    if failed or lapack.dpocon(lower, sums.max(), uplo="L")[0] * MAX_GRAM_CONDITION < 1:
        return None
    upper: Floats = lower.T
    upper *= norms
    return upper
