"""What each column does to a model's predictions, and how much of that the rows leave beyond doubt."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np
import pandas as pd

from modelsel.design import Encoder, columns_of
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.checks.own_part import chance_of_no_part
from modelsel.numerics.sampling import ROWS_FOR_A_PART
from modelsel.results.fitted import Fitted
from modelsel.scoring.nested import fold_models

MOST_TRIED = 8
MOST_LEVELS, FEW_VALUES = 30, 5
AVERAGED_ROWS = 400
MOST_CONTROLS = 40
# A dip or a rise of less than this share of the whole movement is not a change of direction.
WIGGLE = 0.08
NEARLY_ALL = 0.9
# The share of the columns that pass which may have no effect: Benjamini and Hochberg's false discovery rate.
FALSE_SHARE = 0.01
# Correlations past which another column could stand in for one, and is called its twin.
RIVALS, TWINS = 0.7, 0.9
CURVE_FREEDOM = 5
SEASONS = ("month", "week", "weekday", "hour")


@dataclass(frozen=True, eq=False)
class Influence:
    """`predicted` is for an otherwise typical row, with the column at each of `values`; of several classes, it is the
    chance of the `outcome`. `form` is levels, steady, turning, uneven or joint, and `places` are the values whose
    order states it. It `holds` if the rows show a part for this column that no other could play, and nearly every
    outer fold's model agrees. A `twin` is a column that is almost the same, and `partners` are those on which
    its effect depends."""

    column: str
    values: list[Any]
    predicted: Floats
    outcome: int
    form: str
    places: list[int]
    holds: bool
    twin: str | None
    partners: list[str]


def _terms_by_column(encoder: Encoder) -> dict[str, list[int]]:
    """A date's seasons are left out, so that its direction is that of its trend."""
    found: dict[str, list[int]] = {}
    for place, term in enumerate(encoder.terms):
        own = (encoder.variables[member].expression for member in term.variables)
        for column in columns_of(*(expression for expression in own if expression.get("call") not in SEASONS)):
            found.setdefault(column, []).append(place)
    return found


def typical_of(values: pd.Series) -> Any:
    """The median or the commonest, as an array of one."""
    middle = values.quantile([0.5], interpolation="nearest") if values.dtype.kind == "f" else values.mode()[:1]
    return middle.reset_index(drop=True).reindex([0]).array


def varied(row: pd.DataFrame, changed: pd.DataFrame) -> pd.DataFrame:
    """One `row`, once for each of the `changed` rows, and with their columns in place of its own."""
    rows = row.iloc[np.zeros(len(changed), dtype=int)].reset_index(drop=True)
    return rows.assign(**{name: changed[name].array for name in changed})


def _marking(encoder: Encoder, terms: list[int]) -> tuple[Mask, Mask]:
    """Those terms, and their columns."""
    chosen = np.isin(np.arange(len(encoder.terms)), terms)
    return chosen, np.repeat(chosen, np.diff(encoder.starts))


def _form_of(curve: Floats, is_discrete: bool) -> tuple[str, list[int]]:
    def keeps_rising(values: Floats) -> bool:
        return bool(np.max(np.maximum.accumulate(values) - values) <= WIGGLE * np.ptp(curve))

    low, high, last = int(curve.argmin()), int(curve.argmax()), len(curve) - 1
    if is_discrete:
        return "levels", [high, low]
    if keeps_rising(curve) or keeps_rising(-curve):
        return "steady", [0, last]
    for sign, turn in ((1, high), (-1, low)):
        if keeps_rising(sign * curve[: turn + 1]) and keeps_rising(sign * curve[turn:][::-1]):
            return "turning", [0, turn, last]
    return "uneven", [high, low]


