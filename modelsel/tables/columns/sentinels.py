"""Negative numbers such as −999 that stand for a missing value. A positive one may be a price or a cap, so it stays."""

import re
from functools import partial
from itertools import takewhile

import numpy as np
import pandas as pd

_NINES = re.compile(r"-(?:9+[789]|7{3,}|8{3,}|9(?=\.))(?:\.9+)?")
_ROUND = re.compile(r"-9|-[1-9]00+")


def find_sentinels(frame: pd.DataFrame) -> dict[int, tuple[float, ...]]:
    """The codes by column position. Each column is judged alone."""
    numeric = [at for at, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind in "if"]
    least = frame.iloc[:, numeric].min().to_numpy(float, na_value=np.nan).tolist()
    suspects = [at for at, value in zip(numeric, least, strict=True) if _is(_NINES, value) or _is(_ROUND, value)]
    return {at: codes for at in suspects if (codes := _codes(frame.iloc[:, at].dropna().to_numpy(dtype=float)))}


def _is(form: re.Pattern[str], value: float) -> bool:
    return bool(form.fullmatch(f"{value:.15g}"))


def _codes(column: np.ndarray) -> tuple[float, ...]:
    values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    nines = sum(1 for _ in takewhile(partial(_is, _NINES), values))
    for count in range(min(max(nines, 1), len(values) - 2), 0, -1):
        codes, others = values[:count], values[count:]
        if nines and codes[0] <= -99:
            is_code = others[0] >= 0 or others[0] - codes[-1] > np.ptp(others)
        else:
            # One loss or one frost is data, and so is the low end of a scale such as −100, 0, 100.
            is_code = others[0] >= 0 and counts[0] > 1 and (others % codes[0]).any() and -codes[0] != others[-1]
        if is_code:
            return tuple(codes.tolist())
    return ()
