"""A file for each family of response. An entry in FAMILIES gives it `--family` and every method that suits it."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.families.binomial import Binomial
from modelsel.families.bounds import UNBOUNDED, Bounds, is_pile  # noqa: F401
from modelsel.families.family import Asked, Family
from modelsel.families.gaussian import Gaussian
from modelsel.families.negbin import NegativeBinomial
from modelsel.families.poisson import Poisson

_KINDS: tuple[type[Family], ...] = (Gaussian, Binomial, Poisson, NegativeBinomial)
FAMILIES = {kind.name: kind for kind in _KINDS}


def kind_named(name: str) -> type[Family]:
    if name not in FAMILIES:
        raise InputError(f"There is no family {name!r}. The families are {', '.join(FAMILIES)}.")
    return FAMILIES[name]


def settle_family(asked: Asked, values: Any, label: str) -> Family:
    """The family that was asked for or, for "auto", that the response's values call for."""
    is_binary = isinstance(values, pd.Categorical) or asked.event is not None or bool(np.isin(values, (0, 1)).all())
    kind = asked_kind(asked) or (Binomial if is_binary else Gaussian)
    for option, owners, purpose in (("exposure", Poisson, "counts"), ("event", Binomial, "a yes/no response")):
        if getattr(asked, option) is not None and not issubclass(kind, owners):
            raise InputError(f"--{option} is for {purpose}, so it cannot be combined with --family {kind.name}.")
    return kind.settled(asked, values, label)


def asked_kind(asked: Asked) -> type[Family] | None:
    """The family that the options alone call for."""
    if asked.family != "auto":
        return kind_named(asked.family)
    return None if asked.exposure is None else NegativeBinomial
