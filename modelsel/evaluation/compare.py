"""Which candidate predicts best on new rows, and which is the simplest that cannot be told from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.evaluation.candidates import (
    ALWAYS_SHOWN,
    BASELINES,
    YARDSTICK,
    Methods,
    has_a_yardstick,
    repeating,
    resolve,
    suitable,
    told_apart,
)
from modelsel.evaluation.formulas import Models, stated, with_own_terms, with_their_family
from modelsel.evaluation.racing import PRICE_OF_SIMPLICITY, Stop, race
from modelsel.evaluation.stated import StatedModels
from modelsel.families import Family
from modelsel.methods.boosting import Boosting
from modelsel.notes import Note
from modelsel.options import Options, Request, option
from modelsel.phrases import counted, figure, listed
from modelsel.results import Excerpt, Presented, Result, provenance, with_ratios
from modelsel.scoring.assessment import Assessment
from modelsel.scoring.nested import nested
from modelsel.study import Analysis, Candidate, Study

# The share of the best score that a simpler model may give up for a known group, among models that are alike for a
# new one.
PRICE_IN_KNOWN_GROUPS = 0.1


NAIVE = ("last", "seasonal")
TRENDS = ("trend", "trend-log")
# The share of the best score that a trend which follows the latest rows may give up.
# Forward folds hold few independent stretches, so on real series a rigid model's small lead is mostly luck.
PRICE_OF_KEEPING_UP = 0.25


def _of_the_chosen(member: str) -> Any:
    return property(attrgetter(f"chosen.{member}"), doc=getattr(Result, member).__doc__)


@Result.register
@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Presented):
    """Candidates scored on the same folds, and the result of the one that is recommended.

    Attributes
    ----------
    chosen : Result
        The recommended candidate's own, on all training rows. Its model is the one that predicts and is saved.
    assessments : dict of Assessment
        Each candidate's prediction error, by name.
    best : str
        The name of the one with the least.
    """

    study: Study
    chosen: Result[Any]
    candidates: dict[str, Candidate]
    assessments: dict[str, Assessment]
    best: str
    remarks: tuple[Note, ...] = ()
    asked: dict[str, Any] = field(default_factory=dict)
    stopped: dict[str, Stop] = field(default_factory=dict)  # which have no assessment
    is_overview: bool = False  # whether it only serves to find one model

    section = "compare"
    method = "compare"
    title = "Comparison of methods"

    verdict = _of_the_chosen("verdict")
    selected = _of_the_chosen("selected")
    coefficients = _of_the_chosen("coefficients")
    assessment = _of_the_chosen("assessment")
    test = _of_the_chosen("test")
    n = _of_the_chosen("n")
    preprocess = _of_the_chosen("preprocess")
    fit = _of_the_chosen("fit")
    diagnostics = _of_the_chosen("diagnostics")
    model = _of_the_chosen("model")
    predict = _of_the_chosen("predict")
    predict_interval = _of_the_chosen("predict_interval")
    explain = _of_the_chosen("explain")
    survival = _of_the_chosen("survival")
    evaluation = _of_the_chosen("evaluation")
    save = _of_the_chosen("save")

    @property
    def model_result(self) -> Result[Any]:
        return self.chosen

    @property
    def candidate(self) -> Candidate:
        return self.chosen.candidate

    @property
    def family(self) -> Family:
        return self.study.design.family

    @property
    def response(self) -> str:
        return self.study.design.response.label

    @property
    def recommended(self) -> str:
        """The name of the simplest candidate that cannot be told from the best."""
        return self.candidate.name

    def result(self, method: str) -> Result[Any]:
        """Give one compared method's own result, on all training rows.

        Parameters
        ----------
        method : str
            Its name in the `table`.

        Returns
        -------
        Result
        """
        return self.candidates[method].run(self.study)

    @property
    def side_by_side(self) -> dict[str, Result[Any]]:
        """What a table of coefficients shows: the user's formulas, or else the methods that fit a line, by title."""
        if self.stated.fits:
            return dict(self.stated.fits)
        lines = [
            own
            for name, own in self.candidates.items()
            if name == self.recommended or (name in self.finished and own.is_straight and name not in ("mean", *NAIVE))
        ]
        return {own.title: self.result(own.name) for own in ([self.candidate] if self.is_overview else lines)}

    @cached_property
    def stated(self) -> StatedModels:
        """The candidates that were fixed in advance, which therefore have criteria and tests."""
        return StatedModels.of(self.candidates.values(), self.study)

    @property
    def tests(self) -> pd.DataFrame:
        """Of each formula against any that is a special case of it."""
        return self.stated.tests

    @cached_property
    def rss(self) -> float:
        """The residual sum of squares in the response's own units, whatever scale the recommended method fits on."""
        if not self.candidate.transforms_response:
            return self.chosen.rss
        design = self.study.design
        errors = design.y - self.candidate.predict(self.chosen.choice, self.chosen.design)
        return float(errors**2 @ design.outcomes().weights)

    @property
    def train_rmse(self) -> float:
        """The root mean squared error on the training rows, in those units."""
        return float(np.sqrt(self.rss / self.chosen.choice.rows.summary.weight))

    @property
    def tuning_rmse(self) -> float:
        """NaN for a method that was tuned on another scale, as in the `table`."""
        return np.nan if self.candidate.is_rescaled else self.chosen.tuning_rmse

    @property
    def _unswayed(self) -> Candidate:
        """Far responses can hide every signal, and so make the mean the recommendation."""
        ranked = (self.candidates[name] for name in (self.recommended, *self.table["method"]) if name != "mean")
        return next((candidate for candidate in ranked if candidate.may_be_recommended), self.candidate)

    @property
    def headline(self) -> str:
        """The recommendation and its reason, in a sentence."""
        ours, best = self.assessments[self.recommended], self.assessments[self.best]
        leader = self._title(self.best)
        scores = f"{best.metric.label} {figure(ours.score)} against {figure(best.score)}"
        if self.recommended == self.best:
            among = "with the kept terms" if self.study.design.kept else "compared"
            among += ", apart from boosting" * any(
                own.score < ours.score for own in self.assessments.values() if self.readability
            )
            reason = f"it has the least prediction error of the methods {among}"
        elif ours.score <= best.score + 1e-9 * ours.baseline:
            reason = "it is the simplest of the methods that share the least prediction error"
        elif (
            self.recommended != "mean"
            and ours.known
            and best.known
            and ours.score > best.score + PRICE_OF_SIMPLICITY * best.metric.unit(best.score)
        ):
            known = f"{best.metric.label} {figure(ours.known.score)} against {figure(best.known.score)}"
            reason = (
                f"it predicts a known group far better than {leader} ({known}), though a new one less well ({scores})"
            )
        elif self.recommended in TRENDS:
            reason = f"it follows the latest rows, and its error is near that of the best, {leader} ({scores})"
        elif self.recommended == "mean":
            reason = f"no method beats it by more than chance would; the best is {leader} ({scores})"
        else:
            reason = f"it is the simplest method whose error is close to that of the best, {leader} ({scores})"
        return f"{self.candidate.title} is recommended: {reason}."

    @property
    def finished(self) -> list[str]:
        """Those that have a score from every fold, the best first."""
        ranked = self.table["method"]
        return [name for name in ranked if name in self.assessments and not self.assessments[name].failures]

    @property
    def ties(self) -> str | None:
        """The methods that these rows cannot tell from the best, in a sentence."""
        table = self.table.set_index("method")
        tied = [name for name in self.finished if name != self.best and table["difference_low"][name] <= 0]
        if not tied or self.stated.fits:
            return None
        return (
            f"These rows cannot tell the best, {self._title(self.best)}, from "
            f"{listed(list(map(self._title, tied)), 20)}."
        )

    @property
    def stopping(self) -> str | None:
        """Which candidates were stopped early, and why, in a sentence."""
        reasons = {
            "since they were clearly worse": [name for name, stop in self.stopped.items() if stop.is_worse],
            "since a simpler model did as well": [name for name, stop in self.stopped.items() if not stop.is_worse],
        }
        clauses = [
            f"{reason}: {listed([self._title(name) for name in names])}" for reason, names in reasons.items() if names
        ]
        return f"Stopped after a few folds, {'; and '.join(clauses)}. compare runs them all." if clauses else None

    def _title(self, name: str) -> str:
        return self.candidates[name].title

    @property
    def form_gain(self) -> str | None:
        """What curves, spectral preprocessing or a log response bought over the best straight line, in a sentence."""
        ranked = [name for name in self.finished if name not in ("mean", *NAIVE)]
        ranked = [name for name in ranked if self.candidates[name].may_be_recommended]
        lines = [name for name in ranked if self.candidates[name].is_straight]
        forms = [name for name in ranked if name not in lines]
        if not lines or not forms or self.recommended in ("mean", *NAIVE) or self.stated.fits:
            return None
        name = self.recommended if self.recommended in forms else forms[0]
        line, form = self.assessments[lines[0]], self.assessments[name]
        label = line.metric.label
        if name == self.recommended and form.score > 0.995 * line.score:
            return None
        if name != self.recommended:
            return (
                f"A straight line does as well as the other forms that were tried: the best line has {label} "
                f"{figure(line.score)}, and the best other form, {self._title(name)}, {figure(form.score)}."
            )
        return (
            f"The model's form lowers the {label} by {1 - form.score / line.score:.0%}, from {figure(line.score)} for "
            f"the best straight line in the columns as given ({self._title(lines[0])}) to {figure(form.score)}."
        )

    @property
    def readability(self) -> str | None:
        """What a model that can be read costs or gains beside boosting, in a sentence."""
        trees = next(
            (self.assessments[name] for name, own in self.candidates.items() if isinstance(own.selector, Boosting)),
            None,
        )
        if trees is None or trees.failures or not trees.score:
            return None
        ours = self.assessments[self.recommended]
        difference, low, high = ours.difference_from(trees)
        both = f"{ours.metric.label} {figure(ours.score)} against {figure(trees.score)}"
        rival = "gradient boosting, which cannot be read"
        if low <= 0 <= high and abs(difference) > PRICE_OF_SIMPLICITY * trees.score:
            return f"Readability may or may not have a cost: these rows cannot tell the model from {rival} ({both})."
        if low <= 0 <= high:
            return (
                f"Readability costs nothing that these rows can show: the model does about as well as {rival} ({both})."
            )
        gist, way = ("has a cost", "higher") if difference > 0 else ("costs nothing", "lower")
        return (
            f"Readability {gist}: the model's error is {abs(difference) / trees.score:.0%} {way} than that of {rival} "
            f"({both})."
        )

    @property
    def own_notes(self) -> list[Note]:
        failures = [
            Note(
                "failed",
                f"{self._title(name)} has no score, since it failed in {len(found.failures)} of "
                f"{counted(len(found.losses), 'fold')} ({found.failures[0].rstrip('.')}).",
            )
            for name, found in self.assessments.items()
            if found.failures
        ]
        # A warning about a slope is for a model that has it.
        slopes = self.coefficients[self.coefficients != 0].index
        remarks = [note for note in self.remarks if "rows" not in note.facts or note.facts["column"] in slopes]
        notes = [*remarks, *failures, *self._doubts, *self.stated.notes, *self.chosen.own_notes]
        return list(dict.fromkeys(notes))

    @property
    def _doubts(self) -> list[Note]:
        ours, mean = self.assessments[self.recommended], self.assessments["mean"]
        gain, low, high = mean.difference_from(ours)
        # Skewed errors leave the size of a gain in doubt when its sign is not.
        always_wins = len(ours.losses) >= 10 and (ours.losses < mean.losses).mean() >= 0.9
        if self.recommended == "mean" or always_wins or not low <= 0:
            return []
        text = (
            f"These rows do not show beyond doubt that the model beats having no predictor: it lowers the "
            f"{ours.metric.label} by {figure(gain)}, with a 95% interval of {figure(low)} to {figure(high)}."
        )
        return [Note("doubtful-gain", text)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """By rising error. `difference` is from the best; `optimism` is how far the tuning score fell short."""
        best, records = self.assessments[self.best], []
        metric = best.metric.name
        for name, found in self.assessments.items():
            difference, low, high = found.difference_from(best)
            record = {
                "method": name,
                **found.scores(),
                "difference": difference,
                "difference_low": low,
                "difference_high": high,
                "size": found.size,
                f"tuning_{metric}": found.tuning_score,
                "optimism": found.score - found.tuning_score,
                "failed_folds": len(found.failures),
            }
            if self.study.holdout is not None:
                test = None if found.failures else self.result(name).test
                record[f"test_{metric}"] = np.nan if test is None else test.score
            records.append(record)
        records += [
            {"method": name, "failed_folds": 0, "stopped_after": stop.folds} for name, stop in self.stopped.items()
        ]
        table = pd.DataFrame(records).sort_values(metric, kind="stable", ignore_index=True)
        table = table.astype({"stopped_after": "Int64"}) if self.stopped else table
        return table.merge(self.stated.criteria, how="left", on="method") if self.stated.fits else table

    def tables(self) -> dict[str, pd.DataFrame]:
        tests = {"tests": self.tests} if self.stated.fits else {}
        return {self.method: self.table, "coefficients": with_ratios(self.chosen, self.coefficients), **tests}

    def excerpts(self) -> list[str | Excerpt]:
        best = self.assessments[self.best]
        name = best.metric.name
        table = self.table[~self.table["method"].isin(self.stopped)].filter(
            ["method", *best.scores(), "size", f"tuning_{name}", f"test_{name}"]
        )
        marked = table.index[table["method"] == self.recommended].tolist()
        table = table.replace({"method": {"ols": self.family.words.full_model}})
        gain = filter(None, [self.form_gain, self.readability])
        return [
            *gain,
            Excerpt(table, 3, marked),
            *filter(None, [self.stopping]),
            *self.stated.excerpts(),
            *self.chosen.excerpts(),
        ]

    @property
    def call(self) -> str:
        return provenance.python_call("compare", self.study, self.asked)

    def details(self) -> dict[str, Any]:
        tests = {"tests": self.tests} if self.stated.fits else {}
        return {"recommended": self.recommended, "best": self.best, **tests}


def compare_on(
    study: Study, given: Sequence[Candidate], remarks: Sequence[Note], asked: dict[str, Any], races: bool
) -> Comparison:
    # Beside the user's own formulas, a full model would be one more that nobody asked for.
    wanted = BASELINES[:1] if asked.get("models") is not None else BASELINES
    baselines = [baseline for baseline in wanted if not baseline.needs_memory(study.rows)] + repeating(study)
    candidates = {candidate.name: with_own_terms(candidate, study) for candidate in (*baselines, *given)}
    # The intercept alone lacks any kept terms, and is then only a yardstick.
    candidates["mean"] = replace(candidates["mean"], may_be_recommended=not study.design.kept)
    for candidate in candidates.values():
        candidate.require_suited(study.rows)
    StatedModels.of(candidates.values(), study)  # a formula that cannot be fitted is refused before any fold is run
    spared = ["ols", *NAIVE, *TRENDS, *(() if study.rows.is_tall else ALWAYS_SHOWN)]
    stopped = race(study, candidates, spared) if races else {}
    running = {name: candidate for name, candidate in candidates.items() if name not in stopped}
    assessments = dict(zip(running, nested(study, list(running.values())), strict=True))
    readable = (name for name, candidate in running.items() if not isinstance(candidate.selector, Boosting))
    scored = {name: assessments[name] for name in readable if not assessments[name].failures}
    scored = {name: found for name, found in scored.items() if candidates[name].may_be_recommended} or scored
    if not scored:
        raise InputError(f"No method could be compared ({assessments['mean'].failures[0].rstrip('.')}).")
    best = min(scored, key=lambda name: scored[name].score)
    simplest = _for_known_groups_too(candidates, scored, recommend(candidates, scored, best, study.rows.width))
    chosen = candidates[_trend_in_the_running(study, scored, best) or simplest]
    return Comparison(study, chosen.run(study), candidates, assessments, best, tuple(remarks), asked, stopped, races)


@dataclass(frozen=True, eq=False)
class Compare(Analysis):
    """Rerun each whole procedure, tuning included, inside the same outer folds, and recommend one.

    `methods` holds names, earlier results (with their settings and terms) and scikit-learn estimators. `models` holds
    formulas, or results of `fit` or statsmodels that were made from one. Either is a list, or a dict by label.
    The intercept-only model always takes part, and so does the full model unless there are `models`.
    """

    methods: Methods = option(None, "Default: all that suit the table. Also NAME-log and NAME-tweedie.", "NAME,...")
    models: Models = option(None, "A formula of your own to compare.", "FORMULA", repeats=True, names=("--model",))

    name = "compare"
    is_overview: ClassVar[bool] = False  # whether its default candidates race, beside boosting

    def __post_init__(self) -> None:
        if self.models is not None and not stated(self.models):
            raise InputError("`models` holds no formula.")
        self._named()

    def _named(self) -> list[Candidate]:
        return told_apart([*stated(self.models), *resolve(self.methods)])

    @property
    def aims_at_prediction(self) -> bool:
        return self.models is None

    def request(self, response: Any, options: Options) -> Request:
        """Methods choose among the formulas' terms, unless a response is given with them, and so its usual columns."""
        rivals = tuple(dict.fromkeys(candidate.formula for candidate in self._named() if candidate.formula))
        is_open = self.methods is None or (response is None and options.formula is None)
        pooled = self.models is not None and is_open
        if self.models is not None and options.preprocess not in (None, "none"):
            raise InputError("--preprocess cannot be combined with --model, whose formulas say what their terms are.")
        if self.models is not None and self.methods is None and options.keep:
            raise InputError("--keep is for --methods to obey. A --model has the terms that its formula gives it.")
        options = with_their_family(self.models, options)
        return Request(response, options, self.aims_at_prediction, rivals=rivals, pools_rivals=pooled)

    def run(self, study: Study) -> Comparison:
        is_default = self.methods is None and self.models is None
        candidates, remarks = suitable(study) if is_default else (self._named(), [])
        is_overview = is_default and self.is_overview
        if is_overview and has_a_yardstick(study):
            candidates.append(YARDSTICK)
        return compare_on(study, candidates, remarks, provenance.changed_fields(self), races=is_overview)


def _for_known_groups_too(candidates: Mapping[str, Candidate], scored: Mapping[str, Assessment], name: str) -> str:
    """What acts within groups can be no help with a new one. A model that is clearly better for known groups is
    recommended for those."""
    known = {own: found.known for own, found in scored.items() if found.known is not None}
    if name not in known or any(own in scored for own in NAIVE):  # in time order every score is for known groups
        return name
    best = min(known, key=lambda own: known[own].score)
    gain, low, _ = known[name].difference_from(known[best])
    is_clear = low > 0 and gain > PRICE_IN_KNOWN_GROUPS * known[best].metric.unit(known[best].score)
    others = {own: found for own, found in known.items() if own != "mean"}
    return recommend(candidates, others, best, 1) if is_clear and best != "mean" else name


def _trend_in_the_running(study: Study, scored: Mapping[str, Assessment], best: str) -> str | None:
    """Only for a lone series that moves, which shows in that its own past beats its mean."""
    trend = min((name for name in TRENDS if name in scored), key=lambda name: scored[name].score, default=None)
    naive = min((scored[name].score for name in NAIVE if name in scored), default=np.inf)
    is_lone = len(study.design.encoder.inputs) == 1 and study.dependence.groups is None
    if trend is None or not is_lone or naive >= scored[best].baseline:
        return None
    return trend if scored[trend].score <= min(naive, (1 + PRICE_OF_KEEPING_UP) * scored[best].score) else None


def chance_gain(columns: int) -> float:
    """Rows times the best out-of-fold R², as pure noise reaches it about one time in ten. Among more columns chance
    finds a better one, as in the risk inflation criterion's 2·log p, up to a point, as the folds redo the search."""
    return min(max(2 * log(columns), 2.0), 6.0)


def recommend(candidates: Mapping[str, Candidate], scored: Mapping[str, Assessment], best: str, columns: int) -> str:
    """The simplest that costs next to nothing.
    A straight line before another form, then fewest terms, then least error; ties go to the earlier candidate."""
    leader = scored[best]
    naive = min((scored[name].score for name in NAIVE if name in scored), default=np.inf)
    is_chance = not len(leader.observed) * leader.r2 > chance_gain(columns)
    if "mean" in scored and (best == "mean" or (is_chance and scored["mean"].score <= naive)):
        return "mean"
    rounding = 1e-9 * leader.baseline or 1e-300
    # Where the signal is weak, a small share of the error can be all that the best has gained.
    price = min(PRICE_OF_SIMPLICITY * leader.metric.unit(leader.score), abs(leader.baseline - leader.score) / 2)

    def is_alike(found: Assessment) -> bool:
        close = found.difference_from(leader)[1] <= 0 and found.score <= min(leader.score + price, naive)
        return close or found.score <= leader.score + rounding

    def complexity(name: str) -> tuple[bool, float, int]:
        found = scored[name]
        return not candidates[name].is_straight, found.size, round((found.score - leader.score) / rounding)

    alike = [name for name, found in scored.items() if name != "mean" and is_alike(found)]
    known = {name: (scored[name].known or scored[name]).score for name in alike}
    return min(
        (name for name in alike if known[name] <= min(known.values()) * (1 + PRICE_IN_KNOWN_GROUPS)), key=complexity
    )
