"""The chosen model as a statsmodels result, at our own coefficients. This file loads only when one is asked for."""

from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from statsmodels.base.elastic_net import RegularizedResults, RegularizedResultsWrapper
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper
from statsmodels.iolib.summary2 import Summary
from statsmodels.regression import linear_model

from modelsel.design import INTERCEPT, as_pandas
from modelsel.errors import InputError
from modelsel.families.glm import GlmFamily
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.covariance import Covariance, Linearised
from modelsel.results.predictor import bare_model
from modelsel.results.standard_errors import NO_ERRORS, JointErrors, StandardErrors
from modelsel.results.statsmodels_terms import Exog, described
from modelsel.study import Candidate, Choice, Study

_COVARIANCE_TYPES = {"robust": "HC3", "cluster": "cluster", "hac": "HAC"}


def statsmodels_fit(study: Study, candidate: Candidate, errors: StandardErrors) -> Any:
    """OLS, WLS or GLM results. A shrunken model has no standard errors, and is what `fit_regularized` returns."""
    choice = errors.choice
    if isinstance(errors, JointErrors):
        return _joint_fit(errors)
    design, structure = choice.rows.design, choice.rows.design.structure
    terms = list(range(len(structure))) if choice.estimate is None else choice.terms
    columns = np.arange(design.x.shape[1]) if choice.estimate is None else choice.estimate.basis
    held = structure.columns_in(structure.marking(terms))
    exog = Exog(bare_model(study, candidate, replace(choice, terms=terms)), np.searchsorted(held, columns))
    frame = exog.frame(design.x[:, columns], design.table.index)
    parameters = np.append([choice.intercept] * (frame.shape[1] - len(columns)), choice.slopes[columns])
    model = described(_model(choice, frame, errors.has_intercept), exog, design.table)
    # A sample of the rows would give the wrong standard errors.
    if choice.estimate is None or choice.rows.is_sample:
        return RegularizedResultsWrapper(ShrunkenResults(model, parameters))
    if not len(errors.estimates):
        return model.fit()
    results = (_glm_results if isinstance(model, GLM) else _least_squares_results)(model, parameters, errors.linear)
    if errors.kind != "classic":
        _set_covariance(results, _COVARIANCE_TYPES[errors.kind], errors.covariance)
    return (GLMResultsWrapper if isinstance(model, GLM) else linear_model.RegressionResultsWrapper)(results)


def _joint_fit(errors: JointErrors) -> Any:
    """statsmodels' own fit to the chosen columns. These models of its have no weights, and it reads no formula here."""
    from statsmodels.discrete.discrete_model import MNLogit
    from statsmodels.duration.hazard_regression import PHReg
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    choice, design, family = errors.choice, errors.choice.rows.design, errors.choice.distribution
    if choice.estimate is None or choice.estimate.separated or design.weights is not None:
        raise InputError(f"statsmodels has no {family.name} model with weights or a penalty. Use the result itself.")
    exog = pd.DataFrame(design.x[:, errors.basis], columns=np.array(design.encoder.column_names)[errors.basis])
    slopes, quiet = choice.slopes[errors.basis], {"method": "newton", "disp": False}
    if family.eta_shape:
        start = np.vstack([choice.intercept, slopes])[:, 1:].ravel("F")
        return MNLogit(design.y, pd.concat([pd.Series(1.0, exog.index, name=INTERCEPT), exog], axis=1)).fit(
            start, **quiet
        )
    if not family.levels:
        return PHReg(np.abs(design.y), exog, family.strata(design.y), offset=design.offset, ties="efron").fit()
    cuts = errors.estimates[errors.columns < 0]
    return OrderedModel(design.y, exog, design.offset, "logit").fit(
        np.r_[slopes, cuts[0], np.log(np.diff(cuts))], **quiet
    )


def _model(choice: Choice, exog: pd.DataFrame, has_intercept: bool) -> Any:
    design, label = choice.rows.design, choice.rows.design.response.label
    if isinstance(choice.distribution, GlmFamily):
        endog, family = pd.Series(design.y, exog.index, name=label), choice.distribution.in_statsmodels(families)
        return GLM(endog, exog, family, design.offset, var_weights=design.weights, hasconst=has_intercept)
    endog = pd.Series(design.target, exog.index, name=label if design.offset is None else f"{label} - offset")
    if design.weights is None:
        return linear_model.OLS(endog, exog, hasconst=has_intercept)
    return linear_model.WLS(endog, exog, design.weights, hasconst=has_intercept)


def _glm_results(model: Any, parameters: Floats, linear: Linearised) -> Any:
    """With no iteration, which would leave Firth's estimates. statsmodels' own rank misses a very small column."""
    model.df_model, model.df_resid = len(parameters) - model.k_constant, linear.spare
    start = model.fit(start_params=parameters, maxiter=0)
    results = OffsetGLMResults(model, parameters, linear.inverse @ linear.inverse.T, linear.variance)
    results.method, results.mle_settings, results.fit_history = start.method, start.mle_settings, start.fit_history
    results.converged = True
    return results


def _least_squares_results(model: Any, parameters: Floats, linear: Linearised) -> Any:
    """The last steps of model.fit(). Its own first steps take a very small column for zero, or invert cross-products,
    which timestamps and raw powers do not survive."""
    inverse = linear.inverse
    model.pinv_wexog, model.normalized_cov_params = inverse @ linear.directions.T, inverse @ inverse.T
    model.rank, model.wexog_singular_values = len(inverse), np.linalg.svd(linear.triangle, compute_uv=False)
    kind = linear_model.OLSResults if isinstance(model, linear_model.OLS) else linear_model.RegressionResults
    results = kind(model, parameters, normalized_cov_params=model.normalized_cov_params)
    results.effects = model.wendog @ linear.directions  # without these, anova_lm ignores the weights
    return results


def _set_covariance(results: Any, kind: str, covariance: Covariance) -> None:
    """What `get_robustcov_results` sets."""
    results.cov_type, results.cov_kwds = kind, {"description": f"Standard errors are {covariance.description}."}
    results.cov_params_default = covariance.matrix
    if np.isfinite(covariance.df):
        results.df_resid_inference = covariance.df
        results.use_t = results.cov_kwds["use_t"] = True
    if kind == "cluster":
        results.n_groups = int(covariance.df) + 1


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
        return self.model.family.get_distribution(means, 1.0, var_weights, **trials)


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
