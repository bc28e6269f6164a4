"""Turn NumPy and pandas values into what strict JSON can hold."""

from math import isfinite
from typing import Any

import numpy as np
import pandas as pd


def plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if isinstance(value, dict | pd.Series):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not isfinite(value) else value
