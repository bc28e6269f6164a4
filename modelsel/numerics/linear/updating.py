"""A least-squares fit that gains and loses columns by orthogonal updates, never by refitting."""

import copy

import numpy as np
from scipy.linalg import blas, lapack

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.least_squares import least_squares, triangle_of
from modelsel.numerics.linear.summary import RowSummary


class UpdatableFit:
    """The summary's root, rotated so that its first `rank` rows span the model.

    The lower rows then hold every column's residual, which prices additions. `dual` is the inverse of the model's
    block of the upper rows: its row for a column points along what only that column explains, which prices drops.
    Each change is one Householder reflection.
    """

    def __init__(self, summary: RowSummary, columns: Indices) -> None:
        self.floors = summary.alias_floors
        self.most = min(len(summary.root), summary.count - summary.has_intercept)
        basis = least_squares(summary, columns).basis
        self.basis: list[int] = basis.tolist()
        self.aliased: list[int] = np.setdiff1d(columns, basis).tolist()
        self.dual = np.zeros((self.most, self.most))
        if len(basis):
            order = np.append(basis, np.setdiff1d(np.arange(summary.width + 1), basis))
            triangle = triangle_of(summary, order)
            self.rotated = triangle.take(np.argsort(order), axis=1)
            self.dual[: self.rank, : self.rank] = lapack.dtrtri(triangle[: self.rank, : self.rank])[0]
        else:
            self.rotated = summary.root.copy()

    @property
    def rank(self) -> int:
        return len(self.basis)

    @property
    def rss(self) -> float:
        residual = self.rotated[self.rank :, -1]
        return float(residual @ residual)

    def add(self, columns: Indices) -> None:
        for column in columns.tolist():
            rank, lower = self.rank, self.rotated[self.rank :]
            if rank == self.most or np.linalg.norm(lower[:, column]) <= self.floors[column]:
                self.aliased.append(column)
                continue
            mirror = _mirror(lower[:, column], 0)
            _subtract_outer(lower, mirror, mirror @ lower)
            pivot = lower[0, column]
            self.dual[:rank, rank] = -(self.dual[:rank, :rank] @ self.rotated[:rank, column]) / pivot
            self.dual[rank, :rank] = 0.0
            self.dual[rank, rank] = 1 / pivot
            self.basis.append(column)

    def drop(self, columns: Indices) -> None:
        leaving = set(columns.tolist())
        for column in sorted(leaving.intersection(self.basis)):
            rank, place = self.rank, self.basis.index(column)
            upper, dual = self.rotated[:rank], self.dual[:rank, :rank]
            mirror = _mirror(dual[place], rank - 1)
            _subtract_outer(upper, mirror, mirror @ upper)
            _subtract_outer(self.dual[:rank], dual @ mirror, np.append(mirror, np.zeros(self.most - rank)))
            dual[place], self.basis[place] = dual[-1], self.basis[-1]
            self.basis.pop()
        # A column that was aliased with one that left may now carry rank of its own.
        waiting, self.aliased = [column for column in self.aliased if column not in leaving], []
        self.add(np.array(waiting, dtype=np.intp))

    def single_moves(self) -> tuple[Floats, Indices]:
        """For each column: the RSS, and the change of rank, after it alone enters or leaves.

        The drops hold only while no column is aliased; `after_drop` holds always.
        """
        rank, lower = self.rank, self.rotated[self.rank :]
        squares = np.einsum("ij,ij->j", lower[:, :-1], lower[:, :-1])
        adds_rank = (squares > self.floors[:-1] ** 2) & (rank < self.most)
        gain = (lower[:, -1] @ lower[:, :-1] / np.sqrt(np.where(adds_rank, squares, np.inf))) ** 2
        rss, change = self.rss - gain, adds_rank.astype(np.intp)
        # Subtraction cancels when a column explains nearly all that is left, so measure those residuals directly.
        for column in np.flatnonzero(rss < 1e-6 * self.rss):
            rss[column] = self.after_add(np.array([column]))[0]
        dual = self.dual[:rank, :rank]
        lengths = np.sqrt(np.einsum("ij,ij->i", dual, dual))
        rss[self.basis] = self.rss + (dual @ self.rotated[:rank, -1] / lengths) ** 2
        change[self.basis] = -1
        return rss, change

    def after_add(self, columns: Indices) -> tuple[float, int]:
        """The RSS, and the change of rank, if `columns` entered together."""
        block = self.rotated[self.rank :, np.append(columns, -1)]
        if self.rank + len(columns) < self.most:
            pivots = np.abs(np.diag(np.linalg.qr(block, mode="r")))
            if np.all(pivots[:-1] > self.floors[columns]):  # none is aliased, as is usual
                return float(pivots[-1] ** 2), len(columns)
        gained = 0
        for place, column in enumerate(columns):
            norm = np.linalg.norm(block[:, place])
            if norm > self.floors[column] and self.rank + gained < self.most:
                direction = block[:, place] / norm
                block -= np.outer(direction, direction @ block)
                gained += 1
        return float(block[:, -1] @ block[:, -1]), gained

    def after_drop(self, columns: Indices) -> tuple[float, int]:
        """The RSS, and the change of rank, if `columns` left together."""
        rank, leaving = self.rank, set(columns.tolist())
        places = [place for place, column in enumerate(self.basis) if column in leaving]
        if not places:
            return self.rss, 0
        lost = np.linalg.qr(self.dual[places, :rank].T)[0]
        waiting = [column for column in self.aliased if column not in leaving]
        if np.any(np.linalg.norm(lost.T @ self.rotated[:rank, waiting], axis=0) > self.floors[waiting]):
            trial = copy.deepcopy(self)
            trial.drop(columns)
            return trial.rss, trial.rank - rank
        return self.rss + float(np.sum((self.rotated[:rank, -1] @ lost) ** 2)), -len(places)

    def swept(self) -> Floats:
        """The cross-product matrix with the model's columns swept, formed without inverting cross-products."""
        rank, dual = self.rank, self.dual[: self.rank, : self.rank]
        matrix = self.rotated[rank:].T @ self.rotated[rank:]
        matrix[self.basis] = dual @ self.rotated[:rank]
        matrix[:, self.basis] = matrix[self.basis].T
        matrix[np.ix_(self.basis, self.basis)] = -dual @ dual.T
        return matrix


def _subtract_outer(matrix: Floats, left: Floats, right: Floats) -> None:
    """In place, which needs whole rows of a C-ordered array."""
    blas.dger(-1.0, right, left, a=matrix.T, overwrite_a=True)


def _mirror(vector: Floats, axis: int) -> Floats:
    """The v for which I − v·vᵀ turns `vector` onto the given axis."""
    mirror = vector / np.linalg.norm(vector)
    mirror[axis] += np.copysign(1.0, mirror[axis])
    return mirror / np.sqrt(abs(mirror[axis]))
