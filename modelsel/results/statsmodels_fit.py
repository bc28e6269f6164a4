"""The chosen model as a statsmodels result, with our standard errors. This file loads only when one is asked for."""

import warnings
from dataclasses import replace
from typing import Any, NoReturn, cast

import numpy as np
import pandas as pd
from statsmodels.base.elastic_net import RegularizedResults, RegularizedResultsWrapper
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper
from statsmodels.iolib.summary2 import Summary
from statsmodels.regression import linear_model
from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMParams, VCSpec

from modelsel.design import as_pandas
from modelsel.design.random import RandomPart
from modelsel.errors import InputError
from modelsel.families.glm import GlmFamily
from modelsel.numerics.arrays import Floats
from modelsel.results.predictor import bare_model
from modelsel.results.standard_errors import NO_ERRORS, JointErrors, StandardErrors
from modelsel.results.statsmodels_errors import adopt_covariance
from modelsel.results.statsmodels_joint import joint_fit
from modelsel.results.statsmodels_terms import Exog, described
from modelsel.structure.groups import group_numbers
from modelsel.study import Candidate, Choice, Study
from modelsel.study.choice import Variances

# statsmodels' pseudo-inverse then keeps eight digits.
MOST_CONDITION = 1e7


def statsmodels_fit(study: Study, candidate: Candidate, errors: StandardErrors) -> Any:
    """statsmodels' own fit wherever that can reach our coefficients. A shrunken model has no standard errors, and is
    what `fit_regularized` returns."""
    choice = errors.choice
    if isinstance(errors, JointErrors):
        return joint_fit(errors)
    if choice.variances is not None and not choice.variances.relative:
        raise InputError("statsmodels has no Laplace fit of a mixed model. Use inference, anova and random.")
    design, structure = choice.rows.design, choice.rows.design.structure
    terms = list(range(len(structure))) if choice.estimate is None else choice.terms
    columns = np.arange(design.x.shape[1]) if choice.estimate is None else choice.estimate.basis
    held = structure.columns_in(structure.marking(terms))
    exog = Exog(bare_model(study, candidate, replace(choice, terms=terms)), np.searchsorted(held, columns))
    frame = exog.frame(design.x[:, columns], design.table.index)
    parameters = np.append([choice.intercept] * (frame.shape[1] - len(columns)), choice.slopes[columns])
    model = described(_model(choice, frame, errors.has_intercept), exog, design.table)
    if not choice.has_standard_errors:
        return RegularizedResultsWrapper(ShrunkenResults(model, parameters))
    if not len(errors.estimates):
        return model.fit()
    if isinstance(model, MixedLM):
        return _mixed_fit(model, errors)
    results = (_glm_results if isinstance(model, GLM) else _least_squares_results)(model, parameters, errors)
    if errors.kind != "classic" or choice.variances is not None:
        adopt_covariance(results, errors, errors.covariance.matrix)
    return (GLMResultsWrapper if isinstance(model, GLM) else linear_model.RegressionResultsWrapper)(results)


def _mixed_fit(model: Any, errors: StandardErrors) -> Any:
    """The errors of the coefficients are lme4's, which take the variances as known."""
    *inner, outer = cast(Variances, errors.choice.variances).relative
    nested = np.array([own[0, 0] + 1e-10 for own in inner])
    start = MixedLMParams.from_components(errors.estimates, cov_re=outer + 1e-10 * np.eye(len(outer)), vcomp=nested)
    with warnings.catch_warnings(action="ignore"):  # of a variance at zero, which the result's own notes tell of
        fit = model.fit(start)
    matrix = np.nan_to_num(np.array(fit.cov_params()))
    matrix[: model.k_fe, : model.k_fe] = errors.covariance.matrix
    adopt_covariance(fit._results, errors, matrix)
    return fit


def _model(choice: Choice, exog: pd.DataFrame, has_intercept: bool) -> Any:
    design, label = choice.rows.design, choice.rows.design.response.label
    if isinstance(choice.distribution, GlmFamily):
        endog, family = pd.Series(design.y, exog.index, name=label), choice.distribution.in_statsmodels(families)
        return GLM(endog, exog, family, design.offset, var_weights=design.weights, hasconst=has_intercept)
    endog = pd.Series(design.target, exog.index, name=label if design.offset is None else f"{label} - offset")
    if design.weights is None and choice.variances is not None:
        return _mixed_model(choice, endog, exog)
    if design.weights is None:
        return linear_model.OLS(endog, exog, hasconst=has_intercept)
    return linear_model.WLS(endog, exog, design.weights, hasconst=has_intercept)


def _mixed_model(choice: Choice, endog: pd.Series, exog: pd.DataFrame) -> Any:
    design = choice.rows.design
    random = cast(RandomPart, design.encoder.random)
    groups = np.asarray(choice.rows.dependence.groups)
    varying = exog[list(random.slopes)].assign(Group=1.0)[["Group", *random.slopes]]
    if not random.inner:
        return MixedLM(endog, exog, groups, varying if random.slopes else None)
    inner = group_numbers(design.table[list(random.inner)])
    columns = [pd.get_dummies(inner[groups == group], dtype=float) for group in range(groups.max() + 1)]
    names = [list(map(str, own.columns)) for own in columns]
    return MixedLM(
        endog, exog, groups, varying, VCSpec([random.inner_label], [names], [[c.to_numpy() for c in columns]])
    )


