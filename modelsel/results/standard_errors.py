"""The standard errors of an unpenalised fit: which kind suits its rows, whether they allow it, and what follows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from modelsel.design import INTERCEPT
from modelsel.errors import InputError
from modelsel.families.joint import JointFamily
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices, chunks
from modelsel.numerics.joint.problem import estimated
from modelsel.numerics.joint.solving import JointRows
from modelsel.numerics.linear.covariance import Covariance, Linearised, Scored
from modelsel.phrases import counted
from modelsel.study import Choice

KINDS = ("classic", "robust", "cluster", "hac")
LEVEL = 0.95
# With G groups no test of signs can give a two-sided p below 2 / 2^G, so it takes six to show anything at 5%.
FEWEST_GROUPS = 6
# Below these, 95% intervals cover about 90% or less.
ENOUGH_GROUPS = 30
ENOUGH_TIMES = 100
NO_ERRORS = "A shrunken or streamed fit has no standard errors or tests. Those need ms.fit or ms.effect."


@dataclass(frozen=True, eq=False)
class StandardErrors:
    """Of any intercept and then the columns `basis`, as if the model had been fixed in advance."""

    choice: Choice
    kind: str

    @staticmethod
    def of(choice: Choice, asked: str | None = None, independent: str = "classic") -> "StandardErrors":
        """Unless a kind is `asked` for, the one that suits the rows."""
        dependence = choice.rows.dependence
        if asked is None and choice.variances is not None:
            asked = "classic"
        elif asked is None and dependence.groups is not None:
            too_few = dependence.is_found and dependence.groups.max() + 1 < FEWEST_GROUPS
            asked = None if too_few else "cluster"
        elif asked is None and dependence.ordered:
            asked = "hac"
        kind = JointErrors if isinstance(choice.distribution, JointFamily) else StandardErrors
        is_uneven = choice.overdispersion or choice.rows.design.has_sampling_weights
        return kind(choice, asked or ("robust" if is_uneven else independent))

    @property
    def is_of_a_mixed_model(self) -> bool:
        return self.kind == "classic" and self.choice.variances is not None

    @property
    def basis(self) -> Indices:
        if self.choice.estimate is None or not self.choice.has_standard_errors:
            raise InputError(NO_ERRORS)
        return self.choice.estimate.basis

    @property
    def has_intercept(self) -> bool:
        return self.choice.rows.design.encoder.intercept or self.choice.intercept != 0

    @property
    def estimates(self) -> Floats:
        return np.append([self.choice.intercept] * self.has_intercept, self.choice.slopes[self.basis])

    @property
    def columns(self) -> Indices:
        """The design's column of each of the `estimates`, or −1."""
        return np.append([-1] * self.has_intercept, self.basis).astype(np.intp)

    @cached_property
    def root_weights(self) -> Floats:
        design, family = self.choice.rows.design, self.choice.distribution
        return np.sqrt(design.outcomes().weights * family.working_weights(self.choice.predict(design)))

    def weighted_columns(self, roots: Floats) -> Floats:
        x, first = self.choice.rows.design.x, int(self.has_intercept)
        columns = np.ones((len(x), first + len(self.basis)), order="F")
        for rows in chunks(*x.shape):
            columns[rows, first:] = x[rows, self.basis]
        columns *= roots[:, None]
        return columns

    @cached_property
    def linear(self) -> Linearised:
        design, family = self.choice.rows.design, self.choice.distribution
        means = self.choice.predict(design)
        residuals = (design.y - means) * np.sqrt(design.outcomes().weights / np.maximum(family.variance(means), 1e-300))
        columns = self.weighted_columns(self.root_weights)
        if (variances := self.choice.variances) is not None:
            columns = variances.whitened(columns)
            residuals = variances.whitened(residuals)
        return Linearised(columns, residuals, not family.has_dispersion)

    @cached_property
    def covariance(self) -> Covariance:
        """All NaN where there is an `obstacle`."""
        dependence, linear = self.choice.rows.dependence, self.linear
        if self.obstacle:
            return replace(linear.classic(), root=linear.inverse * np.nan, description="not available")
        if (variances := self.choice.variances) and variances.covariance is not None:
            values, vectors = np.linalg.eigh(variances.covariance)
            root = vectors * np.sqrt(np.maximum(values, 0))
            return replace(linear.classic(), root=root, description="those of the mixed model, by Laplace's method")
        if self.kind == "classic" and variances:
            return replace(linear.classic(), df=self._spare_groups, description="those of the mixed model, by REML")
        if self.kind == "classic":
            return linear.classic()
        if self.kind == "cluster" and dependence.groups is not None and dependence.ordered:
            found = linear.in_panel(dependence.groups, dependence.units, self.has_intercept)
        elif self.kind == "cluster" and dependence.groups is not None:
            found = linear.clustered(dependence.groups)
        elif self.kind == "hac":
            found = linear.autocorrelated(dependence.units, self.has_intercept)
        else:
            found = linear.robust()
        if not (self.choice.estimate and self.choice.estimate.separated):
            return found
        # Separated rows have almost no residual, which a sandwich would take for certainty.
        root = found.root * np.maximum(linear.classic().errors / found.errors, 1)[:, None]
        return replace(found, root=root, description=f"{found.description}, or classic where those are larger")

    @property
    def table(self) -> pd.DataFrame:
        """`term, estimate, se, low, high, p` for each column of the chosen terms. An aliased one has no figures."""
        design = self.choice.rows.design
        first, structure = np.full(int(self.has_intercept), -1), design.structure
        listed = np.append(first, structure.columns_in(structure.marking(self.choice.terms)))
        table = pd.DataFrame(self.figures, self.columns).reindex(listed).reset_index(drop=True)
        table.insert(0, "term", np.array([*design.encoder.column_names, INTERCEPT], dtype=object)[listed])
        return table

    @property
    def figures(self) -> dict[str, Floats]:
        estimates, margins = self.estimates, self.covariance.margins(LEVEL)
        figures = {"estimate": estimates, "se": self.covariance.errors, "low": estimates - margins}
        return figures | {"high": estimates + margins, "p": self.covariance.p_values(estimates)}

    @property
    def _groups(self) -> int:
        groups = self.choice.rows.dependence.groups
        return 0 if groups is None else int(groups.max()) + 1

    @property
    def _spare_groups(self) -> float:
        """The groups, less the coefficients that only they can inform. That is exact for those, and safe for the
        rest."""
        groups, x = np.asarray(self.choice.rows.dependence.groups), self.choice.rows.design.x[:, self.basis]
        between = int((x == x[np.unique(groups, return_index=True)[1][groups]]).all(axis=0).sum())
        return float(max(self._groups - between - self.has_intercept, 1))

    @property
    def resting_on_one_group(self) -> list[str]:
        """The columns whose clustered error misses most of their error: a group's residuals cancel its own pull."""
        groups, names = self.choice.rows.dependence.groups, self.choice.rows.design.encoder.column_names
        if self.kind != "cluster" or groups is None:
            return []
        lone = self.columns[self.linear.effective_groups(groups) < 2]
        return [names[column] for column in np.unique(lone[lone >= 0])]

    @property
    def obstacle(self) -> str | None:
        """Why these rows cannot give this kind."""
        dependence, size = self.choice.rows.dependence, len(self.estimates)
        if self.kind == "cluster" and dependence.groups is None:
            return "--se cluster needs --group, the column that says which rows belong together."
        if self.kind != "classic" and self.choice.variances and self.choice.variances.covariance is not None:
            return f"A yes/no or Poisson mixed model has its own standard errors, so leave out --se {self.kind}."
        if self.kind == "hac" and not dependence.ordered:
            return "--se hac needs --time, the column that orders the rows."
        if self.kind == "cluster" and self._groups < FEWEST_GROUPS:
            return (
                f"Too few clusters for an interval: the rows form {counted(self._groups, 'group')}, and clustered "
                f"standard errors need at least {FEWEST_GROUPS}. To speak of these groups alone, make the group a "
                "term of the model and leave out --group."
            )
        if self.kind == "hac" and dependence.count < 2 * size + 2:
            return (
                f"Too few times for an interval: HAC standard errors for {counted(size, 'coefficient')} need at least "
                f"{2 * size + 2:,}, and there are {dependence.count:,}. Use fewer terms, or --time none to take the "
                "rows as independent."
            )
        return None

    @property
    def caveats(self) -> list[Note]:
        """Where the intervals are missing, or likely to be too narrow."""
        suited, times = StandardErrors.of(self.choice, independent=self.kind).kind, self.choice.rows.dependence.count
        if self.obstacle:
            text = self.obstacle
        elif 0 < self._groups < FEWEST_GROUPS and self.choice.variances is None:
            text = (
                f"The rows form only {counted(self._groups, 'group')}, too few for clustered errors, so these "
                f"{self.kind} "
                "ones take the rows as independent. To allow for the groups, make them a term, or add (1 | g)."
            )
        elif suited != self.kind and self.choice.variances is None:
            uneven = "the overdispersion" if self.choice.overdispersion else "the weights"
            why = {"hac": "the rows' order in time", "cluster": "the groups", "robust": uneven}[suited]
            text = f"These {self.kind} standard errors ignore {why}, so they may be too small."
        elif self.kind == "cluster" and self._groups < ENOUGH_GROUPS:
            text = f"With only {self._groups} groups, clustered intervals tend to be somewhat too narrow."
        elif self.kind == "hac" and times < ENOUGH_TIMES:
            text = f"With only {times} times, HAC intervals tend to be too narrow."
        else:
            return []
        return [Note("errors", text)]


