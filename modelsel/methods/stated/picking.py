"""The two LASSOs of double selection: which terms predict the response, and which predict a given term."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats, Mask
from modelsel.resampling import Rows
from modelsel.results.standard_errors import JointErrors, StandardErrors
from modelsel.study import Choice

# Each penalty, as a multiple of the largest score that noise would give. The authors' 1.1 misses confounders of
# moderate size in a few hundred rows, and 95% intervals then cover as little as 60%. A needless control that was picked
# for the treatment only widens the interval, so that penalty can be the lower; one picked for the outcome biases it.
OUTCOME_SLACK = 0.9
TREATMENT_SLACK = 0.7
SPARE_ROWS = 3


@dataclass(frozen=True, eq=False)
class Picker:
    """Among the terms other than `term`, which may be None. The `forced` ones are in every fit, and never listed."""

    rows: Rows
    term: int | None
    forced: Mask

    def for_outcome(self, slack: float) -> list[int]:
        design = self.rows.design
        exposures = 1.0 if design.exposure is None else design.exposure
        return self._picked(design.target / exposures, design.outcomes().weights * exposures, slack)

    def for_treatment(self, weights: Floats, slack: float) -> list[int]:
        assert self.term is not None
        design = self.rows.design
        picks = (self._picked(design.x[:, own], weights, slack) for own in design.structure.columns_of(self.term))
        return sorted(set().union(*picks))

    def _picked(self, target: Floats, weights: Floats, slack: float) -> list[int]:
        from modelsel.numerics.linear.double_selection import plug_in_support  # Numba is slow to load

        rows = self.rows
        structure = rows.design.structure
        others = np.flatnonzero(structure.term_of_column != self.term)
        kept = np.flatnonzero(self.forced[structure.term_of_column[others]])
        groups = rows.dependence.units if rows.dependence.ordered else rows.dependence.groups
        x = rows.design.x[np.ix_(rows.index, others)]
        support = plug_in_support(x, target[rows.index], weights[rows.index], groups, kept, slack)
        return np.flatnonzero(structure.owning(others[support]) & ~self.forced).tolist()


def errors_of(choice: Choice, asked: str | None) -> StandardErrors:
    """Robust unless the rows' structure asks for more. Cox's robust errors are too small in small samples."""
    usual = StandardErrors.of(choice, asked)
    return usual if isinstance(usual, JointErrors) else StandardErrors.of(choice, asked, "robust")


def scored(choice: Choice) -> tuple[Floats, Floats]:
    """Each row's slope of the log-likelihood, and its information. A control matters as it predicts the treatment where
    rows inform (Belloni, Chernozhukov and Wei, 2016)."""
    design = choice.rows.design
    return choice.linear.family.scores(design.outcomes(), choice.linear.eta(design))
