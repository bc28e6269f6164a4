"""Search for the form of a calibration. Every form is a ridge regression, and they differ in what it is on.

A line is on the principal components of the treated spectra, each at its own spread, which is ridge on the channels.
A curve is on the leading components and all their squares and products. There each component enters at the root of
its spread: at full spread the first would drown the rest, and at equal spreads the last, which are noise, would.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, chunks
from modelsel.numerics.linear.shrinkage import PrincipalAxes, Shrinkage
from modelsel.numerics.treatments import Treatments, treat

COMPONENTS = (1, 2, 3, 4, 6, 8, 11, 16, 23, 32)
FIRST_COMPONENTS = 11
# The prior variance of the products, and of the other predictors, over that of the components.
CURVATURES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0)
NO_CURVATURE = 1e-30
OTHERS = (1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2, 1.0, 1e2)
# What a departure from plain ridge must gain, in deviance, so that chance does not choose among many forms.
# A line already shrinks its late components, and cutting them off seldom predicts as well as it scores.
TREATMENT_COST, PRODUCTS_COST, CUT_COST = 6.0, 4.0, 12.0
# Scores are as large as the spectra, so those of several treatments are kept only up to this size.
HELD_CELLS = 2_000_000


@dataclass(frozen=True)
class Form:
    """`components` is None for all of them, and `curvature` is 0 for a line."""

    treatments: Treatments = ()
    standardised: bool = False
    components: int | None = None
    curvature: float = 0.0
    others: float = 1e-2

    @property
    def is_candidate(self) -> bool:
        """False for a curve without its products, which only tests whether they earn their place."""
        return self.curvature != NO_CURVATURE

    @property
    def cost(self) -> float:
        return (CUT_COST if self.components else 0.0) + (TREATMENT_COST if self.treatments else 0.0)


@dataclass(frozen=True, eq=False)
class Trial:
    """A form at its best penalty. Slopes are on the fixed columns, the others, the scores and their products."""

    form: Form
    components: int
    score: float
    cv_mse: float
    df: float
    fixed: Floats
    others: Floats
    linear: Floats
    products: Floats


@dataclass(eq=False)
class FormSearch:
    """`kept` are channels that go unpenalised, as the columns of `fixed` do; `others` are shrunk.

    Only the `distinct` rows are fitted. `splits` holds (training, test) positions among those if they depend on one
    another, when only their folds can judge a form. Otherwise the score is the mean of two deviances: REML's, which is
    steady, and that of the leave-one-out error, which does not rest on the prior.
    """

    spectra: Floats
    kept: Indices
    fixed: Floats
    others: Floats
    y: Floats
    weights: Floats
    distinct: Indices
    window: int
    splits: list[tuple[Indices, Indices]] | None = None
    trials: dict[Form, Trial] = field(default_factory=dict)
    _axes: dict[tuple[Treatments, bool], PrincipalAxes] = field(default_factory=dict)
    _bases: dict[tuple[Treatments, bool], tuple[PrincipalAxes, Floats, Floats]] = field(default_factory=dict)

    def best(self, treatments: Sequence[Treatments], most: int | None, curved: bool) -> Trial:
        """Try each treatment at middling settings, then tune the best line and the best curve."""
        start = self._with_others(Form(treatments[0], components=most))
        lines = [replace(start, treatments=each) for each in treatments]
        lines += [replace(start, standardised=True)] if () in treatments else []
        counts = sorted({min(count, most or count) for count in COMPONENTS if count <= len(self.distinct) / 2})
        line = self._lowest(lines)
        if cuts := [count for count in counts if count < self.trial(line).components]:
            cut = self._lowest(replace(line, components=count) for count in cuts).components
            line = self._lowest([line, *(replace(each, components=cut) for each in lines)])
        line = self._with_others(line)
        if not (curved and counts):
            return self.trial(line)
        first = max(count for count in counts if count <= FIRST_COMPONENTS)
        curves = sorted((Form(each, False, first, 0.1, line.others) for each in treatments), key=self._score)
        curve = self._walk(self._walk(curves[0], "components", counts), "curvature", CURVATURES)
        # More components can favour another treatment.
        curve = self._with_others(self._lowest(replace(curve, treatments=each.treatments) for each in curves[:3]))
        bends = self._score(curve) + PRODUCTS_COST < self._score(replace(curve, curvature=NO_CURVATURE))
        return self.trial(self._lowest([line, curve]) if bends else line)

    def _score(self, form: Form) -> float:
        return self.trial(form).score

    def _lowest(self, forms: Iterable[Form]) -> Form:
        return min(forms, key=self._score)

    def _with_others(self, form: Form) -> Form:
        return self._lowest(replace(form, others=share) for share in OTHERS) if self.others.size else form

    def _walk(self, form: Form, setting: str, values: Sequence[Any]) -> Form:
        """Move to a neighbouring value for as long as that lowers the score by more than a trifle."""
        while True:
            place = values.index(getattr(form, setting))
            near = self._lowest(replace(form, **{setting: value}) for value in values[max(place - 1, 0) : place + 2])
            if self._score(near) > self._score(form) - 0.5:
                return form
            form = near

    def gradient(self, trial: Trial) -> Floats:
        """The slopes, through the components, on each treated channel at the mean spectrum."""
        return self._basis(trial.form)[0].loadings[:, : trial.components] @ trial.linear

    def centre(self, form: Form) -> Floats:
        return self._basis(form)[0].centre

    def _spreads(self, columns: Floats) -> Floats:
        shares, parts = self.weights / self.weights.sum(), chunks(*columns.shape)
        shift = sum(shares[rows] @ (columns[rows] - columns[0]) for rows in parts)
        spreads = np.sqrt(sum(shares[rows] @ (columns[rows] - columns[0] - shift) ** 2 for rows in parts))
        return np.where(spreads > 0, spreads, 1.0)

    def _basis(self, form: Form) -> tuple[PrincipalAxes, Floats, Floats]:
        """The components, their scores, and the unpenalised columns."""
        key = form.treatments, form.standardised
        if key not in self._bases:
            if len(self._bases) * self.spectra.size > HELD_CELLS:
                self._bases.clear()
            spectra = treat(self.spectra, form.treatments, self.window, weights=self.weights)[0]
            fixed = np.column_stack([np.ones(len(spectra)), self.fixed, spectra[:, self.kept]])
            divisors = self._spreads(spectra) if form.standardised else np.ones(spectra.shape[1])
            spectra /= divisors
            if key not in self._axes:
                self._axes[key] = PrincipalAxes.of(spectra, self.weights)
            axes = self._axes[key]
            unscaled = replace(axes, centre=axes.centre * divisors, loadings=axes.loadings / divisors[:, None])
            self._bases[key] = unscaled, axes.scores(spectra, overwrite=True), fixed
        return self._bases[key]

    def trial(self, form: Form) -> Trial:
        if form not in self.trials:
            self.trials[form] = self._fit(form)
        return self.trials[form]

    def _fit(self, form: Form) -> Trial:
        axes, scores, fixed = self._basis(form)
        scores, spreads = scores[:, : form.components], axes.spreads[: form.components]
        sizes = np.sqrt(spreads / spreads.sum()) if form.curvature else spreads / np.linalg.norm(spreads)
        first, second = np.triu_indices(len(sizes) if form.curvature else 0)
        product_sizes = sizes[first] * sizes[second] * np.sqrt(form.curvature * np.where(first == second, 1, 2))
        scales = np.concatenate([np.sqrt(form.others) / self._spreads(self.others), sizes, product_sizes])
        root = np.sqrt(self.weights / self.weights[self.distinct].mean())

        def features(rows: Indices) -> Floats:
            own = scores[rows].T.copy()  # a row for each column, which is far quicker to pick from
            columns = np.vstack([self.others[rows].T, own, own[first] * own[second]]).T
            columns *= scales
            columns *= root[rows, None]
            return columns

        def fitted_to(rows: Indices) -> Shrinkage:
            weighted = fixed[rows] * root[rows, None]
            return Shrinkage(weighted, lambda part: features(rows[part]), self.y[rows] * root[rows])

        ridge, y = fitted_to(self.distinct), (self.y * root)[self.distinct]
        penalties, floor = ridge.penalties(), 1e-24 * float(y @ y) + 1e-300
        if self.splits is None:
            deviances, errors = ridge.scores(penalties, floor)
            score = (deviances + len(y) * np.log(np.maximum(errors, floor / len(y)))) / 2
        else:
            squares, weight = np.zeros(len(penalties)), 0.0
            for train, test in ((self.distinct[train], self.distinct[test]) for train, test in self.splits):
                a, b = fitted_to(train).solve(penalties)
                residuals = (self.y[test, None] - fixed[test] @ a) * root[test, None] - features(test) @ b
                squares, weight = squares + np.sum(residuals**2, axis=0), weight + root[test] @ root[test]
            errors = squares / weight
            score = len(y) * np.log(np.maximum(errors, floor / len(y)))
        best = int(np.argmin(score))
        unpenalised, shrunk = (part[:, 0] for part in ridge.solve(penalties[[best]]))
        slopes = np.split(shrunk * scales, np.cumsum([self.others.shape[1], len(sizes)]))
        df = float(ridge.degrees_of_freedom(penalties[[best]])[0])
        return Trial(form, len(sizes), float(score[best]) + form.cost, float(errors[best]), df, unpenalised, *slopes)
