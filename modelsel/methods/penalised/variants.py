"""Ridge, the LASSO, the elastic net, and two LASSOs that shrink large coefficients less."""

from dataclasses import dataclass

from modelsel.errors import InputError
from modelsel.families import Gaussian
from modelsel.families.glm import GlmFamily
from modelsel.methods.penalised.procedure import Penalised
from modelsel.options import is_number, option


@dataclass(frozen=True)
class InGlmnet(Penalised):
    """The methods that R's glmnet has too."""

    solver: str = option(
        "exact",
        "The exact solution, or that of R's glmnet or of statsmodels.",
        choices=("exact", "glmnet", "statsmodels"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.solver == "glmnet" and self.scale == "sum":
            raise InputError("--solver glmnet has glmnet's own λ scale, so it cannot be combined with --scale sum.")

    @property
    def as_glmnet(self) -> bool:
        return self.solver == "glmnet"

    @property
    def by_statsmodels(self) -> bool:
        return self.solver == "statsmodels"

    @property
    def aims_at_prediction(self) -> bool:
        return not self.as_glmnet

    @property
    def holds_to_range(self) -> bool:  # type: ignore[override]
        return self.solver == "exact"


@dataclass(frozen=True)
class Ridge(InGlmnet):
    """Minimise RSS/(2n) + λ·‖β‖²/2 or, on the sum scale, RSS + λ·‖β‖², and choose λ by cross-validation."""

    name = "ridge"
    repeats_others = True
    title = "Ridge regression"
    subject = "Ridge"
    selects_terms = False
    l1_share = 0.0


@dataclass(frozen=True)
class Lasso(InGlmnet):
    """Minimise RSS/(2n) + λ·‖β‖₁ or, on the sum scale, RSS + λ·‖β‖₁, and choose λ by cross-validation."""

    name = "lasso"
    title = "LASSO"
    subject = "The LASSO"
    tries_log = True


@dataclass(frozen=True)
class ElasticNet(InGlmnet):
    """Minimise RSS/(2n) + λ·[α‖β‖₁ + (1 − α)‖β‖²/2] or, on the sum scale, RSS + λ·[α‖β‖₁ + (1 − α)‖β‖²], where α is
    the L1 ratio, and choose λ by cross-validation."""

    l1_ratio: float = option(0.5, "1 is the LASSO, 0 ridge. Default: 0.5.", "A")

    name = "enet"
    repeats_others = True
    title = "Elastic net"
    subject = "The elastic net"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not is_number(self.l1_ratio) or not 0 <= self.l1_ratio <= 1:
            raise InputError(f"--l1-ratio must lie between 0 and 1, not {self.l1_ratio!r}.")

    @property
    def l1_share(self) -> float:
        return float(self.l1_ratio)


@dataclass(frozen=True)
class RelaxedLasso(Penalised):
    """γ times the LASSO plus 1 − γ times the unpenalised fit to the LASSO's columns; λ and γ by cross-validation."""

    name = "relaxed"
    repeats_others = True
    title = "Relaxed LASSO"
    subject = "The relaxed LASSO"
    families = (Gaussian, GlmFamily)
    gammas = (1.0, 0.75, 0.5, 0.25, 0.0)


@dataclass(frozen=True)
class AdaptiveLasso(Penalised):
    """The LASSO with the penalty λ·Σ|βⱼ|·max|b|/|bⱼ|, where b is a ridge pilot fitted inside each training fold."""

    name = "adaptive"
    repeats_others = True
    title = "Adaptive LASSO"
    subject = "The adaptive LASSO"
    families = (Gaussian, GlmFamily)
    adaptive = True
