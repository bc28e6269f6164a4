"""The procedure and the result that all penalised methods share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.methods.penalised.lambda_search import LambdaSearch, search_lambdas
from modelsel.methods.penalised.least_squares_paths import LeastSquaresPaths, excess_over_optimum
from modelsel.methods.penalised.penalty import Penalty
from modelsel.notes import Note
from modelsel.numerics.arrays import LARGEST, Floats
from modelsel.numerics.linear.summary import Coefficients
from modelsel.options import option
from modelsel.phrases import figure
from modelsel.resampling import Rows
from modelsel.results import Excerpt, Result, from_choice, terms_phrase
from modelsel.study import Choice, Curve, Selector, path_errors, path_fields, pick_option

MOST_LAMBDAS = 10_000
LIMIT_NOTES = {
    "empty model": "Cross-validation prefers the top of the path, where no penalised predictor has any weight.",
    "least squares": "Cross-validation prefers the end of the path, which is least squares: shrinkage does not help.",
    "maximum likelihood": "Cross-validation prefers the end of the path, the unpenalised fit: shrinkage does not help.",
    "separation": "Cross-validation prefers the end of the path, where some rows are fitted as all but certain.",
    "interpolation": "Cross-validation prefers the end of the path, where the model passes through every training row.",
    "precision": "Cross-validation prefers the smallest λ that floating point can solve exactly.",
    "grid": "The least cross-validated error is at an end of this grid of λs, so a better λ may lie beyond it.",
}
GLMNET_NOTE = Note(
    "glmnet",
    "These are glmnet's numbers: its iteration stops at a threshold, and on collinear data can be far from the exact "
    "solution that the default solver gives.",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class PenalisedChoice(Choice):
    """`models` and `curve` are those of the chosen `gamma`; `limit` is a key of `LIMIT_NOTES`, or None."""

    search: LambdaSearch
    models: Coefficients
    curve: Curve
    chosen: int
    gamma: float
    limit: str | None
    gap: float | None = None  # of an outside solver's objective, as a share of the least
    glmnet_passes: int | None = None
    glmnet_fold_ends: Floats | None = None


class PenalisedResult(Result[PenalisedChoice]):
    """A path of penalised models, and the λ that cross-validation chose."""

    selector: "Penalised"
    section = "penalised"
    curve = from_choice("curve", "The tuning error of each model.")
    models = from_choice("models", "The coefficients of each model.")
    chosen = from_choice("chosen", "The chosen model's place among them.")
    gamma = from_choice("gamma", "The share of the penalty that a relaxed fit keeps.")
    lambdas = from_choice("search.lambdas", "The λs, falling.")
    freedom = from_choice("search.degrees_of_freedom", "The effective degrees of freedom at each λ, for ridge.")

    @property
    def lambda_(self) -> float:
        """The λ of the chosen model."""
        return float(self.lambdas[self.choice.chosen])

    @property
    def lambda_min(self) -> float:
        """The λ with the least tuning error."""
        return float(self.lambdas[self.choice.curve.lowest])

    @property
    def lambda_1se(self) -> float:
        """The largest λ whose error is within one standard error of the least."""
        return float(self.lambdas[self.choice.curve.within_one_se])

    @property
    def headline(self) -> str:
        relaxation = f" and γ = {self.choice.gamma:g}" if len(self.selector.gammas) > 1 else ""
        return f"{self.selector.subject} at λ = {figure(self.lambda_)}{relaxation} keeps {terms_phrase(self)}."

    @property
    def table(self) -> pd.DataFrame:
        """By falling λ. `nonzero` leaves the intercept out; `df` is ridge's effective degrees of freedom."""
        choice, freedom = self.choice, self.freedom
        return pd.DataFrame(
            {"lambda": self.lambdas, "nonzero": np.count_nonzero(choice.models.slopes, axis=1)}
            | ({} if freedom is None else {"df": freedom})
            | {f"cv_{self.family.mean_misfit}": choice.curve.errors, "cv_se": choice.curve.se}
            | self.path_errors
        )

    @cached_property
    def path_errors(self) -> dict[str, Floats]:
        """The columns of `table` that score each model on the training rows, and on any held-out rows."""
        return path_errors(self.study, self.candidate, self.choice, self.models)

    @property
    def theta(self) -> float | None:
        """The negative binomial's θ, which is the same along the path."""
        return self.choice.linear.family.shape.get("theta")

    @property
    def path(self) -> pd.DataFrame:
        """The coefficients in the data's units: a row for each λ, a column for each coefficient."""
        models, encoder, family = self.choice.models, self.study.design.encoder, self.family
        names, index = encoder.coefficient_names, pd.Index(self.lambdas, name="lambda")
        slopes = np.zeros((len(index), self.slopes.size))
        slopes[:, models.columns] = models.slopes
        if models.intercepts.ndim == 1:
            return pd.DataFrame(np.column_stack([models.intercepts, slopes])[:, -len(names) :], index, names)
        points = (family.unpacked(*point) for point in zip(models.intercepts, slopes, strict=True))
        return pd.DataFrame([own.coefficients(names, *rest) for own, *rest in points], index).fillna(0.0)

    @property
    def fold_errors(self) -> pd.DataFrame:
        """Each fold's mean squared error, or mean deviance: a row for each λ."""
        errors = self.choice.curve.fold_errors.T
        names = [f"fold {k + 1}" for k in range(errors.shape[1])]
        return pd.DataFrame(errors, pd.Index(self.lambdas, name="lambda"), names)

    def tables(self) -> dict[str, pd.DataFrame]:
        path, folds = (table.reset_index(allow_duplicates=True) for table in (self.path, self.fold_errors))
        return super().tables() | {"path": path, "fold errors": folds}

    def excerpts(self) -> list[str | Excerpt]:
        return [
            f"lambda_min = {figure(self.lambda_min, 4)}, lambda_1se = {figure(self.lambda_1se, 4)}; the tuning score "
            f"(cross-validated {self.study.design.family.metric.label}) is {figure(self.tuning_rmse)}.",
            *super().excerpts(),
        ]

    def details(self) -> dict[str, Any]:
        path = self.path
        return {
            "lambda": self.lambda_,
            "lambda_min": self.lambda_min,
            "lambda_1se": self.lambda_1se,
            "l1_ratio": self.selector.l1_share,
            "scale": self.selector.scale,
            "limit": self.choice.limit,
            **({} if self.choice.gap is None else {"optimality_gap": self.choice.gap}),
            "path": [
                {"lambda": value, "coefficients": dict(zip(path.columns, row, strict=True))}
                for value, row in zip(self.lambdas, path.to_numpy().tolist(), strict=True)
            ],
            **({"gamma": self.choice.gamma} if len(self.selector.gammas) > 1 else {}),
            **self.choice.linear.family.shape,
        }


