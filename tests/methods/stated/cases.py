"""R's answers for stated models, and the tables that they were computed on."""

import json

import numpy as np
import pandas as pd

from tests.support import TESTS, table

R = json.loads((TESTS / "reference" / "r_inference.json").read_text())


def data_of(name):
    if name in R["tables"]:
        return pd.DataFrame(R["tables"][name])
    data = table(name)
    return data.assign(w=np.arange(len(data)) % 4 + 1)


def weighing(case):
    """R's glm reads weights as counts of cases."""
    return {"weights" if case["family"] == "gaussian" else "frequency": case["weights"]}
