"""The covariance of fitted coefficients, classic or by a sandwich, and the Wald tests that follow from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import qr, solve_triangular
from scipy.sparse import coo_array
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import triangular_factor

ROUNDING = 1e-9
LONG_SERIES = 30


@dataclass(frozen=True, eq=False)
class Covariance:
    """root·rootᵀ, for t on `df` degrees of freedom (infinite for z). A coefficient that has none is a row of NaN."""

    root: Floats
    df: float
    description: str

    @property
    def matrix(self) -> Floats:
        return self.root @ self.root.T

    @property
    def errors(self) -> Floats:
        return np.asarray(np.hypot.reduce(self.root, axis=1, initial=0.0))

    def of_sums(self, weights: Floats) -> "Covariance":
        """Of the weighted sums of the coefficients that the rows of `weights` give."""
        unknown = np.isnan(self.root).any(axis=1)
        root = np.where(weights[:, unknown].any(axis=1, keepdims=True), np.nan, weights @ np.nan_to_num(self.root))
        return Covariance(root, self.df, self.description)

    def margins(self, level: float) -> Floats:
        return np.asarray(stdtrit(self.df, (1 + level) / 2) * self.errors)

    def p_values(self, estimates: Floats) -> Floats:
        return np.asarray(2 * stdtr(self.df, -np.abs(estimates) / np.where(self.errors > 0, self.errors, np.nan)))

    def wald(self, estimates: Floats, columns: Indices) -> float:
        """The χ² statistic for those coefficients being zero; NaN where their covariance is singular."""
        if not len(columns):
            return 0.0
        errors = self.errors[columns]
        if not np.all(errors > 0):
            return np.nan
        solution, _, rank, _ = np.linalg.lstsq(
            self.root[columns] / errors[:, None], estimates[columns] / errors, rcond=ROUNDING
        )
        return float(solution @ solution) if rank == len(columns) else np.nan

    def test(self, chi_squared: float, count: int) -> tuple[float, float]:
        """The statistic and p-value for `count` restrictions: F, or χ² where the degrees of freedom are infinite."""
        if np.isinf(self.df):
            return chi_squared, float(chdtrc(count, chi_squared))
        return chi_squared / count, float(fdtrc(count, self.df, chi_squared / count))


class Linearised:
    """A fit as weighted least squares: its independent columns and its residuals, both times the root weights.

    For a generalised linear model these are the working weights and the Pearson residuals, and the variance is known.
    With x = QR the coefficients' error is R⁻¹ times the sum of the scores Qᵢ·residualᵢ, so no cross-product is formed.
    Q is written over x.
    """

    def __init__(self, x: Floats, residuals: Floats, known_variance: bool = False) -> None:
        self.directions, self.triangle = qr(x, overwrite_a=True, mode="economic", check_finite=False)
        self.residuals, self.known_variance = residuals, known_variance
        self.spare = len(x) - x.shape[1]
        self.df = np.inf if known_variance else float(self.spare)

    @cached_property
    def inverse(self) -> Floats:
        return np.asarray(solve_triangular(self.triangle, np.eye(len(self.triangle))))

    @property
    def variance(self) -> float:
        if self.known_variance:
            return 1.0
        return float(self.residuals @ self.residuals / self.spare) if self.spare else np.nan

    def classic(self) -> Covariance:
        return Covariance(self.inverse * np.sqrt(self.variance), self.df, "classic")

    def robust(self) -> Covariance:
        """MacKinnon and White's HC3. A row that a coefficient fits exactly says nothing of that coefficient's error."""
        room = 1 - np.einsum("ij,ij->i", self.directions, self.directions)
        exact = room < ROUNDING
        root = self._root(self.directions * (self.residuals / np.where(exact, np.inf, room))[:, None])
        pull = np.linalg.norm(self.inverse @ self.directions[exact].T, axis=1)
        root[pull > np.sqrt(ROUNDING) * np.linalg.norm(self.inverse, axis=1)] = np.nan
        return Covariance(root, self.df, "robust (HC3)")

    def clustered(self, groups: Indices) -> Covariance:
        """With Stata's small-sample factors, and t on one less than the number of groups, which count from 0."""
        sums = self._scores_by(groups)
        count = len(sums)
        factor = count / max(count - 1, 1) * (1 if self.known_variance else (len(groups) - 1) / max(self.spare, 1))
        return Covariance(self._root(sums * np.sqrt(factor)), count - 1.0, f"clustered in {count:,} groups")

    def in_panel(self, groups: Indices, times: Indices, has_intercept: bool) -> Covariance:
        """Clustered by group, plus whatever the rows of one time, and of times near it, share across the groups.
        This is Cameron, Gelbach and Miller's sum, with its second part kept from going below zero."""
        by_group, count = self.clustered(groups), int(times.max()) + 1
        across = [self.clustered(times)]
        if count >= max(LONG_SERIES, 2 * len(self.triangle) + 2):
            across.append(self.autocorrelated(times, has_intercept))
        root = max(across, key=lambda found: np.nansum(found.errors / self.classic().errors)).root
        single = np.sum(self.clustered(np.arange(len(groups))).root ** 2, axis=1)
        shares = np.nan_to_num(np.maximum(1 - single / np.sum(root**2, axis=1), 0))
        whole = np.hstack([by_group.root, np.nan_to_num(root) * np.sqrt(shares)[:, None]])
        df = min(by_group.df, count - 1.0) if shares.any() else by_group.df
        return Covariance(whole, df, f"{by_group.description} and {count:,} times")

    def effective_groups(self, groups: Indices) -> Floats:
        """For each coefficient, how many equal groups would inform it as evenly as these do."""
        pulls = self.directions @ self.inverse.T
        pulls /= np.maximum(pulls.max(axis=0), -pulls.min(axis=0))
        shares = group_sums(np.square(pulls, out=pulls), groups, np.ones(len(groups)))
        return np.asarray(shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0))

    def autocorrelated(self, times: Indices, has_intercept: bool) -> Covariance:
        """Newey and West (1994): prewhiten by a VAR(1), choose the lag from the data, and use Bartlett's weights.

        `times` rank the rows from 0. The scores of rows that share a time are summed, as Driscoll and Kraay do.
        """
        scores = self._scores_by(times)
        transition = np.linalg.lstsq(scores[:-1], scores[1:], rcond=ROUNDING)[0]
        shocks = scores[1:] - scores[:-1] @ transition
        slopes = slice(int(has_intercept and len(self.triangle) > 1), None)
        lag = _bartlett_lag(shocks @ self.triangle[:, slopes].sum(axis=1))
        # Bartlett's weighted sum of lagged products is the cross-product of moving sums.
        running = np.cumsum(np.pad(shocks, ((lag + 1, lag), (0, 0))), axis=0)
        windows = (running[lag + 1 :] - running[: -lag - 1]) / np.sqrt(lag + 1)
        recoloured = np.linalg.solve(np.eye(len(transition)) - transition.T, windows.T).T
        df = min(self.df, len(scores) - 1.0) if len(scores) < len(times) else self.df
        return Covariance(self._root(recoloured), df, f"HAC (Newey–West, prewhitened, lag {lag})")

    def inflation(self, blocks: list[Indices], has_intercept: bool) -> Floats:
        """Fox and Monette's generalised variance inflation of each block of columns; for one column, the usual VIF."""
        centred = self.triangle[int(has_intercept) :]
        logs = [_log_volume(centred[:, block]) + _log_volume(self.inverse[block].T) for block in blocks]
        return np.where([len(block) > 0 for block in blocks], np.exp(np.minimum(2 * np.array(logs), 700)), np.nan)

    def _scores_by(self, labels: Indices) -> Floats:
        return group_sums(self.directions, labels, self.residuals)

    def _root(self, scores: Floats) -> Floats:
        root: Floats = self.inverse @ triangular_factor(scores).T
        # A group's own coefficient cancels that group's scores, and the zero that is left is no standard error.
        root[np.linalg.norm(root, axis=1) < ROUNDING * self.classic().errors] = np.nan
        return root


