"""What a comparison says of the user's own formulas beyond their prediction error: criteria, and nested tests."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.errors import InputError
from modelsel.methods.stated.fit import Fit, FitResult
from modelsel.methods.stated.hypotheses import nested_test
from modelsel.notes import Note
from modelsel.results import Excerpt
from modelsel.study import Candidate, Study


@dataclass(frozen=True, eq=False)
class StatedModels:
    """`fits` are by label, all on the same rows."""

    fits: dict[str, FitResult]

    @staticmethod
    def of(candidates: Iterable[Candidate], study: Study) -> "StatedModels":
        fits = {}
        for candidate in candidates:
            if isinstance(candidate.selector, Fit):
                try:
                    fits[candidate.name] = candidate.run(study)
                except InputError as error:
                    raise InputError(f"In the model {candidate.name}: {error.args[0]}") from error
        return StatedModels(fits)

    @cached_property
    def criteria(self) -> pd.DataFrame:
        """All on the scale of the comparison's response. `weight` is Akaike's."""
        records = []
        for name, fit in self.fits.items():
            gain = _log_jacobian(fit) if fit.candidate.transforms_response else 0.0
            records.append((name, fit.df, fit.loglik + gain, *(c - 2 * gain for c in (fit.aic, fit.aicc, fit.bic))))
        table = pd.DataFrame(records, columns=["method", "df", "loglik", "aic", "aicc", "bic"])
        support = np.exp((table["aic"].min() - table["aic"]).astype(float) / 2)
        return table.assign(weight=support / support.sum())

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row for each pair in which the `smaller` model is a special case of the `larger`."""
        records = [
            {"smaller": smaller, "larger": larger, **found}
            for smaller, larger in permutations(self.fits, 2)
            if (found := nested_test(self.fits[smaller].standard_errors, self.fits[larger].standard_errors))
        ]
        return pd.DataFrame(records, columns=["smaller", "larger", "df", "statistic", "p", "test"])

    def excerpts(self) -> list[Excerpt]:
        return [Excerpt(table, digits) for table, digits in ((self.criteria, 5), (self.tests, 4)) if len(table)]

    @property
    def notes(self) -> list[Note]:
        caveats = [note for fit in self.fits.values() for note in fit.standard_errors.caveats]
        why = "has no likelihood on the response's own scale, where its transform is flat or infinitely steep"
        lacking = self.criteria["method"][self.criteria["loglik"].isna()]
        return caveats + [Note("likelihood", f"{name} {why}.") for name in lacking]


def _log_jacobian(fit: FitResult) -> float:
    """Σ log |d transform / d y|, by central differences, which are good to ten digits for any listed function."""
    design = fit.study.design
    step = (1e-5 * design.observed.abs()).replace(0, 1e-7)
    with np.errstate(all="ignore"):
        above, below = (expressions.evaluate(design.response.expression, design.observed + s) for s in (step, -step))
        total = np.log(np.abs(above - below) / (2 * step.to_numpy()[:, 0])).sum()
    return float(total) if np.isfinite(total) else np.nan