class JointErrors(StandardErrors):
    """Of a joint family's constants, and then of each output's slopes."""

    @cached_property
    def _fit(self) -> tuple[JointRows, Floats, Indices]:
        """The rows in their own units, every parameter, and which of those were estimated."""
        design, family = self.choice.rows.design, cast(JointFamily, self.choice.distribution)
        rows = family.rows(design.x[:, self.basis], design.outcomes())
        return (
            rows,
            np.append(family.constants(self.choice.intercept), self.choice.slopes[self.basis].T),
            estimated(rows),
        )

    @property
    def estimates(self) -> Floats:
        return self._fit[1][self._fit[2]]

    @property
    def columns(self) -> Indices:
        objective = self._fit[0].objective
        return np.append([-1] * len(objective.flat), np.tile(self.basis, objective.outputs)).astype(np.intp)[
            self._fit[2]
        ]

    @property
    def has_intercept(self) -> bool:
        return True

    @cached_property
    def root_weights(self) -> Floats:
        return np.sqrt(self.choice.rows.design.outcomes().weights)

    @cached_property
    def linear(self) -> Linearised:
        rows, parameters, free = self._fit
        scores = np.empty((rows.x.shape[1], len(free)))
        scores[rows.objective.order] = rows.objective.row_scores(rows.x, *rows.parted(parameters))[free].T
        return Scored(rows.information(parameters, free), scores)

    @property
    def table(self) -> pd.DataFrame:
        """A multinomial one has a `class` column, and an ordinal one ends with the cut points."""
        design, family = self.choice.rows.design, self.choice.distribution
        wanted = design.structure.columns_in(design.structure.marking(self.choice.terms))
        names, first = (
            [INTERCEPT, *(design.encoder.column_names[column] for column in wanted)],
            len(self._fit[0].objective.flat),
        )
        outputs = np.where(self._fit[2] < first, self._fit[2], (self._fit[2] - first) // max(len(self.basis), 1))
        table = pd.DataFrame(self.figures, pd.MultiIndex.from_arrays([outputs, self.columns]))
        if family.eta_shape:
            table = table.reindex(pd.MultiIndex.from_product([range(1, len(family.levels)), [-1, *wanted]]))
            labels = {"class": np.repeat(family.levels[1:], len(names)), "term": names * (len(family.levels) - 1)}
        else:
            table = table.reindex([*((0, column) for column in wanted), *((cut, -1) for cut in range(first))])
            labels = {"term": family.coefficients(names, 0.0, np.zeros(len(wanted))).index}
        return pd.concat([pd.DataFrame(labels), table.reset_index(drop=True)], axis=1)
