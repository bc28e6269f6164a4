"""How often is the mean alone recommended, on 100 rows of five standard normal predictors?"""

import numpy as np

import modelsel as ms

ROWS, COLUMNS = 100, 5
TARGETS = {0.0: "at least 80%", 0.45: "at most 10%"}


def main(trials: int) -> None:
    for effect, target in TARGETS.items():
        means, prices = [], [0.0]
        for seed in range(trials):
            rng = np.random.default_rng(seed)
            x = rng.normal(size=(ROWS, COLUMNS))
            found = ms.compare(x, effect * x[:, 0] + rng.normal(size=ROWS), seed=seed)
            means.append(found.recommended == "mean")
            if not means[-1]:
                prices.append(found.assessments[found.recommended].score / found.assessments[found.best].score - 1)
        print(
            f"An effect of {effect}: the mean alone in {np.mean(means):.0%} of {trials} tables (target {target}); "
            f"otherwise at most {max(prices):.1%} worse than the best"
        )
