"""From a choice on rows to a model that stands alone."""

from dataclasses import replace

import numpy as np

from modelsel.design import Domain, Encoder, Intervals, expressions
from modelsel.design.intervals import Calibration
from modelsel.design.parts import average_row
from modelsel.design.training import Profile, Training, some_rows
from modelsel.export.model import Model
from modelsel.families import UNBOUNDED
from modelsel.numerics.arrays import Floats
from modelsel.options import Options
from modelsel.scoring.assessment import Assessment
from modelsel.study import Candidate, Choice, Study, back_transform
from modelsel.tables.values.distinct import as_factor


def bare_model(study: Study, candidate: Candidate, choice: Choice) -> Model:
    """It needs only the columns that it uses, and has no intervals yet."""
    design = choice.rows.design
    chosen = design.structure.marking(choice.terms)
    encoder = design.encoder.restricted_to(chosen)
    encoder = replace(encoder, intercept=encoder.intercept or bool(np.any(choice.intercept)))
    back = back_transform(choice)
    # New rows cannot be matched with groups that were given as a vector.
    groups = choice.groups if isinstance(study.options.group, str | None) else None
    return Model(
        candidate.name,
        study.original.design.response.label,
        encoder if study.holdout is None else _with_unseen_levels(encoder, choice),
        choice.intercept,
        choice.slopes[design.structure.columns_in(chosen)],
        study.layouts,
        design.plan.restricted_to([*encoder.inputs, *(groups.columns if groups else ())]),
        choice.linear.family,
        back,
        candidate.transforms_response,
        candidate.bounds(choice) if back or "column" in design.response.expression else UNBOUNDED,
        tail=choice.linear.tail,
        groups=groups,
    )


def finished_model(bare: Model, choice: Choice, intervals: Intervals | None, known: Calibration | None) -> Model:
    """With its intervals, which may read further columns, and the ranges of the training rows."""
    groups, design = bare.groups and replace(bare.groups, intervals=known), choice.rows.design
    model = replace(bare, intervals=intervals, groups=groups)
    measured = [*model.encoder.inputs, *(name for name in model.inputs if name in design.table)]
    response = design.observed.to_numpy()[:, 0] if bare.back else design.y
    domain = Domain.learn(
        design.table[list(dict.fromkeys(measured))], response if design.family.interval_scale == "response" else None
    )
    return replace(model, plan=design.plan.restricted_to(model.inputs), domain=domain)


def training_of(study: Study, model: Model, choice: Choice, promise: Assessment) -> Training:
    design = study.design
    dependence = study.rows.dependence
    own = choice.rows.design
    figures = {"score": (promise.score, promise.score_se)}
    if promise.nested and promise.known is not None:
        figures["known"] = promise.known.score, promise.known.score_se
    if "concordance" in promise.metric.companions and not promise.failures:
        figures["concordance"] = promise.concordance_with_se
    # Time always moves on, so that is no shift.
    timely = {
        name for name in own.table if own.plan[name].kind == "date" or name == getattr(own.times_by, "name", None)
    }
    rows = some_rows(own.table)
    used = [name for name in model.encoder.inputs if name not in (*timely, *model.encoder.helpers)]
    weights = study.options.weights or study.options.frequency if _are_named(study.options) else None
    return Training(
        design.response.expression,
        design.plan.restricted_to([*expressions.columns_of(design.response.expression), *filter(None, [weights])]),
        weights,
        dependence.count if dependence.groups is not None or dependence.ordered else study.n_train,
        dependence.groups is None and not dependence.ordered,
        centre_of(model, choice),
        {name: list(pair) for name, pair in figures.items() if np.isfinite(pair).all()},
        {name: Profile.of(rows[name]) for name in used},
        study.options.frequency is not None and study.options.weights is None,
    )


def _are_named(options: Options) -> bool:
    return isinstance(options.weights, str | None) and isinstance(options.frequency, str | None)


def centre_of(model: Model, choice: Choice) -> Floats:
    structure = choice.rows.design.structure
    return average_row(model.encoder, choice.rows.totals.mean[structure.columns_in(structure.marking(choice.terms))])


def _with_unseen_levels(encoder: Encoder, choice: Choice) -> Encoder:
    """A level that only held-out rows have got a column, but no estimate."""
    table, variables = encoder.treated(choice.rows.design.table), []
    for variable in encoder.variables:
        if variable.levels is not None:
            seen = set(as_factor(expressions.evaluate(variable.expression, table)).dropna())
            variable = replace(variable, unseen=tuple(level for level in variable.levels if level not in seen))
        variables.append(variable)
    return replace(encoder, variables=variables)