class Scored(Linearised):
    """Any fit by maximum likelihood, from its information and each row's scores."""

    def __init__(self, information: Floats, scores: Floats) -> None:
        ridged = information + 1e-14 * np.diag(np.diag(information)) + 1e-200 * np.eye(len(information))
        self.triangle, self.residuals = np.linalg.cholesky(ridged).T, np.ones(len(scores))
        self.known_variance, self.spare, self.df = True, len(scores) - len(information), np.inf
        self.directions = scores @ self.inverse

    def robust(self) -> Covariance:
        return Covariance(self._root(self.directions), self.df, "robust (HC0)")


def group_sums(values: Floats, groups: Indices, weights: Floats) -> Floats:
    if values.ndim == 1:
        return np.bincount(groups, values * weights).astype(np.float64, copy=False)
    return np.asarray(coo_array((weights, (groups, np.arange(len(groups))))) @ values)


def _bartlett_lag(series: Floats) -> int:
    count = len(series)
    lags = np.arange(1, min(int(3 * ((count + 1) / 100) ** (2 / 9)), count - 1) + 1)
    products = np.array([series[lag:] @ series[:-lag] for lag in lags])
    ratio = 2 * lags @ products / (series @ series + 2 * products.sum() or np.inf)
    return int(min(1.1447 * (ratio**2 * (count + 1)) ** (1 / 3), count - 1))


def _log_volume(columns: Floats) -> float:
    return float(np.log(np.abs(np.diag(triangular_factor(columns)))).sum())
