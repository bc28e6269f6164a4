"""A formula with a random part, as lme4 fits it. The coefficients and variances of a linear one are REML's. Its
likelihood is the full one, which can compare fixed parts."""

from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from modelsel.design import Design, Groups
from modelsel.design.cleaning import float_columns
from modelsel.design.random import RandomPart
from modelsel.errors import InputError
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.intercepts import Pooling
from modelsel.numerics.linear.mixed import Mixed, whitened
from modelsel.resampling import Rows
from modelsel.structure.groups import group_numbers
from modelsel.study import Choice, estimate_fields
from modelsel.study.choice import Variances

# A standard deviation below this share of a row's own is none, as in lme4's isSingular.
SINGULAR = 1e-4
SINGULAR_NOTE = Note(
    "singular",
    "The fit is singular: a random effect has no variance, or two are perfectly correlated. These rows do not "
    "support so rich a random part.",
)

# More rows of a group would tell little more about its effects.
MOST_ROWS_TOGETHER = 200


@dataclass(frozen=True, eq=False)
class _Problem:
    """The fixed part on standardised `columns`, which begin with any intercept's."""

    plain: Choice
    random: RandomPart
    groups: Indices
    keys: pd.DataFrame
    columns: Floats
    to_units: Floats  # turns their coefficients into any intercept, and the slopes in the data's units

    @property
    def rows(self) -> Rows:
        return self.plain.rows

    def choice(self, coefficients: Floats, height: float, groups: Groups, variances: Variances) -> Choice:
        rows = self.rows
        fit = cast(Estimate, self.plain.estimate)
        own = self.to_units @ coefficients
        first = len(own) - len(fit.basis)
        slopes = np.zeros(rows.width)
        slopes[fit.basis] = own[first:]
        outcomes = rows.design.outcomes(rows.index)
        eta = self.columns @ coefficients + outcomes.offset
        deviance = outcomes.deviance(rows.design.family, eta)
        fit = replace(
            fit, intercept=float(own[:first].sum()), slopes=slopes, eta=eta, log_likelihood=height, deviance=deviance
        )
        notes = (SINGULAR_NOTE,) if variances.is_singular else ()
        return Choice(**estimate_fields(rows, self.plain.terms, fit), groups=groups, variances=variances, notes=notes)


def with_random_part(plain: Choice, random: RandomPart) -> Choice:
    problem = _problem(plain, random)
    family = plain.rows.design.family
    if random.slopes or random.inner:
        family.require_gaussian("A random slope, or a nested group,")
        return _with_several_effects(problem)
    if (with_intercepts := _WITH_INTERCEPTS.get(family.name)) is None:
        raise InputError(
            f"(1 | g) is for the gaussian, binomial and poisson families, and this response is {family.name}. With "
            "--group in its place, fit gives clustered errors, and the methods that predict give each group an "
            "intercept."
        )
    return with_intercepts(problem)


def _problem(plain: Choice, random: RandomPart) -> _Problem:
    rows = plain.rows
    design = rows.design
    summary = rows.summary
    groups = np.asarray(rows.dependence.groups)
    if groups.max() < 1 or design.keys is None:
        raise InputError(f"(1 | {random.label}) needs two or more groups, and fewer groups than rows.")
    basis = cast(Estimate, plain.estimate).basis
    first = int(summary.has_intercept)
    centre = summary.mean[basis]
    spread = summary.norms[basis] / np.sqrt(summary.weight)
    standardised = (design.x[np.ix_(rows.index, basis)] - centre) / spread
    to_units = np.diag(np.append(np.ones(first), 1 / spread))
    to_units[:first, first:] = -centre / spread
    columns = np.column_stack([np.ones((len(groups), first)), standardised])
    return _Problem(plain, random, groups, design.keys.iloc[rows.index], columns, to_units)


