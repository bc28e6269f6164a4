"""Every analysis that suits a table, sharing one design and one set of folds."""

from dataclasses import dataclass

import numpy as np

from modelsel.evaluation.candidates import ALWAYS_SHOWN
from modelsel.evaluation.compare import NAIVE, Compare
from modelsel.evaluation.stability import obstacle, stability_of
from modelsel.results import Presented
from modelsel.study import Study

# The fewest and the most. On a larger table there are fewer, or they would take longer than the whole comparison.
RESAMPLES = (20, 50)
RESAMPLED_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Overview(Compare):
    """The comparison first, then the methods that won, were asked for or are always shown, and then the stability of
    the
    best method that selects."""

    name = "report"
    is_overview = True

    def run(self, study: Study) -> list[Presented]:  # type: ignore[override]
        comparison = super().run(study)
        finished = [name for name, found in comparison.assessments.items() if not found.failures]
        shown = [name for name in finished if name not in ("mean", "ols", "boosting", *NAIVE)]
        if self.methods is None and self.models is None:
            shown = [name for name in shown if name in (comparison.recommended, comparison.best, *ALWAYS_SHOWN)]
        results: list[Presented] = [comparison, *map(comparison.result, shown)]
        names = (comparison.recommended, *comparison.table["method"])
        ranked = [comparison.candidates[name] for name in names if name in finished]
        selecting = [c for c in ranked if c.selector.selects_terms and c.is_straight and c.encoder is None]
        # On a tall table resamples are dear, and tell only of a line that is recommended.
        selecting = [c for c in selecting if c is comparison.candidate or not study.rows.is_tall]
        if selecting and not obstacle(study):
            resamples = int(np.clip(RESAMPLED_CELLS / (study.n_train * study.rows.width), *RESAMPLES))
            results.append(stability_of(selecting[0].run(study), resamples))
        return results
