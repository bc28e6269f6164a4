"""Does the 95% interval of `effect` cover the true coefficient? Beside it, the interval with no controls.

python benchmarks/effects.py [DATA SETS PER CASE]
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

import modelsel as ms

TRUTH = 0.5
FADING = tuple(1 / np.arange(1.0, 51) ** 2)


@dataclass(frozen=True)
class Case:
    """The first controls move the treatment by `on_treatment`, and the response by `on_response`."""

    rows: int
    controls: int
    on_treatment: tuple[float, ...]
    on_response: tuple[float, ...]
    rho: float = 0.5
    kind: str = "even"

    def draw(self, seed: int) -> pd.DataFrame:
        rng, groups = np.random.default_rng([seed, self.rows, self.controls]), np.arange(self.rows) // 6
        x = lfilter([np.sqrt(1 - self.rho**2)], [1, -self.rho], rng.normal(size=(self.rows, self.controls + 20)))[
            :, 20:
        ]
        noise = rng.normal(size=(2, self.rows))
        if self.kind == "grouped":
            noise = (noise + rng.normal(size=(2, self.rows))[:, groups]) / np.sqrt(2)
        if self.kind == "uneven":
            noise[1] *= 0.3 + np.abs(noise[0]) * 0.7
        d = x[:, : len(self.on_treatment)] @ self.on_treatment + noise[0]
        d = (d > 0) * 1.0 if self.kind == "yes/no treatment" else d
        eta = TRUTH * d + x[:, : len(self.on_response)] @ self.on_response
        y = eta + noise[1]
        if self.kind in ("binomial", "poisson"):
            y = rng.binomial(1, expit(eta)) if self.kind == "binomial" else rng.poisson(np.exp(eta))
        table = pd.DataFrame(x).add_prefix("x").assign(d=d, y=y)
        return table.assign(site=groups) if self.kind == "grouped" else table


CASES = {
    "strong confounders, 200 x 100": Case(200, 100, (0.8,) * 5, (0.3,) * 5),
    "moderate confounders, 200 x 100": Case(200, 100, (0.3,) * 5, (0.3,) * 5, 0),
    "fading confounders, 100 x 200": Case(100, 200, FADING, FADING),
    "moderate confounders, 100 x 150": Case(100, 150, (0.5,) * 5, (0.5,) * 5, 0),
    "uneven noise, 200 x 300": Case(200, 300, FADING, FADING, kind="uneven"),
    "yes/no treatment, 300 x 50": Case(300, 50, FADING, FADING, kind="yes/no treatment"),
    "50 groups, 300 x 50": Case(300, 50, FADING, FADING, kind="grouped"),
    "yes/no response, 400 x 50": Case(400, 50, (0.5,) * 3, (0.3,) * 3, kind="binomial"),
    "counts, 300 x 50": Case(300, 50, (0.3,) * 3, (0.15,) * 3, kind="poisson"),
}


def trial(case: Case, seed: int) -> dict[str, float]:
    options = {"grouped": {"group": "site"}, "poisson": {"family": "poisson"}}.get(case.kind, {})
    result = ms.effect(case.draw(seed), "y", of="d", **options)
    naive = result.table.iloc[0]
    return {
        "covers": result.low <= TRUTH <= result.high,
        "estimate": result.estimate,
        "controls": len(result.controls),
        "covers, no controls": naive["low"] <= TRUTH <= naive["high"],
    }


def main(trials: int) -> None:
    means = {label: pd.DataFrame([trial(case, s) for s in range(trials)]).mean() for label, case in CASES.items()}
    print(f"\nA true coefficient of {TRUTH}, {trials} data sets each\n{pd.DataFrame(means).T.round(3).to_string()}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
