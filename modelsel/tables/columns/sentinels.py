"""Numbers such as −999 that stand for a missing value."""

import re

import numpy as np
import pandas as pd

_NINES = re.compile(r"-9+(?:\.9+)?|-?(?:9+[789]|7{3,}|8{3,})(?:\.9+)?")
_ROUND = re.compile(r"-?[1-9]00+")
_MOST_CODES, _MANY_VALUES = 3, 12


def find_sentinels(frame: pd.DataFrame) -> dict[int, tuple[float, ...]]:
    """The codes by column position. One that repeats far outside a column is a code wherever it is out of place."""
    numeric = [at for at, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind in "iuf"]
    if not numeric:
        return {}
    numbers = frame.iloc[:, numeric]
    ends = np.column_stack([extreme().to_numpy(float, na_value=np.nan) for extreme in (numbers.min, numbers.max)])
    found: dict[int, tuple[float, ...]] = {}
    for at, (least, greatest) in zip(numeric, ends.tolist(), strict=True):
        if _is_round(least) or _is_round(greatest):
            found[at] = _codes(frame.iloc[:, at].dropna().to_numpy(dtype=float))
    codes = sorted({code for own in found.values() for code in own})
    for at in numeric if codes else ():
        others = frame.iloc[:, at].mask(frame.iloc[:, at].isin(codes)).dropna().to_numpy(dtype=float)
        is_varied = len(others) > 1 and others.min() < others.max()
        elsewhere = [code for code in codes if is_varied and (_gap(code, others) > 2 or code < 0 <= others.min())]
        found[at] = tuple(sorted({*found.get(at, ()), *elsewhere}))
    return {at: own for at, own in found.items() if own}


def _is_round(value: float) -> bool:
    return bool(_NINES.fullmatch(f"{value:.15g}") or _ROUND.fullmatch(f"{value:.15g}"))


def _gap(code: float, others: np.ndarray) -> float:
    """How far the code lies outside the others, in multiples of their range."""
    least, greatest = float(others.min()), float(others.max())
    return max(least - code, code - greatest) / (greatest - least)


def _codes(column: np.ndarray) -> tuple[float, ...]:
    values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    is_suspect = np.zeros(len(values), dtype=bool)
    for side in (range(len(values)), range(len(values))[::-1]):
        for at in side[:_MOST_CODES]:
            if not _is_round(values[at]):
                break
            is_suspect[at] = True
    others = values[~is_suspect]
    if len(others) < 2:
        return ()
    # A round number near the others is one of them.
    others = np.union1d(others, [value for value in values[is_suspect] if _gap(value, others) <= 1 and value > -99])
    return tuple(code for code in values[is_suspect & (counts > 1)].tolist() if _is_far(code, others))


def _is_far(code: float, others: np.ndarray) -> bool:
    """The likelier a number is as data, the further it must lie. A few values may be doses such as 1, 10 and 1000."""
    gap, is_varied = _gap(code, others), len(others) >= _MANY_VALUES
    if not _NINES.fullmatch(f"{code:.15g}"):
        if code < 0:
            return bool((len(others) > 3 and gap > 5) or (is_varied and others.min() >= 0))
        return is_varied and gap > 10
    if code <= -99:
        return bool(others.min() >= 0 or gap > 1)
    return gap > (5 if is_varied or code < 0 else 15)
