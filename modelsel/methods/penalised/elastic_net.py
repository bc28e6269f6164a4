"""Ridge, the LASSO and the elastic net, with λ chosen by cross-validation."""

from dataclasses import dataclass
from typing import Any, Unpack

from numpy.typing import ArrayLike

from modelsel.errors import InputError
from modelsel.methods.penalised.procedure import Penalised, PenalisedResult, falling
from modelsel.study.options import Shared, is_number
from modelsel.study.preparing import prepare
from modelsel.study.result import run


@dataclass(frozen=True)
class Ridge(Penalised):
    name = "ridge"
    title = "Ridge regression"
    subject = "Ridge"
    function = "ridge"
    selects_terms = False

    @property
    def l1_share(self) -> float:
        return 0.0


@dataclass(frozen=True)
class Lasso(Penalised):
    name = "lasso"
    title = "LASSO"
    subject = "The LASSO"
    function = "lasso"


@dataclass(frozen=True)
class ElasticNet(Penalised):
    l1_ratio: float = 0.5

    name = "enet"
    title = "Elastic net"
    subject = "The elastic net"
    function = "elastic_net"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not is_number(self.l1_ratio) or not 0 <= self.l1_ratio <= 1:
            raise InputError(f"--l1-ratio must lie between 0 and 1, not {self.l1_ratio!r}.")

    @property
    def l1_share(self) -> float:
        return float(self.l1_ratio)


def ridge(
    data: Any,
    response: Any = None,
    *,
    lambdas: ArrayLike | None = None,
    pick: str = "min",
    scale: str = "mean",
    standardize: bool = True,
    solver: str = "exact",
    **shared: Unpack[Shared],
) -> PenalisedResult:
    """Minimise RSS/(2n) + λ·‖β‖²/2 or, with `scale="sum"`, RSS + λ·‖β‖². See `elastic_net` for the keywords."""
    selector = Ridge(falling(lambdas), pick, scale, standardize, solver)
    return run(prepare(data, response, shared), selector)


def lasso(
    data: Any,
    response: Any = None,
    *,
    lambdas: ArrayLike | None = None,
    pick: str = "min",
    scale: str = "mean",
    standardize: bool = True,
    solver: str = "exact",
    **shared: Unpack[Shared],
) -> PenalisedResult:
    """Minimise RSS/(2n) + λ·‖β‖₁ or, with `scale="sum"`, RSS + λ·‖β‖₁. See `elastic_net` for the keywords."""
    selector = Lasso(falling(lambdas), pick, scale, standardize, solver)
    return run(prepare(data, response, shared), selector)


def elastic_net(
    data: Any,
    response: Any = None,
    *,
    l1_ratio: float = 0.5,
    lambdas: ArrayLike | None = None,
    pick: str = "min",
    scale: str = "mean",
    standardize: bool = True,
    solver: str = "exact",
    **shared: Unpack[Shared],
) -> PenalisedResult:
    """Minimise RSS/(2n) + λ·[α‖β‖₁ + (1 − α)‖β‖²/2], where α is `l1_ratio`, and choose λ by cross-validation.

    Without `lambdas` the grid grows until it no longer decides the answer. `pick` is "min" or "1se".
    `scale="sum"` takes λ as in RSS + λ·[α‖β‖₁ + (1 − α)‖β‖²]. `standardize` divides each predictor by its population
    standard deviation in the training rows. `solver="glmnet"` gives what R's glmnet prints, not the exact solution.
    """
    selector = ElasticNet(falling(lambdas), pick, scale, standardize, solver, l1_ratio)
    return run(prepare(data, response, shared), selector)