def _is_within_reach(errors: StandardErrors) -> bool:
    """Whether statsmodels' own fit gives these coefficients. It takes a very small column for zero, loses the digits of
    timestamps and raw powers, and has no Firth's estimates, nor weights in a mixed model."""
    choice = errors.choice
    is_plain = choice.variances is None and not (choice.estimate and choice.estimate.separated)
    return is_plain and np.linalg.cond(errors.linear.triangle) < MOST_CONDITION


def _glm_results(model: Any, parameters: Floats, errors: StandardErrors) -> Any:
    linear = errors.linear
    if _is_within_reach(errors):
        fit = model.fit(start_params=parameters, tol=1e-12)
        results = OffsetGLMResults(model, np.asarray(fit.params), np.asarray(fit.normalized_cov_params), fit.scale)
    else:
        model.df_model = len(parameters) - model.k_constant
        model.df_resid = linear.spare
        fit = model.fit(start_params=parameters, maxiter=0)
        results = OffsetGLMResults(model, parameters, linear.inverse @ linear.inverse.T, linear.variance)
    results.method = fit.method
    results.mle_settings = fit.mle_settings
    results.fit_history = fit.fit_history
    results.converged = True
    results.use_t = not linear.known_variance
    return results


def _least_squares_results(model: Any, parameters: Floats, errors: StandardErrors) -> Any:
    linear = errors.linear
    if _is_within_reach(errors):
        results = model.fit()._results
        results.effects = model.wendog @ linear.directions  # without these, anova_lm ignores the weights
        return results
    inverse = linear.inverse
    model.pinv_wexog, model.normalized_cov_params = inverse @ linear.directions.T, inverse @ inverse.T
    model.rank, model.wexog_singular_values = len(inverse), np.linalg.svd(linear.triangle, compute_uv=False)
    kind = linear_model.OLSResults if isinstance(model, linear_model.OLS) else linear_model.RegressionResults
    results = kind(model, parameters, normalized_cov_params=model.normalized_cov_params)
    results.effects = model.wendog @ linear.directions
    return results


def _with_offset(model: Any, exog: Any, transform: bool, **keywords: Any) -> dict[str, Any]:
    """statsmodels takes the offset of new rows for zero, unless it is passed. Ours is in their columns, as in R."""
    ours = model.data.described_by.model
    is_passed = any(keywords.get(name) is not None for name in ("offset", "exposure"))
    if exog is None or not transform or is_passed or not isinstance(model, GLM) or not ours.encoder.offsets:
        return keywords
    return keywords | {"offset": ours.encoder.offset_at(ours.inputs_of(exog))}


class OffsetGLMResults(GLMResults):
    """The arguments are in statsmodels' order, since its own methods pass them by position."""

    def predict(
        self, exog: Any = None, transform: bool = True, exposure: Any = None, offset: Any = None, *more: Any, **own: Any
    ) -> Any:
        shifts = _with_offset(self.model, exog, transform, exposure=exposure, offset=offset)
        return super().predict(exog, transform, *shifts.values(), *more, **own)

    def get_prediction(
        self, exog: Any = None, exposure: Any = None, offset: Any = None, transform: bool = True, *more: Any, **own: Any
    ) -> Any:
        shifts = _with_offset(self.model, exog, transform, exposure=exposure, offset=offset)
        return super().get_prediction(exog, *shifts.values(), transform, *more, **own)

    def get_distribution(
        self, exog: Any = None, exposure: Any = None, offset: Any = None, var_weights: Any = 1.0, n_trials: Any = 1.0
    ) -> Any:
        """statsmodels' own takes only a model matrix, and mistakes the offset for the exposure."""
        exog = as_pandas(exog)
        is_named = isinstance(exog, pd.DataFrame) and exog.columns.tolist() != self.model.exog_names
        means = np.asarray(self.predict(exog, is_named, exposure, offset))
        trials = {"n_trials": n_trials} if isinstance(self.model.family, families.Binomial) else {}
        return self.model.family.get_distribution(means, self.scale, var_weights, **trials)


class ShrunkenResults(RegularizedResults):
    """Adds what statsmodels leaves out of a regularised fit, as far as that has a meaning."""

    @property
    def nobs(self) -> int:
        return len(self.model.endog)

    @property
    def resid(self) -> pd.Series:
        return pd.Series(self.model.endog - self.fittedvalues, self.model.data.row_labels)

    def predict(self, exog: Any = None, transform: bool = True, **keywords: Any) -> Any:
        return super().predict(exog, transform, **_with_offset(self.model, exog, transform, **keywords))

    def summary(self) -> Summary:
        model, page = self.model, Summary()
        used = pd.DataFrame({"coef": self.params}, model.exog_names).query("coef != 0")
        page.add_title(f"{type(model).__name__} Regression Results")
        page.add_dict(
            {
                "Dep. Variable:": model.endog_names,
                "No. Observations:": str(self.nobs),
                "Nonzero coefficients:": str(len(used)),
                "Zero, and not listed:": str(len(self.params) - len(used)),
            }
        )
        page.add_df(used, float_format="%.6g")
        page.add_text(NO_ERRORS)
        return page

    def get_prediction(
        self, exog: Any = None, transform: bool = True, **keywords: Any
    ) -> linear_model.PredictionResults:
        """The means alone. The modelsel result's `predict_interval` has bounds that hold after shrinkage."""
        labels = self.model.data.row_labels if exog is None else None
        means = pd.Series(self.predict(exog, transform, **keywords), labels)
        variances = np.full(len(means), np.nan)
        return linear_model.PredictionResults(means.to_numpy(), variances, np.nan, row_labels=means.index)

    def cov_params(self) -> NoReturn:
        raise InputError(NO_ERRORS)

    bse = pvalues = df_resid = effects = ssr = property(cov_params)
    conf_int = cov_params
