"""A file for each family of response. An entry in FAMILIES gives it `--family` and every method that suits it."""

from typing import Any

from modelsel.errors import InputError
from modelsel.families.binomial import Binomial
from modelsel.families.bounds import UNBOUNDED, Bounds, is_pile  # noqa: F401
from modelsel.families.cox import Cox
from modelsel.families.family import Asked, Family, Pair
from modelsel.families.gaussian import Gaussian
from modelsel.families.multinomial import Multinomial
from modelsel.families.negbin import NegativeBinomial
from modelsel.families.ordinal import Ordinal
from modelsel.families.poisson import Poisson
from modelsel.families.tweedie import Gamma, Tweedie

# Unasked, a response gets the last of these that `suits` it.
_KINDS: tuple[type[Family], ...] = (
    Gaussian,
    Multinomial,
    Binomial,
    Poisson,
    NegativeBinomial,
    Gamma,
    Tweedie,
    Ordinal,
    Cox,
)
FAMILIES = {kind.name: kind for kind in _KINDS}
_PURPOSES = {
    "threshold": "--threshold is for a yes/no response",
    "exposure": "--exposure is for counts and amounts",
    "event": "--event is for a yes/no response or a status",
    "power": "--power is Tweedie's",
    "levels": "--levels is for ordered classes",
    "trials": "--trials is for successes",
    "status": "--status is for survival times",
    "cbind": "cbind() is for successes and failures",
    "Surv": "Surv() is for survival times",
}


def kind_named(name: str) -> type[Family]:
    if name not in FAMILIES:
        raise InputError(f"There is no family {name!r}. The families are {', '.join(FAMILIES)}.")
    return FAMILIES[name]


def settle_family(asked: Asked, values: Any, label: str) -> Family:
    """The family that was asked for or, for "auto", that the response's values call for."""
    suited = (kind for kind in reversed(_KINDS) if kind.suits(asked, values))
    kind = next(suited) if asked.family == "auto" else kind_named(asked.family)
    for option, purpose in _PURPOSES.items():
        is_used = getattr(asked, option, None) is not None or (isinstance(values, Pair) and values.function == option)
        if is_used and option not in kind.takes:
            raise InputError(f"{purpose}, so it cannot be combined with --family {kind.name}.")
    return kind.settled(asked, values, label)


def asked_kind(asked: Asked) -> type[Family] | None:
    """The family that the options alone call for."""
    if asked.family != "auto":
        return kind_named(asked.family)
    return None if asked.exposure is None else NegativeBinomial
