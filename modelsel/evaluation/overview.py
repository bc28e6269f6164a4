"""Every analysis that suits a table, sharing one design and one set of folds."""

from dataclasses import dataclass

from modelsel.evaluation.compare import Compare
from modelsel.evaluation.stability import obstacle, stability_of
from modelsel.resampling import run_each
from modelsel.results import Presented
from modelsel.study import Study

RESAMPLES = 50
# Among many columns the resamples would take longer than the whole comparison.
FEWER_RESAMPLES, MANY_COLUMNS = 20, 50
# On a larger table one method's folds keep the cores busy, and several methods at once would only take more memory.
SIDE_BY_SIDE_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Overview(Compare):
    """The comparison first, then each method's own result, then the stability of the best method that selects."""

    name = "report"
    has_yardstick = True

    def run(self, study: Study) -> list[Presented]:  # type: ignore[override]
        comparison = super().run(study)
        finished = [name for name, found in comparison.assessments.items() if not found.failures]
        shown = [name for name in finished if name not in ("mean", "ols", "boosting")]
        if study.rows.count * study.rows.width <= SIDE_BY_SIDE_CELLS:
            run_each(comparison.result, shown, study.rows.jobs, "Fitting each method to all the rows")
        results: list[Presented] = [comparison, *map(comparison.result, shown)]
        names = (comparison.recommended, *comparison.table["method"])
        ranked = [comparison.candidates[name] for name in names if name in finished]
        selecting = [c for c in ranked if c.selector.selects_terms and c.is_straight and c.encoder is None]
        # On a tall table resamples are dear, and tell only of a line that is recommended.
        selecting = [c for c in selecting if c is comparison.candidate or not study.rows.is_tall]
        if selecting and not obstacle(study):
            resamples = FEWER_RESAMPLES if study.rows.width > MANY_COLUMNS or study.rows.is_tall else RESAMPLES
            results.append(stability_of(selecting[0].run(study), resamples))
        return results
