"""How many of the directions on a first screen are wrong, or of a column with no effect.

    python benchmarks/claims.py [TABLES]

Each table has three columns that matter, a near copy of two of them, and ten of noise.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

import modelsel as ms

SLOPES = {"x0": 0.6, "x1": -0.4, "x2": 0.25}


def table(seed: int, is_binary: bool) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rng.choice([80, 200, 600]), 15))
    for copy, likeness in ((3, 0.99), (4, rng.choice([0.85, 0.95]))):
        x[:, copy] = likeness * x[:, copy - 3] + (1 - likeness**2) ** 0.5 * x[:, copy]
    eta = x[:, :3] @ list(SLOPES.values())
    return pd.DataFrame(x).add_prefix("x").assign(y=rng.logistic(2 * eta) > 0 if is_binary else rng.normal(eta))


def main() -> None:
    count, totals = int(sys.argv[1]) if sys.argv[1:] else 100, np.zeros(2)
    for method, is_binary in product((ms.fit, ms.stepwise, ms.lasso, ms.additive), (False, True)):
        found = (one for seed in range(count) for one in method(table(seed, is_binary), "y").influences.largest)
        stated = [one for one in found if one.holds]
        wrong = sum(
            one.form != "steady" or (one.predicted[-1] - one.predicted[0]) * SLOPES.get(one.column, 0) <= 0
            for one in stated
        )
        totals += wrong, len(stated)
        print(f"{method.__name__:10}{'yes/no' if is_binary else 'number':8}{wrong} wrong of {len(stated)}", flush=True)
    print(f"In all, {totals[0] / totals[1]:.1%}")


if __name__ == "__main__":
    main()
