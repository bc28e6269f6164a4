"""Hand our covariance to a statsmodels result, for the kinds of error that statsmodels defines otherwise or lacks."""

from typing import Any

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.results.standard_errors import StandardErrors

_COVARIANCE_TYPES = {"classic": "nonrobust", "robust": "HC3", "cluster": "cluster", "hac": "HAC"}


def adopt_covariance(results: Any, errors: StandardErrors, matrix: Floats) -> None:
    """As `get_robustcov_results` does. `matrix` is in the order of the result's own parameters."""
    covariance = errors.covariance
    results.cov_type = _COVARIANCE_TYPES[errors.kind]
    results.cov_kwds = {"description": f"Standard errors are {covariance.description}."}
    results.cov_params_default = matrix
    results.use_t = results.cov_kwds["use_t"] = bool(np.isfinite(covariance.df))
    if results.use_t:
        results.df_resid_inference = covariance.df
    if errors.kind == "cluster":
        results.n_groups = int(covariance.df) + 1
    for stale in ("bse", "bse_fe", "tvalues", "pvalues"):
        getattr(results, "_cache", {}).pop(stale, None)
