"""statsmodels' own fits for classes, ratings and survival times. They have no weights, and read no formula here."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from statsmodels.discrete.discrete_model import MNLogit
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.miscmodels.ordinal_model import OrderedModel

from modelsel.design import INTERCEPT
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats
from modelsel.results.standard_errors import JointErrors
from modelsel.results.statsmodels_errors import adopt_covariance

_QUIET = {"method": "newton", "disp": False}


def joint_fit(errors: JointErrors) -> Any:
    choice = errors.choice
    design = choice.rows.design
    family = choice.distribution
    if choice.estimate is None or choice.estimate.separated or design.has_sampling_weights:
        raise InputError(f"statsmodels has no {family.name} model with weights or a penalty. Use the result itself.")
    if design.weights is not None and np.any(design.weights != 1):
        raise InputError(f"statsmodels' {family.name} model needs a row for each case, and these are too many.")
    exog = pd.DataFrame(design.x[:, errors.basis], columns=np.array(design.encoder.column_names)[errors.basis])
    fit, jacobian = _FITS[family.name](errors, exog)
    adopt_covariance(getattr(fit, "_results", fit), errors, jacobian @ errors.covariance.matrix @ jacobian.T)
    return fit


def _multinomial(errors: JointErrors, exog: pd.DataFrame) -> tuple[Any, Floats]:
    """We list every intercept first, and statsmodels lists each before its class's slopes."""
    classes = len(errors.choice.distribution.levels) - 1
    places = np.arange(len(errors.estimates))
    order = np.column_stack([places[:classes], places[classes:].reshape(classes, -1)]).ravel()
    columns = pd.concat([pd.Series(1.0, exog.index, name=INTERCEPT), exog], axis=1)
    fit = MNLogit(errors.choice.rows.design.y, columns).fit(errors.estimates[order], **_QUIET)
    return fit, np.eye(len(order))[order]


def _ordinal(errors: JointErrors, exog: pd.DataFrame) -> tuple[Any, Floats]:
    """statsmodels lists the slopes, the first cut, and then the logarithm of each gap between cuts."""
    design = errors.choice.rows.design
    cuts = errors.estimates[errors.columns < 0]
    start = np.r_[errors.estimates[len(cuts) :], cuts[0], np.log(np.diff(cuts))]
    fit = OrderedModel(design.y, exog, design.offset, "logit").fit(start, **_QUIET)
    of_cuts = np.vstack([np.eye(1, len(cuts)), np.diff(np.eye(len(cuts)), axis=0) / np.diff(cuts)[:, None]])
    return fit, np.roll(block_diag(of_cuts, np.eye(exog.shape[1])), -len(cuts), axis=0)


def _cox(errors: JointErrors, exog: pd.DataFrame) -> tuple[Any, Floats]:
    design = errors.choice.rows.design
    model = PHReg(np.abs(design.y), exog, design.family.strata(design.y), offset=design.offset, ties="efron")
    return model.fit(start_params=errors.estimates), np.eye(exog.shape[1])


_FITS = {"multinomial": _multinomial, "ordinal": _ordinal, "cox": _cox}
