"""The `spectral` method: from rows to the search's arrays, and from its best form to terms and steps."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from modelsel.design import Channels, Encoder, Project, Term, Variable, expressions, find_channels
from modelsel.errors import InputError
from modelsel.methods.spectral.result import SpectralChoice, SpectralResult
from modelsel.methods.spectral.search import COMPONENTS, FormSearch, Trial
from modelsel.notes import Note
from modelsel.numerics.arrays import Indices, Mask
from modelsel.numerics.treatments import default_window
from modelsel.options import option
from modelsel.resampling import Rows
from modelsel.structure.copies import row_hashes
from modelsel.study import Linear, Selector, Study
from modelsel.study.preprocessing import NEEDS_CHANNELS, USUAL, ordered_channels, with_treatments

FEWEST_ROWS = 10
# Folds err a little more than leaving out one row, since they train on fewer. Beyond this, neighbours were helping.
FOLDS_OVER_LEAVING_ONE_OUT = 1.5


@dataclass(frozen=True)
class Spectral(Selector):
    """For ordered channels: tune the preprocessing, the number of principal components, and their curvature.

    A straight line is ridge regression on the treated channels. A curve adds the components' squares and products.
    """

    max_components: int | None = option(None, "Try no more components than this.", "K", whole=(1, 10**6))
    quadratic: bool = option(True, "Try the components' squares and products.")

    name = "spectral"
    title = "Spectral calibration"
    result_type = SpectralResult
    selects_terms = False
    is_straight = False
    tunes_treatments = True

    def left_out(self, study: Study) -> str | None:
        return "" if ordered_channels(study.rows) is None else _obstacle(study.rows)

    def require_suited(self, rows: Rows) -> None:
        if ordered_channels(rows) is None:
            raise InputError(f"spectral {NEEDS_CHANNELS}. For other predictors, try additive or pls.")
        if obstacle := _obstacle(rows):
            raise InputError(f"spectral cannot be fitted. {obstacle}")

    def choose(self, rows: Rows) -> SpectralChoice:
        channels = find_channels(rows.design.encoder)
        assert channels is not None
        structure = rows.design.structure
        kept = structure.columns_in(structure.kept)
        fixed, kept_channels = np.setdiff1d(kept, channels.columns), np.flatnonzero(structure.kept[channels.terms])
        others = np.setdiff1d(np.arange(rows.width), np.append(kept, channels.columns))
        search = _search(rows, channels, kept_channels, fixed, others)
        if len(search.distinct) < len(kept) + 3:
            raise InputError("Too few distinct rows are left to tune a spectral calibration.")
        settings = rows.treatments or USUAL, self.max_components, self.quadratic
        best = search.best(*settings)
        loss = best.cv_mse
        if splits := _dependent_splits(rows, search.distinct):
            loss = replace(search, splits=splits, trials={}).trial(best.form).cv_mse
            if loss > FOLDS_OVER_LEAVING_ONE_OUT * best.cv_mse:
                search = replace(search, splits=splits, trials={})
                best = search.best(*settings)
                loss = best.cv_mse

        slopes, gradient = np.zeros(rows.width), search.gradient(best)
        slopes[np.append(fixed, channels.columns[kept_channels])], slopes[others] = best.fixed[1:], best.others
        encoder, intercept = with_treatments(rows.design.encoder, best.form.treatments), best.fixed[0]
        on_channels = slopes[channels.columns] + gradient
        if best.form.curvature:
            staying = structure.kept | ~structure.marking(channels.terms)
            encoder = _curved(encoder, staying, channels, best.components)
            slopes = np.concatenate([slopes[structure.columns_in(staying)], best.linear, best.products])
        else:
            slopes[channels.columns] = on_channels
            intercept -= search.centre(best.form) @ gradient
        trials, by_folds = list(search.trials.values()), search.splits is not None
        del search  # and its scores, before the model's own columns are made
        return SpectralChoice(
            rows=rows.encoded_by(encoder),
            predictor=Linear(rows.design.family, float(intercept), slopes),
            terms=list(range(len(encoder.terms))),
            tuning_loss=loss,
            notes=_notes(best),
            channels=channels,
            channel_slopes=on_channels,
            best=best,
            trials=trials,
            by_folds=by_folds,
            given_terms=len(structure),
        )


def _obstacle(rows: Rows) -> str | None:
    encoder, structure = rows.design.encoder, rows.design.structure
    channels = find_channels(encoder)
    assert channels is not None
    others = encoder.restricted_to(~structure.marking(channels.terms))
    if not rows.can_serve(()):
        return "It needs the rows in memory."
    if len(rows.index) - len(structure.columns_in(structure.kept)) < FEWEST_ROWS:
        return f"It needs {FEWEST_ROWS} rows, and one more for each kept column."
    if not encoder.intercept:
        return "It needs an intercept."
    if not set(channels.names).isdisjoint(expressions.columns_of(*(v.expression for v in others.variables))):
        return "The formula transforms or multiplies a channel."
    return None


def _search(rows: Rows, channels: Channels, kept_channels: Indices, fixed: Indices, others: Indices) -> FormSearch:
    design = rows.design
    x, y, weights = design.x[rows.picker], design.target[rows.index], design.weights_of(rows.index)
    return FormSearch(
        spectra=x if np.array_equal(channels.columns, np.arange(rows.width)) else x[:, channels.columns],
        kept=kept_channels,
        fixed=x[:, fixed],
        others=x[:, others],
        y=y,
        weights=np.ones(len(y)) if weights is None else weights,
        distinct=np.sort(np.unique(row_hashes(x, y), return_index=True)[1]),
        window=default_window(len(channels.names)),
    )


def _dependent_splits(rows: Rows, distinct: Indices) -> list[tuple[Indices, Indices]]:
    """The folds, as positions among the distinct rows; none if nothing but exact copies ties rows together."""
    if not (rows.given or rows.folds.ordered or rows.dependence.count < len(distinct)):
        return []
    folds = rows.for_assessment().folds
    folds = replace(folds, labels=folds.labels[:1, distinct])
    splits = [(folds.train(*split), folds.test(*split)) for split in folds.splits]
    return [(train, test) for train, test in splits if len(train) and len(test)]


def _curved(encoder: Encoder, staying: Mask, channels: Channels, count: int) -> Encoder:
    """The `staying` terms, then the scores, then their squares and products."""
    prefix, taken = "PC", [*encoder.inputs, *encoder.term_names]
    while any(name.startswith(prefix) for name in taken):
        prefix += "_"
    names, first = [f"{prefix}{number + 1}" for number in range(count)], len(encoder.variables)
    terms = [term for term, stays in zip(encoder.terms, staying, strict=True) if stays]
    terms += [Term(name, (first + place,)) for place, name in enumerate(names)]
    pairs = combinations_with_replacement(range(count), 2)
    terms += [Term(f"{names[i]}:{names[j]}", (first + i, first + j), (False, False)) for i, j in pairs]
    variables = [*encoder.variables, *(Variable(name, {"column": name}) for name in names)]
    whole = replace(encoder, variables=variables, terms=terms, steps=[*encoder.steps, Project(channels.names, names)])
    return whole.restricted_to(np.ones(len(terms), dtype=bool))


def _notes(best: Trial) -> tuple[Note, ...]:
    if best.form.curvature and best.components == COMPONENTS[-1]:
        return (Note("path-end", f"The curve has {best.components} components, which is the most that is tried."),)
    return ()
