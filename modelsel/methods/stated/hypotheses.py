"""Tests on models that were fixed in advance: of each whole term, and of one model inside another."""

from typing import cast

import numpy as np
import pandas as pd
from scipy.linalg import null_space
from scipy.special import chdtrc

from modelsel.families.glm import GlmFamily
from modelsel.numerics.arrays import Indices
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.linear.covariance import Covariance, Linearised
from modelsel.results import StandardErrors
from modelsel.results.standard_errors import JointErrors

# A column lies in a model's span when less than this share of it is left over.
INSIDE = 1e-6


def name_of_test(errors: StandardErrors) -> str:
    if errors.kind == "classic" and not (errors.choice.variances and errors.linear.known_variance):
        return errors.choice.distribution.words.test
    return "Wald χ²" if np.isinf(errors.covariance.df) else "Wald F"


def _likelihood_fit(errors: StandardErrors) -> Estimate | None:
    """The fit, if its tests are likelihood ratios."""
    is_plain = errors.kind == "classic" and errors.choice.variances is None
    return errors.choice.estimate if is_plain and errors.linear.known_variance else None


def _places_of_terms(errors: StandardErrors) -> list[Indices]:
    """Where each term's fitted columns stand among the coefficients."""
    structure = errors.choice.rows.design.structure
    owners = np.append(structure.term_of_column, -1)[errors.columns]
    return [np.flatnonzero(owners == term) for term in range(len(structure))]


def term_tests(errors: StandardErrors) -> pd.DataFrame:
    """Type II, as car's Anova: each term after all the others, except those that contain it."""
    choice, covariance, places = errors.choice, errors.covariance, _places_of_terms(errors)
    design, structure = choice.rows.design, choice.rows.design.structure
    glm = _likelihood_fit(errors)

    def cost(dropped: Indices) -> float:
        """The χ² statistic for leaving these coefficients out."""
        if glm is None or not len(dropped):
            return covariance.wald(errors.estimates, dropped)
        rest = np.setdiff1d(glm.basis, errors.columns[dropped])
        problem = cast(GlmFamily, glm.likelihood).problem(choice.rows.whole)
        return problem.fit(rest, fixed_shape=True).deviance - glm.deviance

    records = []
    for term, own in enumerate(places):
        outer = np.concatenate([own[:0], *(places[other] for other in structure.outer[structure.inner == term])])
        chi_squared = np.maximum(cost(np.append(own, outer)) - cost(outer), 0) if len(own) else np.nan
        records.append((design.encoder.term_names[term], len(own), *covariance.test(chi_squared, max(len(own), 1))))
    return pd.DataFrame(records, columns=["term", "df", "statistic", "p"])


def variance_inflation(errors: StandardErrors) -> pd.DataFrame:
    """`vif` is car's; `se_factor`, its 2·df-th root, is how much the other terms widen the term's intervals."""
    linear = errors.linear
    if isinstance(errors, JointErrors):  # that of the columns themselves
        linear = Linearised(errors.weighted_columns(errors.root_weights), errors.root_weights)
    owners = errors.choice.rows.design.structure.term_of_column[errors.basis]
    places = [
        np.flatnonzero(owners == term) + errors.has_intercept
        for term in range(len(errors.choice.rows.design.structure))
    ]
    names, counts = errors.choice.rows.design.encoder.term_names, np.array([len(own) for own in places], dtype=int)
    factors = linear.inflation(places, errors.has_intercept)
    widening = factors ** (0.5 / np.maximum(counts, 1))
    return pd.DataFrame({"term": names, "df": counts, "vif": factors, "se_factor": widening})


def nested_test(smaller: StandardErrors, larger: StandardErrors) -> dict[str, float | str] | None:
    """None unless the larger model can fit all that the smaller can, whatever their terms are called."""
    small, large, extra = smaller.choice, larger.choice, len(larger.estimates) - len(smaller.estimates)
    if small.variances is not None or large.variances is not None or isinstance(larger, JointErrors):
        return _likelihood_test(smaller, larger)
    if extra <= 0 or not np.array_equal(small.rows.design.y, large.rows.design.y):
        return None
    directions, roots = larger.linear.directions, larger.root_weights
    own = np.linalg.qr(smaller.weighted_columns(roots))[0]
    shift = (large.rows.design.outcomes().offset - small.rows.design.outcomes().offset) * roots
    needed = np.column_stack([own, shift / (np.linalg.norm(shift) or 1.0)])
    if np.linalg.norm(needed - directions @ (directions.T @ needed), axis=0).max() > INSIDE:
        return None
    if (fit := _likelihood_fit(larger)) and small.estimate:
        chi_squared = max(2 * (fit.log_likelihood - small.estimate.log_likelihood), 0.0)
    else:
        beyond, triangle = null_space(own.T @ directions).T, larger.linear.triangle
        departure = beyond @ (triangle @ larger.estimates + shift @ directions)
        chi_squared = Covariance(beyond @ triangle @ larger.covariance.root, 0, "").wald(departure, np.arange(extra))
    statistic, p = larger.covariance.test(chi_squared, extra)
    return {"df": extra, "statistic": statistic, "p": p, "test": name_of_test(larger)}


def _likelihood_test(smaller: StandardErrors, larger: StandardErrors) -> dict[str, float | str] | None:
    """Of mixed models, as lme4's anova does, and of joint families on independent rows."""
    small, large = smaller.choice, larger.choice
    gained = (large.variances.count if large.variances else 0) - (small.variances.count if small.variances else 0)
    extra = len(larger.estimates) - len(smaller.estimates) + gained
    is_alike = np.array_equal(small.rows.design.target, large.rows.design.target)
    if gained < 0 or extra <= 0 or larger.kind != "classic" or not (is_alike and small.estimate and large.estimate):
        return None
    own, wider = (np.linalg.qr(each.weighted_columns(larger.root_weights))[0] for each in (smaller, larger))
    if np.linalg.norm(own - wider @ (wider.T @ own), axis=0).max(initial=0) > INSIDE:
        return None
    statistic = max(2 * (large.estimate.log_likelihood - small.estimate.log_likelihood), 0.0)
    return {"df": extra, "statistic": statistic, "p": float(chdtrc(extra, statistic)), "test": "likelihood-ratio χ²"}
