"""The additive method: its options, when it suits a table, and its choice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logsumexp

from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.families.binomial import Binomial
from modelsel.methods.additive.result import AdditiveChoice, AdditiveResult, Effect
from modelsel.methods.additive.streamed import on_all_rows
from modelsel.methods.additive.terms import columns_of, predictors_of, with_blocks
from modelsel.numerics.additive.fitting import AdditiveFit, fit_additive
from modelsel.numerics.additive.pieces import Table
from modelsel.numerics.additive.working import Working
from modelsel.numerics.arrays import Indices
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.options import option, require_whole
from modelsel.resampling import Rows
from modelsel.study import Linear, Selector, Study

MOST_ASKED_PAIRS = 50
CLASS_ROUNDS = 2
# Rows count as independent while a row has fewer companions in its cluster than this, on average.
FEW_COMPANIONS = 0.1


def _pair_count(value: Any) -> int | str:
    if isinstance(value, str) and value == "auto":
        return value
    count = int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 10 else value
    require_whole("pairs", count, 0, MOST_ASKED_PAIRS, ", or auto")
    return int(count)


@dataclass(frozen=True)
class Additive(Selector):
    """A smooth curve for each numeric predictor, factors as they are, and the few pairs that earn their place.

    Restricted likelihood (REML) sets each term's smoothness, and can shrink it to a line or to nothing.
    """

    pairs: int | str = option(
        "auto", "The most pairs to take. Default: those that chance would not give.", "auto|N", parse=_pair_count
    )

    name = "additive"
    title = "Additive model"
    result_type = AdditiveResult
    families = (Family,)
    streamed_families = (Family,)
    is_straight = False
    tries_log = True

    def left_out(self, study: Study) -> str | None:
        return None if study.design.encoder.intercept else "It needs an intercept."

    def require_suited(self, rows: Rows) -> None:
        if not rows.design.encoder.intercept:
            raise InputError("The additive model needs an intercept, since its curves are centred.")

    def choose(self, rows: Rows) -> AdditiveChoice:
        design, index, clusters = rows.design, rows.index, _clusters(rows)
        if clusters is not None:
            index, clusters = index[np.argsort(clusters, kind="stable")], np.sort(clusters)
        table, outcomes = Table(design.x, index), design.outcomes(index)

        def fitted(outcomes: Outcomes, likelihood: Likelihood) -> tuple[AdditiveFit, Working]:
            working = Working.start(table, outcomes, likelihood, clusters)
            working = replace(working, have_intercepts=rows.has_group_intercepts)
            return fit_additive(predictors_of(design), working, None if isinstance(self.pairs, str) else self.pairs)

        if (outputs := design.family.outputs) > 1:
            fits = _class_by_class(fitted, outcomes, outputs)
        else:
            fit, working = fitted(outcomes, design.family)
            fits = [(on_all_rows(rows, fit, working) if rows.is_sample else fit, working)]
        choice = _choice(rows, fits)
        own = choice.rows.design
        loss = choice.rows.mean_loss(rows.index, choice.linear, own, choice.predict(own, rows.index))
        return replace(choice, tuning_loss=loss)


def _class_by_class(
    fitted: Callable[[Outcomes, Likelihood], tuple[AdditiveFit, Working]], outcomes: Outcomes, count: int
) -> list[tuple[AdditiveFit, Working]]:
    """Given the others, a class's own predictor is that of a logistic model with an offset. The commonest goes
    first."""
    totals, fits = np.bincount(outcomes.y.astype(np.intp), outcomes.weights, count), {}
    etas = np.log(totals + outcomes.weights.mean() / 2)[:, None] + np.zeros(len(outcomes.y))
    for code in np.tile(np.argsort(-totals, kind="stable"), CLASS_ROUNDS).tolist():
        offset = -logsumexp(np.delete(etas, code, axis=0), axis=0)
        fits[code] = fitted(Outcomes((outcomes.y == code) * 1.0, outcomes.weights, offset), Binomial())
        etas[code] = fits[code][1].eta - offset
    return [fits[code] for code in range(count)]


def _clusters(rows: Rows) -> Indices | None:
    """Groups or, in time order, runs of neighbours, whose length grows with the series as a HAC bandwidth does."""
    dependence = rows.dependence
    clusters = dependence.units
    if dependence.ordered and dependence.groups is not None:
        clusters = dependence.groups
    elif dependence.ordered:
        clusters = clusters // max(round(np.sqrt(dependence.count) / 2), 1)
    return clusters if np.bincount(clusters)[clusters].mean() > 1 + FEW_COMPANIONS else None


def _choice(rows: Rows, fits: list[tuple[AdditiveFit, Working]]) -> AdditiveChoice:
    """From a fit for each of the family's linear predictors."""
    encoder, every = with_blocks(rows.design.encoder, [block for fit, _ in fits for block, _ in fit.parts])
    slopes, effects, remaining = np.zeros((encoder.starts[-1], len(fits))), [], iter(every)
    for output, (fit, _) in enumerate(fits):
        posterior, blocks = fit.posterior, [block for block, _ in fit.parts]
        places, covariance = list(islice(remaining, len(blocks))), posterior.covariance
        for (block, coefficients), term in zip(fit.parts, places, strict=True):
            slopes[columns_of(encoder, [term]), output] = block.loadings @ coefficients
        for members in dict.fromkeys(block.predictors for block in blocks):
            parts = [k for k, block in enumerate(blocks) if block.predictors == members]
            own = np.concatenate([posterior.starts[k] + np.arange(posterior.widths[k]) for k in parts])
            loadings = block_diag(*(blocks[k].loadings for k in parts))
            terms, edf = [places[k] for k in parts], float(posterior.edf[parts].sum())
            effects.append(Effect(members, terms, edf, loadings, covariance[own][:, own], output))
    used, family = {member for effect in effects for member in effect.members}, rows.design.family
    expanded, (fit, working) = replace(rows, design=rows.design.expanded_by(encoder), base=None), fits[0]
    intercepts = np.array([fit.intercept for fit, _ in fits])
    linear = Linear(family, *family.from_outputs(intercepts, slopes))
    return AdditiveChoice(
        rows=expanded,
        predictor=linear.anchored(expanded),
        terms=sorted({*used, *every, *np.flatnonzero(rows.design.structure.kept).tolist()}),
        tuning_loss=np.nan,
        offered=len(rows.design.encoder.terms),
        effects=effects,
        level_variance=fit.posterior.scale / fit.moments.weight,
        correlation=None if working.clusters is None else working.correlation,
    )
