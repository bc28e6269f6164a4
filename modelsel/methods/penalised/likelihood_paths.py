"""A penalty's paths under the binomial, Poisson and negative binomial likelihoods."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.methods.penalised.penalty import WHOLE_PATH_COLUMNS, FoldErrors, Paths, Penalty, Stretch
from modelsel.methods.penalised.training_sets import HeldSet, SweptSets, TrainingSet, TrainingSets
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.linear.summary import Coefficients
from modelsel.numerics.paths.following import Stage
from modelsel.numerics.paths.glm_path import Fits, Maxima
from modelsel.resampling import Rows, run_each
from modelsel.resampling.folds import MOST_NESTED_FOLDS

# With this many rows for each column, passes that serve all the folds at once beat a copy of each fold's rows.
SWEPT_ROWS_PER_COLUMN = 300
SWEPT_CELLS = 1_000_000
# Below this many cells a fold is over before a thread would pay for itself.
THREADED_CELLS = 50_000
LARGE_CELLS = 1_500_000


class LikelihoodPaths(Paths):
    def __init__(self, rows: Rows, penalty: Penalty, likelihood: Family) -> None:
        super().__init__(rows, penalty)
        self.likelihood, count = likelihood, len(rows.index)
        is_streamed = rows.is_sample
        # A stream pays by the pass, so it takes the whole path at once.
        self.looks_ahead = rows.is_tall and not is_streamed
        is_tall = count >= max(SWEPT_ROWS_PER_COLUMN * rows.width, SWEPT_CELLS / rows.width)
        share_rows = rows.folds.is_partition and rows.folds.blocks <= MOST_NESTED_FOLDS and not rows.design.learns
        self.is_swept = is_streamed or (is_tall and share_rows)
        self._costs: dict[int | None, Floats] = {}
        self._starts: dict[int | None, Floats] = {}
        # Passes start each fold from the fits to all the rows: by λ, and under None the adaptive LASSO's pilot.
        self._known: dict[float | None, Floats] = {}

    def top(self) -> float:
        sets, null = self._all_rows, self._null
        [costs], (l1, l2) = self._costs_of(sets), self.penalty.units(sets.members[0].weight)
        costs = np.where((costs > 0) & self._live(sets.members[0]), costs, np.inf)
        if l1:
            return float(np.abs(null.pulls[0] / costs).max() / l1) or 1.0
        # Far above the Hessian's trace, ridge leaves next to nothing.
        trace = np.sum(costs**-2.0) * self.likelihood.working_weights(self.rows.totals.mean[-1])
        return float(1e3 * trace / l2) or 1.0

    def on_all_rows(self, lambdas: Floats) -> tuple[Stretch, Floats]:
        self._starts.setdefault(None, self._null.coefficients[0])
        [fits], [stretch] = self._solve(self._all_rows, lambdas, None)
        if self.is_swept:
            self._known |= zip(lambdas.tolist(), fits.coefficients, strict=False)
        # The search for the limit starts short of it, since separation only shows in the steps that are left.
        short = fits.deviances > fits.deviances.min(initial=np.inf) + 1e-6 * self._null.deviances[0]
        self._short_of_limit = fits.coefficients[short][-1:].copy() if short.any() else self._null.coefficients
        return stretch, fits.deviances

    def on_folds(self, lambdas: Floats) -> list[FoldErrors]:
        rows = self.rows
        _ = self.limit
        vars(self).pop("_all_rows", None)  # a held set is as large as the data
        if self.is_swept:
            guesses = np.array([self._known[value] for value in lambdas.tolist()])
            repeats = (SweptSets(rows, self.likelihood, repeat) for repeat in range(rows.folds.repeats))
            return [errors for sets in repeats for errors in self._score(sets, lambdas, guesses)]

        def score(number: int) -> FoldErrors:
            return self._score(HeldSet(rows, self.likelihood, number), lambdas, None)[0]

        # Each thread holds a copy of its fold, and a wide fold's path is about as large again.
        cells = len(rows.index) * rows.width
        jobs = rows.jobs if cells < LARGE_CELLS else 1 if rows.is_wide else min(rows.jobs or 2, 2)
        jobs = jobs if cells >= THREADED_CELLS else 1
        return run_each(score, range(len(rows.folds.splits)), jobs, "Cross-validating")

    @cached_property
    def limit(self) -> tuple[float, str]:
        null, is_binomial = self._null.deviances[0], self.likelihood.is_logistic
        # Parted classes lose deviance only as the slopes grow without bound, so their path ends much sooner.
        perfect = (1e-3 if is_binomial else 1e-6) * null + 1e-10
        end = "interpolation" if self.rows.is_wide and not is_binomial else "separation"
        if self.rows.is_wide and self.rows.width > WHOLE_PATH_COLUMNS:
            return perfect, end
        sets = self._all_rows
        [full] = sets.maxima([self._live(sets.members[0])[None]], [self._short_of_limit])
        least = full.deviances[0] * (1 + 1e-6) + 1e-12 * null
        if full.separated[0] or end == "interpolation":
            return max(least, perfect), end
        return least, "maximum likelihood"

    @property
    def kept_terms_separate(self) -> bool:
        return bool(self._null.separated[0])

    def expected_errors(self, deviances: Floats, sizes: Indices) -> Floats:
        """By the corrected AIC, allowing for any overdispersion."""
        count = self._all_rows.members[0].count
        spare = np.maximum(count - 1 - sizes, 1)
        return np.asarray(deviances + 2 * sizes / spare * np.maximum(deviances * count / spare, 1))

    @cached_property
    def _all_rows(self) -> TrainingSets:
        return (SweptSets if self.is_swept else HeldSet)(self.rows, self.likelihood, None)

    @cached_property
    def _null(self) -> Maxima:
        sets = self._all_rows
        return sets.maxima([self._free(sets.members[0])[None]], [sets.flat[None]])[0]

    def _live(self, member: TrainingSet) -> Mask:
        return np.append(self.rows.design.encoder.intercept, member.spreads > 0)

    def _free(self, member: TrainingSet) -> Mask:
        free = np.zeros(self.rows.width + 1, dtype=bool)
        free[0] = free[self.penalty.unpenalised + 1] = True
        return free & self._live(member)

    def _costs_of(self, sets: TrainingSets) -> list[Floats]:
        """What a unit of each coefficient counts for in the penalty."""
        members = sets.members
        if members[0].number not in self._costs:
            costs = []
            for member in members:
                own = np.append(1, (member.spreads if self.penalty.standardize else 1) / sets.scaling.spread)
                costs.append(np.where(self._live(member), own * ~self._free(member), own.max()))
            if self.penalty.adaptive:
                costs = self._adapted(sets, costs)
            self._costs |= {member.number: own for member, own in zip(members, costs, strict=True)}
        return [self._costs[member.number] for member in members]

    def _adapted(self, sets: TrainingSets, costs: list[Floats]) -> list[Floats]:
        """The pilot is ridge at the strength of one row, which keeps it finite under separation."""
        stages = [Stage(own, np.zeros(1), np.full(1, 1 / m.count)) for m, own in zip(sets.members, costs, strict=True)]
        pilots = [fits.coefficients for fits in sets.paths(stages, [sets.flat] * len(costs), self._known.get(None))]
        if not all(map(len, pilots)):
            raise InputError("The predictors are too collinear for the adaptive LASSO's pilot fit.")
        self._known.setdefault(None, pilots[0])
        sizes = [np.abs(pilot[0] * own) for pilot, own in zip(pilots, costs, strict=True)]
        return [own / np.maximum(size / (size.max() or 1.0), 1e-12) for own, size in zip(costs, sizes, strict=True)]

    def _solve(self, sets: TrainingSets, lambdas: Floats, guesses: Floats | None) -> tuple[list[Fits], list[Stretch]]:
        members = sets.members
        stages = [
            Stage(costs, *np.outer(self.penalty.units(member.weight), lambdas))
            for member, costs in zip(members, self._costs_of(sets), strict=True)
        ]
        fits = sets.paths(stages, [self._starts.get(member.number, sets.flat) for member in members], guesses)
        paths = [found.coefficients for found in fits]
        self._starts |= {m.number: path[-1].copy() for m, path in zip(members, paths, strict=True) if len(path)}
        relaxed = len(self.penalty.gammas) > 1 and all(map(len, paths))
        stretches = []
        for path, refits in zip(paths, self._refits(sets, paths) if relaxed else paths, strict=True):
            used = np.flatnonzero(path[:, 1:].any(axis=0) | refits[:, 1:].any(axis=0))
            models = sets.scaling.in_data_units(path, used)
            stretches.append(Stretch(models, models if refits is path else sets.scaling.in_data_units(refits, used)))
        return fits, stretches

    def _refits(self, sets: TrainingSets, paths: Sequence[Floats]) -> list[Floats]:
        """The unpenalised fit to each point's columns or, where separation leaves none, the point itself."""
        supports = [(path != 0) | self._free(member) for member, path in zip(sets.members, paths, strict=True)]
        changes = [np.append(True, (support[1:] != support[:-1]).any(axis=1)) for support in supports]
        distinct = ([each[new] for each, new in zip(all_, changes, strict=True)] for all_ in (supports, paths))
        maxima = sets.maxima(*distinct)
        places = [np.cumsum(new) - 1 for new in changes]
        return [
            np.where(best.found[place, None], best.coefficients[place], path)
            for best, place, path in zip(maxima, places, paths, strict=True)
        ]

    def _score(self, sets: TrainingSets, lambdas: Floats, guesses: Floats | None) -> list[FoldErrors]:
        gammas, stretches = self.penalty.gammas, self._solve(sets, lambdas, guesses)[1]
        models = [Coefficients.stack([stretch.blend(gamma) for gamma in gammas]) for stretch in stretches]
        deviances = in_metric = sets.test_deviances(self.likelihood, models)
        if self.likelihood.scoring is not self.likelihood:
            in_metric = sets.test_deviances(self.likelihood.scoring, models)
        share = 1 / self.likelihood.deviance_per_loss
        weights = [self.rows.part(self.rows.design, self.rows.test_index(m.number or 0)).weight for m in sets.members]
        return [
            FoldErrors(own.reshape(len(gammas), -1) / weight, share * losses.reshape(len(gammas), -1) / weight, weight)
            for own, losses, weight in zip(deviances, in_metric, weights, strict=True)
        ]
