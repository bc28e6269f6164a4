"""Factors, with one spelling for each level."""

from typing import Any

import numpy as np
import pandas as pd


def level_name(value: Any) -> str:
    """One spelling for a level, whether a file held it as 4, 4.0 or "4", or as True or TRUE."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float | np.number):
        return f"{float(value):.15g}"
    text = str(value)
    return text.upper() if text.upper() in ("TRUE", "FALSE") else text


def as_factor(values: Any, ref: Any = None) -> pd.Categorical:
    factor = pd.Categorical(values)
    codes, names = pd.factorize(np.array([level_name(level) for level in factor.categories], dtype=object))
    factor = pd.Categorical.from_codes(np.append(codes, -1)[factor.codes], list(names))
    if ref is None or level_name(ref) not in factor.categories:
        return factor
    first = level_name(ref)
    return factor.reorder_categories([first, *(level for level in factor.categories if level != first)])
