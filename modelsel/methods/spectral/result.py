"""What `spectral` chose, and the evidence."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import Channels
from modelsel.methods.calibration import Distances, figures_of_merit
from modelsel.methods.spectral.search import Trial
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.shrinkage import PrincipalAxes
from modelsel.phrases import counted
from modelsel.results import Excerpt, Result, from_choice
from modelsel.study import Choice, described, treatment_of


@dataclass(frozen=True, eq=False, kw_only=True)
class SpectralChoice(Choice):
    """`channel_slopes` are those of the prediction on each treated channel, at the mean spectrum. The trials' errors
    come from the study's folds if `by_folds`, else from leaving out one row at a time."""

    channels: Channels
    channel_slopes: Floats
    best: Trial
    trials: list[Trial]
    by_folds: bool
    given_terms: int

    @property
    def size(self) -> int:
        """Every channel is read, however few the components, so this is never less than a straight line's."""
        return self.given_terms + len(self.best.products)


class SpectralResult(Result[SpectralChoice]):
    """A calibration on spectra, with the form that was chosen."""

    section = "spectral"
    channels = from_choice("channels", "The spectrum's columns.")
    by_folds = from_choice("by_folds", "Whether it was tuned on the folds, and not by leaving out each row.")
    components = from_choice("best.components", "How many components the model has.")
    checks = property(figures_of_merit)

    @property
    def quadratic(self) -> bool:
        """Whether it has the components' squares and products."""
        return bool(self.choice.best.form.curvature)

    @property
    def headline(self) -> str:
        step = treatment_of(self.choice.rows.design.encoder)
        treatment = "leaves the spectra as they are" if step is None else f"takes {described(step.treatments)}"
        components = counted(self.components, "component")
        shape = f"{components} with their squares and products" if self.quadratic else f"a line to {components}"
        return f"{self.title} {treatment}, and fits {shape}, shrunk to {self.choice.best.df:.1f} degrees of freedom."

    @cached_property
    def _leaders(self) -> list[Trial]:
        """The chosen form, then the best line and the best curve under each treatment."""
        best, leaders = self.choice.best, dict[Any, Trial]()
        for trial in [best, *sorted(self.choice.trials, key=lambda trial: trial.score)]:
            if trial.form.is_candidate:
                leaders.setdefault((trial.form.treatments, bool(trial.form.curvature)), trial)
        return list(leaders.values())

    @property
    def table(self) -> pd.DataFrame:
        """The chosen form first. `score` is the deviance by which forms were ranked, less the chosen one's."""
        best = self.choice.best
        given = self.preprocess[: len(self.preprocess) - len(best.form.treatments)]
        return pd.DataFrame(
            {
                "preprocess": ",".join([*given, *trial.form.treatments]) or "none",
                "quadratic": bool(trial.form.curvature),
                "components": trial.components,
                "df": trial.df,
                "cv_mse": trial.cv_mse,
                "score": trial.score - best.score,
            }
            for trial in self._leaders
        )

    @cached_property
    def spectra(self) -> pd.DataFrame:
        """The training spectra after their treatment."""
        design = self.choice.rows.design
        return design.encoder.treated(design.table)[self.choice.channels.names]

    @property
    def importance(self) -> pd.Series:
        """How far the prediction moves with one standard deviation of each treated channel, at the mean spectrum."""
        return (self.spectra.std() * self.choice.channel_slopes).rename("importance")

    @cached_property
    def distances(self) -> Distances | None:
        """Along as many components as the model leans on, which for a line is about its degrees of freedom."""
        spectra = self.spectra.to_numpy()
        axes = PrincipalAxes.of(spectra)
        count = min(self.components, int(np.ceil(self.choice.best.df)), len(spectra) // 4, len(axes.spreads) - 1)
        return Distances.of(spectra - axes.centre, axes.scores(spectra)[:, :count])

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"channels": self.importance.rename_axis("channel").reset_index()}

    def excerpts(self) -> list[str | Excerpt]:
        return [Excerpt(self.table.head(6), 3, [0]), Excerpt(self.checks.dropna().to_frame().T, 3)]

    def details(self) -> dict[str, Any]:
        return {"preprocess": self.preprocess, "components": self.components, "quadratic": self.quadratic}