def _gap_note(gap: float) -> Note:
    where = "at the optimum, to eight digits" if gap < 1e-8 else f"{figure(100 * gap, 2)}% above the optimum"
    return Note("statsmodels", f"These are the numbers of statsmodels' fit_regularized. Its objective ended {where}.")


def _descending(lambdas: ArrayLike) -> tuple[float, ...]:
    try:
        lambdas = lambdas.split(",") if isinstance(lambdas, str) else lambdas
        values = np.unique(np.asarray(lambdas, dtype=np.float64))[::-1]
    except (TypeError, ValueError):
        values = np.array([])
    if not 0 < len(values) <= MOST_LAMBDAS or not np.all((values >= 0) & (values < LARGEST)):
        raise InputError(f"--lambdas must be from 1 to {MOST_LAMBDAS:,} finite numbers, none of them negative.")
    return tuple(values.tolist())


@dataclass(frozen=True)
class Penalised(Selector):
    lambdas: tuple[float, ...] | None = option(
        None,
        "Solve these. Default: a grid that grows until it no longer decides.",
        "1,2,3",
        parse=_descending,
        accepts="str | float | ArrayLike | None",
    )
    pick: str = pick_option()
    scale: str = option(
        "mean", "The penalty is set against RSS/2n, or RSS (deviance, if not gaussian).", choices=("mean", "sum")
    )
    standardize: bool = option(True, "Divide each predictor by its population standard deviation.")

    result_type = PenalisedResult
    families: ClassVar[tuple[type[Family], ...]] = (Family,)
    streamed_families = (Family,)
    subject: ClassVar[str]  # opens the headline
    gammas: ClassVar[tuple[float, ...]] = (1.0,)
    adaptive: ClassVar[bool] = False

    @property
    def as_glmnet(self) -> bool:
        return False

    @property
    def by_statsmodels(self) -> bool:
        return False

    @property
    def l1_share(self) -> float:
        return 1.0

    def choose(self, rows: Rows) -> PenalisedChoice:
        structure = rows.design.structure
        kept = structure.columns_in(structure.kept)
        penalty = Penalty(
            self.l1_share, self.scale, self.standardize, kept, self.adaptive, self.gammas, self.by_statsmodels
        )
        if self.by_statsmodels:
            rows.design.family.require_gaussian("--solver statsmodels")
        given = None if self.lambdas is None else np.array(self.lambdas)
        family, passes, fold_ends = rows.design.family, None, None
        if self.as_glmnet:
            from modelsel.methods.penalised.glmnet_search import search_as_glmnet  # Numba is slow to load

            search, passes, fold_ends = search_as_glmnet(rows, penalty, given)
            notes = [GLMNET_NOTE]
        elif family.is_quadratic:
            search, notes = search_lambdas(LeastSquaresPaths(rows, penalty), given), []
        else:
            from modelsel.methods.penalised.likelihood_search import search_likelihood  # Numba is slow to load

            search, family, notes = search_likelihood(rows, penalty, given)
        best = int(np.argmin([curve.errors.min() for curve in search.curves]))
        gamma, curve = self.gammas[best], search.curves[best]
        models, chosen, limit = search.path.blend(gamma), curve.pick(self.pick), self._limit(search, curve)
        gap = None
        if self.by_statsmodels:
            gap = excess_over_optimum(penalty, rows.summary, search.lambdas[chosen], models.dense(chosen, rows.width))
            notes.append(_gap_note(gap))
        return PenalisedChoice(
            **path_fields(
                rows, models, chosen, search.losses[best, chosen] + family.least_loss(rows.whole.outcomes), family
            ),
            notes=(*([Note("path-end", LIMIT_NOTES[limit])] if limit else []), *notes),
            search=search,
            models=models,
            curve=curve,
            chosen=chosen,
            gamma=gamma,
            limit=limit,
            gap=gap,
            glmnet_passes=passes,
            glmnet_fold_ends=fold_ends,
        )

    def _limit(self, search: LambdaSearch, curve: Curve) -> str | None:
        last = len(search.lambdas) - 1
        if 0 < curve.lowest < last:
            return None
        if self.lambdas is not None:
            return "grid" if last and search.lambdas[curve.lowest] > 0 else None
        return "empty model" if curve.lowest == 0 else search.end or "grid"