def _require_spare_rows(problem: _Problem, label: str, effects: int) -> None:
    if effects >= len(problem.groups):
        raise InputError(f"The random part by {label} needs two or more groups, and fewer effects than rows.")


def _with_linear_intercepts(problem: _Problem) -> Choice:
    """One variance ratio, which a search along a line finds far sooner than the general method."""
    rows = problem.rows
    _require_spare_rows(problem, problem.random.label, problem.groups.max() + 1)
    weights = rows.design.outcomes(rows.index).weights
    mixed = Mixed.of(problem.columns, rows.design.target[rows.index], weights, problem.groups)
    ratio = mixed.best_ratio(restricted=True)
    triangle = mixed.triangle(ratio)
    coefficients = solve_triangular(triangle[:-1, :-1], triangle[:-1, -1])
    noise = triangle[-1, -1] ** 2 / (len(weights) - len(coefficients))
    height = (rows.summary.log_weights - mixed.deviance(mixed.best_ratio(restricted=False), False)) / 2
    variances = Variances(
        pd.DataFrame({"term": [problem.random.label, "Residual"], "sd": np.sqrt(noise * np.array([ratio, 1]))}),
        count=1,
        is_singular=ratio < SINGULAR**2,
        whitened=partial(whitened, groups=problem.groups, roots=np.sqrt(weights), ratio=ratio),
        relative=[np.array([[ratio]])],
    )
    groups = Groups.of(problem.keys, problem.groups, mixed.intercepts(ratio, coefficients))
    pooling = Pooling(rows.design.family, np.zeros(()), 1 / max(ratio, 1e-100), noise)
    return replace(problem.choice(coefficients, height, groups, variances), pooling=pooling)


def _with_laplace_intercepts(problem: _Problem) -> Choice:
    from modelsel.numerics.glm.laplace import Laplace  # SciPy's optimisers are slow to load

    rows = problem.rows
    family = rows.design.family
    plain = problem.plain
    if cast(Estimate, plain.estimate).separated:
        raise InputError("There is separation, so a mixed model's coefficients would be infinite. Use fewer terms.")
    laplace = Laplace(family, problem.columns, rows.design.outcomes(rows.index), problem.groups)
    start = np.append(
        [plain.intercept] * rows.summary.has_intercept, plain.slopes[cast(Estimate, plain.estimate).basis]
    )
    best = laplace.best(np.linalg.solve(problem.to_units, start).astype(np.float64))
    found = laplace.evaluate(best)
    variances = Variances(
        pd.DataFrame({"term": [problem.random.label], "sd": best[-1:]}),
        count=1,
        is_singular=bool(best[-1] < SINGULAR),
        covariance=None if rows.is_rerun else problem.to_units @ laplace.covariance(best) @ problem.to_units.T,
    )
    groups = Groups.of(problem.keys, problem.groups, found.intercepts)
    pooling = Pooling(family, np.zeros(()), 1 / max(best[-1] ** 2, 1e-100))
    return replace(problem.choice(best[:-1], -found.deviance / 2, groups, variances), pooling=pooling)


_WITH_INTERCEPTS = {
    "gaussian": _with_linear_intercepts,
    "binomial": _with_laplace_intercepts,
    "poisson": _with_laplace_intercepts,
}


