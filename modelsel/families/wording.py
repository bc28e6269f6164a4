"""The words in which a family is spoken of, so that a sentence need not ask which family it has."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Wording:
    """The defaults are those of least squares."""

    scale: str = ""  # what coefficients add to; nothing if that is the response itself
    ratio: str = ""  # what their exponentials are
    ratio_caveat: str = ""
    test: str = "F"
    share: str = "R²"
    mean_loss: str = "squared error"
    total_loss: str = "residual sum of squares"
    full_model: str = "ols"
    no_model: str = "the mean alone"
    constant_alone: str = ", only the intercept"
    prediction: str = "prediction"
    fitted: str = ""  # where it is not the response
    residual: str = "Residual"
    standardised_residual: str = "Standardised residual"
    residual_remark: str = ""
    points_remark: str = ", and the points are moved to match"
    classes_remark: str = ""
    levels_remark: str = ""  # the unit of a prediction that stands in brackets
    throughout: str = ""  # where a term is taken to act alike

    def scale_of(self, response: str) -> str:
        return self.scale or response

    def fitted_of(self, response: str) -> str:
        return self.fitted or response

    @property
    def estimate(self) -> str:
        """What a journal's table prints."""
        return self.ratio or "estimate"

    @property
    def shrunken(self) -> str:
        return f"{self.ratio}s are shrunken towards 1" if self.ratio else "effects are shrunken towards none"

    @property
    def for_the_scale(self) -> str:
        return self.scale and f" for the {self.scale}"

    def coefficients(self, subject: str) -> str:
        """What they mean. `subject` is what a ratio multiplies."""
        if not self.scale:
            return "Coefficients are in the data's units."
        factor = f"The {self.ratio} is the factor by which one unit more of a column multiplies the {subject}."
        return f"Coefficients add to the {self.scale}. {factor}{self.classes_remark}"


_BY_DEVIANCE = Wording(
    test="likelihood-ratio χ²",
    share="Deviance explained",
    mean_loss="deviance",
    total_loss="deviance",
    full_model="all terms",
    residual="Deviance residual",
    standardised_residual="Deviance residual",
)
_BY_QUANTILES = replace(
    _BY_DEVIANCE,
    residual="Quantile residual",
    standardised_residual="Quantile residual",
    residual_remark="A quantile residual is a row's place in its fitted distribution, on the normal scale, with ties "
    "broken at random. ",
)
_WITHOUT_A_MEAN = replace(_BY_DEVIANCE, no_model="the empty model", constant_alone="")

AMOUNTS = replace(_BY_DEVIANCE, scale="log mean", ratio="mean ratio", test="F")
COUNTS = replace(_BY_QUANTILES, scale="log rate", ratio="rate ratio")
YES_NO = replace(
    _BY_QUANTILES,
    scale="log odds",
    ratio="odds ratio",
    ratio_caveat=" An odds ratio also moves away from 1 as predictors are added, even where they do not confound it.",
    fitted="probability",
    points_remark="",
)
TRIALS = replace(YES_NO, residual="Deviance residual", standardised_residual="Deviance residual", residual_remark="")
RATINGS = replace(_WITHOUT_A_MEAN, scale="log odds", ratio="odds ratio", throughout="all along the scale")
CLASSES = replace(RATINGS, classes_remark=" Each class has its own. Only their differences between classes matter.")
TIMES = replace(
    _WITHOUT_A_MEAN,
    scale="log hazard",
    ratio="hazard ratio",
    prediction="risk, as a multiple of the average row's,",
    levels_remark=" Those are multiples of the average row's risk.",
    throughout="at all times",
)
