"""Two LASSOs that shrink large coefficients less: the relaxed and the adaptive."""

from dataclasses import dataclass
from typing import Any, Unpack

from numpy.typing import ArrayLike

from modelsel.methods.penalised.procedure import Penalised, PenalisedResult, falling
from modelsel.study.options import Shared
from modelsel.study.preparing import prepare
from modelsel.study.result import run


@dataclass(frozen=True)
class RelaxedLasso(Penalised):
    name = "relaxed"
    title = "Relaxed LASSO"
    subject = "The relaxed LASSO"
    function = "relaxed_lasso"
    gammas = (1.0, 0.75, 0.5, 0.25, 0.0)


@dataclass(frozen=True)
class AdaptiveLasso(Penalised):
    name = "adaptive"
    title = "Adaptive LASSO"
    subject = "The adaptive LASSO"
    function = "adaptive_lasso"
    adaptive = True


def relaxed_lasso(
    data: Any,
    response: Any = None,
    *,
    lambdas: ArrayLike | None = None,
    pick: str = "min",
    scale: str = "mean",
    standardize: bool = True,
    **shared: Unpack[Shared],
) -> PenalisedResult:
    """γ times the LASSO plus 1 − γ times least squares on the LASSO's columns; λ and γ by cross-validation."""
    selector = RelaxedLasso(falling(lambdas), pick, scale, standardize)
    return run(prepare(data, response, shared), selector)


def adaptive_lasso(
    data: Any,
    response: Any = None,
    *,
    lambdas: ArrayLike | None = None,
    pick: str = "min",
    scale: str = "mean",
    standardize: bool = True,
    **shared: Unpack[Shared],
) -> PenalisedResult:
    """The LASSO with the penalty λ·Σ|βⱼ|·max|b|/|bⱼ|, where b is a ridge pilot fitted inside each training fold."""
    selector = AdaptiveLasso(falling(lambdas), pick, scale, standardize)
    return run(prepare(data, response, shared), selector)