def _with_several_effects(problem: _Problem) -> Choice:
    from modelsel.numerics.linear.random_effects import RandomEffects, RandomTerm  # likewise

    rows = problem.rows
    random = problem.random
    table = rows.design.encoder.treated(rows.design.table).iloc[rows.index]
    values = _slope_columns(table, rows, random)
    # Centred and scaled, since the search would crawl along a slope of years.
    to_raw = np.diag(np.append(1, 1 / values.std(axis=0)))
    to_raw[0, 1:] = -values.mean(axis=0) / values.std(axis=0)
    ones = np.ones((len(table), 1))
    terms = [RandomTerm(problem.groups, np.column_stack([ones, values]) @ to_raw)]
    inner_keys = pd.concat(
        [problem.keys.reset_index(drop=True), table[list(random.inner)].reset_index(drop=True)], axis=1
    )
    if random.inner:
        terms.insert(0, RandomTerm(group_numbers(inner_keys), ones))
    _require_spare_rows(problem, random.inner_label, terms[0].count * terms[0].size)

    y = rows.design.target[rows.index]
    level = np.zeros(problem.columns.shape[1])
    level[: int(rows.summary.has_intercept)] = y.mean()
    model = RandomEffects(problem.columns, y - problem.columns @ level, np.sqrt(rows.whole.outcomes.weights), terms)
    theta = model.best(restricted=True)
    found = model.solve(theta, restricted=True)
    full = found if rows.is_rerun else model.solve(model.best(False, theta), restricted=False)

    factors = model.factors(theta)
    is_singular = min(np.abs(np.diag(factor)).min() for factor in factors) < SINGULAR
    factors[-1] = to_raw @ factors[-1]
    relative = [factor @ factor.T for factor in factors]
    count = len(theta)
    variances = Variances(
        _table(random, relative, found.noise), count, is_singular, partial(model.whitened, theta), relative
    )
    effects = found.effects[-1] @ to_raw.T
    groups = Groups.of(
        problem.keys, problem.groups, effects[:, 0], dict(zip(random.slopes, effects.T[1:], strict=True))
    )
    if random.inner:
        groups = replace(groups, inner=Groups.of(inner_keys, terms[0].groups, found.effects[0][:, 0]))
    height = (rows.summary.log_weights - full.deviance) / 2
    variances = replace(variances, from_the_others=partial(_from_the_others, random, relative))
    return problem.choice(found.coefficients + level, height, groups, variances)


def _from_the_others(
    random: RandomPart, relative: list[Floats], design: Design, index: Indices, errors: Floats, groups: Indices
) -> Floats:
    """The `errors` of some new groups' rows, once each is predicted with the help of its group's other rows."""
    table = design.encoder.treated(design.every_column.iloc[index])
    effects = np.column_stack([np.ones(len(table)), table[list(random.slopes)].to_numpy(dtype=np.float64)])
    inner = group_numbers(table[list(random.inner)]) if random.inner else groups
    noise = 1 / design.outcomes(index).weights
    left = np.empty(len(errors))
    for group in np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1]):
        for own in np.array_split(group, -(-len(group) // MOST_ROWS_TOGETHER)):
            covariance = effects[own] @ relative[-1] @ effects[own].T + np.diag(noise[own])
            if random.inner:
                covariance += relative[0].item() * (inner[own, None] == inner[own])
            precision = np.linalg.inv(covariance)
            left[own] = precision @ errors[own] / np.diag(precision)
    return left


def _slope_columns(table: pd.DataFrame, rows: Rows, random: RandomPart) -> Floats:
    for name in random.slopes:
        if name not in rows.design.encoder.term_names or not float_columns(table[[name]]).all():
            raise InputError(f"A random slope needs a column of numbers that is also a fixed term, and {name} is not.")
    return np.asarray(table[list(random.slopes)].to_numpy(dtype=np.float64))


def _table(random: RandomPart, relative: list[Floats], noise: float) -> pd.DataFrame:
    """In lme4's order. A slope's correlation is with its group's intercept."""
    names = [random.inner_label] if random.inner else []
    names += [random.label, *(f"{name} | {random.label}" for name in random.slopes), "Residual"]
    spreads = np.sqrt(np.concatenate([*map(np.diag, relative), [1.0]]))
    table = pd.DataFrame({"term": names, "sd": spreads * np.sqrt(noise)})
    if random.slopes:
        correlations = relative[-1][0, 1:] / np.maximum(spreads[0] * spreads[1:-1], 1e-300)
        table["correlation"] = [np.nan, *np.clip(correlations, -1, 1), np.nan]
    return table
