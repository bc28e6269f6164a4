"""The polynomial degree sweep."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from modelsel.design import Design
from modelsel.errors import InputError
from modelsel.families import Gaussian
from modelsel.families.glm import GlmFamily
from modelsel.limits import MAX_DEGREE
from modelsel.methods.degree.fits import leave_one_out, nested_fits, polynomial_encoder, row_errors
from modelsel.methods.degree.result import DegreeChoice, DegreeResult
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.options import Options, Request, as_list, is_number, option, require_whole
from modelsel.phrases import listed
from modelsel.resampling import Fold, Rows
from modelsel.study import Candidate, Curve, Selector, Study, estimate_fields, mean_deviances

DEFAULT_HIGHEST = 8


def _parse_degrees(degrees: int | str | Iterable[int]) -> tuple[int, ...]:
    """From one degree, several, or text such as "1-6" or "1,3,5"."""
    parts: Iterable[Any] = degrees if isinstance(degrees, Iterable) else [degrees]
    found: set[int] = set()
    for part in degrees.split(",") if isinstance(degrees, str) else parts:
        ends = _ends_of_range(part) if isinstance(part, str) else [part]
        for end in ends:
            require_whole("degrees", end, 0, MAX_DEGREE, ", a range such as 1-6, or a list")
        found.update(range(int(min(ends)), int(max(ends)) + 1))
    if not found:
        raise InputError("--degrees names no degree.")
    return tuple(sorted(found))


def _ends_of_range(text: str) -> list[Any]:
    """Of "3", "1-6" or "1:6". Other text comes back whole, to be quoted in the refusal."""
    ends = text.replace(":", "-").split("-", 1)
    return [int(end) if end.strip().isdecimal() else text for end in ends]


@dataclass(frozen=True)
class DegreeSweep(Selector):
    """Fit polynomials in the first predictor, adjusting linearly for the others.

    Held-out rows choose the degree with the least error. Without them, cross-validation chooses the lowest degree
    that is within one standard error of the least, and does not lose to it fold after fold.
    """

    degrees: tuple[int, ...] | None = option(
        None,
        "A range, a list or one. Default: 0-8, as far as the rows allow.",
        "1-6",
        parse=_parse_degrees,
        accepts="str | int | Sequence[int] | None",
    )
    sigma2: str | float | None = option(
        None, "Add the AIC with this fixed variance, or with RSS/n of that fit.", "VALUE|linear|largest"
    )
    adjust: tuple[str, ...] | None = option(
        None,
        "Predictors to adjust for.",
        "COLUMNS",
        repeats=True,
        parse=lambda names: tuple(as_list(names)),
        accepts="str | Sequence[str] | None",
    )
    pick: str | None = option(
        None,
        "The least error; the lowest degree within one SE of it; or that, unless it loses fold after fold.",
        choices=("min", "1se", "paired"),
    )
    validation: Design | None = field(default=None, repr=False)

    name = "degree"
    aims_at_prediction = False
    title = "Polynomial degree"
    result_type = DegreeResult
    families = (Gaussian, GlmFamily)
    selects_terms = False
    is_straight = False
    holds_to_range = False  # its held-out rows choose the degree, by the polynomials' own errors

    def __post_init__(self) -> None:
        super().__post_init__()
        is_positive = is_number(self.sigma2) and float(self.sigma2 or 0) > 0
        if self.sigma2 not in (None, "linear", "largest") and not is_positive:
            raise InputError(f"--sigma2 must be a positive number, linear or largest; not {self.sigma2!r}.")

    def request(self, response: Any, options: Options) -> Request:
        if self.adjust is None:
            return super().request(response, options)
        if not as_list(options.predictors):
            raise InputError("--adjust needs -x, to say which predictor to sweep.")
        return super().request(response, replace(options, predictors=[*as_list(options.predictors), *self.adjust]))

    def run(self, study: Study) -> Any:
        is_ordered = bool(as_list(study.options.predictors)) or study.response is None or "~" in study.response
        if self.sigma2 is not None:
            study.design.family.require_gaussian("--sigma2")
        _require_one_to_sweep(study, is_ordered)
        _require_support(study, max(self.degrees or (1,)))
        return Selector.run(replace(self, adjust=None, validation=study.holdout), study)

    def left_out(self, study: Study) -> str | None:
        can_fit = not Candidate(self).needs_memory(study.rows)
        is_alone = can_fit and study.rows.width == 1 and is_sweepable(study.design)
        return None if is_alone and len(set(study.design.x[:200_000, 0])) > 2 else ""

    def for_resampling(self) -> Self:
        return replace(self, sigma2=None, pick=self._rule, validation=None)

    @property
    def _rule(self) -> str:
        """The least cross-validated error often lies at a high degree by luck, and that curve extrapolates wildly."""
        return self.pick or ("paired" if self.validation is None else "min")

    def choose(self, rows: Rows) -> DegreeChoice:
        require_sweepable(rows.design)
        degrees = self.degrees or tuple(range(min(DEFAULT_HIGHEST, _supported_degree(rows)) + 1))
        most = max(*degrees, 1)
        rows = rows.encoded_by(polynomial_encoder(rows.design.encoder, most))
        family = rows.design.family
        fits, models = nested_fits(family, rows.whole, degrees, most)

        def score(_: int, fold: Fold) -> tuple[Floats, float]:
            own = nested_fits(family, fold.train, degrees, most)[1]
            return mean_deviances(family.scoring, fold.test, own), fold.test.weight

        shortcut = leave_one_out(rows, fits, models)
        errors, weights = shortcut or map(np.array, zip(*rows.across_folds(score), strict=True))
        deciding = curve = Curve.of(errors, weights, rows.folds.count, rows.summary)
        held = None if self.validation is None else self.validation.encoded_by(rows.design.encoder)
        if held is not None:
            deciding = Curve.of(row_errors(held, models), held.outcomes().weights, len(held), rows.summary)
        scores, chosen = deciding.errors, deciding.pick(self._rule)
        notes = []
        if degrees[chosen] == degrees[-1] > 1 and len(degrees) > 1 and scores[chosen] > curve.floor:
            text = f"Degree {degrees[-1]} is the highest that was tried, so a higher one may do better."
            notes.append(Note("path-end", text))
        fields = estimate_fields(rows, list(range(len(rows.design.structure) - (degrees[chosen] == 0))), fits[chosen])
        fields["tuning_loss"] = float(scores[chosen]) / family.deviance_per_loss
        return DegreeChoice(
            **fields,
            notes=tuple(notes),
            degrees=degrees,
            fits=fits,
            models=models,
            curve=curve,
            validation=held,
            chosen=chosen,
            lowest=deciding.lowest,
            sigma2_rule=self.sigma2,
        )


def is_sweepable(design: Design) -> bool:
    first = design.encoder.terms[0]
    variable = design.encoder.variables[first.variables[0]]
    return design.encoder.intercept and len(first.variables) == 1 and variable.levels is None and variable.width == 1


def require_sweepable(design: Design) -> None:
    if not is_sweepable(design):
        raise InputError(
            "The degree sweep needs an intercept, and a numeric column as its first predictor; "
            f"here the first is {design.encoder.terms[0].name!r}."
        )


def _supported_degree(rows: Rows) -> int:
    """The highest degree that leaves every training fold some rows to spare."""
    sizes = np.bincount(rows.folds.labels[0])
    smallest = int(sizes[0] if rows.folds.ordered else sizes.sum() - sizes.max())
    distinct = len(np.unique(rows.design.x[rows.index, 0]))
    return max(min(distinct - 1, smallest - rows.design.x.shape[1] - 1), 1)


def _require_one_to_sweep(study: Study, ordered: bool) -> None:
    """`ordered` says that the user put the predictors in order, with -x, a formula or an array."""
    encoder, first = study.design.encoder, study.layouts[0][0]
    if not ordered and len(encoder.terms) > 1:
        raise InputError(f"Say with -x which predictor to sweep: the table has {listed(encoder.term_names)}.")
    if ordered and first not in encoder.inputs:
        raise InputError(f"The predictor to sweep, {first!r}, is constant.")
    require_sweepable(study.design)


def _require_support(study: Study, degree: int) -> None:
    design = study.design
    distinct = len(np.unique(design.x[:, 0]))
    if degree >= distinct:
        raise InputError(
            f"Degree {degree} needs more than {degree} distinct values of {design.encoder.term_names[0]}, and the "
            f"training rows have {distinct}. Lower --degrees."
        )