@dataclass(frozen=True, eq=False)
class Influences:
    """Of a model with coefficients."""

    result: Fitted[Any]

    @cached_property
    def _terms(self) -> dict[str, list[int]]:
        return _terms_by_column(self.result.design.encoder)

    @cached_property
    def _slopes(self) -> Floats:
        """A column for each linear predictor."""
        return self.result.slopes.reshape(len(self.result.slopes), -1) if self.result.slopes.size else np.empty((0, 1))

    @cached_property
    def sizes(self) -> pd.Series:
        """For each column that is used, the standard deviation over the rows of its terms' sum, the largest first."""
        totals, design, sizes = self.result.choice.rows.totals, self.result.design, {}
        for column in (name for name in self._terms if name in design.table):
            own = np.concatenate([np.arange(*design.encoder.starts[k : k + 2]) for k in self._terms[column]])
            if self._slopes[own].any():
                sizes[column] = np.linalg.norm(totals.root[:, own] @ self._slopes[own]) / np.sqrt(totals.weight)
        return pd.Series(sizes, dtype=float).sort_values(ascending=False, kind="stable")

    @cached_property
    def _means(self) -> Floats:
        design = self.result.design
        if design.exposure is None:
            return np.asarray(self.result.choice.rows.totals.mean[:-1])
        return np.asarray(np.average(design.x, axis=0, weights=design.outcomes().weights * design.exposure))

    @cached_property
    def level(self) -> Floats:
        """The linear predictor of an average row, with one unit of any exposure."""
        choice, design = self.result.choice, self.result.design
        offset = 0.0 if design.offset is None or design.exposure is not None else design.offset.mean()
        return np.asarray(choice.intercept + self._means @ choice.slopes + offset)

    def predicted(self, changes: Floats) -> Floats:
        """In the response's own units, for an average row whose linear predictor is changed so."""
        model = self.result.predictor
        eta = self.level + model.family.by_row(changes)
        return model.in_own_units(np.clip(model.family.mean(eta), *model.fitted_bounds))

    @cached_property
    def typical(self) -> pd.DataFrame:
        """One row: each number at its median, each label at its commonest, one unit of any exposure, and no group."""
        design = self.result.design
        model = self.result.predictor
        row = pd.DataFrame({name: typical_of(design.table[name]) for name in model.encoder.inputs}, index=[0])
        for name in model.encoder.offset_inputs if design.exposure is not None else ():
            if all(name not in columns_of(variable.expression) for variable in model.encoder.variables):
                row[name] = 1.0 if model.encoder.offset_at(row.assign(**{name: 1.0})) == 0 else 0.0
        return row.reindex(columns=model.inputs)

    def has_seasons(self, column: str) -> bool:
        calls = (own.expression for own in self.result.predictor.encoder.variables)
        return (
            any(call.get("call") in (*SEASONS, "smooth") and column in columns_of(call) for call in calls)
            and self.result.design.plan[column].kind == "date"
        )

    def _at_typical(self, values: pd.Series) -> Floats:
        """What `predict` gives for the typical row, with one column at each of the `values`."""
        model = replace(self.result.predictor, groups=None)
        return model.in_own_units(model.fitted(varied(self.typical, values.to_frame()))).reshape(len(values), -1)

    @cached_property
    def largest(self) -> list[Influence]:
        """A spectrum's channels are left out: to move one alone would make a row that cannot exist."""
        channels = self.result.study.channels if len(self.sizes) > 1 else None
        columns = self.sizes.index.difference(channels.names if channels else [], sort=False)
        with np.errstate(all="ignore"):
            chances = {column: self._chance_of_no_part(column) for column in columns[:MOST_TRIED]}
            step = FALSE_SHARE / max(len(self.result.study.design.table.columns), 1)
            bar = max((p for rank, p in enumerate(sorted(chances.values()), 1) if p < rank * step), default=-1)
            found = [self._influence(column, chance <= bar) for column, chance in chances.items()]
        # The turns of a date's curve are history, which the page draws, and no rule.
        return [one for one in found if one.form == "steady" or not self.has_seasons(one.column)]

    def _influence(self, column: str, is_evident: bool) -> Influence:
        design, known = self.result.design, self.result.design.table[column].dropna()
        counts = known.value_counts()
        if is_discrete := isinstance(known.dtype, pd.CategoricalDtype) or len(counts) <= FEW_VALUES:
            # The mean of a few rows would top any list.
            common = counts[counts >= min(counts.iloc[:2].min(), max(len(known) / 100, 3))]
            values = known[known.isin(common.index[:MOST_LEVELS])].drop_duplicates().sort_values()
        else:
            values = known.quantile(np.linspace(0.05, 0.95, 19), interpolation="nearest").drop_duplicates()
            values = values if len(values) > 1 else known.quantile([0, 1], interpolation="nearest")
        own = _marking(design.encoder, self._terms[column])[1]
        parts = self._parts(design.encoder, self.result.slopes, values)
        centre = self._means[own] @ self._slopes[own]
        chances = self.predicted(parts.mean(axis=1) - centre).reshape(len(values), -1)
        outcome = int(np.ptp(chances, axis=0).argmax()) if self._slopes.shape[1] > 1 else -1
        by_row = parts[..., outcome]
        curve = chances[:, outcome] if self.has_seasons(column) else self._at_typical(values)[:, outcome]
        average_movement = by_row.mean(axis=1).std()
        form, places = _form_of(curve, is_discrete)
        if average_movement < 0.4 * by_row.std(axis=0).mean():
            form, places = "joint", []
        shared = {term for term in self._terms[column] if term in self._by_term[0]}
        varies = (by_row - by_row.mean(axis=0)).std(axis=1).mean() > 0.25 * average_movement
        partners = [
            other for other in self.sizes.index if other != column and varies and shared & set(self._terms[other])
        ]
        holds = is_evident and bool(np.ptp(parts, axis=0).max() > 0)
        holds = holds and self._folds_agree(values.iloc[places], curve[places], outcome)
        return Influence(
            column,
            values.tolist(),
            curve,
            outcome,
            form,
            places,
            holds,
            next(iter(self._alike(column, TWINS)), None),
            partners,
        )

    def _parts(self, encoder: Encoder, slopes: Floats, values: pd.Series) -> Floats:
        """What a column's terms add, by its value, the row and the linear predictor. One row will do unless it acts
        with other columns."""
        table, by_column = self.result.design.table, _terms_by_column(encoder)
        slopes = slopes.reshape(-1, self._slopes.shape[1])
        used: Any = np.logical_or.reduceat(slopes.any(axis=1), encoder.starts[:-1]) if len(slopes) else []
        terms, own = _marking(encoder, [term for term in by_column.get(str(values.name), []) if used[term]])
        if not terms.any():
            return np.zeros((len(values), 1, slopes.shape[1]))
        encoder = encoder.restricted_to(terms)
        rows = np.random.default_rng(0).permutation(len(table))[
            : AVERAGED_ROWS if len(_terms_by_column(encoder)) > 1 else 1
        ]
        tried = table[encoder.inputs].iloc[np.tile(rows, len(values))].reset_index(drop=True)
        tried[values.name] = values.repeat(len(rows)).array
        return (encoder.encode(tried) @ slopes[own]).reshape(len(values), len(rows), -1)

    def _folds_agree(self, values: pd.Series, curve: Floats, outcome: int) -> bool:
        agreed = []
        for encoder, slopes in fold_models(self.result.study.original, self.result.candidate) if len(values) else []:
            parts = self._parts(encoder, slopes, values).mean(axis=1)
            theirs = self.predicted(parts - parts.mean(axis=0)).reshape(len(values), -1)[:, outcome]
            agreed.append(
                all((theirs[a] - theirs[b]) * (curve[a] - curve[b]) > 0 for a, b in pairwise(range(len(curve))))
            )
        return sum(agreed) >= NEARLY_ALL * len(agreed)

    @cached_property
    def _rows(self) -> Indices:
        return np.sort(np.random.default_rng(0).permutation(len(self.result.design))[:ROWS_FOR_A_PART])

    @cached_property
    def _numbers(self) -> pd.DataFrame:
        table = self.result.design.table.iloc[self._rows].select_dtypes("float")
        return ((table - table.mean()) / table.std(ddof=0)).fillna(0.0)

    def _alike(self, column: str, least: float) -> list[str]:
        if column not in (table := self._numbers):
            return []
        likeness = (table[column] @ table / len(table)).abs().drop(column)
        return list(likeness[likeness > least].nlargest(3).index)

    @cached_property
    def _by_term(self) -> tuple[Indices, Floats]:
        """The terms that are used, and what each adds to each tested row."""
        design = self.result.design
        terms = np.flatnonzero(np.logical_or.reduceat(self._slopes.any(axis=1), design.encoder.starts[:-1]))
        chosen, own = _marking(design.encoder, terms.tolist())
        encoder = design.encoder.restricted_to(chosen)
        x = encoder.encode(design.table.iloc[self._rows])
        return terms, np.stack([np.add.reduceat(x * each, encoder.starts[:-1], axis=1) for each in self._slopes[own].T])

    @cached_property
    def _scores(self) -> tuple[Floats, Floats]:
        result = self.result
        return cast(
            tuple[Floats, Floats],
            result.distribution.scores(result.design.outcomes(), result.choice.linear.eta(result.design)),
        )

    def _chance_of_no_part(self, column: str) -> float:
        """Of several linear predictors, in the one that it moves most."""
        result, design, rows = self.result, self.result.design, self._rows
        (terms, every), rivals = self._by_term, self._alike(column, RIVALS)
        is_own = np.isin(terms, self._terms[column])
        parts = every[output := int(every[:, :, is_own].sum(axis=2).std(axis=1).argmax())]
        is_shared = np.isin(terms, [k for other, own in self._terms.items() if other != column for k in own])
        is_joint = parts[:, is_own & is_shared].sum(axis=1).std() > parts[:, is_own & ~is_shared].sum(axis=1).std()
        is_own &= is_joint | ~is_shared
        others = parts[:, ~is_own][:, np.argsort(-parts[:, ~is_own].std(axis=0), kind="stable")]
        controls = np.column_stack([others[:, :MOST_CONTROLS], others.sum(axis=1), self._numbers[rivals]])
        slopes, information = (each.reshape(len(design), -1)[rows, output] for each in self._scores)
        values = design.table[column]
        is_factor = isinstance(values.dtype, pd.CategoricalDtype)
        freedom = min(
            np.diff(design.encoder.starts)[terms[is_own]].sum(),
            values.nunique() - 1 if is_factor else CURVE_FREEDOM * (1 + is_joint),
        )
        chance = chance_of_no_part(
            parts[:, is_own].sum(axis=1),
            controls,
            slopes,
            information,
            self._clusters[rows],
            freedom,
            result.family.has_dispersion,
        )
        # A pair may have been picked from one with each other column.
        return chance * len(every) * (len(design.table.columns) if is_joint else 1)

    @cached_property
    def _clusters(self) -> Indices:
        """Groups, or runs of time, or else rows and their copies."""
        found = self.result.choice.rows.dependence
        if found.groups is not None:
            return found.groups
        return found.units * max(int(found.count**0.5), 12) // found.count if found.ordered else found.units
